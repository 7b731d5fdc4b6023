//! The threads that copy arrays to and from pinned memory.
//!
//! They are not rayon's, because a thread that waits in rayon takes on other tasks, and those could
//! ask for the device's lock while it holds it.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{mem, thread};

use crate::base::lock;

/// How long a thread stays awake for what it expects. Waking one takes about as long as a small task.
const SPIN_TIME: Duration = Duration::from_micros(200);

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// Threads that start when first needed, and then stay.
#[derive(Default)]
pub struct Crew {
    shared: Arc<Shared>,
    threads: usize,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    posted: Condvar,
    finished: Condvar,
    /// These two change only under the lock, and can be watched without it.
    tasks: AtomicUsize,
    working: AtomicUsize,
}

#[derive(Default)]
struct State {
    /// The open task, and how many threads it has room for.
    task: Option<(Task<'static>, usize)>,
    panic: Option<Box<dyn Any + Send>>,
}

impl Crew {
    /// Calls `task(0)`, while other threads call it with some of `1..threads`, once each.
    ///
    /// Threads that come late, or could not start, are not waited for. So the task must share its work
    /// out on demand, and `task(0)` must go on until none is left.
    pub fn run(&mut self, threads: usize, task: Task<'_>) {
        if threads <= 1 {
            return task(0);
        }
        self.spawn(threads - 1);
        let shared = &*self.shared;
        {
            let mut state = lock(&shared.state);
            // SAFETY: below, the task is withdrawn and every thread in it is waited for, even after a panic.
            state.task = Some((unsafe { mem::transmute::<Task<'_>, Task<'static>>(task) }, threads));
            shared.tasks.fetch_add(1, Ordering::Relaxed);
        }
        shared.posted.notify_all();
        let own = panic::catch_unwind(AssertUnwindSafe(|| task(0)));

        lock(&shared.state).task = None;
        let busy = || shared.working.load(Ordering::Relaxed) > 0;
        spin_while(busy);
        let state = shared.finished.wait_while(lock(&shared.state), |_| busy());
        let theirs = state.unwrap_or_else(PoisonError::into_inner).panic.take();
        if let Some(payload) = own.err().or(theirs) {
            panic::resume_unwind(payload);
        }
    }

    fn spawn(&mut self, threads: usize) {
        while self.threads < threads {
            let (shared, number) = (Arc::clone(&self.shared), self.threads + 1);
            if thread::Builder::new()
                .name(format!("gpu-for copy {number}"))
                .spawn(move || shared.serve(number))
                .is_err()
            {
                return;
            }
            self.threads += 1;
        }
    }
}

impl Shared {
    fn serve(&self, number: usize) {
        let mut seen = 0;
        loop {
            let state =
                self.posted.wait_while(lock(&self.state), |_| self.tasks.load(Ordering::Relaxed) == seen);
            let state = state.unwrap_or_else(PoisonError::into_inner);
            seen = self.tasks.load(Ordering::Relaxed);
            let Some((task, _)) = state.task.filter(|&(_, threads)| number < threads) else { continue };
            self.working.fetch_add(1, Ordering::Relaxed);
            drop(state);

            let outcome = panic::catch_unwind(AssertUnwindSafe(|| task(number)));

            let mut state = lock(&self.state);
            state.panic = state.panic.take().or(outcome.err());
            let last = self.working.fetch_sub(1, Ordering::Relaxed) == 1;
            drop(state);
            if last {
                self.finished.notify_one();
            }
            spin_while(|| self.tasks.load(Ordering::Relaxed) == seen);
        }
    }
}

fn spin_while(waiting: impl Fn() -> bool) {
    let start = Instant::now();
    while waiting() && start.elapsed() < SPIN_TIME {
        std::hint::spin_loop();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn each_number_is_taken_once_and_a_panic_reaches_the_caller() {
        let mut crew = Crew::default();
        let all = Barrier::new(4);
        let failing = |number| {
            all.wait();
            assert_ne!(number, 2);
        };
        assert!(panic::catch_unwind(AssertUnwindSafe(|| crew.run(4, &failing))).is_err());
        for threads in [4, 2, 3, 1] {
            let (all, taken) = (Barrier::new(threads), Mutex::new(Vec::new()));
            crew.run(threads, &|number| {
                all.wait();
                lock(&taken).push(number);
            });
            lock(&taken).sort();
            assert_eq!(*lock(&taken), Vec::from_iter(0..threads));
        }
    }
}
