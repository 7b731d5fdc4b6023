//! A sort on the CPU is rayon's, or std's where threads would not help.

use std::cmp::Ordering;

use rayon::slice::ParallelSliceMut;

use super::rows::Job;
use super::schedule::Schedule;
use super::view::Views;
use crate::link::types::GpuType;
use crate::model::Space;

/// Sorts the elements at the positions of the space. `views` are only read.
pub(crate) fn sort<const STABLE: bool, T: GpuType, Vw: Views>(
    schedule: &Schedule,
    space: &Space,
    array: &mut [T],
    views: &Vw,

    compare: impl Fn(&T, &T, &mut Vw) -> Ordering + Sync,
) {
    let (job, axis) = (Job::alone(space, 0..0), space.axes()[0]);
    let elements = &mut array[axis.start as usize..][..axis.count as usize];
    let compare = |a: &T, b: &T| job.with(views, |views| compare(a, b, views));
    match schedule {
        Schedule::Team(team) if team.stack.is_usual() => {
            if STABLE {
                elements.par_sort_by(compare)
            } else {
                elements.par_sort_unstable_by(compare)
            }
        }
        _ => schedule.stack().run(&mut || {
            if STABLE { elements.sort_by(compare) } else { elements.sort_unstable_by(compare) }
        }),
    }
}
