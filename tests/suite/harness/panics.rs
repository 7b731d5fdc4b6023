//! Catches a panic together with the place that it names.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::{Mutex, Once};
use std::thread::{self, ThreadId};

/// What a panic said, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Panic {
    pub message: String,
    /// Empty if the panic was resumed without ever passing through the panic hook.
    pub file: String,
    pub line: u32,
}

/// Panics that the hook has seen and no `catch_panic` has claimed.
static SEEN: Mutex<Vec<(ThreadId, Panic)>> = Mutex::new(Vec::new());

/// Runs `body`, which must panic.
#[track_caller]
pub fn catch_panic<R>(body: impl FnOnce() -> R) -> Panic {
    record_panics();
    let Err(payload) = panic::catch_unwind(AssertUnwindSafe(body)) else { panic!("expected a panic") };
    let message = match payload.downcast::<String>() {
        Ok(text) => *text,
        Err(other) => other.downcast_ref::<&str>().expect("the panic carries text").to_string(),
    };

    // A rayon worker's panic reaches the hook on the worker, among those of other tests. Ours is
    // the one on this thread, or else the one nearest to the caller.
    let (caller, this_thread) = (Location::caller(), thread::current().id());
    let mut seen = SEEN.lock().unwrap();
    let nearest = (0..seen.len()).rev().filter(|&k| seen[k].1.message == message).min_by_key(|&k| {
        let (thread, panic) = &seen[k];
        (*thread != this_thread, panic.file != caller.file(), panic.line.abs_diff(caller.line()))
    });
    nearest.map_or(Panic { message, file: String::new(), line: 0 }, |k| seen.remove(k).1)
}

/// Asserts that no GPU runs the loops in `body`: one that was demanded panics with `cause`, and else the CPU runs them.
#[track_caller]
pub fn assert_refused(cause: &str, body: impl FnOnce()) {
    match attempt(|| gpu_for::profile(body).1) {
        Ok(used) => assert!(used.gpu_loops == 0 && used.cpu_loops > 0, "{used:?}"),
        Err(panic) => {
            assert!(gpu_for::Device::current().is_gpu() && panic.message.contains(cause), "{panic:?}")
        }
    }
}

thread_local! {
    /// Set while `attempt` runs, and filled by the hook.
    static ATTEMPT: RefCell<Option<Option<Panic>>> = const { RefCell::new(None) };
}

/// Runs `body`, which may panic on this thread. Nothing is printed, so thousands of calls stay quick.
pub fn attempt<R>(body: impl FnOnce() -> R) -> Result<R, Panic> {
    record_panics();
    ATTEMPT.set(Some(None));
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    let panic = ATTEMPT.take().flatten();
    result.map_err(|_| panic.expect("the panic was on this thread, and carries text"))
}

fn record_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if let (Some(message), Some(at)) = (info.payload_as_str(), info.location()) {
                let panic = Panic { message: message.into(), file: at.file().into(), line: at.line() };
                if ATTEMPT.with_borrow(Option::is_some) {
                    return ATTEMPT.set(Some(Some(panic)));
                }
                SEEN.lock().unwrap().push((thread::current().id(), panic));
            }
            previous(info);
        }));
    });
}
