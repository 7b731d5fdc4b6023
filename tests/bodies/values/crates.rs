//! Device code from `examples/library`, which is compiled separately.

use gpu_for::prelude::*;
use library::{Point as Place, divide_by_two as halve};

/// The library has a private constant of this name, as it has a private `scaled`.
const HALF: f32 = 500.0;

#[gpu_fn]
fn scaled(x: f32, by: f32) -> f32 {
    x + by
}

#[gpu_fn]
fn multiply_by_two(x: f32) -> f32 {
    scaled(x, HALF)
}

#[derive(Clone, Copy, GpuType)]
struct Point(u8);

mod again {
    pub use library::multiply_by_two as double;
    pub use library::*;
}

#[test]
fn functions_are_found_by_any_name_and_equal_names_do_not_clash() {
    let mut r = vec![[0.0; 6]; 100];
    gpu_for!(0..r.len(), |i| {
        let x = i as f32;
        r[i] = [
            library::multiply_by_two(x),
            halve(x),
            again::double(x),
            again::divide_by_two(x),
            multiply_by_two(x),
            scaled(x, 1.0),
        ];
    });
    let want = (0..100u8).map(f32::from).map(|x| [2.0 * x, 0.5 * x, 2.0 * x, 0.5 * x, x + 500.0, x + 1.0]);
    assert_eq!(r, Vec::from_iter(want));
}

#[test]
fn a_generic_function_serves_several_types_in_one_loop() {
    let (whole, mut r) = (vec![1i64; 20], vec![(0, 0.0); 2]);
    gpu_for!(0..r.len(), |i| {
        r[i] = (library::polynomial(&whole, i as i64 + 1), library::polynomial::<f32>(&[2.0, 0.5], i as f32));
    });
    assert_eq!(r, [(20, 0.5), ((1 << 20) - 1, 2.5)]);
}

#[test]
fn a_struct_brings_its_private_fields_methods_and_operators() {
    const CORNER: Place = Place::new(3.0, 4.0);
    let mut places = Vec::from_iter((0..50u8).map(|k| Place::new(3.0 * f32::from(k), 4.0 * f32::from(k))));
    let (own, mut r) = (Point(9), vec![(0.0, 0.0, false, 0); 50]);
    gpu_for!(0..r.len(), |i| {
        r[i] = (places[i].length(), library::distance(places[i], CORNER), places[i] == CORNER, own.0);
        places[i] = places[i] - Place::new(1.0, 2.0);
    });
    let want = (0..50u8).map(f32::from).map(|k| (5.0 * k, 5.0 * (k - 1.0).abs(), k == 1.0, 9));
    assert_eq!(r, Vec::from_iter(want));
    assert_eq!(places[2], Place::new(5.0, 6.0));
}

#[test]
fn the_librarys_loop_calls_this_crates_functions() {
    let (mut v, bias) = (vec![1.0, 2.0, 3.0], 0.25);
    library::map_in_place(&mut v, gpu_closure!(|x: f32| multiply_by_two(halve(x)) + bias));
    assert_eq!(v, [500.75, 501.25, 501.75]);
}

#[test]
fn pointers_tell_equal_names_apart() {
    let table = [gpu_fn_ptr!(multiply_by_two), gpu_fn_ptr!(library::multiply_by_two), gpu_fn_ptr!(halve)];
    assert_ne!(table[0], table[1]);
    assert_eq!(table[1], gpu_fn_ptr!(again::double));

    let mut v = vec![8.0; 6];
    gpu_for!(0..v.len(), |i| v[i] = table[i % 3].call(halve(v[i])));
    assert_eq!(v, [504.0, 8.0, 2.0, 504.0, 8.0, 2.0]);
    library::map_in_place(&mut v[..2], std::hint::black_box(table[1]));
    library::map_in_place(&mut v[1..3], std::hint::black_box(table[0]));
    assert_eq!(v[..3], [1008.0, 516.0, 502.0]);
}
