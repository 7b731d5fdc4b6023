//! Items and imports inside a body reach as far as they do in Rust.

#![allow(non_upper_case_globals)]

use gpu_for::prelude::*;

const N: usize = 1;
const E: f32 = 210.0;

mod other {
    use gpu_for::prelude::*;

    pub const N: usize = 3;
    pub const gain: usize = 7;
    pub static steps: [usize; 4] = [2, 3, 5, 7];

    #[gpu_fn]
    pub fn scaled(x: usize) -> usize {
        100 * x
    }

    #[gpu_fn]
    pub trait Twice {
        fn twice(self) -> Self;
    }

    #[gpu_fn]
    impl Twice for usize {
        fn twice(self) -> usize {
            2 * self
        }
    }
}

#[gpu_fn]
fn scaled(x: usize) -> usize {
    10 * x
}

#[test]
#[rustfmt::skip]
fn an_item_stays_in_its_block() {
    agree!(4, |i| [i; N].len() + { const N: usize = 5; N * i } + { const N: usize = 9; [0u8; N].len() } + N);
    agree!(4, |i| scaled(i) + { #[gpu_fn] fn scaled(x: usize) -> usize { x + 1 } scaled(i) });
    agree!(4, |i| { type T = u8; (i * 100) as T as usize } + { type T = u16; (i * 100) as T as usize });
    agree!(4, |i| {
        let first = { #[derive(Clone, Copy, GpuType)] struct Cell(u8); Cell(i as u8).0 };
        let second = { #[derive(Clone, Copy, GpuType)] enum Cell { Full(u8) } use Cell::*; let Full(x) = Full(3); x };
        (first, second)
    });
}

#[test]
#[rustfmt::skip]
fn an_import_stays_in_its_block() {
    agree!(4, |i| E * i as f32 + { use std::f32::consts::*; E * PI });
    agree!(4, |i| N + scaled(i) + { use other::*; N + gain + steps[i] + scaled(i) } + scaled(i));
    agree!(4, |i| N + { use other::{Twice, gain as N}; (N + i).twice() });
    agree!(4, |i| { use std::f32::consts; { use consts::*; TAU * i as f32 } });
}

#[test]
#[rustfmt::skip]
fn an_item_hides_locals_and_captures() {
    let gain = 1000;
    agree!(4, |i| gain + { use other::*; gain * i });
    agree!(4, |i| gain + { use other::gain; gain * i });
    agree!(4, |i| { let x = i; x + { const x: usize = 50; x } + { use other::N as x; x } + x });
    agree!(4, |i| { let k = i; k + { mod inner { pub const k: usize = 8; } use inner::*; k } });
    // A module is no value.
    let cmp = 2;
    agree!(4, |i| { let iter = i; { use std::{cmp, iter}; cmp::max(cmp, iter) + iter::once(1).count() } });
}

#[test]
#[rustfmt::skip]
fn arrays_are_one_capture_on_both_sides_of_a_glob() {
    let (a, mut b) = (vec![1, 2, 3], vec![0; 3]);
    gpu_for!(0..3, |i| { b[i] = a[i]; { use other::*; b[i] += a[i] * gain; } });
    assert_eq!(b, [8, 16, 24]);
}

#[test]
#[rustfmt::skip]
#[should_panic(expected = "the len is 5 but the index is")]
fn the_summary_tells_namesakes_apart() {
    let (a, mut b) = (vec![1; 5], vec![0; 4]);
    gpu_for!(0..4, |i| b[i] = a[i + { N }] + a[i + N] + { use other::N; a[i + N] });
}

#[test]
#[rustfmt::skip]
#[should_panic(expected = "past 3, not 1")]
fn a_message_is_made_in_its_block() {
    gpu_for!(0..4usize, |i| { let outer = N; { use other::N; assert!(i < N, "past {N}, not {outer}"); } });
}

#[derive(Clone, Copy, GpuType)]
struct Disc(f32);

#[gpu_fn]
#[allow(non_local_definitions)]
#[rustfmt::skip]
fn stiffness<T: Into<f32> + GpuType>(radius: f32, _: T) -> f32 {
    #[gpu_fn]
    impl Disc {
        fn area(self) -> f32 {
            use std::f32::consts::*;
            PI * self.0 * self.0
        }
    }
    let growth = |x: f32| { use std::f32::consts::*; E * x };
    E * Disc(radius).area() + growth(radius) + [1.0, 2.0][{ const N: usize = 0; N }]
}

#[test]
fn functions_have_scopes_too() {
    agree!(4, |i| stiffness(i as f32, 0u8));
}
