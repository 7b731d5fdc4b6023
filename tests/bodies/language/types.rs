//! Derived types, as locals, captures and elements, whatever their layout on the host.

use std::cmp::Ordering;

use gpu_for::prelude::*;

use crate::harness::assert_refused;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, GpuType)]
struct Reordered {
    small: u8,
    wide: f64,
    flag: bool,
    pair: (u16, Option<char>),
}

#[derive(Clone, Copy, Debug, GpuType)]
#[repr(C, packed)]
struct Packed(u8, u32, u16);

#[derive(Clone, Copy, Debug, GpuType)]
#[repr(align(32))]
struct Aligned([f32; 3]);

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Nothing;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, GpuType)]
#[repr(u64)]
enum Priority {
    High = u64::MAX,
    Low = 1,
    Middle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, GpuType)]
enum Tree<T, const N: usize> {
    #[default]
    Empty,
    Leaf(T),
    Branch {
        items: [T; N],
        depth: u128,
    },
}

#[test]
fn any_layout_crosses_both_ways() {
    let reordered = |k: u8| Reordered {
        small: k,
        wide: f64::from(k) / 4.0,
        flag: k % 2 == 0,
        pair: (300, char::from_u32(k.into())),
    };
    let elements: Vec<_> = (0..3)
        .map(|k| (reordered(k), Packed(k, 70_000, 9), Aligned([k.into(); 3]), Nothing, [0u8; 0]))
        .collect();
    let (captured, packed) = (reordered(7), Packed(1, 2, 3));
    agree!(3, |i| {
        let (mut first, Packed(a, b, c), Aligned(floats), nothing, empty) = elements[i];
        first.pair.0 += captured.pair.0 + c;
        let whole = packed;
        (
            Reordered { small: a, ..first },
            Packed(whole.0, b + 1, c),
            Aligned(floats.map(|x| x + 1.0)),
            nothing == Nothing,
            empty,
            (),
        )
    });
}

#[test]
fn generic_enums_with_payloads() {
    let trees: Vec<Tree<i16, 2>> =
        vec![Tree::Empty, Tree::Leaf(-4), Tree::Branch { items: [1, 2], depth: 1 << 100 }];
    agree!(3, |i| {
        let grown: Tree<f32, 1> = match trees[i] {
            Tree::Empty => Tree::Leaf(0.5),
            Tree::Leaf(x) => Tree::Branch { items: [x.into()], depth: 1 },
            Tree::Branch { depth, .. } if depth > 9 => Tree::Empty,
            Tree::Branch { .. } => unreachable!(),
        };
        (grown, Some(Some(trees[i])), trees[i] < trees[1], trees[i] == Tree::default())
    });
}

#[test]
fn derived_comparisons_and_defaults() {
    let priorities = [Priority::High, Priority::Low, Priority::Middle];
    let values = [
        Reordered::default(),
        Reordered { wide: f64::NAN, ..Default::default() },
        Reordered { small: 1, ..Default::default() },
    ];
    agree!(9, |i| {
        let ((p, q), (a, b)) = ((priorities[i / 3], priorities[i % 3]), (values[i / 3], values[i % 3]));
        let fresh: Reordered = Default::default();
        let compound = ((p, i) >= (q, 4), Some(p) > None, [p, q] == [q, p], &a != &b);
        (
            p.cmp(&q),
            p.max(q),
            p as u64,
            a.partial_cmp(&b),
            [a == b, a < b, a <= b, a > b, a >= b],
            compound,
            fresh == a,
        )
    });
}

#[derive(Clone, Copy, Debug, GpuType)]
struct ByKey {
    payload: u8,
    key: i32,
}

#[gpu_fn]
impl PartialEq for ByKey {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for ByKey {}

#[gpu_fn]
impl PartialOrd for ByKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[gpu_fn]
impl Ord for ByKey {
    fn cmp(&self, other: &Self) -> Ordering {
        other.key.cmp(&self.key)
    }
}

#[test]
fn marked_comparisons_are_followed_inside_other_types() {
    #[derive(Clone, Copy, PartialEq, PartialOrd, GpuType)]
    struct Outer(ByKey, u8);
    let items =
        vec![ByKey { payload: 0, key: 5 }, ByKey { payload: 1, key: 5 }, ByKey { payload: 2, key: 9 }];
    agree!(3, |i| {
        let (a, b) = (items[i], items[1]);
        (
            a == b,
            a < b,
            a.max(b).payload,
            Some(a) == Some(b),
            Outer(a, 1) < Outer(b, 2),
            items.iter().min().copied(),
        )
    });
}

#[test]
fn an_unmarked_hand_written_comparison_is_named() {
    #[derive(Clone, Copy, GpuType)]
    struct Tagged<T>(u32, T);
    impl<T> PartialEq for Tagged<T> {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }
    #[derive(Clone, Copy, PartialEq, GpuType)]
    struct Backwards(f32);
    impl PartialOrd for Backwards {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            other.0.partial_cmp(&self.0)
        }
    }

    let (tagged, backwards, mut out) = ([Tagged(1, 2u8)], [Backwards(1.0)], [false]);
    assert_refused("Tagged<u8>` is not the derived one", || {
        gpu_for!(0..1, |i| out[i] = tagged[i] == tagged[0])
    });
    assert_refused("Backwards` is not the derived one", || {
        gpu_for!(0..1, |i| out[i] = Some(backwards[i]) < None)
    });
    // Such a type is fine where it is not compared.
    gpu_for!(0..1, |i| out[i] = backwards[i] == backwards[0] && tagged[i].1 == 2);
    assert!(out[0]);
}
