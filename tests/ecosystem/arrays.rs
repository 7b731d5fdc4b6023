//! ndarray's arrays and views as captures.

use gpu_for::__private::summary::Term;
use gpu_for::prelude::*;
use gpu_for::profile;
use ndarray::prelude::*;

use crate::harness::liar::{lying, with_term};
use crate::harness::{self, catch_panic};

pub fn numbered(rows: usize, columns: usize) -> Array2<i32> {
    Array2::from_shape_fn((rows, columns), |(y, x)| (y * 1000 + x) as i32)
}

/// Views of 48 rows and 50 columns, out of an array of 100 by 100.
fn layouts() -> [fn(ArrayViewMut2<'_, i32>) -> ArrayViewMut2<'_, i32>; 6] {
    fn dense(a: ArrayViewMut2<'_, i32>, shape: (usize, usize)) -> ArrayViewMut2<'_, i32> {
        ArrayViewMut2::from_shape(shape, &mut a.into_slice().unwrap()[7..2407]).unwrap()
    }
    [
        |a| dense(a, (48, 50)),
        |a| dense(a, (50, 48)).reversed_axes(),
        |a| dense(a, (48, 50)).slice_move(s![..;-1, ..]),
        |a| a.slice_move(s![3..51, 20..70]),
        |a| a.slice_move(s![..96;-2, ..;-2]),
        |a| a.reversed_axes().slice_move(s![1..49, ..;2]),
    ]
}

#[test]
fn every_layout_is_read_written_and_accumulated_into() {
    for (from, to) in layouts().into_iter().flat_map(|from| layouts().map(|to| (from, to))) {
        let (mut source, mut actual, mut expected) =
            (numbered(100, 100), -numbered(100, 100), -numbered(100, 100));
        let a = from(source.view_mut());
        let (mut out, mut serial) = (to(actual.view_mut()), to(expected.view_mut()));
        gpu_for!((1..48, 0..49), |y, x| out[[y, x]] = a[[y - 1, x]] * 2 + a[(y, x + 1)]);
        gpu_for!((0..48, 0..50), |y, x| out[(y % 3, x / 8)] += a[[y, x]] & 7);
        for (y, x) in ndarray::indices((47, 49)) {
            serial[[y + 1, x]] = a[[y, x]] * 2 + a[(y + 1, x + 1)];
        }
        a.indexed_iter().for_each(|((y, x), value)| serial[(y % 3, x / 8)] += value & 7);
        assert_eq!(actual, expected);
    }
}

#[test]
fn products_transposes_and_walks_are_right_in_every_layout() {
    let n = if Device::current().is_gpu() && !harness::on_simulator() { 521 } else { 99 };
    let (left, right) = (numbered(n, n) % 7, numbered(2 * n, n) % 11);
    for (a, b) in
        [(left.view(), right.slice(s![..n, ..])), (left.t(), right.slice(s![..;-2, ..]).reversed_axes())]
    {
        for mut out in [Array2::zeros((n, n)), Array2::zeros((n, n).f())] {
            gpu_for!((0..n, 0..n), |i, j| out[[i, j]] = (0..19).map(|k| a[[i, k]] * b[[k, j]]).sum::<i32>());
            assert_eq!(out, a.slice(s![.., ..19]).dot(&b.slice(s![..19, ..])));
            gpu_for!((0..n, 0..n), |i, j| out[[j, i]] = a[[i, j]] - b[[j, i]]);
            assert_eq!(out, &a.t() - &b);
            gpu_for!(0..n, |i| {
                let mut sum = 0;
                for j in 0..n {
                    sum += b[[i, j]];
                    out[[i, j]] = sum;
                }
            });
            let mut sums = b.to_owned();
            sums.accumulate_axis_inplace(Axis(1), |&before, sum| *sum += before);
            assert_eq!(out, sums);
        }
    }
}

#[test]
fn one_axis_three_axes_and_broadcasts() {
    let n = 3000;
    for step in [1, -1, 2] {
        let (line, mut out) = (Array1::from_iter(0..2 * n as u32), Array1::<u32>::zeros(n));
        let a = line.slice(s![..;step]);
        gpu_for!(0..n, |i| out[i] = a[i] + a.len() as u32);
        assert_eq!(out, &a.slice(s![..n]) + a.len() as u32);
    }

    let (row, mut cube) = (array![1u32, 2, 3, 4, 5], Array3::<u32>::zeros((5, 3, 4)));
    let (wide, out) = (row.broadcast((3, 4, 5)).unwrap(), &mut cube.view_mut().permuted_axes([1, 2, 0]));
    gpu_for!((0..3, 0..4, 0..5), |z, y, x| {
        let point = [z, y, x];
        out[point] = wide[(z, y, x)] * 1000 + (wide.len() + out.dim().1 * y + z) as u32;
    });
    assert!(out.indexed_iter().all(|((z, y, x), &it)| it as usize == (x + 1) * 1000 + 60 + 4 * y + z));
}

#[gpu_fn]
fn trace(matrix: &ArrayRef2<i32>) -> i32 {
    (0..matrix.nrows()).map(|k| matrix[[k, k]]).sum()
}

#[test]
fn a_matrix_product_asks_for_shapes() {
    fn multiply(a: &ArrayRef2<i32>, b: &Array2<i32>, c: &mut ArrayRef2<i32>) {
        gpu_for!((0..c.nrows(), 0..c.ncols()), |y, x| {
            let mut sum = trace(b) + c.ncols() as i32;
            for k in 0..a.ncols() {
                sum += a[[y, k]] * b[[k, x]];
            }
            c[[y, x]] = sum;
        });
    }
    let (a, b, mut c) = (numbered(7, 9), numbered(7, 11), ArcArray::zeros((9, 11)));
    let sharer = c.clone();
    multiply(&a.t(), &b, &mut c);
    assert_eq!(c, a.t().dot(&b) + trace(&b) + 11);
    assert_eq!(sharer.sum(), 0);
}

#[test]
fn elements_can_be_borrowed_swapped_and_read_by_function_values() {
    let (a, mut pairs) = (numbered(6, 8), Array2::from_elem((3, 4), (1, [0; 2])));
    let corners = a.slice(s![..;2, ..;2]);
    let look_up = gpu_closure!(|y: usize, x: usize| corners[[y, x]]);
    gpu_for!(0..3, |y| {
        let element = &mut pairs[[y, 0]];
        element.0 += look_up.call(y, 3);
        pairs[[y, 1]].1[1] = a[[y, 1]];
        pairs.swap([y, 0], [y, 3]);
    });
    for y in 0..3 {
        assert_eq!(
            pairs.row(y).to_vec(),
            [(1, [0; 2]), (1, [0, a[[y, 1]]]), (1, [0; 2]), (1 + corners[[y, 3]], [0; 2])]
        );
    }
}

#[test]
fn two_threads_write_interleaved_views() {
    let mut a = Array2::<u32>::zeros((64, 100));
    let (left, right) = a.view_mut().split_at(Axis(1), 50);
    std::thread::scope(|scope| {
        for (mut side, step) in [(left, 1), (right, 2)] {
            scope.spawn(move || {
                (0..20).for_each(|_| gpu_for!((0..128, 0..50), |y, x| side[[y / 2, x]] += step))
            });
        }
    });
    assert!(a.indexed_iter().all(|((_, x), &it)| it == if x < 50 { 40 } else { 80 }));
}

#[test]
fn only_what_is_needed_moves() {
    let (a, mut out) = (numbered(60, 50), Array2::<i32>::zeros((50, 60).f()));
    let ((), used) = profile(|| gpu_for!((0..50, 10..20), |y, x| out[[y, x]] = a[[x, y]]));
    assert_eq!(out.slice(s![.., 10..20]), a.slice(s![10..20, ..]).t());
    let moved = if Device::current().is_gpu() { 2000 } else { 0 };
    assert_eq!((used.bytes_to_device, used.bytes_to_host), (moved, moved));
}

#[test]
fn each_axis_is_checked_with_ndarrays_message() {
    let (a, mut out) = (numbered(4, 12), numbered(4, 13));
    for (rows, columns, shift) in [(1, 13, 0), (4, 1, 1)] {
        let mut side = out.slice_mut(s![.., ..12]);
        let (expected, line) =
            (catch_panic(|| if shift == 0 { a[[0, 12]] } else { a[(4, 0)] }).message, line!());
        let panic = catch_panic(|| {
            gpu_for!((0..rows, 0..columns), |y, x| {
                let value = a[[y, x]];
                side[(y + shift, x)] = value;
            })
        });
        assert_eq!((panic.message, &*panic.file, panic.line), (expected, file!(), line + 3 + shift as u32));
    }
    assert_eq!(out.column(12), numbered(4, 13).column(12));

    let (empty, mut total) = (Array1::<i32>::zeros(0), 0);
    assert_eq!(
        catch_panic(|| gpu_for!(0..1, |i| total += empty[i])).message,
        catch_panic(|| empty[0]).message
    );
}

#[test]
fn an_audit_checks_each_axis_of_a_proven_index() {
    let program = harness::program(|| {
        let (grid, mut y) = (numbered(4, 4), vec![0; 4]);
        lying!(|truth| with_term(truth, Term::Literal(2), Term::Literal(0)), 0..3, |i| y[i] =
            grid[[i, i + 2]]);
    });
    if Device::current().is_gpu() {
        let outcome = program.env(harness::AUDIT, "1").try_run();
        assert!(outcome.stderr.contains("false claim: an index is within each axis"), "{outcome:?}");
    }
}
