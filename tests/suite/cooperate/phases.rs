//! Each loop is compared with the same text run as plain Rust.

use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gpu_for::prelude::*;

use super::noise;
use crate::harness::catch_panic;

/// From a thread for each row, through a warp, to a block.
const SHAPES: [(usize, usize); 5] = [(5, 0), (40, 3), (70, 33), (9, 257), (2, 1000)];

#[test]
fn a_transform_of_each_row_runs_in_a_shared_local() {
    const N: usize = 1024;
    let rows = 3;
    let x: Vec<i32> = (0..rows * N).map(|k| (k * k % 19) as i32 - 9).collect();
    let (mut y, mut peaks) = (vec![0; rows * N], vec![0; rows]);
    gpu_for!(0..rows, |r| {
        let mut line = [0; N];
        gpu_for!(0..N, |j| line[j] = x[r * N + j]);
        let mut half = 1;
        while half < N {
            gpu_for!(0..N / 2, |pair| {
                let low = pair / half * 2 * half + pair % half;
                (line[low], line[low + half]) = (line[low] + line[low + half], line[low] - line[low + half]);
            });
            half *= 2;
        }
        gpu_for!(0..N, |j| y[r * N + j] = line[j]);
        peaks[r] = gpu_reduce!(0..N, 0, |j| line[j].abs(), |a, b| a.max(b));
    });
    for r in 0..rows {
        let sign = |j: usize, k: usize| 1 - 2 * ((j & k).count_ones() as i32 % 2);
        let want: Vec<i32> = (0..N).map(|j| (0..N).map(|k| sign(j, k) * x[r * N + k]).sum()).collect();
        assert_eq!(y[r * N..][..N], want);
        assert_eq!(peaks[r], want.iter().map(|v| v.abs()).max().unwrap());
    }
}

#[test]
fn the_outer_body_takes_effect_once_between_its_inner_loops() {
    for (rows, columns) in SHAPES {
        let x = noise(rows * columns);
        let (mut y, mut visits, mut scales) = (vec![0; rows * columns], vec![1; rows], vec![0; rows]);
        let (mut outer, mut inner, mut bins) = (0, 0u64, [0; 3]);
        gpu_for!(0..rows, |r| {
            visits[r] *= 3;
            outer += 1;
            let mut odd = 0;
            gpu_for!(0..columns, |c| {
                odd += x[r * columns + c] % 2;
                inner += u64::from(x[r * columns + c]);
                bins[c % 3] += 1;
            });
            scales[r] = odd + visits[r];
            gpu_for!(0..columns, |c| y[r * columns + c] = x[(r + 1) * columns - 1 - c] % 100 * scales[r]);
            visits[r] += 1;
        });
        for r in 0..rows {
            let row = &x[r * columns..][..columns];
            let scale = row.iter().map(|x| x % 2).sum::<u32>() + 3;
            assert!(
                row.iter().rev().map(|x| x % 100 * scale).eq(y[r * columns..][..columns].iter().copied())
            );
        }
        assert_eq!((visits, outer, inner), (vec![4; rows], rows, x.iter().map(|&x| u64::from(x)).sum()));
        assert_eq!(bins, [0, 1, 2].map(|k| rows * (k..columns).step_by(3).len()));
    }
}

#[test]
fn rows_branch_loop_and_leave_each_in_its_own_way() {
    let (rows, width) = (23usize, 150);
    let start: Vec<u32> = noise(rows * width).iter().map(|x| x % 1000).collect();
    macro_rules! relax {
        ($each:ident, $cells:ident, $rounds:ident) => {
            $each!(0..rows, |r| {
                if r % 7 == 3 {
                    return;
                }
                let len = width - r * 5;
                let mut next = [0; 150];
                'settle: loop {
                    let mut changed = false;
                    $each!(0..len, |c| {
                        next[c] = $cells[r * width + c];
                        if c == 0 {
                            return;
                        }
                        next[c] = next[c].min($cells[r * width + c - 1] + 90);
                        changed |= next[c] != $cells[r * width + c];
                    });
                    for pass in 0..r % 3 + 1 {
                        match (changed, pass) {
                            (false, _) => break 'settle,
                            (true, 0) => $each!((0..len).rev(), |c| $cells[r * width + c] = next[c]),
                            _ => continue,
                        }
                        $rounds[r] += 1;
                    }
                }
            })
        };
    }
    macro_rules! plain_for {
        ($range:expr, $body:expr) => {
            $range.for_each($body)
        };
    }
    let (mut cells, mut rounds, mut want, mut want_rounds) =
        (start.clone(), vec![0; rows], start, vec![0; rows]);
    relax!(gpu_for, cells, rounds);
    relax!(plain_for, want, want_rounds);
    assert_eq!((cells, rounds), (want, want_rounds));
}

