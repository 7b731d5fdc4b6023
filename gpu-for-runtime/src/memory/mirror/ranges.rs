//! Sets of indices.

use std::ops::Range;

use smallvec::SmallVec;

/// Sorted ranges, none of which is empty or touches the next.
#[derive(Clone, Debug, Default)]
pub struct RangeSet(SmallVec<[Range<usize>; 2]>);

impl RangeSet {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().cloned()
    }

    #[inline]
    pub fn covers(&self, range: &Range<usize>) -> bool {
        range.is_empty()
            || self.meeting(range).first().is_some_and(|r| r.start <= range.start && range.end <= r.end)
    }

    /// The parts of `range` that are in the set.
    pub fn within(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.meeting(&range).iter().map(move |r| r.start.max(range.start)..r.end.min(range.end))
    }

    /// The parts of `range` that are not in the set.
    pub fn gaps(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let starts = [range.start].into_iter().chain(self.meeting(&range).iter().map(|r| r.end));
        let ends = self.meeting(&range).iter().map(|r| r.start).chain([range.end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty())
    }

    #[inline]
    pub fn insert(&mut self, range: Range<usize>) {
        if self.covers(&range) {
            return;
        }
        let first = self.0.partition_point(|r| r.end < range.start);
        let last = self.0.partition_point(|r| r.start <= range.end);
        let merged =
            self.0.drain(first..last).fold(range, |all, r| all.start.min(r.start)..all.end.max(r.end));
        self.0.insert(first, merged);
    }

    #[inline]
    pub fn remove(&mut self, range: Range<usize>) {
        let positions = self.positions(&range);
        if positions.is_empty() {
            return;
        }
        let rest = [self.0[positions.start].start..range.start, range.end..self.0[positions.end - 1].end];
        self.0.drain(positions.clone());
        self.0.insert_many(positions.start, rest.into_iter().filter(|r| !r.is_empty()));
    }

    #[inline]
    fn meeting(&self, range: &Range<usize>) -> &[Range<usize>] {
        &self.0[self.positions(range)]
    }

    /// Where the ranges are that share an index with this one.
    #[inline]
    fn positions(&self, range: &Range<usize>) -> Range<usize> {
        if range.is_empty() {
            return 0..0;
        }
        self.0.partition_point(|r| r.end <= range.start)..self.0.partition_point(|r| r.start < range.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_bitmap() {
        let (mut ranges, mut bits, mut seed) = (RangeSet::default(), [false; 40], 1u64);
        let mut below = |bound: u64| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            ((seed >> 33) % bound) as usize
        };
        for _ in 0..5000 {
            let start = below(32);
            let range = start..start + below(9);
            let inside: Vec<usize> = range.clone().filter(|&k| bits[k]).collect();
            let outside: Vec<usize> = range.clone().filter(|&k| !bits[k]).collect();
            assert_eq!(Vec::from_iter(ranges.within(range.clone()).flatten()), inside);
            assert_eq!(Vec::from_iter(ranges.gaps(range.clone()).flatten()), outside);
            assert_eq!(ranges.covers(&range), outside.is_empty());

            let present = below(2) == 0;
            bits[range.clone()].fill(present);
            if present {
                ranges.insert(range)
            } else {
                ranges.remove(range)
            }
            assert!(ranges.iter().all(|r| !r.is_empty()));
            assert!(ranges.0.windows(2).all(|pair| pair[0].end < pair[1].start));
        }
    }
}
