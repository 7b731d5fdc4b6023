//! Stack for work that a thread's own might not hold.

use std::{panic, thread};

/// What Rust gives a new thread.
const USUAL_BYTES: usize = 2 << 20;
/// A debug build copies a value at each call that it passes through.
const COPIES: usize = 32;

/// Where some work runs: on the caller's stack, or on a new thread's of this size. Only what it uses takes memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stack(Option<usize>);

impl Stack {
    pub const fn of_bytes(bytes: usize) -> Self {
        Self(Some(bytes))
    }

    /// For work that passes values of this size around. It stays with the caller unless they are over `small` bytes.
    pub const fn for_values(bytes: usize, small: usize) -> Self {
        Self(if bytes > small {
            Some(bytes.saturating_mul(COPIES).saturating_add(USUAL_BYTES))
        } else {
            None
        })
    }

    /// Whether any thread's stack will do.
    pub fn is_usual(self) -> bool {
        self.0.is_none()
    }

    /// Runs `work` to its end, and passes on its panic.
    #[inline(never)]
    pub fn run(self, work: &mut (dyn FnMut() + Send)) {
        let Some(bytes) = self.0 else { return work() };
        let builder = thread::Builder::new().name("gpu-for".into()).stack_size(bytes);
        thread::scope(|scope| match builder.spawn_scoped(scope, work) {
            Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(error) => {
                panic!("gpu-for: a thread with {} MiB of stack did not start: {error}", bytes >> 20)
            }
        });
    }

    /// The same, for work with a result.
    #[inline]
    pub fn evaluate<R: Send>(self, mut work: impl FnMut() -> R + Send) -> R {
        let mut result = None;
        self.run(&mut || result = Some(work()));
        result.expect("the work has ended")
    }
}
