//! `gpu_fn_ptr!`: functions that are chosen at run time.

use std::collections::HashSet;
use std::ops::Add;

use gpu_for::prelude::*;
use gpu_for::profile;

use crate::harness::{self, catch_panic};

type Step = GpuFnPtr<fn(i32) -> i32>;

#[gpu_fn]
fn increment(x: i32) -> i32 {
    x + 1
}

#[gpu_fn]
fn square(x: i32) -> i32 {
    x * x
}

#[gpu_fn]
fn doubled<T: GpuType + Add<Output = T>>(x: T) -> T {
    x + x
}

fn apply(v: &mut [i32], f: Step) {
    gpu_for!(0..v.len(), |i| v[i] = f.call(v[i]));
}

#[test]
fn a_pointer_is_an_ordinary_value_on_the_host() {
    let f: Step = gpu_fn_ptr!(square);
    let copy = f;
    assert_eq!((f.call(3), copy(4)), (9, 16));
    assert_eq!(HashSet::from([f, copy, gpu_fn_ptr!(self::square), gpu_fn_ptr!(increment)]).len(), 2);
    assert_eq!(format!("{f:?}"), format!("GpuFnPtr({}::square)", module_path!()));
}

#[test]
fn a_loop_is_compiled_once_for_each_function() {
    let program = harness::program(|| {
        let mut v = vec![2; 100];
        let functions =
            [gpu_fn_ptr!(increment), gpu_fn_ptr!(square), gpu_fn_ptr!(increment), gpu_fn_ptr!(square)];
        let compilations = functions.map(|f| profile(|| apply(&mut v, f)).1.compilations);
        assert_eq!(v, [100; 100]);
        assert_eq!(compilations, if Device::current().is_gpu() { [1, 1, 0, 0] } else { [0; 4] });
    });
    program.env("GPU_FOR_CACHE", "off").run();
}

#[test]
fn a_table_may_hold_pointers_that_were_made_after_the_first_launch() {
    #[gpu_fn]
    fn early(x: u16) -> u16 {
        x + 1
    }
    #[gpu_fn]
    fn late(x: u16) -> u16 {
        x * 100
    }
    type Entry = GpuFnPtr<fn(u16) -> u16>;
    fn run(table: &[Entry]) -> [u16; 4] {
        let mut r = [0; 4];
        gpu_for!(0..4, |i| r[i] = table[i % table.len()].call(i as u16));
        r
    }
    let mut table = vec![gpu_fn_ptr!(early)];
    assert_eq!(run(&table), [1, 2, 3, 4]);
    table.push(gpu_fn_ptr!(late));
    assert_eq!(run(&table), [1, 100, 3, 300]);
    table.reverse();
    let (reversed, used) = profile(|| run(&table));
    assert_eq!((reversed, used.compilations), ([0, 2, 200, 4], 0));
}

#[test]
fn pointers_live_in_structs_and_come_back_from_the_device() {
    #[derive(Clone, Copy, Debug, PartialEq, GpuType)]
    struct Cell {
        value: i32,
        step: Step,
    }
    let (even, odd): (Step, Step) = (gpu_fn_ptr!(doubled::<i32>), gpu_fn_ptr!(square));
    let mut cells: GpuVec<Cell> = (0..4).map(|value| Cell { value, step: gpu_fn_ptr!(increment) }).collect();
    for _ in 0..2 {
        gpu_for!(0..cells.len(), |i| {
            let value = cells[i].step.call(cells[i].value);
            cells[i] = Cell { value, step: if value == 4 { odd } else { even } };
        });
    }
    let want = [(2, even), (4, odd), (6, even), (16, even)].map(|(value, step)| Cell { value, step });
    assert_eq!(cells.into_vec(), want);
}

#[test]
fn methods_and_functions_of_two_arguments_have_pointers() {
    use library::Point;
    let (measure, between) = (gpu_fn_ptr!(Point::length), gpu_fn_ptr!(library::distance));
    let via_origin =
        gpu_closure!(|a: Point, b: Point| measure.call(a) + measure.call(b) - between.call(a, b));
    let mut r = [0.0; 2];
    gpu_for!(0..2, |i| r[i] = via_origin.call(Point::new(3.0, 0.0), Point::new(0.0, 4.0 * i as f32)));
    assert_eq!(r, [0.0, 2.0]);
}

#[test]
fn a_panic_comes_through_a_pointer() {
    #[gpu_fn]
    fn positive(x: i32) -> i32 {
        assert!(x > 0, "{x} is not positive");
        x
    }
    let panic = catch_panic(|| apply(&mut [3, -4], gpu_fn_ptr!(positive)));
    assert_eq!(panic.message, "-4 is not positive");
}
