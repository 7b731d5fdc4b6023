//! The CUDA back end.
//!
//! Locks are taken in this order: a device's `Session`, a mirror's state, a pool's state. No user
//! code and no compilation runs under any of them.

mod compile;
mod crew;
mod diagnostics;
mod driver;
mod gpu;
#[cfg(feature = "cudarc")]
mod interop;
pub mod kernel;
mod launch;
mod pool;
mod staging;
mod transfer;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use diagnostics::diagnostics;
pub(crate) use gpu::{Gpu, Session};
use pool::Buffer;
pub(crate) use transfer::Transfer;

use crate::Device;
use crate::error::{Cause, DeviceError, warn};
use crate::program::{Event, Launch};

/// How a launch ended.
#[derive(Debug)]
#[must_use]
pub enum Outcome {
    /// It ran, or is queued. The caller performs these in order: prints, and then at most one failure.
    Ran(Vec<Event>),
    /// The caller runs it on the CPU. Nothing that the loop reads has changed.
    Declined,
}

/// Runs a launch on a device that [is a GPU](Device::is_gpu).
///
/// # Panics
/// If the GPU cannot run it, and the CPU may not or cannot take over.
#[track_caller]
pub(crate) fn run(device: Device, launch: &Launch<'_>) -> Outcome {
    let Some(gpu) = device.gpu else { return Outcome::Declined };
    match launch::run(gpu, launch) {
        Ok(events) => Outcome::Ran(events),
        Err(error) => fall_back(device, launch, &error),
    }
}

#[cold]
#[track_caller]
fn fall_back(device: Device, launch: &Launch<'_>, error: &DeviceError) -> Outcome {
    if !device.falls_back || error.cause == Cause::DataLost {
        error.raise();
    }
    static WARNED: AtomicU32 = AtomicU32::new(0);
    let (name, cause) = (&launch.program.name, 1 << error.cause as u32);
    if WARNED.fetch_or(cause, Ordering::Relaxed) & cause == 0 {
        warn(format_args!("running {name} on the CPU, because {error}"));
    } else {
        tracing::debug!(target: "gpu_for", kernel = name, %error, "running on the CPU");
    }
    Outcome::Declined
}

/// A panic under one of our locks leaves its data usable, and must not reach other threads.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
