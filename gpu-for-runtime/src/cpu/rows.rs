//! The innermost loop, into which the user's body is inlined.

use std::ops::Range;

use super::view::{Target, Views};
use crate::args::LoopIndex;
use crate::model::{Axis, Space};

/// Consecutive iterations for one thread to run.
pub(super) struct Job<'a> {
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
        Self { space, positions, targets, lean, proven: false }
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
    ///
    /// An optimised build compiles the loop for any views, for lean views, which cost nothing, and for lean
    /// views with no bounds checks. On x86 those use AVX2 and FMA, and one more copy serves older CPUs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run<I: LoopIndex, Vw: Views, S>(
        &self,
        views: &Vw,
        state: S,
        step: impl Fn(I, &mut Vw, &mut S, bool),
    ) -> S {
        #[cfg(all(not(debug_assertions), target_arch = "x86_64"))]
        if *HAS_AVX2 {
            // SAFETY: the CPU has these features.
            return unsafe {
                match (self.lean, self.proven) {
                    (true, true) => self.walk_with_avx2::<true, true, _, _, _>(views, state, step),
                    (true, false) => self.walk_with_avx2::<true, false, _, _, _>(views, state, step),
                    (false, _) => self.walk_with_avx2::<false, false, _, _, _>(views, state, step),
                }
            };
        }
        #[cfg(all(not(debug_assertions), not(target_arch = "x86_64")))]
        if self.lean && self.proven {
            return self.walk::<true, true, _, _, _>(views, state, step);
        } else if self.lean {
            return self.walk::<true, false, _, _, _>(views, state, step);
        }
        self.walk::<false, false, _, _, _>(views, state, step)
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

    /// Like [`Self::run`], with one of `operands` for each iteration.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zip<I: LoopIndex, Vw: Views, V: Copy>(
        &self,
        views: &Vw,
        operands: &[V],
        state: V,
        step: impl Fn(I, &mut Vw, &mut V, V),
    ) -> V {
        assert_eq!(operands.len() as u64, self.positions.end - self.positions.start);
        let (state, _) = self.run(
            views,
            (state, 0),
            #[inline(always)]
            move |index, views, (state, done), _| {
                // SAFETY: there is one operand for each iteration.
                step(index, views, state, unsafe { *operands.get_unchecked(*done) });
                *done += 1;
            },
        );
        state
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
    fn walk_with_avx2<const LEAN: bool, const PROVEN: bool, I: LoopIndex, Vw: Views, S>(
        &self,
        views: &Vw,
        state: S,
        step: impl Fn(I, &mut Vw, &mut S, bool),
    ) -> S {
        self.walk::<LEAN, PROVEN, _, _, _>(views, state, step)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk<const LEAN: bool, const PROVEN: bool, I: LoopIndex, Vw: Views, S>(
        &self,
        views: &Vw,
        state: S,
        step: impl Fn(I, &mut Vw, &mut S, bool),
    ) -> S {
        // SAFETY: the promise of the job's constructor, and `LEAN` is set only for a lean job.
        let mut views = unsafe { views.enter::<LEAN>(&mut self.targets.iter()) };
        if PROVEN {
            // SAFETY: the promise of `proven`.
            unsafe { views.trust_indices() }
        }
        // Moving the state into this frame lets it live in registers.
        let mut state = state;
        let last = const { I::TYPES.len() - 1 };
        let axes = &self.space.axes()[..=last];
        let stride = if LEAN { 1 } else { axes[last].step };
        let mut rows = Rows::new(axes, &self.positions);
        while let Some((mut values, len)) = rows.next(axes) {
            let (first, mut done) = (values[last], 0);
            while done < len {
                // Nothing 128 bits wide is carried round the loop, so this narrows to the index's own type.
                values[last] = first.wrapping_add(i128::from(done).wrapping_mul(stride));
                step(I::from_values(values), &mut views, &mut state, LEAN);
                done += 1;
            }
        }
        views.leave();
        state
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

/// Cuts a range of positions into runs along the last axis.
pub(super) struct Rows {
    /// The position of the next iteration on each axis.
    next: [u64; 3],
    left: u64,
}

impl Rows {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(axes: &[Axis], positions: &Range<u64>) -> Self {
        let mut next = [positions.start, 0, 0];
        for k in (1..axes.len()).rev() {
            next[k] = next[0] % axes[k].count;
            next[0] /= axes[k].count;
        }
        Self { next, left: positions.end - positions.start }
    }

    /// The values of the loop variables at the start of the next run, and its length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next(&mut self, axes: &[Axis]) -> Option<([i128; 3], u64)> {
        if self.left == 0 {
            return None;
        }
        let last = axes.len() - 1;
        let mut values = [0; 3];
        for k in 0..=last {
            values[k] = axes[k].value(self.next[k]);
        }
        let len = if last == 0 { self.left } else { self.left.min(axes[last].count - self.next[last]) };
        self.left -= len;
        self.next[last] += len;
        for k in (1..=last).rev() {
            if self.next[k] == axes[k].count {
                self.next[k] = 0;
                self.next[k - 1] += 1;
            }
        }
        Some((values, len))
    }
}
