//! Sets of consecutive integers, with exact arithmetic that gives `None` rather than overflow.

use crate::model::Primitive;

/// The integers `lo..=hi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub lo: i128,
    pub hi: i128,
}

impl Interval {
    pub const EMPTY: Self = Self::new(1, 0);

    pub const fn new(lo: i128, hi: i128) -> Self {
        Self { lo, hi }
    }

    pub const fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub const fn at_least(lo: i128) -> Self {
        Self::new(lo, i128::MAX)
    }

    pub const fn at_most(hi: i128) -> Self {
        Self::new(i128::MIN, hi)
    }

    /// The values of an integer type. Those of `u128` stop at `i128::MAX`.
    pub fn of_type(integer: Primitive) -> Self {
        let unused = 128 - 8 * integer.size();
        if integer.is_signed() {
            Self::new(i128::MIN >> unused, i128::MAX >> unused)
        } else {
            Self::new(0, i128::MAX >> unused.saturating_sub(1))
        }
    }

    pub fn is_empty(self) -> bool {
        self.lo > self.hi
    }

    pub fn as_point(self) -> Option<i128> {
        (self.lo == self.hi).then_some(self.lo)
    }

    pub fn is_within(self, outer: Self) -> bool {
        self.is_empty() || (outer.lo <= self.lo && self.hi <= outer.hi)
    }

    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.lo.max(other.lo), self.hi.min(other.hi))
    }

    pub fn add(self, other: Self) -> Option<Self> {
        Some(Self::new(self.lo.checked_add(other.lo)?, self.hi.checked_add(other.hi)?))
    }

    pub fn sub(self, other: Self) -> Option<Self> {
        Some(Self::new(self.lo.checked_sub(other.hi)?, self.hi.checked_sub(other.lo)?))
    }

    pub fn negate(self) -> Option<Self> {
        Self::point(0).sub(self)
    }

    pub fn scale(self, factor: i128) -> Option<Self> {
        let (a, b) = (multiply(self.lo, factor)?, multiply(self.hi, factor)?);
        Some(Self::new(a.min(b), a.max(b)))
    }

    /// The values of a function that is monotonic in each argument while the other is held.
    pub fn corners(self, other: Self, function: impl Fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let edge = |right| {
            let (a, b) = (function(self.lo, right)?, function(self.hi, right)?);
            Some(Self::new(a.min(b), a.max(b)))
        };
        let low = edge(other.lo)?;
        let high = if other.lo == other.hi { low } else { edge(other.hi)? };
        Some(Self::new(low.lo.min(high.lo), low.hi.max(high.hi)))
    }

    /// The integers whose product with a positive `factor` is in this interval.
    pub fn unscale(self, factor: i128) -> Self {
        if factor == 1 {
            return self;
        }
        let (lo, rest) = divide_down(self.lo, factor);
        Self::new(lo + i128::from(rest != 0), divide_down(self.hi, factor).0)
    }
}

/// `checked_mul`, with a short way for the usual sizes.
pub(super) fn multiply(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

/// The floor of the quotient by a positive divisor, and what is left.
pub(super) fn divide_down(dividend: i128, divisor: i128) -> (i128, i128) {
    match (i64::try_from(dividend), i64::try_from(divisor)) {
        (Ok(a), Ok(b)) => (a.div_euclid(b).into(), a.rem_euclid(b).into()),
        _ => (dividend.div_euclid(divisor), dividend.rem_euclid(divisor)),
    }
}
