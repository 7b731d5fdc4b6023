//! Hands the chunks of one loop to rayon's threads, in order.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rayon::Scope;

use crate::base::lock;

/// Waking other threads pays only if more work than this is left.
const WORTH_SHARING: Duration = Duration::from_micros(20);

/// The chunks that nobody has taken yet, and the first that panicked.
pub(super) struct ChunkQueue {
    chunks: usize,
    /// A thread takes one part in this many of what is left, so shares shrink towards the end.
    parts: usize,
    next: AtomicUsize,
    first_failed: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// What each thread does: takes chunks until there are none, calling its argument after each share.
pub(super) type Worker<'a> = dyn Fn(&mut (dyn FnMut() + Send)) + Sync + 'a;

impl ChunkQueue {
    /// Chunks are taken one by one if they wait for each other.
    pub fn new(chunks: usize, threads: usize, one_by_one: bool) -> Self {
        Self {
            chunks,
            parts: if one_by_one { usize::MAX } else { 4 * threads },
            next: AtomicUsize::new(0),
            first_failed: AtomicUsize::new(usize::MAX),
            panic: Mutex::new(None),
        }
    }

    /// Runs `worker` on this thread and on up to `threads - 1` others. If the loop `may_be_short`, they
    /// are woken only once its pace shows that they are needed.
    ///
    /// Every chunk before one that panics is run, so the panic that resumes here is the serial loop's.
    pub fn share(&self, threads: usize, may_be_short: bool, worker: &Worker<'_>) {
        if threads == 1 {
            worker(&mut || ());
        } else if may_be_short {
            rayon::in_place_scope(|scope| {
                let (started, mut alone) = (Instant::now(), true);
                worker(&mut || {
                    let done = self.next.load(Relaxed);
                    if alone && started.elapsed() * (self.chunks - done) as u32 > WORTH_SHARING * done as u32
                    {
                        alone = false;
                        self.recruit(scope, threads - 1, worker);
                    }
                });
            });
        } else {
            rayon::in_place_scope(|scope| {
                self.recruit(scope, threads - 1, worker);
                worker(&mut || ());
            });
        }
        let panic = lock(&self.panic).take();
        if let Some(payload) = panic {
            panic::resume_unwind(payload);
        }
    }

    /// Each helper wakes two more, because waking a thread takes the waker's time.
    fn recruit<'a>(&'a self, scope: &Scope<'a>, helpers: usize, worker: &'a Worker<'a>) {
        for group in [helpers.div_ceil(2), helpers / 2] {
            if group > 0 && self.next.load(Relaxed) < self.chunks {
                scope.spawn(move |scope| {
                    self.recruit(scope, group - 1, worker);
                    worker(&mut || ());
                });
            }
        }
    }

    /// Takes a share of the chunks and runs `work` on each. Returns false if this thread should stop.
    pub fn take(&self, work: &mut dyn FnMut(usize)) -> bool {
        let end = |start: usize| start + (self.chunks - start).div_ceil(self.parts);
        let taken =
            self.next.fetch_update(Relaxed, Relaxed, |start| (start < self.chunks).then(|| end(start)));
        let Ok(start) = taken else { return false };
        for chunk in start..end(start) {
            if self.is_cancelled(chunk) {
                return false;
            }
            if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| work(chunk))) {
                let mut first = lock(&self.panic);
                if self.first_failed.fetch_min(chunk, Relaxed) > chunk {
                    *first = Some(payload);
                }
                return false;
            }
        }
        true
    }

    /// Whether an earlier chunk has panicked.
    pub fn is_cancelled(&self, chunk: usize) -> bool {
        self.first_failed.load(Relaxed) < chunk
    }
}
