//! `gpu_reduce!` and `gpu_scan!`. Operands stay in index order, with the identity leftmost.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, OnceLock};

use super::arithmetic::{self, is_integer};
use super::ledger::Ledger;
use super::rows::Job;
use super::schedule::Schedule;
use super::team::Chunk;
use super::view::Views;
use crate::args::LoopIndex;
use crate::base::lock;
use crate::link::types::GpuType;
use crate::model::Space;
use crate::model::summary::Accumulation;

/// How many values a serial scan holds at a time.
const SERIAL_TILE: u64 = 1024;

/// Folds each chunk, and then the chunks' results.
#[inline]
#[track_caller]
pub(crate) fn reduce<I: LoopIndex, Vw: Views, V: GpuType>(
    schedule: &Schedule,
    space: &Space,
    views: &Vw,
    identity: V,
    value: &(impl Fn(I, &mut Vw) -> V + Sync),
    combine: &(impl Fn(V, V, &mut Vw) -> V + Sync),
) -> V {
    let fold = |job: &Job<'_>, start: Option<V>, joiner: Joiner<'_>| {
        let total = job.run(
            views,
            start,
            #[inline(always)]
            move |index, views, total, lean| {
                let next = value(index, views);
                #[cfg(feature = "race-check")]
                super::race::produce(&next);
                *total = Some(match *total {
                    Some(total) => joiner.join(total, next, views, combine, lean),
                    None => next,
                });
            },
        );
        total.expect("a job is never empty")
    };
    let whole = || Job::alone(space, 0..space.count());
    let team = match schedule {
        Schedule::Serial(stack) => return stack.evaluate(|| fold(&whole(), Some(identity), Joiner::USERS)),
        Schedule::Team(team) => team,
    };

    let ledger = Ledger::default();
    let joiner = Joiner { wraps: team.sums_integers, ledger: team.checks_overflow.then_some(&ledger) };
    let partials = vec![OnceLock::new(); team.chunks()];
    team.run(views, &|chunk| {
        let _ = partials[chunk.number].set(fold(&chunk.job, None, joiner));
    });
    let total = team.stack.evaluate(|| {
        whole().with(views, |views| {
            let mut total = identity;
            for partial in &partials {
                total = joiner.join(total, *partial.wait(), views, combine, false);
            }
            if !ledger.is_settled() {
                // The user's own `+` panics on the user's own line.
                let most = arithmetic::identity(Accumulation::Min);
                combine(most, most, views);
            }
            total
        })
    });
    ledger.settle();
    total
}

