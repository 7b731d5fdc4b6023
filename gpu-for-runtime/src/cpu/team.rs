//! Runs the chunks of one launch, and merges what they accumulated.

use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Mutex};

use super::arithmetic::{apply, choose_type, with_type};
use super::audit::Audit;
use super::bins::Bins;
use super::ledger::Ledger;
use super::queue::ChunkQueue;
use super::rows::Job;
use super::schedule::{Role, stack};
use super::tiling::Tiling;
use super::view::{Target, Targets};
use crate::base::lock;
use crate::base::stack::Stack;
use crate::model::summary::Form;
use crate::model::{Program, Space};
use crate::plan::{Bounds, Cost};

/// A loop with no inner loop and fewer iterations than this may be too short to share.
const SURELY_LONG: u64 = 1 << 19;

/// How one launch is cut up and shared.
pub(crate) struct Team {
    pub(super) space: Space,
    chunk_len: u64,
    /// If it is set, each tile is a chunk.
    pub(super) tiling: Option<Tiling>,
    /// The block that needs no tests for the edges.
    pub(super) interior: Option<Bounds>,
    pub(super) threads: usize,
    pub(super) stack: Stack,
    /// One for each view that writes.
    pub(super) roles: Vec<Role>,
    /// Whether the combine is `+` on integers, whose partial sums must wrap.
    pub(super) sums_integers: bool,
    /// Whether the body of a scan does nothing for a value of zero.
    pub(super) skips_zeros: bool,
    pub(super) checks_overflow: bool,
    /// Whether every single index is in bounds.
    pub(super) proven: bool,
    pub(super) audit: Option<Arc<Audit>>,
    #[cfg(feature = "race-check")]
    pub(super) changes_atomics: bool,
    #[cfg(feature = "race-check")]
    pub(super) has_inner_loops: bool,
    is_scan: bool,
    may_be_short: bool,
}

/// A job, and its place among the others.
pub(super) struct Chunk<'a> {
    pub job: Job<'a>,
    pub number: usize,
    pub queue: &'a ChunkQueue,
}

/// One written capture during a run.
struct Output<'a> {
    role: &'a Role,
    /// The user's memory, with the sharing of the role.
    home: Target,
    ledger: Option<&'a Ledger>,
    /// An accumulator's partial result for each chunk.
    partials: Option<Bins>,
    /// Held while a thread's bins are merged.
    merging: Mutex<()>,
}

impl Team {
    /// A team of one thread, with no roles yet.
    pub(super) fn new(program: &Program, space: &Space, cost: Cost, chunk_len: u64) -> Self {
        Self {
            space: *space,
            chunk_len,
            tiling: None,
            interior: None,
            threads: 1,
            stack: stack(program),
            roles: Vec::new(),
            sums_integers: false,
            skips_zeros: false,
            proven: false,
            audit: None,
            checks_overflow: program.checks_overflow,
            #[cfg(feature = "race-check")]
            changes_atomics: program.changes_atomics,
            #[cfg(feature = "race-check")]
            has_inner_loops: program.facilities.contains(&crate::model::Facility::Phases),
            is_scan: matches!(program.summary.form, Form::Scan(_)),
            may_be_short: !cost.is_long() && space.count() < SURELY_LONG,
        }
    }

    pub(super) fn chunks(&self) -> usize {
        let tiles = self.tiling.map(|tiling| tiling.count(&self.space));
        tiles.unwrap_or_else(|| self.space.count().div_ceil(self.chunk_len)) as usize
    }

