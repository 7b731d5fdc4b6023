//! Everything that a loop can capture, with no annotation.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use gpu_for::prelude::*;

const GAIN: f64 = 1.5;
const TABLE: [u16; 40] = [3; 40];
const SLICE: &[i8] = &[-1, -2, -3];
static OFFSETS: [u8; 3] = [10, 20, 30];

struct Settings {
    step: f32,
    limits: (u8, u8),
    weights: Vec<f32>,
    _name: String,
}

impl Settings {
    const BIAS: f32 = 0.25;

    fn advance(&mut self, other: &Self) {
        gpu_for!(0..self.weights.len(), |i| {
            self.weights[i] = other.weights[i] * self.step + Self::BIAS + f32::from(other.limits.1);
        });
    }
}

#[test]
fn containers() {
    let vec = vec![1u64, 2, 3];
    let (slice, reference, array) = (&vec[..], &vec, [4u64, 5, 6]);
    let (boxed, shared, counted): (Box<[u64]>, _, Arc<[u64]>) =
        (vec.clone().into(), Arc::new(vec.clone()), vec.clone().into());
    let lock = Mutex::new(vec.clone());
    let (guard, twice) = (lock.lock().unwrap(), &&vec);
    agree!(3, |i| {
        let indexed = [
            vec[i],
            slice[i],
            reference[i],
            array[i],
            boxed[i],
            shared[i],
            counted[i],
            guard[i],
            twice[i],
            (*slice)[i],
        ];
        let whole =
            slice.iter().zip(&vec).chain(boxed.iter().zip(reference)).map(|(a, b)| a * b).sum::<u64>();
        (indexed, whole, array, shared.len(), vec.is_empty())
    });
}

#[test]
fn scalars_constants_and_statics() {
    let (untyped, by_reference, nested) = (7, &2.5f32, &&3u8);
    #[allow(non_snake_case)]
    for N in [2usize, 3] {
        agree!(3, |i| {
            let integers = (
                untyped + i as i64,
                **nested,
                TABLE[i * 13],
                SLICE[i],
                OFFSETS[i],
                i % N,
                u128::MAX - i as u128,
            );
            (
                integers,
                by_reference * i as f32 + *by_reference,
                GAIN * std::f64::consts::E,
                f32::NEG_INFINITY,
                char::MAX,
            )
        });
    }
}

#[test]
fn field_paths() {
    let settings = |step, weights| Settings { step, limits: (1, 2), weights, _name: String::new() };
    let mut own = settings(0.5, vec![0.0; 2]);
    own.advance(&settings(9.0, vec![4.0, 8.0]));
    assert_eq!(own.weights, [4.25, 6.25]);
}

#[test]
fn written_containers() {
    fn fill(slice: &mut [u8], vec: &mut Vec<u8>, boxed: &mut Box<[u8]>, array: &mut [u8; 2]) {
        gpu_for!(0..2, |i| (slice[i], vec[i], boxed[i], array[i]) = (1, 2, 3, i as u8));
    }
    let (mut slice, mut vec, mut boxed, mut array) = ([0; 2], vec![0; 2], Box::from([0, 0]), [9; 2]);
    fill(&mut slice, &mut vec, &mut boxed, &mut array);
    assert_eq!([&slice[..], &vec, &boxed, &array], [[1, 1], [2, 2], [3, 3], [0, 1]]);
}

#[test]
fn ranges_as_captures_and_elements() {
    let (data, window, allowed) = (vec![1, 2, 3, 4, 5], 1..4, 0.5..=1.5);
    let rows: Vec<Range<usize>> = vec![0..2, 2..2, 2..5];
    agree!(3, |i| {
        let row: i32 = data[rows[i].clone()].iter().sum();
        (
            row,
            rows[i].len(),
            rows[i].start,
            data[window.clone()][i],
            window.contains(&i),
            allowed.contains(&(i as f64)),
        )
    });
}

#[test]
fn move_closures_copy_what_the_loop_captured() {
    let (data, scale): (&[usize], usize) = (&[3, 5, 7], 10);
    agree!(3, |i| {
        let first = move |k: usize| data[k] * scale;
        let second = move || data[i] + scale;
        first(i) + second() + (0..3).map(move |k| data[k] * i).sum::<usize>() + data[0] * scale
    });
}
