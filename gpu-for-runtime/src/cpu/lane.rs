//! Steps the iterations of a tile through their inner loop together.
//!
//! Each iteration takes a few trips and pauses. The loop over iterations is then the innermost one, so it is
//! vectorised and uses whole cache lines, while each iteration's own operations keep their order.

use super::number::{bits_of, from_bits};
use super::rows::{Job, Known, Rows};
use super::trips::{Trips, is_std_total};
use super::view::Views;
use super::visit::Visit;
use crate::args::{AxisRange, LoopIndex};

/// The largest tile that is stepped. The values that it carries stay in the first-level cache.
pub(super) const MOST_ROWS: u64 = 16;

/// Checks cost a row some setup, and leave at least its last iteration out of the vector loop.
pub(super) const fn most_columns(is_checked: bool) -> u64 {
    if is_checked { 1025 } else { 256 }
}

/// The trips that an iteration takes between pauses. They are unrolled, with its values in registers.
pub(super) const STRIDE: u64 = 8;

/// One iteration's place in a tile. Each trip of its inner loop hands `VALUES` values to the next.
/// `CHECKED` is the summary's `pauses_in_checks`.
#[derive(Debug)]
pub struct Lane<const VALUES: usize, const CHECKED: bool> {
    phase: Phase,
    /// The iteration's position in each plane.
    number: usize,
    /// Borrowed. With nothing to drop, a lane is in registers soon enough for its trips to be unrolled and then vectorised.
    planes: *mut [u8],
    /// The trips that every iteration of the tile has taken.
    done: u64,
    /// The least trip count in the tile, once an iteration has reached the loop.
    fewest_trips: Option<u64>,
    /// Cleared if a value is no number. It might borrow from the call that made it.
    can_carry: bool,
}

/// What one call of the body does. Each runs the code before the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// All of the iteration.
    Whole,
    /// No trips, and a pause.
    Start,
    /// [`STRIDE`] trips, and a pause.
    Stride,
    /// The same trips, with nothing kept. Only their checks remain.
    Rehearsal,
    /// The remaining trips, and the code after them.
    Finish,
}

impl<const VALUES: usize, const CHECKED: bool> Lane<VALUES, CHECKED> {
    const MOST_COLUMNS: u64 = most_columns(CHECKED);
    /// The room for one carried value of each iteration.
    const PLANE_BYTES: usize = (MOST_ROWS * Self::MOST_COLUMNS) as usize * size_of::<u64>();