    /// Calls `work` for each chunk, with targets that suit `views`.
    #[track_caller]
    pub(super) fn run(&self, views: &dyn Targets, work: &(dyn Fn(&Chunk<'_>) + Sync)) {
        let mut homes = Vec::with_capacity(self.roles.len());
        views.list(&mut homes);
        assert_eq!(homes.len(), self.roles.len(), "each view that writes has a role");
        let queue = ChunkQueue::new(self.chunks(), self.threads, self.is_scan);
        #[cfg(feature = "race-check")]
        if self.threads == 1 {
            return super::race::run(self, homes, &queue, work);
        }

        let ledgers: Vec<Ledger> = homes.iter().map(|_| Ledger::default()).collect();
        let outputs: Vec<Output<'_>> = (self.roles.iter().zip(homes).zip(&ledgers))
            .map(|((role, home), ledger)| {
                Output::new(role, home, self.checks_overflow.then_some(ledger), self)
            })
            .collect();
        queue.share(self.threads, self.may_be_short, &|after_share| {
            self.stack.run(&mut || self.work_through(&queue, &outputs, work, after_share));
        });

        for output in &outputs {
            if let (Role::Accumulator(layout, _), Some(partials)) = (output.role, &output.partials) {
                let (_, lanes) = layout.totals().expect("it has partial totals");
                for chunk in 0..self.chunks() {
                    // SAFETY: an accumulator's home and each of its partial results have these lanes. Every job has ended.
                    unsafe { output.merge(partials, chunk * output.width(), 0..lanes) };
                }
            }
        }
        for ledger in &ledgers {
            ledger.settle();
        }
    }

    /// The part of one thread.
    fn work_through(
        &self,
        queue: &ChunkQueue,
        outputs: &[Output<'_>],
        work: &dyn Fn(&Chunk<'_>),
        after_share: &mut dyn FnMut(),
    ) {
        // Made with the first chunk, since a thread that wakes late gets none.
        let mut own_bins: Vec<Option<Bins>> = Vec::new();
        let mut targets = Vec::new();
        while queue.take(&mut |number| {
            if own_bins.is_empty() {
                own_bins.extend(outputs.iter().map(Output::new_bins));
            }
            targets.clear();
            targets.extend(
                outputs.iter().zip(&own_bins).map(|(output, bins)| output.target(bins.as_ref(), number)),
            );
            let tile = self.tiling.map(|tiling| tiling.tile(&self.space, number as u64));
            let (space, positions) = match &tile {
                Some(tile) => (tile, 0..tile.count()),
                None => {
                    let start = number as u64 * self.chunk_len;
                    (&self.space, start..start + self.chunk_len.min(self.space.count() - start))
                }
            };
            let mut job = Job::new(space, positions, &targets, self.checks_overflow);
            job.interior = self.interior.as_ref();
            job.in_step = self.tiling.is_some_and(|tiling| tiling.in_step);
            if let Some(audit) = &self.audit {
                return audit.follow(number, &targets, || work(&Chunk { job: job.audited(), number, queue }));
            }
            // SAFETY: the plan is of this launch.
            let job = unsafe { job.proven(self.proven) };
            work(&Chunk { job, number, queue });
        }) {
            after_share();
        }

        for (output, bins) in outputs.iter().zip(&own_bins) {
            if let (Role::Bins(.., span), Some(bins)) = (output.role, bins) {
                let _held = lock(&output.merging);
                // SAFETY: the span lies within the array, which jobs leave alone and the lock protects.
                unsafe { output.merge(bins, 0, span.clone()) };
            }
        }
    }
}

impl<'a> Output<'a> {
    fn new(role: &'a Role, mut home: Target, ledger: Option<&'a Ledger>, team: &Team) -> Self {
        home.sharing.contended = matches!(role, Role::Owned | Role::Shared);
        home.sharing.reordered = matches!(role, Role::Shared | Role::Bins(..) | Role::Accumulator(..));
        home.sharing.audited = team.audit.is_some();
        if let (Some(ledger), true) = (ledger, home.sharing.reordered) {
            home.sharing.ledger = ptr::from_ref(ledger);
        }
        let partials = match *role {
            Role::Accumulator(layout, how) => {
                let (primitive, _) = layout.totals().expect("it has partial totals");
                Some(Bins::new(primitive, how, team.chunks() * layout.size / primitive.size()))
            }
            _ => None,
        };
        Self { role, home, ledger, partials, merging: Mutex::new(()) }
    }

    /// The number of bins from one chunk's partial result to the next.
    fn width(&self) -> usize {
        match (self.role, &self.partials) {
            (Role::Accumulator(layout, _), Some(partials)) => layout.size / partials.primitive.size(),
            _ => 0,
        }
    }

    /// Accumulates bin number `first + position` into the user's primitive number `position`.
    ///
    /// # Safety
    /// Those bins and values exist and have one type, and no other thread is using them.
    unsafe fn merge(&self, bins: &Bins, first: usize, positions: Range<usize>) {
        let (home, first, how, ledger) = (self.home.base, bins.at(first), bins.how, self.ledger);
        with_type!(bins.primitive, N => for position in positions {
            // SAFETY: the caller's promise.
            let (target, bin) = unsafe { (&mut *home.cast::<N>().add(position), *first.cast::<N>().add(position)) };
            let wrap = apply(how, target, bin);
            ledger.inspect(|ledger| ledger.record(ptr::from_mut(target).addr(), wrap));
        });
    }

    fn new_bins(&self) -> Option<Bins> {
        match *self.role {
            Role::Bins(primitive, how, ref span) => Some(Bins::new(primitive, how, span.end)),
            _ => None,
        }
    }

    fn target(&self, own_bins: Option<&Bins>, chunk: usize) -> Target {
        match (own_bins, &self.partials) {
            (Some(bins), _) => self.home.redirected(bins.at(0)),
            (_, Some(partials)) => self.home.redirected(partials.at(chunk * self.width())),
            _ => self.home,
        }
    }
}
