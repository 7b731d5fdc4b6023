//! The CPU back end, on rayon.
//!
//! A `Schedule` is chosen from the plan. A team cuts the loop into chunks, whose bounds depend on
//! the count alone, and gives each to a thread as a job. The job tells the body's views where their
//! elements are and who else can reach them, so one closure serves every strategy.
//!
//! Generic functions here are `inline(always)` only in optimised builds: the body needs that to be
//! vectorised, and a debug build compiles faster without it.

mod argument;
mod arithmetic;
mod array;
mod audit;
mod bins;
mod expansion;
mod fold;
mod indexing;
mod ledger;
mod length;
mod place;
mod queue;
#[cfg(feature = "race-check")]
pub mod race;
mod read;
mod rows;
mod schedule;
mod select;
mod team;
mod view;

pub use argument::Argument;
pub use array::ArrayView;
pub use expansion::{OwnIndex, apply, nested_reduce};
pub(crate) use fold::{reduce, scan};
pub use indexing::{Flat, Indexing};
pub use length::{AnyLength, Container, Length, length_levels};
pub use place::Place;
pub use read::{Extent, Pointer, ReadView};
use rows::Job;
pub(crate) use schedule::{Schedule, is_brief};
pub use select::{Select, Window};
pub use view::{AccumulatorView, Views};
#[cfg(feature = "ndarray")]
pub use view::{Target, Targets};

use crate::args::LoopIndex;
use crate::model::Space;

/// Runs the body of a `gpu_for!`.
#[inline]
#[track_caller]
pub(crate) fn for_each<I: LoopIndex, Vw: Views>(
    schedule: &Schedule,
    space: &Space,
    views: &Vw,
    body: &(impl Fn(I, &mut Vw) + Sync),
) {
    let work = |job: &Job<'_>| {
        job.run(
            views,
            (),
            #[inline(always)]
            |index, views, (), _| body(index, views),
        );
    };
    match schedule {
        Schedule::Serial => work(&Job::alone(space, 0..space.count())),
        Schedule::Team(team) => team.run(views, &|chunk| work(&chunk.job)),
    }
}