    /// The values of the inner loop's range that this call takes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn trips<R: AxisRange>(
        &mut self,
        range: R,
    ) -> Trips<impl FnMut(u64) -> R::Item + use<R, VALUES, CHECKED>> {
        let (axis, done) = (range.axis(), self.done);
        let count = match self.phase {
            Phase::Start => {
                self.fewest_trips = Some(self.fewest_trips.unwrap_or(u64::MAX).min(axis.count));
                0
            }
            Phase::Stride | Phase::Rehearsal => STRIDE,
            Phase::Whole | Phase::Finish => axis.count - done,
        };
        Trips::new(
            count,
            #[inline(always)]
            move |trip| R::Item::from_values([axis.value(done + trip); 3]),
        )
    }

    /// A carried value as the latest pause left it, or `initial` before the first trip.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn resume<T>(&mut self, plane: usize, initial: T) -> T {
        self.kept(plane).unwrap_or(initial)
    }

    /// Keeps a carried value, if the iteration is about to pause.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn keep<T>(&mut self, plane: usize, value: &T) {
        if self.pauses() && self.phase != Phase::Rehearsal {
            match bits_of(value) {
                Some(bits) => self.bytes::<T>(plane).copy_from_slice(&bits.to_le_bytes()[..size_of::<T>()]),
                None => self.can_carry = false,
            }
        }
    }

    /// Whether this is the iteration's first call.
    #[inline(always)]
    pub fn starts(&self) -> bool {
        matches!(self.phase, Phase::Whole | Phase::Start)
    }

    /// Whether the body must return once it has taken its trips.
    #[inline(always)]
    pub fn pauses(&self) -> bool {
        matches!(self.phase, Phase::Start | Phase::Stride | Phase::Rehearsal)
    }

    /// Calls `sum` or `product`, and gives the result unless the iteration pauses.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn total<S, T, F: FnMut(u64) -> T>(
        &mut self,
        mut items: Trips<F>,
        total_of: impl FnOnce(Trips<F>) -> S,
    ) -> Option<S> {
        if self.pauses() && !is_std_total::<S, T>() {
            self.can_carry = false;
            return None;
        }
        items.so_far = self.kept::<S>(0).as_ref().and_then(bits_of);
        let total = total_of(items);
        self.keep(0, &total);
        (!self.pauses()).then_some(total)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn kept<T>(&mut self, plane: usize) -> Option<T> {
        if self.starts() {
            return None;
        }
        let mut bits = [0; 8];
        bits.get_mut(..size_of::<T>())?.copy_from_slice(self.bytes::<T>(plane));
        from_bits(u64::from_le_bytes(bits))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bytes<T>(&mut self, plane: usize) -> &mut [u8] {
        let start = plane * Self::PLANE_BYTES + self.number * size_of::<T>();
        // SAFETY: only `run` makes a lane, and its planes are that lane's alone for as long as it lives.
        let planes = unsafe { &mut *self.planes };
        &mut planes[start..start + size_of::<T>()]
    }

    /// Calls the body once for each iteration of a tile.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sweep<I: LoopIndex, Vw>(
        &mut self,
        phase: Phase,
        (job, known): (&Job<'_>, Known),
        views: &mut Vw,
        body: &impl Fn(I, &mut Vw, &mut Self),
    ) {
        let mut rows = Rows::<I>::new(job, known);
        // The tile is within these limits. Spelling them out proves that no place in a plane needs a check.
        for above in 0..MOST_ROWS {
            let Some(row) = rows.next() else { break };
            // A check that the whole row shares would keep it from being vectorised. Once passed, it is dropped.
            if phase == Phase::Stride && CHECKED && !cfg!(debug_assertions) {
                (self.phase, self.number) = (Phase::Rehearsal, (above * Self::MOST_COLUMNS) as usize);
                body(row.index(0), views, self);
            }
            self.phase = phase;
            for position in 0..row.len.min(Self::MOST_COLUMNS) {
                self.number = (above * Self::MOST_COLUMNS + position) as usize;
                body(row.index(position), views, self);
            }
        }
    }
}

impl<const VALUES: usize, const CHECKED: bool> Visit for Lane<VALUES, CHECKED> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<I: LoopIndex, Vw: Views>(job: &Job<'_>, views: &Vw, body: &impl Fn(I, &mut Vw, &mut Self)) {
        job.specialise(
            views,
            #[inline(always)]
            |views, known| {
                let new = |planes: &mut [u8]| Self {
                    phase: Phase::Whole,
                    number: 0,
                    planes,
                    done: 0,
                    fewest_trips: None,
                    can_carry: true,
                };
                if job.in_step && (known.proven || cfg!(debug_assertions)) {
                    let mut planes = vec![0; VALUES * Self::PLANE_BYTES];
                    let mut lane = new(&mut planes[..VALUES * Self::PLANE_BYTES]);
                    lane.sweep(Phase::Start, (job, known), views, body);
                    if lane.can_carry {
                        for _ in 0..lane.fewest_trips.unwrap_or(0) / STRIDE {
                            lane.sweep(Phase::Stride, (job, known), views, body);
                            lane.done += STRIDE;
                        }
                        return lane.sweep(Phase::Finish, (job, known), views, body);
                    }
                }
                let (mut lane, mut rows) = (new(&mut []), Rows::<I>::new(job, known));
                while let Some(row) = rows.next() {
                    for position in 0..row.len {
                        body(row.index(position), views, &mut lane);
                    }
                }
            },
        );
    }
}
