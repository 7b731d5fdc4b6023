//! What a `#[gpu_fn]` does with an array is proved as if it were written inline.

use std::hint::black_box;

use gpu_for::prelude::*;

use super::choices::launches;
use super::mixed;
use crate::harness::{self, catch_panic};

#[gpu_fn]
fn at(y: usize, x: usize, width: usize) -> usize {
    let row = y * width;
    row + x
}

#[gpu_fn]
fn cell<T: GpuType>(cells: &[T], y: usize, x: usize, width: usize) -> T {
    cells[at(y, x, width)]
}

#[gpu_fn]
fn around(u: &[u32], y: usize, x: usize, w: usize) -> u32 {
    cell(u, y - 1, x, w) ^ cell(u, y + 1, x, w) ^ cell(u, y, x - 1, w) ^ cell(u, y, x + 1, w)
}

#[gpu_fn]
fn relax(v: &mut [u32], u: &[u32], y: usize, x: usize, w: usize) {
    v[at(y, x, w)] = around(u, y, x, w);
}

#[gpu_fn]
fn relax_inside(v: &mut [u32], u: &[u32], i: usize, w: usize, h: usize) {
    let (y, x) = (i / w, i % w);
    if y == 0 || y >= h - 1 || x == 0 || x >= w - 1 {
        return;
    }
    v[i] = u[i - w] ^ u[i + w] ^ u[i - 1] ^ u[i + 1];
}

#[gpu_fn]
trait Neighbours {
    fn neighbours(&self, i: usize, w: usize) -> u32;
}

#[gpu_fn]
impl Neighbours for [u32] {
    fn neighbours(&self, i: usize, w: usize) -> u32 {
        self[i - w] ^ self[i + w] ^ self[i - 1] ^ self[i + 1]
    }
}

/// Runs each loop on arrays of its own, and compares the results.
macro_rules! alike {
    ($u:ident, $v:ident, $len:expr; $($launch:expr;)*) => {{
        let data = mixed($len);
        let $u = &data[..];
        let results = [$({
            let mut $v = vec![0; $len];
            $launch;
            $v
        }),*];
        assert!(results.iter().all(|result| *result == results[0]));
    }};
}

fn two_axes() {
    let (w, h) = black_box((300, 40));
    let inside = || (1..h - 1, 1..w - 1);
    alike! { u, v, w * h;
        gpu_for!(inside(), |y, x| {
            let i = y * w + x;
            v[i] = u[i - w] ^ u[i + w] ^ u[i - 1] ^ u[i + 1];
        });
        gpu_for!(inside(), |y, x| {
            v[at(y, x, w)] = u[at(y - 1, x, w)] ^ u[at(y + 1, x, w)] ^ u[at(y, x - 1, w)] ^ u[at(y, x + 1, w)];
        });
        gpu_for!(inside(), |y, x| v[y * w + x] = around(u, y, x, w));
        gpu_for!(inside(), |y, x| v[y * w + x] = u.neighbours(y * w + x, w));
        gpu_for!(inside(), |y, x| relax(&mut v, u, y, x, w));
    }
}

fn one_axis() {
    let (w, h) = black_box((300, 40));
    alike! { u, v, w * h;
        gpu_for!(0..w * h, |i| {
            let (y, x) = (i / w, i % w);
            if y > 0 && y < h - 1 && x > 0 && x < w - 1 {
                v[i] = u[i - w] ^ u[i + w] ^ u[i - 1] ^ u[i + 1];
            }
        });
        gpu_for!(0..w * h, |i| relax_inside(&mut v, u, i, w, h));
        gpu_for!(0..w * h, |i| {
            let (y, x) = (i / w, i % w);
            if y > 0 && y < h - 1 && x > 0 && x < w - 1 {
                v[i] = u.neighbours(i, w);
            }
        });
    }
}

#[gpu_fn]
fn mix_in(v: &mut [u32], u: &[u32], i: usize) {
    v[i] += u[i] ^ u.len() as u32;
}

fn own_elements() {
    alike! { u, v, 5000;
        gpu_for!(0..5000, |i| v[i] += u[i] ^ u.len() as u32);
        gpu_for!(0..5000, |i| mix_in(&mut v, u, i));
    }
}

#[test]
fn every_spelling_of_a_stencil_has_the_inline_schedule() {
    let all = [two_axes, one_axis, own_elements];
    let Some(program) = harness::simulated(|| harness::print_events(|| all.iter().for_each(|it| it())))
    else {
        return;
    };
    let launches = launches(&program);
    assert_eq!(launches.len(), 10);
    for spellings in launches.chunk_by(|a, b| a.0 == b.0) {
        assert!(spellings.iter().all(|it| it.1 == spellings[0].1), "{spellings:#?}");
        assert!(!spellings[0].1.contains("bounds checks"), "{spellings:#?}");
    }
}

#[test]
fn every_spelling_has_the_inline_result() {
    two_axes();
    one_axis();
    own_elements();
}

#[gpu_fn]
fn put(v: &mut [u32], i: usize, value: u32) {
    v[i] = value;
}

