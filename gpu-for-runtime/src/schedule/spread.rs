//! What the schedules that fold along one direction share: which direction is the contiguous one, and when they pay.

use super::{Work, tuning};
use crate::args::Arg;
use crate::plan::Strides;

/// A line of the cache. A longer step costs no more.
const LINE_BYTES: u128 = 128;

/// How far apart the accesses of neighbouring threads would be, summed over the affine accesses. `step` gives the
/// elements from one thread to the next, or nothing for an access that does not count.
pub(super) fn bytes(work: &Work<'_>, step: impl Fn(&Strides) -> Option<i128>) -> u128 {
    let accesses = work.launch.program.summary.accesses.iter().zip(work.strides());
    let each = accesses.filter_map(|(access, strides)| {
        let Arg::Array(array) = &work.launch.args.list()[usize::from(access.capture)] else { return None };
        let elements = step(strides.as_ref()?)?.unsigned_abs();
        Some(elements.saturating_mul(array.element.layout.size as u128).min(LINE_BYTES))
    });
    each.sum()
}

/// With fewer terms in all, a launch is over sooner if each thread takes only one or two.
pub(super) fn fewest_terms(work: &Work<'_>) -> u64 {
    work.multiprocessors() * u64::from(tuning::THREADS) * tuning::TERMS_OF_THREAD
}
