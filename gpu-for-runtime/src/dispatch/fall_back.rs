//! What happens when a GPU fails to run a launch.

use std::sync::atomic::{AtomicU32, Ordering};

use super::Device;
use crate::base::error::{Cause, DeviceError, warn};
use crate::model::Program;

/// Returns if the CPU is to run the launch. It warns once for each cause.
///
/// # Panics
/// If the CPU may not or cannot take over.
#[cold]
#[track_caller]
pub(super) fn or_panic(device: Device, program: &Program, error: &DeviceError) {
    if !device.falls_back || error.cause == Cause::DataLost {
        error.raise();
    }
    static WARNED: AtomicU32 = AtomicU32::new(0);
    let (name, cause) = (&program.name, 1 << error.cause as u32);
    if WARNED.fetch_or(cause, Ordering::Relaxed) & cause == 0 {
        warn(format_args!("running {name} on the CPU, because {error}"));
    } else {
        tracing::debug!(target: "gpu_for", kernel = name, %error, "running on the CPU");
    }
}