#[test]
fn a_scan_packs_each_row() {
    for (rows, columns) in SHAPES {
        let x = noise(rows * columns);
        let (mut packed, mut counts, mut running) =
            (vec![0; rows * columns], vec![9; rows], vec![0.0; rows * columns]);
        gpu_for!(0..rows, |r| {
            let row = &x[r * columns..][..columns];
            counts[r] = gpu_scan!(
                0..columns,
                0,
                |c| usize::from(row[c] % 3 == 0),
                |a, b| a + b,
                |c, before, through| {
                    if through > before {
                        packed[r * columns + before] = row[c];
                    }
                }
            );
            let last_even = |a: (bool, f64), b: (bool, f64)| if b.0 { b } else { a };
            gpu_scan!(
                0..columns,
                (false, -1.0),
                |c| (row[c] % 2 == 0, row[c] as f64),
                |a, b| last_even(a, b),
                |c, _, it| { running[r * columns + c] = it.1 }
            );
        });
        for r in 0..rows {
            let row = &x[r * columns..][..columns];
            assert!(row.iter().filter(|&x| x % 3 == 0).eq(&packed[r * columns..][..counts[r]]));
            let last = |c: usize| row[..=c].iter().rfind(|&x| x % 2 == 0).map_or(-1.0, |&x| x as f64);
            assert!((0..columns).all(|c| running[r * columns + c] == last(c)));
        }
    }
}

#[test]
fn tiles_have_two_axes_inside_and_out() {
    const T: usize = 8;
    let n = 20usize;
    let (a, b): (Vec<u32>, Vec<u32>) = noise(n * n).iter().map(|x| (x % 10, x / 10 % 10)).unzip();
    let mut c = vec![0; n * n];
    gpu_for!((0..n.div_ceil(T), 0..n.div_ceil(T)), |row, column| {
        let (mut left, mut right, mut sums) = ([[0; T]; T], [[0; T]; T], [[0; T]; T]);
        for first in (0..n).step_by(T) {
            gpu_for!((0..T, 0..T), |y, x| {
                let (i, j) = (row * T + y, column * T + x);
                left[y][x] = if i < n && first + x < n { a[i * n + first + x] } else { 0 };
                right[y][x] = if j < n && first + y < n { b[(first + y) * n + j] } else { 0 };
            });
            gpu_for!((0..T, 0..T), |(y, x)| sums[y][x] +=
                (0..T).map(|k| left[y][k] * right[k][x]).sum::<u32>());
        }
        gpu_for!((0..T.min(n - row * T), 0..T.min(n - column * T)), |y, x| {
            c[(row * T + y) * n + column * T + x] = sums[y][x]
        });
    });
    assert!((0..n * n).all(|at| c[at] == (0..n).map(|k| a[at / n * n + k] * b[k * n + at % n]).sum::<u32>()));
}

#[test]
fn a_local_too_large_for_shared_memory_works_too() {
    const N: usize = 9000;
    let x = noise(3 * N);
    let mut y = vec![0; 3 * N];
    gpu_for!(0..3, |r| {
        let (mut large, mut small) = ([0u64; N], [0u32; 7]);
        gpu_for!(0..N, |j| {
            large[j] = u64::from(x[r * N + j]) << 8;
            small[x[r * N + j] as usize % 7] += 1;
        });
        gpu_for!(0..N, |j| y[r * N + j] = large[N - 1 - j] + u64::from(small[j % 7]));
    });
    for (x, y) in x.chunks(N).zip(y.chunks(N)) {
        let counts = Vec::from_iter((0..7).map(|k| x.iter().filter(|&x| x % 7 == k).count() as u64));
        assert!((0..N).all(|j| y[j] == (u64::from(x[N - 1 - j]) << 8) + counts[j % 7]));
    }
}

