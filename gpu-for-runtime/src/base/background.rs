//! Work that goes on while the program does.

use std::cell::RefCell;
use std::thread::{self, JoinHandle};

/// The work that a thread has started. It waits for that as it ends, because NVIDIA's libraries crash if the process
/// exits during a call.
struct Started(RefCell<Vec<JoinHandle<()>>>);

thread_local! {
    static STARTED: Started = const { Started(RefCell::new(Vec::new())) };
}

impl Drop for Started {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|thread| drop(thread.join()));
    }
}

/// Runs `work` on a new thread, and says whether that could be done.
pub fn start(work: impl FnOnce() + Send + 'static) -> bool {
    let spawned = STARTED.try_with(|started| {
        let mut threads = started.0.borrow_mut();
        threads.retain(|thread| !thread.is_finished());
        thread::Builder::new().name("gpu-for".into()).spawn(work).map(|thread| threads.push(thread))
    });
    matches!(spawned, Ok(Ok(())))
}
