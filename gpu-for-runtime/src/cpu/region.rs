//! Runs the interior of a range through a copy of the body that has no tests for the edges, and so is vectorised.

use std::ops::Range;

use super::number::{bits_of, from_bits};
use super::rows::{Job, Row, Rows};
use super::view::Views;
use super::visit::Visit;
use crate::args::LoopIndex;
use crate::plan::Bounds;

/// Where an iteration lies. Each method takes a value as the user's code gives it, and in the interior ignores it.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    is_interior: bool,
}

impl Region {
    const ANYWHERE: Self = Self { is_interior: false };
    const INTERIOR: Self = Self { is_interior: true };

    /// A comparison, which has the value `inside` in the interior.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn decided(self, written: bool, inside: bool) -> bool {
        if !self.is_interior {
            return written;
        }
        debug_assert_eq!(written, inside, "gpu-for bug: a comparison changes within a loop's interior");
        inside
    }

    /// A clamp or a remainder, which gives `operand` in the interior.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn operand<T, A>(self, written: T, operand: &A) -> T {
        if self.is_interior { replaced(written, bits_of(operand)) } else { written }
    }

    /// A `saturating_sub` or a remainder, which is a plain difference in the interior.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn difference<T, A, B>(self, written: T, left: &A, right: &B) -> T {
        if !self.is_interior {
            return written;
        }
        replaced(written, bits_of(left).zip(bits_of(right)).map(|(left, right)| left.wrapping_sub(right)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk<I: LoopIndex, Vw>(mut self, row: Row<I>, views: &mut Vw, body: &impl Fn(I, &mut Vw, &mut Self)) {
        for position in 0..row.len {
            body(row.index(position), views, &mut self);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn replaced<T>(written: T, bits: Option<u64>) -> T {
    let Some(bits) = bits else { return written };
    let Some(inside) = from_bits(bits) else { return written };
    debug_assert_eq!(
        bits_of(&written),
        bits_of(&inside),
        "gpu-for bug: a clamp acts within a loop's interior"
    );
    inside
}

impl Visit for Region {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<I: LoopIndex, Vw: Views>(job: &Job<'_>, views: &Vw, body: &impl Fn(I, &mut Vw, &mut Self)) {
        job.specialise(
            views,
            #[inline(always)]
            |views, known| {
                let mut rows = Rows::<I>::new(job, known);
                let Some(interior) = job.interior.filter(|_| known.lean || cfg!(debug_assertions)) else {
                    while let Some(row) = rows.next() {
                        Self::ANYWHERE.walk(row, views, body);
                    }
                    return;
                };
                while let Some(mut row) = rows.next() {
                    let mut inside = overlap(&row, interior);
                    // Twice round: an edge and the interior, and then the other edge.
                    while row.len > 0 {
                        let edge = if inside.is_empty() { row.len } else { inside.start };
                        Self::ANYWHERE.walk(row.take(edge), views, body);
                        Self::INTERIOR.walk(row.take(inside.end - inside.start), views, body);
                        inside = 0..0;
                    }
                }
            },
        );
    }
}

/// The positions of a row that are within bounds. The row counts up by ones.
#[cfg_attr(not(debug_assertions), inline(always))]
fn overlap<I: LoopIndex>(row: &Row<I>, bounds: &Bounds) -> Range<u64> {
    let (bounds, last) = (bounds.map(|axis| axis.map(i128::from)), Row::<I>::AXIS);
    if bounds[..last].iter().zip(row.first).any(|(&[least, greatest], it)| it < least || it > greatest) {
        return 0..0;
    }
    let position = |value: i128| value.wrapping_sub(row.first[last]).clamp(0, row.len.into()) as u64;
    position(bounds[last][0])..position(bounds[last][1] + 1)
}
