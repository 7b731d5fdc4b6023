//! What every layer uses: errors, settings and counters.

pub mod audit;
pub mod background;
pub mod error;
pub mod profile;
pub mod quiet;
pub mod settings;
pub mod stack;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic under one of our locks leaves its data usable, and must not reach other threads.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
