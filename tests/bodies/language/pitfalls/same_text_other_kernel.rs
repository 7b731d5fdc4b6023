//! Guards against: loops with identical text share a cached kernel though types, constants or helpers differ.

use gpu_for::prelude::*;

fn run() -> String {
    let first = {
        const GAIN: u32 = 3;
        #[gpu_fn]
        fn shape(x: u32) -> u32 {
            x / 2
        }
        let (a, mut r) = (vec![7u32, u32::MAX], vec![0u32; 2]);
        gpu_for!(0..2usize, |i| r[i] = shape(a[i] >> 2) * GAIN);
        r
    };
    let second = {
        const GAIN: u32 = 5;
        #[gpu_fn]
        fn shape(x: u32) -> u32 {
            x % 1000
        }
        let (a, mut r) = (vec![7u32, u32::MAX], vec![0u32; 2]);
        gpu_for!(0..2usize, |i| r[i] = shape(a[i] >> 2) * GAIN);
        r
    };
    format!("{:?}", (first, second, scaled::<2>(1), scaled::<9>(1), scaled::<2>(40)))
}
fn scaled<const BY: i32>(offset: i32) -> Vec<i32> {
    let mut r = vec![0i32; 3];
    gpu_for!(0..3usize, |i| r[i] = i as i32 * BY + offset);
    r
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(run(), r#"([0, 1610612733], [5, 4115], [1, 3, 5], [1, 10, 19], [40, 42, 44])"#);
}
