//! The innermost loop, into which the user's body is inlined.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::view::{Target, Views};
use crate::args::LoopIndex;
use crate::model::{Axis, Space};
use crate::plan::Bounds;

/// The room that a job has for copies of captured structs.
const LOCAL_BYTES: usize = 1024;

/// Consecutive iterations for one thread to run.
pub struct Job<'a> {
    space: &'a Space,
    /// Counted through the whole space, with the last axis fastest.
    pub positions: Range<u64>,
    targets: &'a [Target],
    /// Whether the job can take the fast path: the last axis has step 1, no target is contended, and no wraps are counted.
    #[cfg_attr(debug_assertions, allow(dead_code))]
    lean: bool,
    /// Whether the plan has found every single index in bounds.
    #[cfg_attr(debug_assertions, allow(dead_code))]
    proven: bool,
    /// The block of the launch that needs no tests for the edges.
    pub(super) interior: Option<&'a Bounds>,
    /// Whether the job is a whole tile, whose iterations step through their inner loop together.
    pub(super) in_step: bool,
}

/// What one compiled copy of a loop knows of its jobs. These are constants.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub lean: bool,
    /// Set only if `lean` is.
    pub proven: bool,
}

impl<'a> Job<'a> {
    /// A job on the user's own arrays and accumulators. No other job of the loop may run meanwhile.
    #[inline]
    pub fn alone(space: &'a Space, positions: Range<u64>) -> Self {
        Self::new(space, positions, &[], false)
    }

    /// A job whose views write to `targets`, which must keep the promises of [`Views::enter`].
    #[inline]
    pub fn new(space: &'a Space, positions: Range<u64>, targets: &'a [Target], counts_wraps: bool) -> Self {
        let lean = !counts_wraps
            && space.axes().last().is_some_and(|axis| axis.step == 1)
            && targets.iter().all(|target| !target.sharing.contended);
        Self { space, positions, targets, lean, proven: false, interior: None, in_step: false }
    }

    /// # Safety
    /// If `proven`, the loop meets the promise of [`Views::trust_indices`].
    pub unsafe fn proven(self, proven: bool) -> Self {
        Self { proven, ..self }
    }

    /// The same job, with views that keep their checks and tell an audit of those that fail.
    pub fn audited(self) -> Self {
        Self { lean: false, ..self }
    }

    /// Calls `step` for each iteration, in order. Its last argument is a constant, and is true only if
    /// the job is lean.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run<I: LoopIndex, Vw: Views, S>(
        &self,
        views: &Vw,
        state: S,
        step: impl Fn(I, &mut Vw, &mut S, bool),
    ) -> S {
        self.specialise(
            views,
            #[inline(always)]
            move |views, known| {
                // Moving the state into this frame lets it live in registers.
                let (mut state, mut rows) = (state, Rows::<I>::new(self, known));
                while let Some(row) = rows.next() {
                    let mut position = 0;
                    while position < row.len {
                        step(row.index(position), views, &mut state, known.lean);
                        position += 1;
                    }
                }
                state
            },
        )
    }

    /// Calls `walk` with this job's views, to run its iterations.
    ///
    /// An optimised build compiles `walk` for any views, for lean views, which cost nothing, and for lean
    /// views with no bounds checks. On x86 those use AVX2 and FMA, and one more copy serves older CPUs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn specialise<Vw: Views, R>(&self, views: &Vw, walk: impl FnOnce(&mut Vw, Known) -> R) -> R {
        #[cfg(all(not(debug_assertions), target_arch = "x86_64"))]
        if *HAS_AVX2 {
            // SAFETY: the CPU has these features.
            return unsafe {
                match (self.lean, self.proven) {
                    (true, true) => self.enter_with_avx2::<true, true, _, _>(views, walk),
                    (true, false) => self.enter_with_avx2::<true, false, _, _>(views, walk),
                    (false, _) => self.enter_with_avx2::<false, false, _, _>(views, walk),
                }
            };
        }
        #[cfg(all(not(debug_assertions), not(target_arch = "x86_64")))]
        if self.lean && self.proven {
            return self.enter::<true, true, _, _>(views, walk);
        } else if self.lean {
            return self.enter::<true, false, _, _>(views, walk);
        }
        self.enter::<false, false, _, _>(views, walk)
    }

    /// The value of each iteration. Unlike a `push`, this keeps the loop free of checks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn collect<I: LoopIndex, Vw: Views, V>(&self, views: &Vw, value: impl Fn(I, &mut Vw) -> V) -> Vec<V> {
        let len = usize::try_from(self.positions.end - self.positions.start).expect("a job is short");
        let mut values = Vec::<V>::with_capacity(len);
        self.run(
            views,
            values.as_mut_ptr(),
            #[inline(always)]
            move |index, views, next, _| {
                let value = value(index, views);
                // SAFETY: there is room for one value from each iteration.
                unsafe {
                    next.write(value);
                    *next = next.add(1);
                }
            },
        );
        // SAFETY: every iteration has run.
        unsafe { values.set_len(len) };
        values
    }

    /// Like [`Self::run`] over one range, with one of `operands` for each iteration. If `chosen` lists positions in
    /// the job, only those run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zip<I: LoopIndex, Vw: Views, V: Copy>(
        &self,
        views: &Vw,
        (operands, chosen): (&[V], Option<&[usize]>),
        state: V,
        step: impl Fn(I, &mut Vw, &mut V, V),
    ) -> V {
        assert_eq!(operands.len() as u64, self.positions.end - self.positions.start);
        self.specialise(
            views,
            #[inline(always)]
            move |views, known| {
                let (mut state, row) =
                    (state, Rows::<I>::new(self, known).next().expect("a job is never empty"));
                let mut done = 0;
                while done < chosen.map_or(operands.len(), <[usize]>::len) {
                    let position = chosen.map_or(done, |chosen| chosen[done]);
                    let operand = operands[position];
                    step(row.index(position as u64), views, &mut state, operand);
                    done += 1;
                }
                state
            },
        )
    }

    /// Calls `work` once with this job's views, between iterations.
    pub fn with<Vw: Views, R>(&self, views: &Vw, work: impl FnOnce(&mut Vw) -> R) -> R {
        // SAFETY: the promise of the job's constructor.
        let mut views = unsafe { views.enter::<false>(&mut self.targets.iter()) };
        let result = work(&mut views);
        views.leave();
        result
    }

    #[cfg(all(not(debug_assertions), target_arch = "x86_64"))]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    fn enter_with_avx2<const LEAN: bool, const PROVEN: bool, Vw: Views, R>(
        &self,
        views: &Vw,
        walk: impl FnOnce(&mut Vw, Known) -> R,
    ) -> R {
        self.enter::<LEAN, PROVEN, _, _>(views, walk)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter<const LEAN: bool, const PROVEN: bool, Vw: Views, R>(
        &self,
        views: &Vw,
        walk: impl FnOnce(&mut Vw, Known) -> R,
    ) -> R {
        // SAFETY: the promise of the job's constructor, and `LEAN` is set only for a lean job.
        let mut views = unsafe { views.enter::<LEAN>(&mut self.targets.iter()) };
        let mut room = [const { MaybeUninit::uninit() }; LOCAL_BYTES / size_of::<u128>()];
        if PROVEN {
            // SAFETY: the promise of `proven`, and a loop that changes a struct which it reads is serial and never proven.
            unsafe {
                views.trust_indices();
                views.localise(&mut &mut room[..]);
            }
        }
        let result = walk(&mut views, Known { lean: LEAN, proven: PROVEN });
        views.leave();
        result
    }
}

