//! Rows, columns and whole arrays of ndarray's in bodies, helpers and structs.

use gpu_for::prelude::*;
use ndarray::prelude::*;

use crate::arrays::numbered;
use crate::harness::{attempt, catch_panic};

/// Asserts that each expression has on the device the value that it has on the host.
macro_rules! same {
    ($range:expr, |$i:ident| $($value:expr;)*) => {$(
        let got: Vec<_> = gpu!($range.map(|$i| $value).collect());
        assert_eq!(got, Vec::from_iter($range.map(|$i| $value)), stringify!($value));
    )*};
}

#[gpu_fn]
fn distance(a: ArrayView1<f32>, b: &ArrayView1<'_, f32>) -> f32 {
    a.iter().zip(b.iter()).map(|(x, y)| (x - y).abs()).sum::<f32>() / a.len() as f32
}

#[gpu_fn]
fn trace(a: &ArrayRef2<f32>) -> f32 {
    (0..a.shape()[0].min(a.shape()[1])).map(|k| a[[k, k]]).sum()
}

/// Its sums depend on the order of their terms.
fn rough(rows: usize, columns: usize) -> Array2<f32> {
    numbered(rows, columns).mapv(|k| (k as f32).sin() * 10f32.powi(k % 7))
}

#[test]
fn lanes_give_what_ndarray_gives_in_every_layout() {
    let (whole, turned) = (rough(46, 58), rough(29, 23).reversed_axes());
    let layouts = [
        turned.view(),
        whole.slice(s![..23, ..29]),
        whole.slice(s![..;2, ..;2]),
        whole.slice(s![..23;-1, ..29;-1]),
        whole.slice(s![23.., ..]),
    ];
    for a in layouts {
        same! { (0..23), |i|
            a.row(i).sum();
            a.column(i).sum();
            a.row(i).dot(&a.row(22 - i));
            a.column(i).dot(&a.column(0));
            a.sum() + i as f32;
            distance(a.row(i), &a.row(0));
            trace(&a) + a.row(i)[3] + a.column(i)[i];
            a.get((i + 3, i)).copied();
            a.row(i).get(i * 2).copied();
            (a.shape()[1], a.row(i).len(), a.column(i).dim());
            a.rows().into_iter().skip(i).map(|row| row[1]).sum::<f32>();
            a.columns().into_iter().map(|column| column[i]).fold(0.0, f32::max);
            a.view().outer_iter().map(|row| row[i]).sum::<f32>();
            a.iter().nth(i * 20).copied();
            a.row(i).iter().rev().position(|&x| x > 0.0);
        }
    }
}

#[gpu_fn]
fn scale(mut row: ArrayViewMut1<i32>, by: i32) {
    row.iter_mut().for_each(|it| *it *= by);
}

#[test]
fn an_iteration_writes_its_own_row_or_column() {
    for mut a in [numbered(30, 17), numbered(17, 30).reversed_axes()] {
        let mut want = a.clone();
        gpu_for!(0..30, |i| scale(a.row_mut(i), i as i32));
        gpu_for!(0..17, |j| a.column_mut(j)[j] += 1);
        gpu_for!(0..40, |i| if let Some(it) = a.get_mut((i, 2)) {
            *it = -1;
        });
        (0..30).for_each(|i| scale(want.row_mut(i), i as i32));
        (0..17).for_each(|j| want[[j, j]] += 1);
        want.column_mut(2).fill(-1);
        assert_eq!(a, want);
    }
}

#[test]
fn a_row_that_is_not_there_panics_as_in_ndarray() {
    let (a, b, mut out) = (numbered(3, 4), numbered(2, 2), vec![0; 4]);
    let message = |body: &dyn Fn() -> i32| attempt(body).unwrap_err().message;
    assert_eq!(catch_panic(|| gpu_for!(0..4, |i| out[i] = a.row(i)[0])).message, message(&|| a.row(3)[0]));
    let panic = catch_panic(|| gpu_for!(0..1, |i| out[i] = a.row(i).dot(&b.row(i))));
    assert_eq!(panic.message, message(&|| a.row(0).dot(&b.row(0))));
}

#[derive(Clone, Debug, PartialEq, GpuView)]
struct Layer<'a> {
    weights: Array2<i32>,
    bias: ArrayView1<'a, i32>,
    output: Array1<i32>,
}

#[gpu_fn]
impl Layer<'_> {
    fn activation(&self, i: usize, input: ArrayView1<i32>) -> i32 {
        (self.weights.row(i).dot(&input) + self.bias[i]) % 1000
    }

    fn decay(&mut self, i: usize, j: usize) {
        self.weights[[i, j]] /= 2;
    }
}

#[gpu_managed]
fn train(layer: &mut Layer, inputs: &Array2<i32>) -> usize {
    let mut measured = 0;
    for round in 0..inputs.nrows() {
        gpu_for!(0..layer.weights.nrows(), |i| layer.output[i] += layer.activation(i, inputs.row(round)));
        gpu_for!((0..layer.weights.nrows(), 0..layer.weights.ncols()), |i, j| layer.decay(i, j));
        measured += layer.weights.dim().1 + layer.output.len() + inputs.shape()[0];
    }
    measured
}

#[test]
fn arrays_in_a_struct_stay_on_the_device() {
    let (bias, inputs) = (Array1::from_iter(0..20), numbered(4, 30));
    let mut layer = Layer { weights: numbered(20, 30), bias: bias.view(), output: Array1::zeros(20) };
    let mut want = layer.clone();
    for input in inputs.rows() {
        (0..20).for_each(|i| want.output[i] += want.activation(i, input));
        want.weights /= 2;
    }
    let (measured, used) = gpu_for::profile(|| train(&mut layer, &inputs));
    assert_eq!((measured, layer), (4 * 54, want));
    assert!(used.bytes_to_device <= 4 * (600 + 20 + 20 + 120) && used.bytes_to_host <= 4 * 620, "{used:?}");
}

#[gpu_managed]
fn eliminate(a: &mut Array2<i32>) -> usize {
    let mut measured = 0;
    for k in 0..a.nrows() {
        let pivot = a[(k, k)] + a[[k, 0]];
        gpu_for!((k + 1..a.dim().0, 0..a.ncols()), |i, j| a[(i, j)] = (a[(i, j)] + a[(k, j)] * pivot) % 1009);
        measured += a.shape()[1];
    }
    measured
}

#[test]
fn asking_for_the_shape_or_one_element_moves_no_more() {
    let (mut a, mut want) = (numbered(30, 30), numbered(30, 30));
    for k in 0..30 {
        let row = &want.row(k) * (want[(k, k)] + want[(k, 0)]);
        want.slice_mut(s![k + 1.., ..]).zip_mut_with(&row, |it, term| *it = (*it + term) % 1009);
    }
    let (measured, used) = gpu_for::profile(|| eliminate(&mut a));
    assert_eq!((measured, a), (900, want));
    assert!(used.bytes_to_device <= 3600 && used.bytes_to_host <= 3600 + 60 * 4, "{used:?}");
}