/// Scans in one pass over memory. Each chunk buffers its values, takes the total so far from the
/// chunk before, passes its own on, and only then runs the body.
#[track_caller]
pub(crate) fn scan<I: LoopIndex, Vw: Views, V: GpuType>(
    schedule: &Schedule,
    space: &Space,
    views: &Vw,
    identity: V,
    value: &(impl Fn(I, &mut Vw) -> V + Sync),
    combine: &(impl Fn(V, V, &mut Vw) -> V + Sync),
    body: &(impl Fn(I, V, V, &mut Vw) + Sync),
) -> V {
    let evaluate = |job: &Job<'_>| {
        job.collect(
            views,
            #[inline(always)]
            |index, views| {
                let value = value(index, views);
                #[cfg(feature = "race-check")]
                super::race::produce(&value);
                value
            },
        )
    };
    // The operands are single values, or else the chunk's own running totals. Returns the last `through`.
    let finish = |job: &Job<'_>, prefix: V, operands: (&[V], Option<&[usize]>), single: bool| {
        job.zip(
            views,
            operands,
            prefix,
            #[inline(always)]
            move |index, views, before, operand| {
                let through = combine(if single { *before } else { prefix }, operand, views);
                body(index, *before, through, views);
                *before = through;
            },
        )
    };

    let alone = || {
        let (mut total, mut start) = (identity, 0);
        while start < space.count() {
            let job = Job::alone(space, start..start + SERIAL_TILE.min(space.count() - start));
            total = finish(&job, total, (&evaluate(&job), None), true);
            start = job.positions.end;
        }
        total
    };
    let team = match schedule {
        Schedule::Serial(stack) => return stack.evaluate(alone),
        Schedule::Team(team) => team,
    };

    // Integer sums can be redone in the serial order with the same result, which checks exactly the
    // serial loop's additions. Floats cannot, and each `before` must be the previous `through`.
    let single = team.sums_integers;
    let joiner = Joiner { wraps: single, ledger: None };
    let relay = Relay { turn: AtomicUsize::new(0), total: Mutex::new(identity) };
    // The race checker may run a chunk again, long after its turn.
    #[cfg(feature = "race-check")]
    let prefixes = vec![OnceLock::new(); team.chunks()];
    team.run(views, &|chunk| {
        let mut operands = evaluate(&chunk.job);
        let prefix = chunk.job.with(views, |views| {
            let mut own = operands[0];
            for operand in &mut operands[1..] {
                own = joiner.join(own, *operand, views, combine, true);
                if !single {
                    *operand = own;
                }
            }
            #[cfg(feature = "race-check")]
            if let Some(&prefix) = prefixes[chunk.number].get() {
                return Some(prefix);
            }
            let prefix = relay.receive(chunk)?;
            #[cfg(feature = "race-check")]
            let _ = prefixes[chunk.number].set(prefix);
            relay.pass(chunk, joiner.join(prefix, own, views, combine, true));
            Some(prefix)
        });
        if let Some(prefix) = prefix {
            let chosen = team.skips_zeros.then(|| nonzero_positions(&operands));
            finish(&chunk.job, prefix, (&operands, chosen.as_deref()), single);
        }
    });
    *lock(&relay.total)
}

/// Finds them with no branch, since the CPU cannot predict which items a filter keeps.
fn nonzero_positions<V: GpuType>(integers: &[V]) -> Vec<usize> {
    let (mut positions, mut count) = (vec![0; integers.len()], 0);
    for (position, &integer) in integers.iter().enumerate() {
        positions[count] = position;
        count += usize::from(!arithmetic::is_zero(integer));
    }
    positions.truncate(count);
    positions
}

/// Combines partial results, which the serial loop never forms and so must not overflow.
#[derive(Clone, Copy)]
struct Joiner<'a> {
    /// Whether the combine is `+` on integers.
    wraps: bool,
    ledger: Option<&'a Ledger>,
}

impl Joiner<'_> {
    const USERS: Self = Self { wraps: false, ledger: None };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn join<Vw, V: GpuType>(
        self,
        mut left: V,
        right: V,
        views: &mut Vw,
        combine: &impl Fn(V, V, &mut Vw) -> V,
        lean: bool,
    ) -> V {
        if const { is_integer::<V>() } && self.wraps {
            let wrap = arithmetic::apply(Accumulation::Add, &mut left, right);
            if let (Some(ledger), false) = (self.ledger, lean) {
                ledger.record(0, wrap);
            }
            return left;
        }
        combine(left, right, views)
    }
}

/// The total of a scan, on its way from each chunk to the next.
struct Relay<V> {
    turn: AtomicUsize,
    total: Mutex<V>,
}

impl<V: Copy> Relay<V> {
    /// The total of the earlier chunks, unless one of them has panicked. Chunks are taken in order, so
    /// the one that this waits for is running, and soon done.
    fn receive(&self, chunk: &Chunk<'_>) -> Option<V> {
        while self.turn.load(Acquire) != chunk.number {
            if chunk.queue.is_cancelled(chunk.number) {
                return None;
            }
            std::thread::yield_now();
        }
        Some(*lock(&self.total))
    }

    fn pass(&self, chunk: &Chunk<'_>, total: V) {
        *lock(&self.total) = total;
        self.turn.store(chunk.number + 1, Release);
    }
}