#[derive(Clone, Copy, Default, PartialEq, Debug, GpuType)]
struct Moments {
    count: u32,
    sum: u64,
}

#[gpu_fn]
impl Moments {
    fn take(&mut self, x: u32) {
        self.count += 1;
        self.sum += u64::from(x);
    }
}

#[gpu_fn]
fn double_all(row: &mut [u32]) {
    gpu_for!(0..row.len(), |c| row[c] = row[c].wrapping_mul(2));
}

#[test]
fn inner_loops_work_through_chains_methods_and_helpers() {
    for (rows, columns) in [(3, 1), (7, 100), (2, 700)] {
        let x = noise(rows * columns);
        let (mut y, mut moments) = (x.clone(), vec![Moments::default(); rows]);
        gpu_for!(y.chunks_mut(columns).zip(&mut moments), |(row, out)| {
            let mut seen = Moments::default();
            gpu_for!(row.iter(), |&x| seen.take(x));
            *out = seen;
            gpu_for!(row.iter_mut().enumerate(), |(c, x)| *x ^= c as u32 + seen.count);
            double_all(row);
        });
        for (r, row) in x.chunks(columns).enumerate() {
            assert_eq!(
                moments[r],
                Moments { count: columns as u32, sum: row.iter().map(|&x| u64::from(x)).sum() }
            );
            assert!(
                (0..columns).all(|c| y[r * columns + c] == (row[c] ^ (c + columns) as u32).wrapping_mul(2))
            );
        }
    }
}

#[test]
fn a_row_takes_one_ticket_and_its_threads_share_a_local_atomic() {
    let (rows, columns) = (11usize, 300);
    let x = noise(rows * columns);
    let (next, mut kept) = (AtomicU32::new(0), vec![0; rows * columns]);
    gpu_for!(0..rows, |r| {
        let (count, mut queue) = (AtomicU32::new(0), [0; 300]);
        gpu_for!(0..columns, |c| {
            if x[r * columns + c] % 5 == 0 {
                queue[count.fetch_add(1, Relaxed) as usize] = x[r * columns + c];
            }
        });
        let len = count.load(Relaxed);
        let first = next.fetch_add(len, Relaxed);
        gpu_for!(0..len, |k| kept[(first + k) as usize] = queue[k as usize]);
    });
    let mut want = Vec::from_iter(x.into_iter().filter(|x| x % 5 == 0));
    kept.truncate(next.into_inner() as usize);
    kept.sort();
    want.sort();
    assert_eq!(kept, want);
}

#[test]
fn a_third_level_and_a_reduction_in_an_inner_loop_run_too() {
    let (n, mut cube, mut sums) = (18usize, vec![0; 18 * 18 * 18], vec![0; 18 * 18]);
    gpu_for!(0..n, |i| {
        gpu_for!(0..n, |j| {
            gpu_for!(0..n, |k| cube[(i * n + j) * n + k] = i + j * k);
            sums[i * n + j] = gpu_reduce!(0..n, 0, |k| cube[(i * n + j) * n + k], |a, b| a + b);
        })
    });
    assert!((0..n * n).all(|at| sums[at] == at / n * n + at % n * n * (n - 1) / 2));
}

#[test]
fn a_panic_in_any_phase_ends_the_loop() {
    for columns in [20usize, 600] {
        for (inner, outer, message) in [(3, 9, "bad cell 17"), (9, 2, "bad row 2")] {
            let mut done = vec![0; 6];
            let panic = catch_panic(|| {
                gpu_for!(0..6, |r| {
                    let mut line = [0; 600];
                    gpu_for!(0..columns, |c| {
                        assert!(r != inner || c != 17, "bad cell {c}");
                        line[c] = c;
                    });
                    assert!(line[r] != outer, "bad row {r}");
                    done[r] = gpu_reduce!(0..columns, 0, |c| line[c], |a, b| a.max(b));
                })
            });
            assert_eq!(panic.message, message);
            assert!(done[inner.min(outer)] == 0 && done.iter().all(|&it| it == 0 || it == columns - 1));
        }
    }
}

