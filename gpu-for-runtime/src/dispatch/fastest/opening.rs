//! Opens the first GPU once it would have saved enough time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::background;
use crate::base::error::{Cause, warn};
use crate::memory::Gpu;

/// The nanoseconds that loops must have lost. Opening takes a few times as long, and the process cannot end meanwhile.
const LOSS_FOR_OPENING: u64 = 100_000_000;

/// `None` inside if no GPU can be used.
static OPENED: OnceLock<Option<&'static Gpu>> = OnceLock::new();
static LOST: AtomicU64 = AtomicU64::new(0);

/// The GPU, if it is open.
#[inline]
pub fn gpu() -> Option<&'static Gpu> {
    *OPENED.get()?
}

/// Whether a GPU is open, or may yet be.
#[inline]
pub fn is_possible() -> bool {
    OPENED.get().is_none_or(Option::is_some)
}

/// Waits for the GPU to open.
pub fn open() -> Option<&'static Gpu> {
    *OPENED.get_or_init(|| {
        let opened = Gpu::open(0).inspect_err(|error| {
            if error.cause != Cause::NoDriver {
                warn(format_args!("running on the CPU, because {error}"));
            }
        });
        tracing::info!(target: "gpu_for", ?opened, "opened the GPU for the fastest device");
        opened.ok()
    })
}

/// Adds to the time that has been lost for want of it.
pub fn lose(nanoseconds: f64) {
    let loss = (nanoseconds as u64).min(LOSS_FOR_OPENING);
    let before = LOST.fetch_add(loss, Ordering::Relaxed);
    if before < LOSS_FOR_OPENING && before + loss >= LOSS_FOR_OPENING && !background::start(|| _ = open()) {
        LOST.store(0, Ordering::Relaxed);
    }
}
