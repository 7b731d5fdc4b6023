//! Each chain runs once as rayon's own, and once inside `gpu!`.

use gpu_for::prelude::*;
use rayon::prelude::*;

use super::numbers;

/// Gives each run its own `$a`, and compares those too.
macro_rules! both {
    (|$a:ident| $($chain:tt)*) => {{
        #[allow(unused_mut)]
        let mut $a = numbers(2999);
        let want = ($($chain)*, $a);
        #[allow(unused_mut)]
        let mut $a = numbers(2999);
        let (got, used) = gpu_for::profile(|| gpu!($($chain)*));
        assert_eq!((got, $a), want, "{}", stringify!($($chain)*));
        assert!(!Device::current().is_gpu() || used.gpu_loops > 0 && used.cpu_loops == 0);
    }};
}

#[test]
fn loops_that_write() {
    let b = numbers(3000);
    both!(|a| a.par_iter_mut().zip(&b).with_min_len(64).for_each(|(a, b)| *a += b));
    both!(|a| a.par_iter_mut().zip_eq(b[1..].par_iter()).filter(|(_, b)| **b > 0).for_each(|(a, &b)| *a = b));
    both!(|a| a[1..].par_iter_mut().zip(b.par_windows(2)).for_each(|(a, pair)| *a = pair[1] - pair[0]));
    both!(|a| a.par_chunks_mut(70).enumerate().for_each(|(y, row)| {
        row.par_iter_mut().enumerate().for_each(|(x, cell)| *cell = (x * y) as i32);
    }));
    both!(|a| (&mut a, &b, 0..2000).into_par_iter().for_each(|(a, b, k)| *a = b * k));
    both!(|a| b[..70].par_iter().map(|x| x * 2).collect_into_vec(&mut a));
}

#[test]
fn loops_that_give_a_value() {
    both!(|a| a
        .par_iter()
        .map(|&x| (x, x))
        .reduce(|| (i32::MAX, i32::MIN), |p, q| (p.0.min(q.0), p.1.max(q.1))));
    both!(|a| a.par_iter().copied().filter(|&x| x < 0).reduce(|| i32::MIN, i32::max));
    both!(|a| a.par_iter().fold(|| 0, |sum, x| sum + x.abs()).sum::<i32>());
    both!(|a| (0..a.len())
        .into_par_iter()
        .filter_map(|i| (a[i] > 40).then_some(i as u32))
        .collect::<Vec<_>>());
    both!(|a| a.par_iter().position_first(|&x| x == 50));
    both!(|a| a.par_iter().find_map_first(|&x| (x > 45).then_some(x * 2)));
}