#[test]
fn only_what_a_helper_touches_moves() {
    let (u, mut v) = (mixed(9000), vec![0; 9000]);
    let ((), used) = gpu_for::profile(|| gpu_for!(0..3000, |i| put(&mut v, i, cell(&u, 1, i, 100))));
    assert_eq!((&v[..3000], &v[3000..]), (&u[100..3100], &[0; 6000][..]));
    if used.gpu_loops > 0 {
        assert_eq!((used.bytes_to_device, used.bytes_to_host), (12_000, 12_000));
    }
}

#[gpu_fn]
fn last_of(row: &[u32], table: &[u32]) -> u32 {
    table[row.len()]
}

#[gpu_fn]
fn early(i: usize) -> usize {
    if i == 4000 {
        return 1 << 40;
    }
    i
}

#[gpu_fn]
fn moved(u: &[u32], mut i: usize) -> u32 {
    i += 1;
    u[i]
}

#[gpu_fn]
fn shadowed(u: &[u32], i: usize) -> u32 {
    let u = &u[1..];
    u[i]
}

#[gpu_fn]
trait Unbounded {
    fn saturating_sub(&self, other: usize) -> usize;
}

#[gpu_fn]
impl Unbounded for usize {
    fn saturating_sub(&self, other: usize) -> usize {
        *self + other
    }
}

#[gpu_fn]
fn misnamed(u: &[u32], k: &usize) -> u32 {
    u[k.saturating_sub(5000)]
}

#[test]
fn a_helper_that_may_stray_keeps_its_check() {
    let (u, mut v, k) = (mixed(5000), vec![0; 5000], &0);
    let longer = mixed(5001);
    for panic in [
        catch_panic(|| gpu_for!(0..5000, |i| v[i] = cell(&u, 1, i, 1))),
        catch_panic(|| gpu_for!(0..5000, |i| v[i] = last_of(&longer[..i + 1], &u))),
        catch_panic(|| gpu_for!(0..5000, |i| v[i] = u[early(i)])),
        catch_panic(|| gpu_for!(0..5000, |i| v[i] = moved(&u, i))),
        catch_panic(|| gpu_for!(0..5000, |i| v[i] = shadowed(&u, i))),
        catch_panic(|| gpu_for!(0..5000, |i| v[i] = misnamed(&u, k))),
    ] {
        assert!(panic.message.starts_with("index out of bounds"), "{panic:?}");
    }
}

#[gpu_fn]
fn writes_in_disguise(a: &mut [Option<u32>], b: &mut [[u32; 2]], c: &mut [u32], i: usize) {
    if let Some(ref mut inner) = a[i] {
        *inner += 1;
    }
    b[i].swap(0, 1);
    let other = c;
    other[i] = 9;
}

#[gpu_fn]
fn put_odd(v: &mut [u32], i: usize) {
    if i.is_multiple_of(2) {
        return;
    }
    put(v, i, 1);
}

#[gpu_fn]
fn count(bins: &mut [u32], bin: u8) {
    bins[bin as usize] += 1;
}

#[gpu_fn]
fn untouched(_v: &mut [u32], i: usize) -> u32 {
    i as u32
}

#[test]
fn no_write_of_a_helper_is_lost() {
    let n = 5000;
    let (mut a, mut b, mut c) = (vec![Some(1); n], vec![[1, 2]; n], vec![0; n]);
    gpu_for!(0..n, |i| writes_in_disguise(&mut a, &mut b, &mut c, i));
    assert_eq!((a, b, &c), (vec![Some(2); n], vec![[2, 1]; n], &vec![9; n]));

    let (mut bins, mut spare) = (vec![0; 256], vec![3; 8]);
    gpu_for!(0..n, |i| {
        put_odd(&mut c, i);
        count(&mut bins, (untouched(&mut spare, i) % 4) as u8);
    });
    assert_eq!((c, &bins[..5], spare), ([9, 1].repeat(n / 2), &[1250, 1250, 1250, 1250, 0][..], vec![3; 8]));
}

#[gpu_fn]
fn weighed(weights: &[u32], u: &[u32], i: usize) -> u32 {
    let mut sum = 0;
    for (k, weight) in weights.iter().enumerate() {
        sum ^= weight & u[i + k];
    }
    sum
}

#[gpu_fn]
fn pick<const N: usize>(table: &[u32; N], i: usize) -> u32 {
    table[i % N] ^ cell(table, 0, 1, N)
}

#[test]
fn arrays_of_a_fixed_size_and_sub_slices_are_passed_too() {
    let (u, small, large) = (mixed(5003), &[3, 5, 7], [6; 100]);
    let mut v = vec![0; 5000];
    gpu_for!(0..5000, |i| v[i] =
        weighed(small, &u, i) ^ weighed(&large[2..6], &u, i) ^ pick(small, i) ^ pick(&large, i));
    let serial = |i| weighed(small, &u, i) ^ weighed(&large[2..6], &u, i) ^ pick(small, i) ^ pick(&large, i);
    assert_eq!(v, Vec::from_iter((0..5000).map(serial)));
}
