//! The elements that an index of any type names.

use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::{any::TypeId, ptr};

/// The value, if its type is `J`.
#[inline(always)]
pub fn downcast<I, J: 'static>(value: &I) -> Option<&J> {
    // SAFETY: the two types are the same, since `J` has no lifetime to differ in.
    (typeid::of::<I>() == TypeId::of::<J>()).then(|| unsafe { &*ptr::from_ref(value).cast() })
}

/// The part of a slice of this length, if the index is one of std's ranges and is in bounds.
#[inline(always)]
pub fn range_of<I>(index: &I, len: usize) -> Option<Range<usize>> {
    #[inline(always)]
    fn spelt<R: RangeBounds<usize> + 'static, I>(index: &I) -> Option<(Bound<usize>, Bound<usize>)> {
        downcast::<I, R>(index).map(|range| (range.start_bound().cloned(), range.end_bound().cloned()))
    }
    let bounds = spelt::<Range<usize>, I>(index)
        .or_else(|| spelt::<RangeInclusive<usize>, I>(index))
        .or_else(|| spelt::<RangeFrom<usize>, I>(index))
        .or_else(|| spelt::<RangeTo<usize>, I>(index))
        .or_else(|| spelt::<RangeToInclusive<usize>, I>(index))
        .or_else(|| spelt::<RangeFull, I>(index))
        .or_else(|| spelt::<(Bound<usize>, Bound<usize>), I>(index))?;
    let units = &[(); usize::MAX][..len];
    let count = units.get(bounds)?.len();
    let start = len - units[(bounds.0, Bound::Unbounded)].len();
    Some(start..start + count)
}

/// What `slice[first][second]` may reach. A `second` of `()` says that an element may lead to all the others.
#[inline]
pub fn part_of<I, J>(first: &I, second: &J, len: usize) -> Range<usize> {
    if let Some(&index) =
        downcast::<I, usize>(first).filter(|&&index| index < len && downcast::<J, ()>(second).is_none())
    {
        return index..index + 1;
    }
    let Some(outer) = range_of(first, len) else { return 0..len };
    range_of(second, outer.len())
        .map_or(outer.clone(), |inner| outer.start + inner.start..outer.start + inner.end)
}
