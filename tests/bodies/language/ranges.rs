//! Ranges of every shape. Each index must be visited exactly once.

use gpu_for::prelude::*;

#[test]
fn steps() {
    for (start, end, step) in [(0i32, 20, 3), (-9, 9, 4), (5, 6, 100), (5, 5, 2), (7, 2, 2)] {
        let (mut open, mut closed) = (vec![0u8; 40], vec![0u8; 40]);
        gpu_for!((start..end).step_by(step), |i| open[(i + 10) as usize] += 1);
        gpu_for!((start..=end).step_by(step), |i| closed[(i + 10) as usize] += 1);
        let visited = |marks: &[u8]| -> Vec<i32> {
            (-10..30).zip(marks).flat_map(|(i, &n)| vec![i; n.into()]).collect()
        };
        assert_eq!(visited(&open), (start..end).step_by(step).collect::<Vec<_>>());
        assert_eq!(visited(&closed), (start..=end).step_by(step).collect::<Vec<_>>());
    }
}

#[test]
fn two_axes_of_any_shape() {
    for (height, width) in [(32_768, 1), (1, 32_768), (3, 257), (130, 33), (70_000, 2), (0, 5), (5, 0)] {
        let mut grid = vec![0u32; height * width];
        gpu_for!((0..height, 0..width), |y, x| grid[y * width + x] += (y * 7 + x) as u32 + 1);
        assert!(
            grid.iter().enumerate().all(|(at, &cell)| cell == (at / width * 7 + at % width) as u32 + 1),
            "{height}x{width}"
        );
    }
}

#[test]
fn three_axes_of_different_types() {
    let mut volume = vec![(0, 0, 0); 3 * 4 * 5];
    gpu_for!((-1i8..=1, (10u64..17).step_by(2), u128::MAX - 5..u128::MAX), |z, y, x| {
        volume[((z + 1) as usize * 4 + (y as usize - 10) / 2) * 5 + (x - (u128::MAX - 5)) as usize] =
            (z, y, x);
    });
    let want = (-1..=1).flat_map(|z| {
        (10..17).step_by(2).flat_map(move |y| (u128::MAX - 5..u128::MAX).map(move |x| (z, y, x)))
    });
    assert_eq!(volume, want.collect::<Vec<_>>());
}

#[test]
fn parameters_can_be_typed_tupled_or_ignored() {
    let (mut out, mut count) = (vec![0; 6], 0);
    let shape = (0..2, 0..3);
    gpu_for!(shape, |(y, x)| out[y * 3 + x] = x);
    gpu_for!((0..2, 0..3), |y: usize, mut x: usize| {
        let at = y * 3 + x;
        x *= 10;
        out[at] += x;
    });
    gpu_for!(0..4, |_| count += 1,);
    assert_eq!((out, count), (vec![0, 11, 22, 0, 11, 22], 4));
}