#[test]
fn borrows_patterns_and_closures_cross_the_phases() {
    let (rows, columns) = (5usize, 90usize);
    let x = noise(rows * columns);
    macro_rules! rank {
        ($each:ident, $out:ident) => {
            $each!(0..rows, |r| {
                let (mut here, mut there) = ([0u32; 90], [1u32; 90]);
                let cell = |c: usize| x[r * columns + c] % 97;
                $each!(0..columns, |c| here[c] = cell(c));
                let Some(pivot) = here.iter().copied().find(|&it| it > 60 + 9 * r as u32) else { return };
                for &shift in here.map(|it| it as usize)[..r].iter() {
                    let (from, to) = (&here, &mut there);
                    $each!(0..columns, |c| to[c] = from[(c + shift) % columns] + pivot);
                    std::mem::swap(&mut here, &mut there);
                }
                here[0] += 1;
                if let Some(tail) = here.get(r * 20..) {
                    $each!((0..tail.len()).step_by(2), |c| $out[r * columns + c] = tail[c] + there[c]);
                }
            })
        };
    }
    macro_rules! plain_for {
        ($range:expr, $body:expr) => {
            $range.for_each($body)
        };
    }
    let (mut got, mut want) = (vec![0; rows * columns], vec![0; rows * columns]);
    rank!(gpu_for, got);
    rank!(plain_for, want);
    assert_eq!(got, want);
}

/// Its indices go round three cells.
#[derive(Clone, Copy, GpuType)]
struct Ring([u32; 3]);

#[gpu_fn]
impl Index<usize> for Ring {
    type Output = u32;
    fn index(&self, k: usize) -> &u32 {
        &self.0[k % 3]
    }
}

#[gpu_fn]
impl IndexMut<usize> for Ring {
    fn index_mut(&mut self, k: usize) -> &mut u32 {
        &mut self.0[k % 3]
    }
}

#[gpu_fn]
impl Ring {
    fn count(&mut self, x: u32) {
        self.0[0] += x;
    }
}

#[gpu_fn]
fn add_to(cells: &mut [u32], k: usize) {
    cells[k % 3] += 1;
}

#[test]
fn no_update_is_lost_whatever_leads_to_it() {
    let mut out = [0; 3];
    gpu_for!(0..1, |_| {
        let mut cells = [0; 6];
        let halves = cells.split_at_mut(3);
        gpu_for!(0..90, |k| add_to(if k < 30 { halves.0 } else { halves.1 }, k));
        out[0] = cells[0] + 100 * cells[3];
    });
    gpu_for!(0..1, |_| {
        let mut ring = Ring([0; 3]);
        gpu_for!(0..90, |k| ring[k] += 1);
        out[1] = ring[1];
    });
    gpu_for!(0..1, |_| {
        let mut ring = Ring([0; 3]);
        gpu_for!(0..90, move |_| ring.count(1));
        out[2] = ring.0[0];
    });
    assert_eq!(out, [2010, 30, 90]);
}

#[test]
fn what_depends_on_the_serial_order_keeps_it() {
    let (x, mut y, mut out) = (noise(70), vec![0; 70], [0; 2]);
    gpu_for!(0..1, |_| {
        let mut least = u32::MAX;
        gpu_for!(0..70, |k| {
            if x[k] < least {
                least = x[k];
            }
        });
        out[0] = least;
    });
    gpu_for!(0..1, |_| {
        let mut k = 1;
        out[1] = k + {
            k += 5;
            gpu_for!(0..70, |j| y[j] = k);
            0
        };
    });
    assert_eq!((out, y), ([x.into_iter().min().unwrap(), 1], vec![6; 70]));
}
