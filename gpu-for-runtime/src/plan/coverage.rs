//! Whether the writes that always happen leave no element of a span out.

use std::ops::Range;

use smallvec::SmallVec;

use super::affine::Variable;
use super::footprint::Footprint;
use super::interval::multiply;

/// Each write is compared with every pattern that is still apart from the others.
const MOST_PATTERNS: usize = 64;

/// The elements `start..end`, repeated at every combination of some strides.
struct Pattern {
    start: i128,
    end: i128,
    /// Each is a distance and a number of repeats. The shortest distance is last.
    strides: SmallVec<[(i128, i128); 4]>,
}

/// `footprints` are writes, all in bounds.
pub(super) fn covers(footprints: &[Footprint<'_>], span: &Range<usize>) -> bool {
    let is_all = |pattern: &Pattern| (pattern.start, pattern.end) == (span.start as i128, span.end as i128);
    let mut patterns = SmallVec::<[Pattern; 8]>::new();
    for mut pattern in footprints.iter().filter_map(Pattern::of) {
        while let Some(k) = patterns.iter().position(|other| pattern.touches(other)) {
            let other = patterns.swap_remove(k);
            (pattern.start, pattern.end) = (pattern.start.min(other.start), pattern.end.max(other.end));
            if pattern.close_gaps().is_none() {
                return false;
            }
        }
        if is_all(&pattern) {
            return true;
        }
        if patterns.len() == MOST_PATTERNS {
            return false;
        }
        patterns.push(pattern);
    }
    false
}

impl Pattern {
    /// Exactly the elements that an access is sure to assign.
    fn of(footprint: &Footprint<'_>) -> Option<Self> {
        let form = footprint.form().filter(|_| footprint.certain && footprint.access.whole_element)?;
        let mut strides = SmallVec::<[_; 4]>::new();
        for part in &form.parts {
            let takes_every_value =
                matches!(part.variable, Variable::Axis(_) | Variable::Inner(_) | Variable::Offset);
            let repeats = part.range.hi.checked_sub(part.range.lo)?;
            if !takes_every_value || repeats < 0 {
                return None;
            } else if repeats > 0 {
                strides.push((part.factor.checked_abs()?, repeats));
            }
        }
        strides.sort_unstable_by(|a, b| b.cmp(a));
        let start = form.range()?.lo;
        let mut pattern = Self { start, end: start.checked_add(1)?, strides };
        pattern.close_gaps()?;
        if footprint.is_cut {
            pattern.end = pattern.strides.is_empty().then_some(footprint.span.end as i128)?;
        }
        Some(pattern)
    }

    /// Makes one longer run of the repeats that leave no gap.
    fn close_gaps(&mut self) -> Option<()> {
        while let Some(&(distance, repeats)) = self.strides.last()
            && distance <= self.end.checked_sub(self.start)?
        {
            self.end = self.end.checked_add(multiply(distance, repeats)?)?;
            self.strides.pop();
        }
        Some(())
    }

    fn touches(&self, other: &Self) -> bool {
        self.start <= other.end && other.start <= self.end && self.strides == other.strides
    }
}
