//! Hand-written comparisons run if they are marked, and are noticed if they are not.

use std::cmp::Ordering;

use gpu_for::prelude::*;

use crate::harness::{assert_refused, program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, GpuType)]
struct Size(i32, i32);

#[gpu_fn]
impl Ord for Size {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0).then(self.1.cmp(&other.1))
    }
    fn max(self, other: Self) -> Self {
        Size(self.0.max(other.0), self.1.max(other.1))
    }
    fn clamp(self, low: Self, high: Self) -> Self {
        Size(self.0.clamp(low.0, high.0), self.1.clamp(low.1, high.1))
    }
}

#[gpu_fn]
fn larger<T: Ord>(a: T, b: T) -> T {
    a.max(b)
}

#[test]
fn an_overridden_max_runs() {
    let sizes = [Size(1, 9), Size(2, 2)];
    agree!(2, |i| {
        let (a, b) = (sizes[i], sizes[1 - i]);
        let by_cmp = sizes.iter().copied().max();
        (
            a.max(b),
            std::cmp::max(a, b),
            larger(a, b),
            a.min(b),
            *(&a).max(&b),
            a.clamp(Size(0, 3), Size(1, 4)),
            by_cmp,
        )
    });
}

/// A type with an unmarked `PartialEq`, which must be noticed however rarely it differs from the derived one.
macro_rules! assert_noticed {
    ($($field:ty = $value:expr),+; |$a:ident, $b:ident| $equal:expr) => {{
        #[derive(Clone, Copy, GpuType)]
        struct Odd($($field),+);
        impl PartialEq for Odd {
            fn eq(&self, $b: &Self) -> bool {
                let $a = self;
                $equal
            }
        }
        let values = [Odd($($value),+)];
        assert_refused("is not the derived one", || agree!(1, |i| values[i] == values[0]));
    }};
}

#[test]
fn sampling_finds_comparisons_that_rarely_differ() {
    assert_noticed!(u8 = 1; |a, b| a.0.eq_ignore_ascii_case(&b.0));
    assert_noticed!(char = 'a', u64 = 0; |a, b| a.0.eq_ignore_ascii_case(&b.0) && a.1 == b.1);
    assert_noticed!(f32 = 1.0; |a, b| (a.0 - b.0).abs() < 1e-6);
    assert_noticed!(f64 = 1.0; |a, b| (a.0 - b.0).abs() <= 1e-12 * a.0.abs());
    assert_noticed!(f32 = 1.0; |a, b| a.0.to_bits() == b.0.to_bits());
    assert_noticed!(u32 = 1; |a, b| a.0 % 360 == b.0 % 360);
    assert_noticed!(i64 = 1; |a, b| a.0.unsigned_abs() == b.0.unsigned_abs());
    assert_noticed!(u16 = 1, u16 = 2; |a, b| (a.0, a.1) == (b.0, b.1) || (a.0, a.1) == (b.1, b.0));
}

#[test]
fn an_unmarked_override_or_a_contradiction_is_named() {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, GpuType)]
    struct Corner(u8, u8);
    impl Ord for Corner {
        fn cmp(&self, other: &Self) -> Ordering {
            (self.0, self.1).cmp(&(other.0, other.1))
        }
        fn min(self, other: Self) -> Self {
            Corner(self.0.min(other.0), self.1.min(other.1))
        }
    }
    let corners = [Corner(1, 9), Corner(2, 2)];
    agree!(2, |i| corners[i].cmp(&corners[0]));
    assert_refused("overrides `min`", || agree!(2, |i| corners[i].min(corners[0])));

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, GpuType)]
    struct Backwards(u8);
    #[gpu_fn]
    impl Ord for Backwards {
        fn cmp(&self, other: &Self) -> Ordering {
            other.0.cmp(&self.0)
        }
    }
    let items = [Backwards(1), Backwards(2)];
    agree!(2, |i| items[i].cmp(&items[0]));
    assert_refused("disagree", || agree!(2, |i| (items[i].cmp(&items[0]), items[i] < items[0])));
}

#[test]
fn a_refusal_is_named_once_even_without_a_gpu() {
    let outcome = program(|| {
        for _ in 0..2 {
            assert_noticed!(u8 = 1; |a, b| a.0 / 2 == b.0 / 2);
        }
    })
    .env("GPU_FOR_DEVICE", "cpu")
    .run();
    assert_eq!(
        outcome.stderr.matches("Odd` is not the derived one, so its impl needs #[gpu_fn]").count(),
        1,
        "{outcome:?}"
    );
}
