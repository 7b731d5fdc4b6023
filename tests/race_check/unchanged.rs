//! The checker rewrites assignments, and they must still compile and mean what they meant.

#![allow(clippy::assign_op_pattern)]

use std::ops::AddAssign;

use gpu_for::prelude::*;

use crate::harness::catch_panic;

#[derive(Clone, Copy, GpuType)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[gpu_fn]
impl Packed {
    const fn grow(&mut self) {
        self.1 = self.1 + 3;
    }
}

#[test]
fn packed_fields_and_const_fns_work() {
    const GROWN: Packed = {
        let mut packed = Packed(0, 1);
        packed.grow();
        packed
    };
    let mut a = vec![GROWN; 2];
    gpu_for!(0..4, |i| {
        (&mut a[i % 2]).grow();
        a[i % 2].1 += 10;
    });
    assert_eq!([a[0].1, a[1].1], [30; 2]);
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Number(u32);

#[gpu_fn]
impl AddAssign for Number {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

#[gpu_fn]
fn bump(x: &mut u32) -> u32 {
    *x += 1;
    *x
}

#[test]
fn operands_keep_their_order() {
    #[gpu_fn]
    fn work(x: &mut [u32; 3], numbers: &mut [Number; 3]) {
        let mut next = 0;
        x[0] = x[0] + bump(&mut x[0]);
        x[bump(&mut next) as usize] += bump(&mut next);
        next = 0;
        numbers[bump(&mut next) as usize] += Number(bump(&mut next));
        numbers[1] += numbers[1];
        [0u32; 2][1] += 1;
    }
    let (mut x, mut numbers) = ([5, 0, 0], [Number(0); 3]);
    work(&mut x, &mut numbers);
    assert_eq!((x, numbers[1]), ([11, 0, 1], Number(4)));
}

#[test]
#[cfg(debug_assertions)]
fn an_overflow_keeps_its_line() {
    let mut a = vec![u32::MAX];
    let line = line!();
    let panic = catch_panic(|| {
        gpu_for!(0..2, |i| {
            let x = &mut a[i / 2];
            *x += 1;
        });
    });
    assert_eq!((panic.message.as_str(), panic.line), ("attempt to add with overflow", line + 4));
}