#[cfg(all(not(debug_assertions), target_arch = "x86_64"))]
static HAS_AVX2: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
});

/// Cuts a job into runs along the last axis.
pub(super) struct Rows<'a, I> {
    axes: &'a [Axis],
    /// The step of the last axis, which for a lean job is a constant.
    step: i128,
    /// The position of the next iteration on each axis.
    next: [u64; 3],
    left: u64,
    index: PhantomData<I>,
}

/// Consecutive iterations along the last axis.
#[derive(Clone, Copy)]
pub(super) struct Row<I> {
    /// The values of the loop variables at its start.
    pub first: [i128; 3],
    pub len: u64,
    step: i128,
    index: PhantomData<I>,
}

impl<'a, I: LoopIndex> Rows<'a, I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(job: &Job<'a>, known: Known) -> Self {
        let (axes, Range { start, end }) = (&job.space.axes()[..=Row::<I>::AXIS], job.positions.clone());
        let step = if known.lean { 1 } else { axes[Row::<I>::AXIS].step };
        Self { axes, step, next: by_axis(axes, start), left: end - start, index: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next(&mut self) -> Option<Row<I>> {
        if self.left == 0 {
            return None;
        }
        let (axes, last) = (self.axes, Row::<I>::AXIS);
        let mut first = [0; 3];
        for k in 0..last + 1 {
            first[k] = axes[k].value(self.next[k]);
        }
        let len = if last == 0 { self.left } else { self.left.min(axes[last].count - self.next[last]) };
        self.left -= len;
        self.next[last] += len;
        for k in (1..last + 1).rev() {
            if self.next[k] == axes[k].count {
                self.next[k] = 0;
                self.next[k - 1] += 1;
            }
        }
        Some(Row { first, len, step: self.step, index: PhantomData })
    }
}

impl<I: LoopIndex> Row<I> {
    /// The axis that it runs along.
    pub const AXIS: usize = I::TYPES.len() - 1;

    /// The loop variables at a position in the row.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn index(&self, position: u64) -> I {
        // Nothing 128 bits wide is carried round a loop, so this narrows to the index's own type.
        I::from_values(self.values(position))
    }

    /// Removes the first `len` iterations, and returns them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(&mut self, len: u64) -> Self {
        let taken = Self { len, ..*self };
        (self.first, self.len) = (self.values(len), self.len - len);
        taken
    }

    #[inline(always)]
    fn values(&self, position: u64) -> [i128; 3] {
        let (mut values, distance) = (self.first, i128::from(position).wrapping_mul(self.step));
        values[Self::AXIS] = values[Self::AXIS].wrapping_add(distance);
        values
    }
}

/// A position that is counted through all of the axes, as one on each.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn by_axis(axes: &[Axis], position: u64) -> [u64; 3] {
    let mut positions = [position, 0, 0];
    for k in (1..axes.len()).rev() {
        positions[k] = positions[0] % axes[k].count;
        positions[0] /= axes[k].count;
    }
    positions
}
