//! The searches of a chain, such as `any` and `find`. Each is a reduction over one piece of its positions
//! after another. A piece in which the GPU panics or prints is halved, until that either comes after the
//! answer or is all that is left.

use std::ops::Range;

use super::{Site, start};
use crate::args::{Domain, LoopIndex, Variable};
use crate::capture::Captures;
use crate::cpu::{self, Findings};
use crate::link::Linker;

/// A longer range may be far longer than its search, and its items may cost more as they grow. Anything else
/// starts as one piece, so that its arrays move once.
const SHORT_RANGE: usize = 1 << 20;
const FIRST_PIECE: usize = 1 << 10;
/// A piece is so many times as long as the one before, up to the longest.
const GROWTH: usize = 8;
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
    /// Whether it ends before a position that panics, and leaves that to its caller.
    holds_back: bool,
}

impl<V: Findings> Search<V> {
    /// A search of `len` positions for the first item.
    pub fn new(len: usize, is_over_range: bool, nothing: V) -> Self {
        let (piece, growth) =
            (if is_over_range && len > SHORT_RANGE { FIRST_PIECE } else { LONGEST_PIECE }, GROWTH);
        Self { total: nothing, covered: 0, len, wanted: 1, piece, growth, holds_back: false }
    }

    /// A search for so many items, or for as many as come before the first panic.
    pub fn counting(self, wanted: usize) -> Self {
        Self { wanted, holds_back: true, ..self }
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
    let (result, flag) =
        (Some(Variable::new(&mut total)), (count > 1 || search.holds_back).then_some(&mut withheld));
    let outcome = match start(site, &domain, &mut captures, result, flag, typeid::of::<D>(), &describe) {
        Some(run) => {
            let (views, goal) =
                (captures.into_views(site.bodies), (so_far, search.wanted, search.holds_back));
            cpu::search(&run.schedule, domain.space(), &views, goal, &value, &combine)
        }
        None => (!withheld).then_some((total, count)),
    };
    // Half of one position is none, which ends the search.
    let Some((total, done)) = outcome else { return (search.piece, search.growth) = (count as usize / 2, 2) };
    (search.total, search.covered) = (total, search.covered + done as usize);
    search.piece = (search.piece * search.growth).min(LONGEST_PIECE);
}
