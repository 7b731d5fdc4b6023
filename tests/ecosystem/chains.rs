//! Chains over ndarray's arrays, and of other crates' numbers.

use gpu_for::prelude::*;
use half::f16;
use ndarray::prelude::*;
use num_complex::Complex64;

use crate::harness::catch_panic;

macro_rules! same {
    ($($chain:tt)*) => {
        assert_eq!(gpu!($($chain)*), $($chain)*, "{}", stringify!($($chain)*))
    };
}

fn matrix() -> Array2<f32> {
    Array2::from_shape_fn((20, 30), |(y, x)| (y * 31 + x * x) as f32 * 0.1)
}

#[test]
fn elements_and_rows_come_in_the_order_of_their_indices_in_any_layout() {
    let a = matrix();
    for view in [a.view(), a.t(), a.slice(s![..;-2, 1..]), a.slice(s![.., ..;-1]), a.slice(s![..0, ..])] {
        same!(view.iter().map(|x| x * 2.0).collect::<Vec<_>>());
        same!(view.iter().enumerate().find(|(_, x)| **x > 20.0));
        same!(view.rows().into_iter().map(|row| (row.sum(), row[1])).collect::<Vec<_>>());
    }
    same!(a.iter().enumerate().map(|(k, x)| x + a[[0, k % a.ncols()]]).collect::<Vec<_>>());
}

#[test]
fn writes_reach_their_elements_and_no_gaps() {
    let (mut got, mut want) = (matrix(), matrix());
    gpu!(got.slice_mut(s![..;2, ..;-1]).iter_mut().enumerate().for_each(|(k, x)| *x += k as f32));
    want.slice_mut(s![..;2, ..;-1]).iter_mut().enumerate().for_each(|(k, x)| *x += k as f32);
    gpu!(got.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each(|(y, mut row)| row[1] = y as f32));
    want.axis_iter_mut(Axis(0)).enumerate().for_each(|(y, mut row)| row[1] = y as f32);
    assert_eq!(got, want);
}

#[gpu_managed]
fn spread(a: &mut Array2<f32>) {
    for _ in 0..3 {
        gpu!(a.iter_mut().for_each(|x| *x += 1.0));
        gpu_for!(a.rows_mut(), |mut row| row[0] = row[29]);
    }
}

#[test]
fn a_managed_matrix_stays_on_the_device() {
    let mut a = Array2::zeros((20, 30));
    let ((), used) = gpu_for::profile(|| spread(&mut a));
    assert_eq!(a, Array2::from_elem((20, 30), 3.0));
    assert!(used.bytes_to_device <= 2400 && used.bytes_to_host <= 2400, "{used:?}");
}

#[test]
fn complex_totals_work_and_half_ones_say_what_to_write() {
    let (signal, halves) = (vec![Complex64::new(1.0, 2.0); 5000], vec![f16::ONE; 5000]);
    same!(signal.iter().sum::<Complex64>());
    assert!(catch_panic(|| gpu!(halves.iter().sum::<f16>())).message.contains("to_f32"));
}
