//! Replays repeated launches as CUDA graphs.
//!
//! The brief launches of a device's main stream are cut into *runs*. While a run begins like one that has often come
//! before, its launches are *held*, and at its end they go to the driver as one graph. Any other use of the stream
//! first hands over what is held, so nothing can tell. If the host stops launching, a timer does that.

use std::cell::RefCell;
use std::sync::{Mutex, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use super::launches::{Graph, KeptCall, KernelCall, RawStream};
use super::patterns::{Patterns, Set};
use super::{Function, RawContext};
use crate::base::error::Result;
use crate::base::lock;

/// From this length a run ends where its first kernel comes again, and so keeps in step with the program's loop.
/// Longer graphs gain little, and leave an idle device waiting longer.
const USUAL: usize = 16;
pub const LONGEST: usize = 64;
/// Held launches go to the driver once no other has come for this long.
const PATIENCE: Duration = Duration::from_micros(100);
/// The timer then sleeps until it is woken, once this many more have passed.
const QUIET_TICKS: u32 = 20;
/// The most runs that go straight to the driver after the timer has had to step in.
const LONGEST_PAUSE: u32 = 64;

/// The launches of a main stream that the driver does not have yet.
#[derive(Debug)]
pub struct Backlog {
    pub context: RawContext,
    pub stream: RawStream,
    state: Mutex<State>,
    timer: OnceLock<Option<Thread>>,
}

#[derive(Debug, Default)]
struct State {
    patterns: Patterns,
    run: Vec<Function>,
    /// The hot patterns that begin with the run.
    matches: Set,
    /// The first `held` of these are the end of the run. The rest are kept for their memory.
    calls: Vec<KeptCall>,
    held: usize,
    /// How many launches have ever been held.
    clock: u64,
    timer_is_awake: bool,
    /// The runs that are still to go straight to the driver, and how many did so last time.
    pause: (u32, u32),
}

/// The backlogs that a thread has added to. It empties them as it ends, so that no timer calls a driver that is
/// shutting down.
struct Duties(RefCell<Vec<&'static Backlog>>);

thread_local! {
    static DUTIES: Duties = const { Duties(RefCell::new(Vec::new())) };
}

impl Drop for Duties {
    fn drop(&mut self) {
        for backlog in self.0.take() {
            // If the device has failed, its next user hears of it.
            let _ = backlog.context.bind().and_then(|_bound| backlog.flush());
        }
    }
}

impl Backlog {
    pub fn new(context: RawContext, stream: RawStream) -> Self {
        Self { context, stream, state: Mutex::default(), timer: OnceLock::new() }
    }

    /// Ends the run. After an error, the launches that the driver did not take are still held.
    #[inline]
    pub fn flush(&self) -> Result<()> {
        let mut state = lock(&self.state);
        if state.run.is_empty() { Ok(()) } else { state.end_run(self.stream) }
    }

    /// Queues a kernel. After an error it is not queued, and earlier ones still are.
    ///
    /// # Safety
    /// As for [`RawStream::launch`].
    #[inline]
    pub unsafe fn launch(&'static self, call: KernelCall<'_>) -> Result<()> {
        let state = &mut *lock(&self.state);
        if state.run.len() >= LONGEST || state.run.len() >= USUAL && state.run[0] == call.function {
            state.end_run(self.stream)?;
        }
        if state.run.is_empty() {
            state.matches = if state.pause.0 == 0 { state.patterns.hot() } else { 0 };
            state.pause.0 = state.pause.0.saturating_sub(1);
        }
        let (matches, goes_on) = state.patterns.narrow(state.matches, state.run.len(), call.function);
        state.matches = if matches != 0 && self.can_hold(state) { matches } else { 0 };
        if state.matches == 0 {
            state.launch_held(self.stream)?;
            // SAFETY: the caller's promise.
            unsafe { self.stream.launch(call) }?;
            state.run.push(call.function);
            return Ok(());
        }
        state.hold(call);
        if goes_on {
            return Ok(());
        }
        state.end_run(self.stream).inspect_err(|_| {
            state.run.pop();
            state.held -= 1;
        })
    }

    /// Whether a launch that is held now is sure to be handed over.
    #[inline]
    fn can_hold(&'static self, state: &mut State) -> bool {
        let accepted = DUTIES.try_with(|duties| {
            let mut duties = duties.0.borrow_mut();
            if !duties.iter().any(|&known| std::ptr::eq(known, self)) {
                duties.push(self);
            }
        });
        if !state.timer_is_awake {
            let start = || thread::Builder::new().name("gpu-for timer".into()).spawn(|| self.keep_time());
            let timer = self.timer.get_or_init(|| Some(start().ok()?.thread().clone()));
            state.timer_is_awake = timer.as_ref().inspect(|timer| timer.unpark()).is_some();
        }
        accepted.is_ok() && state.timer_is_awake
    }

    fn keep_time(&self) {
        let (mut clock, mut quiet_ticks) = (0, 0);
        loop {
            thread::sleep(PATIENCE);
            // Waiting for the lock would make its holder wake this thread.
            let Ok(mut state) = self.state.try_lock() else { continue };
            quiet_ticks = if state.clock == clock { quiet_ticks + 1 } else { 0 };
            clock = state.clock;
            if quiet_ticks > 0 && state.held > 0 {
                let pause = (2 * state.pause.1).clamp(1, LONGEST_PAUSE);
                state.pause = (pause, pause);
                // If the device has failed, its next user hears of it.
                let _ = self.context.bind().and_then(|_bound| state.end_run(self.stream));
            }
            if quiet_ticks > QUIET_TICKS {
                (state.timer_is_awake, quiet_ticks) = (false, 0);
                drop(state);
                thread::park();
            }
        }
    }
}

impl State {
    #[inline]
    fn hold(&mut self, call: KernelCall<'_>) {
        match self.calls.get_mut(self.held) {
            Some(place) => place.set(call),
            None => self.calls.push(KeptCall::new(call)),
        }
        self.run.push(call.function);
        self.held += 1;
        self.clock += 1;
    }

    fn end_run(&mut self, stream: RawStream) -> Result<()> {
        self.matches = 0;
        if let Some(pattern) = self.patterns.record(&self.run)
            && self.held == self.run.len()
            && let Some(place) = self.patterns.graph(pattern)
        {
            let calls = &self.calls[..self.held];
            // SAFETY: whoever launched each call vouched for it until it is done.
            let replayed = unsafe {
                let graph = place.take().map_or_else(|| Graph::new(calls), Ok);
                graph.and_then(|graph| place.insert(graph).launch(stream, calls))
            };
            match replayed {
                Ok(()) => (self.held, self.pause.1) = (0, 0),
                Err(error) => {
                    tracing::debug!(target: "gpu_for", %error, "launching without a graph");
                    self.patterns.demote(pattern);
                }
            }
        }
        self.launch_held(stream)?;
        self.run.clear();
        Ok(())
    }

    #[inline]
    fn launch_held(&mut self, stream: RawStream) -> Result<()> {
        for taken in 0..self.held {
            // SAFETY: as in `end_run`.
            if let Err(error) = unsafe { stream.launch(self.calls[taken].get()) } {
                self.calls[..self.held].rotate_left(taken);
                self.held -= taken;
                return Err(error);
            }
        }
        self.held = 0;
        Ok(())
    }
}
