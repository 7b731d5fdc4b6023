//! The searches of a chain, such as `any` and `find`. Each is a reduction over pieces that grow, so an early
//! answer costs little. A piece in which the GPU panics or prints is halved, until that either comes after the
//! answer or is all that is left.

use std::ops::Range;

use super::{Site, start};
use crate::args::{Domain, LoopIndex, Variable};
use crate::capture::Captures;
use crate::cpu::{self, Findings};
use crate::link::Linker;

/// The length of the first piece, and how many times as long as the one before each is. A light piece of this
/// length takes about as long as its launch.
const OVER_ARRAYS: (usize, usize) = (1 << 20, 16);
/// A range may be far longer than its search, and its items may cost more as they grow.
const OVER_RANGES: (usize, usize) = (1 << 10, 8);
const LONGEST_PIECE: usize = 1 << 32;

/// How far a search has got.
#[derive(Debug)]
pub struct Search<V> {
    /// That of the first `covered` positions.
    pub total: V,
    /// None of these panics, and the answer is among them if there is one.
    pub covered: usize,
    len: usize,
    wanted: usize,
    piece: usize,
    growth: usize,
}

impl<V: Findings> Search<V> {
    /// A search of `len` positions for the first `wanted` items.
    pub fn new(len: usize, is_over_range: bool, wanted: usize, nothing: V) -> Self {
        let (piece, growth) = if is_over_range { OVER_RANGES } else { OVER_ARRAYS };
        Self { total: nothing, covered: 0, len, wanted, piece, growth }
    }

    /// The positions to pass to [`search`] next.
    pub fn next_piece(&self) -> Option<Range<usize>> {
        let len = self.piece.min(self.len - self.covered);
        (len > 0 && self.total.found() < self.wanted).then(|| self.covered..self.covered + len)
    }
}

/// Runs the next piece of a search, whose captures are only read. `so_far` is its total.
#[track_caller]
#[allow(clippy::too_many_arguments)]
pub fn search<I: LoopIndex, C: Captures, V: Findings, D: Fn(&mut Linker)>(
    site: &'static Site,
    domain: Domain<I>,
    mut captures: C,
    so_far: V,
    value: impl Fn(I, &mut C::Views) -> V + Sync,
    combine: impl Fn(V, V, &mut C::Views) -> V + Sync,
    search: &mut Search<V>,
    describe: D,
) {
    let (count, mut total, mut withheld) = (domain.space().count(), so_far, false);
    let (result, flag) = (Some(Variable::new(&mut total)), (count > 1).then_some(&mut withheld));
    let (total, done) = match start(site, &domain, &mut captures, result, flag, typeid::of::<D>(), &describe)
    {
        Some(schedule) => {
            let views = captures.into_views(site.bodies);
            cpu::search(&schedule, domain.space(), &views, (so_far, search.wanted), &value, &combine)
        }
        None if withheld => return (search.piece, search.growth) = (count as usize / 2, 2),
        None => (total, count),
    };
    (search.total, search.covered) = (total, search.covered + done as usize);
    search.piece = (search.piece * search.growth).min(LONGEST_PIECE);
}
