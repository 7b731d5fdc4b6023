//! The loop macros inside a loop, as the CPU runs them.

use crate::args::Integer;
use crate::link::types::GpuType;

/// A `gpu_for!` inside a loop.
#[inline(always)]
pub fn nested_for<I: Iterator>(items: I, body: impl FnMut(I::Item)) {
    items.for_each(body);
}

/// The items of such a loop with one more axis.
#[inline(always)]
pub fn in_pairs<A: Iterator<Item: Copy>, B: Iterator + Clone>(
    slower: A,
    faster: B,
) -> impl Iterator<Item = (A::Item, B::Item)> {
    slower.flat_map(move |a| faster.clone().map(move |b| (a, b)))
}

/// A `gpu_reduce!` inside a loop. Its closures are `Fn` because on the GPU many threads run them.
#[inline(always)]
pub fn nested_reduce<I: Integer, V: GpuType>(
    range: impl Iterator<Item = I>,
    identity: V,
    value: impl Fn(I) -> V,
    combine: impl Fn(V, V) -> V,
) -> V {
    range.fold(
        identity,
        #[inline(always)]
        |total, index| combine(total, value(index)),
    )
}

/// A `gpu_scan!` inside a loop. Each iteration calls its three methods in turn.
#[derive(Debug)]
pub struct NestedScan<R: Iterator, V> {
    range: R,
    index: Option<R::Item>,
    before: V,
    through: V,
}

impl<I: Integer, R: Iterator<Item = I>, V: GpuType> NestedScan<R, V> {
    /// It has not begun.
    #[inline(always)]
    pub fn new(range: R, identity: V) -> Self {
        Self { range, index: None, before: identity, through: identity }
    }

    /// Takes the next value, if there is one.
    #[inline(always)]
    pub fn advance(&mut self, value: impl Fn(I) -> V) -> bool {
        (self.index, self.before) = (self.range.next(), self.through);
        self.through = self.index.map_or(self.before, value);
        self.index.is_some()
    }

    /// Joins it to the total.
    #[inline(always)]
    pub fn combine(&mut self, combine: impl Fn(V, V) -> V) {
        self.through = combine(self.before, self.through);
    }

    /// Runs the body.
    #[inline(always)]
    pub fn visit(&self, mut body: impl FnMut(I, V, V)) {
        self.index.into_iter().for_each(|index| body(index, self.before, self.through));
    }

    /// The result.
    #[inline(always)]
    pub fn total(self) -> V {
        self.through
    }
}
