//! Runs the user's code where a panic is an answer, and not a failure to report.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

thread_local! {
    static QUIET: Cell<bool> = const { Cell::new(false) };
}

/// Runs code that is not expected to panic. If it does, only the first panic is printed.
pub fn attempt<R>(work: impl FnOnce() -> R) -> Option<R> {
    quietly(work).ok()
}

/// The same, for the message of the panic.
pub fn panic_message(work: impl FnOnce()) -> Option<String> {
    let payload = quietly(work).err()?;
    payload.downcast_ref::<&str>().map(|&text| text.into()).or_else(|| payload.downcast_ref().cloned())
}

fn quietly<R>(work: impl FnOnce() -> R) -> std::thread::Result<R> {
    let outer = QUIET.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    QUIET.set(outer);
    if result.is_err() {
        expect_panics();
    }
    result
}

/// Keeps the panics of [`attempt`] from being printed, and says whether they can be caught at all.
pub fn expect_panics() -> bool {
    static HOOKED: AtomicBool = AtomicBool::new(false);
    /// Notices if the program replaces the hook.
    struct Hooked;
    impl Drop for Hooked {
        fn drop(&mut self) {
            HOOKED.store(false, Relaxed);
        }
    }
    if cfg!(panic = "abort") || std::thread::panicking() {
        return false;
    }
    if !HOOKED.swap(true, Relaxed) {
        let (previous, hooked) = (panic::take_hook(), Hooked);
        panic::set_hook(Box::new(move |info| {
            let _kept = &hooked;
            if !QUIET.get() {
                previous(info);
            }
        }));
    }
    true
}
