//! Runs many expressions on many inputs in one kernel, and compares each with the crate's own result on the host.

use std::fmt::Debug;

use gpu_for::prelude::*;

/// What a test keeps of a result: a hash of its bits, and a weighted sum of its numbers. All NaNs count as one.
pub type Seen = (u64, f64);

#[gpu_fn]
pub trait Observe {
    fn observe(&self) -> Seen;
}

#[gpu_fn]
pub fn join(first: Seen, next: Seen) -> Seen {
    (first.0.rotate_left(23).wrapping_mul(3).wrapping_add(next.0), first.1 * 0.625 + next.1)
}

/// `observe!([generics] Type: |it| what to observe in its place; ..)`
macro_rules! observe {
    ($([$($generics:tt)*] $ty:ty: |$it:ident| $instead:expr;)*) => {$(
        #[gpu_for::gpu_fn]
        impl<$($generics)*> $crate::compare::Observe for $ty {
            fn observe(&self) -> $crate::compare::Seen {
                let $it = *self;
                $instead
            }
        }
    )*};
}

macro_rules! integers {
    ($($integer:ty)*) => { observe! { $([] $integer: |it| (it as u64, 0.0);)* } };
}

integers!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

observe! {
    [] u128: |it| join((it as u64, 0.0), ((it >> 64) as u64, 0.0));
    [] i128: |it| (it as u128).observe();
    [] f32: |it| (if it.is_nan() { 1 << 40 } else { u64::from(it.to_bits()) }, f64::from(it));
    [] f64: |it| (if it.is_nan() { u64::MAX } else { it.to_bits() }, it);
    [T: Observe + GpuType] Option<T>: |it| it.map_or((7, 7.0), |value| join((1, 0.0), value.observe()));
    [A: Observe + GpuType, B: Observe + GpuType] (A, B): |it| join(it.0.observe(), it.1.observe());
    [T: Observe + GpuType, const N: usize] [T; N]: |it| it.iter().fold((0, 0.0), |all, item| join(all, item.observe()));
}

/// `compare!(inputs, |pattern| [case, ..])` demands the host's bits. With `within tolerance` it demands numbers that
/// differ by at most that, as a share of their size if they are above one.
macro_rules! compare {
    ($inputs:expr, |$input:pat_param| [$($case:expr),* $(,)?] $(within $tolerance:expr)?) => {{
        use $crate::compare::Observe;

        let (inputs, cases) = (&$inputs[..], [$(stringify!($case)),*]);
        let mut got = vec![cases.map(|_| (0, 0.0)); inputs.len()];
        // An inner loop keeps the long body from being unrolled.
        gpu_for::gpu_for!(0..8, |first| for k in (first..inputs.len()).step_by(8) {
            let $input = inputs[k];
            got[k] = [$(($case).observe()),*];
        });
        let tolerance = None $(.or(Some($tolerance as f64)))?;
        $crate::compare::check(&cases, inputs, &got, tolerance, |$input| [$(($case).observe()),*]);
    }};
}

pub fn check<T: Copy + Debug, const N: usize>(
    cases: &[&str; N],
    inputs: &[T],
    got: &[[Seen; N]],
    tolerance: Option<f64>,
    host: impl Fn(T) -> [Seen; N],
) {
    let agree = |(got, want): (Seen, Seen)| match tolerance {
        Some(most) if want.1.is_finite() => (got.1 - want.1).abs() <= most * want.1.abs().max(1.0),
        Some(_) => !got.1.is_finite(),
        None => got.0 == want.0,
    };
    let wanted = Vec::from_iter(inputs.iter().map(|&input| host(input)));
    let faults = cases.iter().enumerate().filter_map(|(case, text)| {
        let at = (0..inputs.len()).find(|&k| !agree((got[k][case], wanted[k][case])))?;
        Some(format!("`{text}` at {:?} gives {:x?}, not {:x?}", inputs[at], got[at][case], wanted[at][case]))
    });
    let faults = Vec::from_iter(faults);
    assert!(!inputs.is_empty() && faults.is_empty(), "differences from the host:\n{}", faults.join("\n"));
}

/// Numbers for one input.
pub struct Source {
    random: fastrand::Rng,
    kind: usize,
}

const EDGES: [f64; 16] = [
    0.0,
    -0.0,
    0.5,
    -0.5,
    2.5,
    -1.0,
    1e-42,
    5e-324,
    1e-20,
    8_388_607.5,
    -3e9,
    3e38,
    f64::MAX,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

impl Source {
    /// Inputs take turns: all numbers arbitrary, all tiny whole numbers, some at the edges, and all at the edges.
    pub fn number(&mut self) -> f64 {
        match self.kind {
            1 => [0.0, -0.0, 1.0, -1.0, 2.0][self.random.usize(..5)],
            2 | 3 if self.kind == 3 || self.random.u8(..6) == 0 => EDGES[self.random.usize(..EDGES.len())],
            _ => self.random.f64() * 8.0 - 4.0,
        }
    }

    /// One that no product of a few of its kind overflows.
    pub fn integer(&mut self, least: i32) -> i32 {
        self.random.i32(least..if self.kind == 1 { least.max(0) + 3 } else { 90 })
    }

    pub fn word(&mut self) -> u64 {
        if self.kind == 1 { self.random.u64(..4) } else { self.random.u64(..) }
    }
}

/// Seeded inputs of every kind.
pub fn inputs<T>(mut make: impl FnMut(&mut Source) -> T) -> Vec<T> {
    (0..1024)
        .map(|k| make(&mut Source { random: fastrand::Rng::with_seed(k), kind: k as usize % 4 }))
        .collect()
}

/// Seeded inputs with no edges, for what need only be close.
pub fn ordinary_inputs<T>(make: impl FnMut(&mut Source) -> T) -> Vec<T> {
    inputs(make).into_iter().step_by(4).collect()
}
