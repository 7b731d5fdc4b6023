//! The CPU back end, on rayon.
//!
//! A `Schedule` is chosen from the plan. A team cuts the loop into chunks, whose bounds depend on
//! the count alone, and gives each to a thread as a job. The job tells the body's views where their
//! elements are and who else can reach them, so one closure serves every strategy.
//!
//! Generic functions here are `inline(always)` only in optimised builds: the body needs that to be
//! vectorised, and a debug build compiles faster without it.

#![deny(unsafe_code)]

mod argument;
mod arithmetic;
mod audit;
mod bins;
#[expect(unsafe_code)]
mod element;
mod expansion;
mod fold;
mod indexing;
#[expect(unsafe_code)]
mod lane;
#[expect(unsafe_code)]
mod lanes;
mod ledger;
mod length;
mod nested;
mod number;
mod queue;
#[cfg(feature = "race-check")]
pub mod race;
mod read;
mod region;
#[expect(unsafe_code)]
mod rows;
#[expect(unsafe_code)]
mod scalar;
mod schedule;
mod search;
mod select;
mod sort;
#[expect(unsafe_code)]
mod structs;
#[expect(unsafe_code)]
mod team;
mod tiling;
mod trips;
#[expect(unsafe_code)]
mod view;
mod visit;

pub use crate::link::types::Extent;
pub use argument::Argument;
pub use element::{ArrayView, Generated, OwnIndex, Place};
pub use expansion::apply;
pub(crate) use fold::{reduce, scan};
pub use indexing::{Flat, Indexing};
pub use lane::Lane;
#[cfg(feature = "ndarray")]
pub use length::AnyLength;
pub(crate) use length::checked_range;
pub use length::{Container, Length, length_levels, units};
pub use nested::{NestedScan, in_pairs, nested_for, nested_reduce};
pub use read::Pointer;
pub use region::Region;
use rows::Job;
pub(crate) use scalar::Scalar;
pub(crate) use schedule::{Schedule, is_brief};
pub use search::Findings;
pub(crate) use search::search;
pub use select::Window;
pub(crate) use sort::sort;
pub use structs::{Beside, OfStruct, StructIndex, StructView};
pub use trips::Trips;
pub use view::{AccumulatorView, Copied, ReadView, Views};
#[cfg(feature = "ndarray")]
pub use view::{Target, Targets};
pub use visit::Visit;

use crate::args::LoopIndex;
use crate::model::Space;

/// Runs the body of a `gpu_for!`.
#[inline]
#[track_caller]
pub(crate) fn for_each<I: LoopIndex, Vw: Views, V: Visit>(
    schedule: &Schedule,
    space: &Space,
    views: &Vw,
    body: &(impl Fn(I, &mut Vw, &mut V) + Sync),
) {
    let work = |job: &Job<'_>| V::run(job, views, body);
    match schedule {
        Schedule::Serial(stack) => stack.run(&mut || work(&Job::alone(space, 0..space.count()))),
        Schedule::Team(team) => team.run(views, &|chunk| work(&chunk.job)),
    }
}
