//! A reduction that ends once it has found enough, and shows no panic of a later iteration.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::rows::{Job, Rows};
use super::schedule::Schedule;
use super::view::Views;
use crate::args::LoopIndex;
use crate::base::quiet;
use crate::link::types::GpuType;
use crate::model::Space;

/// The total of a search.
pub trait Findings: GpuType {
    /// How many items it has found. Combining never lessens that.
    fn found(&self) -> usize;
}

/// The first item.
impl<T: GpuType> Findings for Option<T> {
    #[inline(always)]
    fn found(&self) -> usize {
        self.is_some().into()
    }
}

/// The same, after so many others.
impl<T: GpuType> Findings for (usize, Option<T>) {
    #[inline(always)]
    fn found(&self) -> usize {
        self.1.found()
    }
}

/// The least position of an item, or the greatest number.
impl Findings for u64 {
    #[inline(always)]
    fn found(&self) -> usize {
        (*self != Self::MAX).into()
    }
}

/// A count.
impl Findings for usize {
    #[inline(always)]
    fn found(&self) -> usize {
        *self
    }
}

/// Folds iterations into `total` at least until it has found `wanted` items. Gives it, and their number.
/// If it `holds_back`, it gives nothing in place of a panic.
pub(crate) fn search<I: LoopIndex, Vw: Views, V: Findings>(
    schedule: &Schedule,
    space: &Space,
    views: &Vw,
    (mut total, wanted, holds_back): (V, usize, bool),
    value: &(impl Fn(I, &mut Vw) -> V + Sync),
    combine: &(impl Fn(V, V, &mut Vw) -> V + Sync),
) -> Option<(V, u64)> {
    let fold = |job: &Job<'_>, start: Option<V>| {
        job.specialise(
            views,
            #[inline(always)]
            |views, known| {
                let row = Rows::<I>::new(job, known).next().expect("a job is never empty");
                let first = value(row.index(0), views);
                let (mut total, mut done) = (start.map_or(first, |start| combine(start, first, views)), 1);
                while done < row.len && total.found() < wanted {
                    let next = value(row.index(done), views);
                    (total, done) = (combine(total, next, views), done + 1);
                }
                (total, done)
            },
        )
    };

    let (whole, mut done) = (Job::alone(space, 0..space.count()), 0);
    if let Schedule::Team(team) = schedule
        && quiet::expect_panics()
    {
        let (partials, last_needed) = (vec![OnceLock::new(); team.chunks()], AtomicUsize::new(usize::MAX));
        team.run(views, &|chunk| {
            if chunk.number < last_needed.load(Relaxed) {
                let partial = quiet::attempt(|| fold(&chunk.job, None));
                if partial.is_none_or(|(partial, _)| partial.found() >= wanted) {
                    last_needed.fetch_min(chunk.number, Relaxed);
                }
                partial.map(|partial| partials[chunk.number].set(partial));
            }
        });
        for &(partial, len) in partials.iter().map_while(OnceLock::get) {
            if total.found() < wanted {
                (total, done) = (whole.with(views, |views| combine(total, partial, views)), done + len);
            }
        }
    }
    if done == space.count() || total.found() >= wanted {
        return Some((total, done));
    }
    // A chunk that panicked runs again. Its panic is the serial chain's, unless the search ends first.
    let rest = || fold(&Job::alone(space, done..space.count()), Some(total));

    let is_quiet = holds_back && quiet::expect_panics();
    let (total, more) =
        schedule.stack().evaluate(|| if is_quiet { quiet::attempt(rest) } else { Some(rest()) })?;
    Some((total, done + more))
}
