//! ndarray's arrays under `#[gpu_managed]`.

use std::sync::Arc;

use gpu_for::prelude::*;
use gpu_for::profile;
use ndarray::prelude::*;

use crate::arrays::numbered;

#[gpu_managed]
fn smooth(mut u: Array2<i32>, source: &ArrayView2<'_, i32>, steps: usize) -> Array2<i32> {
    let (rows, columns) = u.dim();
    let mut next = u.clone();
    for _ in 0..steps {
        gpu_for!((1..rows - 1, 0..columns), |y, x| next[[y, x]] =
            (u[[y - 1, x]] + u[[y + 1, x]]) / 2 + source[[y, x]]);
        std::mem::swap(&mut u, &mut next);
    }
    u
}

#[test]
fn arrays_stay_on_the_device_between_loops() {
    let (start, source) = (numbered(40, 30).reversed_axes(), numbered(30, 40));
    let source = source.slice(s![..;-1, ..]);
    let mut expected = start.clone();
    for _ in 0..10 {
        let inner =
            (&expected.slice(s![..-2, ..]) + &expected.slice(s![2.., ..])) / 2 + source.slice(s![1..29, ..]);
        expected.slice_mut(s![1..29, ..]).assign(&inner);
    }
    let (actual, used) = profile(|| smooth(start, &source, 10));
    assert_eq!(actual, expected);
    let bytes = 30 * 40 * 4;
    assert!(used.bytes_to_device <= 3 * bytes && used.bytes_to_host <= 2 * bytes, "{used:?}");
}

#[gpu_managed]
fn interleave(a: &mut ArrayViewMut1<'_, i32>) -> [i32; 3] {
    gpu_for!(0..a.len(), |i| a[i] += i as i32);
    let second = a[1];
    a[2] = 100;
    let sum = gpu_reduce!(0..a.len(), 0, |i| a[i] * i as i32, |x, y| x + y);
    gpu_for!(0..a.len(), |i| a[i] *= 2);
    [second, sum, a.sum()]
}

#[test]
fn the_host_sees_current_values_in_every_layout() {
    for (range, expected) in [
        (s![..4], [20, 24, 200, 32, 14, 15, 16, 17]),
        (s![..4;-1], [26, 200, 26, 26, 14, 15, 16, 17]),
        (s![..;2], [20, 11, 26, 13, 200, 15, 38, 17]),
    ] {
        let mut a = Array1::from_iter(10..18);
        let seen = interleave(&mut a.slice_mut(range));
        let view = a.slice(range);
        assert_eq!(seen, [view[1] / 2, view[1] / 2 + 200 + view[3] / 2 * 3, view.sum()]);
        assert_eq!(a.to_vec(), expected);
    }
}

struct Model {
    cells: Array2<f64>,
    weights: Arc<Array2<f64>>,
    totals: Array1<f64>,
}

impl Model {
    #[gpu_managed]
    fn step(&mut self, bias: &Array2<f64>) -> f64 {
        let (rows, columns) = self.cells.dim();
        gpu_for!((0..rows, 0..columns), |y, x| {
            let (height, _) = bias.dim();
            self.cells[[y, x]] = self.weights[[y, x]] + bias[[height - 1 - y, x]];
        });
        let corner = self.cells[[1, 2]];
        self.cells[(0, 0)] = corner;
        gpu_for!(0..rows, |y| self.totals[[y]] =
            gpu_reduce!(0..self.cells.ncols(), self.totals.dim() as f64, |x| self.cells[[y, x]], |a, b| a
                + b));
        self.totals[0]
    }
}

#[test]
fn fields_pointers_and_single_elements() {
    let (weights, bias) = (Arc::new(Array2::from_elem((3, 400), 0.5)), numbered(3, 400).mapv(f64::from));
    let mut expected = &*weights + &bias.slice(s![..;-1, ..]);
    expected[[0, 0]] = expected[[1, 2]];
    let totals = expected.sum_axis(Axis(1)) + 3.0;
    let mut model = Model { cells: Array2::zeros((3, 400).f()), weights, totals: Array1::zeros(3) };
    assert_eq!(model.step(&bias), totals[0]);
    assert_eq!((model.cells, model.totals), (expected, totals));
}

#[test]
fn only_an_arrays_own_len_and_fill_skip_the_download() {
    #[gpu_managed]
    fn own(mut a: Array2<i32>, b: &mut ArrayRef2<i32>, mut c: ArrayViewMut2<'_, i32>) -> usize {
        gpu_for!((0..4, 0..4), |y, x| (a[[y, x]], b[[y, x]], c[[y, x]]) = (1, 2, 3));
        let total = a.len() + b.len() + c.len();
        a.fill(4);
        b.fill(5);
        c.fill(6);
        total
    }
    #[gpu_managed]
    fn users(mut a: Array2<i32>, b: &mut Array2<i32>) -> i32 {
        trait Shadows {
            fn len(self) -> i32;
            fn fill(&mut self, more: i32);
        }
        impl Shadows for Array2<i32> {
            fn len(self) -> i32 {
                self.sum()
            }
            fn fill(&mut self, more: i32) {
                *self += more;
            }
        }
        gpu_for!((0..4, 0..4), |y, x| (a[[y, x]], b[[y, x]]) = (2, 3));
        b.fill(4);
        a.len()
    }

    let [mut b, mut c] = [numbered(4, 4), numbered(4, 4)];
    let (total, used) = profile(|| own(numbered(4, 4), &mut b, c.view_mut()));
    assert_eq!((total, used.bytes_to_host, b.sum(), c.sum()), (48, 0, 5 * 16, 6 * 16));
    assert_eq!((users(numbered(4, 4), &mut b), b.sum()), (2 * 16, 7 * 16));
}
