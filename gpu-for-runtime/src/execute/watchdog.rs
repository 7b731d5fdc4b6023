//! Cuts a long batch into slices, each a kernel that ends well before a display's watchdog would end it.
//!
//! The first slice is safe even if every operation is of the slowest kind. Later ones follow from the time that the
//! last took. A loop with a float total keeps its first length, so that its bits are the same on every run.

use std::sync::atomic::Ordering;
use std::time::Instant;

use super::Job;
use crate::base::error::Result;
use crate::memory::Session;
use crate::model::Portion;

/// The operations for each multiprocessor in a first slice. A GeForce takes about 30 cycles for a function of an `f64`,
/// so they last a third of a second at worst. Windows allows two seconds.
const FIRST_OPERATIONS: u64 = 1 << 24;
/// The same in any slice, since iterations that left their loops early say little about the next.
const MOST_OPERATIONS: u64 = 1 << 30;
/// The threads that keep a multiprocessor busy.
const BUSY_THREADS: u64 = 1024;
/// Where the trips of a loop are unknown, a slice has at most this many times those threads.
const MOST_WAVES: u64 = 64;
/// How long a slice should take. The next may then be a hundred times as costly.
const AIM_SECONDS: f64 = 0.02;
/// How long it may take to keep the device busy.
const LONGEST_SECONDS: f64 = 0.25;
const MOST_GROWTH: f64 = 4.0;

/// The slices that remain of a batch.
pub struct Slices<'a> {
    job: &'a Job<'a>,
    batch: &'a Portion,
    /// The iterations that have been given out.
    done: u64,
    /// The most iterations of the next slice.
    len: u64,
    /// When the last slice began, and its iterations.
    last: Option<(Instant, u64)>,
}

impl<'a> Slices<'a> {
    /// `None` if the batch can be one kernel.
    #[inline]
    pub fn of(job: &'a Job<'a>, batch: &'a Portion) -> Option<Self> {
        let len = (job.gpu.card.has_watchdog && !job.is_sort()).then(|| first_len(job))?;
        (len < batch.space.count()).then_some(Self { job, batch, done: 0, len, last: None })
    }

    /// Whether a part is short enough as it is.
    pub fn allow(&self, part: &Portion) -> bool {
        part.space.count() <= self.len
    }

    /// Waits for the last slice, and gives the next.
    pub fn next(&mut self, session: &mut Session<'_>) -> Result<Option<Portion>> {
        session.staging.ring.wait()?;
        if let Some((began, iterations)) = self.last.filter(|_| !self.job.launch.rounds()) {
            self.adapt(iterations as f64 / began.elapsed().as_secs_f64());
        }
        if self.done == self.batch.space.count() {
            return Ok(None);
        }
        let Portion { positions, space } = self.batch.space.portion_from(self.done, self.len);
        self.done += space.count();
        self.last = Some((Instant::now(), space.count()));
        let first = self.batch.positions.start;
        Ok(Some(Portion { positions: first + positions.start..first + positions.end, space }))
    }

    /// `rate` is the last slice's iterations a second.
    fn adapt(&mut self, rate: f64) {
        let (job, cost) = (self.job, self.job.plan.cost);
        let most = if cost.open_ended { wave(job) * MOST_WAVES } else { iterations(job, MOST_OPERATIONS) };
        let aimed = (rate * AIM_SECONDS).min(most as f64).max((rate * LONGEST_SECONDS).min(wave(job) as f64));
        self.len = (aimed.min(self.len as f64 * MOST_GROWTH) as u64).max(least(job));
        job.scheduled.kernel().allowance.store(self.len.saturating_mul(cost.operations), Ordering::Relaxed);
    }
}

fn first_len(job: &Job<'_>) -> u64 {
    let cost = job.plan.cost;
    let safe = iterations(job, FIRST_OPERATIONS);
    // What an earlier launch took says nothing about loops whose trips come from the data.
    let known = job.scheduled.kernel().allowance.load(Ordering::Relaxed) / cost.operations.max(1);
    match (job.launch.rounds(), cost.open_ended) {
        (true, true) => wave(job),
        (true, false) => safe.max(wave(job) / 4),
        (false, true) => safe.min(wave(job) / 4).max(least(job)),
        (false, false) => safe.max(known).max(least(job)),
    }
}

/// The iterations that give each multiprocessor this many operations.
fn iterations(job: &Job<'_>, operations: u64) -> u64 {
    operations * u64::from(job.gpu.card.multiprocessors) / job.plan.cost.operations.max(1)
}

/// The iterations that keep the device busy.
fn wave(job: &Job<'_>) -> u64 {
    u64::from(job.gpu.card.multiprocessors) * BUSY_THREADS / u64::from(job.scheduled.threads_of_iteration())
}

/// A warp for each multiprocessor. Fewer would take as long.
fn least(job: &Job<'_>) -> u64 {
    (wave(job) / 32).max(job.gpu.card.multiprocessors.into())
}
