//! Guards against: negated comparisons, min, max and clamp ignore what Rust says about NaN.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<f32> = vec![f32::NAN, 2.0, f32::NAN, -3.0, f32::INFINITY];
    let b: Vec<f32> = vec![2.0, f32::NAN, f32::NAN, 4.0, f32::INFINITY];
    let n = a.len();
    let mut m = vec![0u8; n];
    let mut f = vec![0f32; n * 5];
    gpu_for!(0..n, |i| {
        let (x, y) = (a[i], b[i]);
        m[i] = (x != x) as u8 | (!(x < y) as u8) << 1 | ((x >= y) as u8) << 2 | (!(x == y) as u8) << 3;
        f[i * 5] = x.min(y);
        f[i * 5 + 1] = x.max(y);
        f[i * 5 + 2] = x.clamp(-1.0, 1.0);
        f[i * 5 + 3] = x.signum();
        f[i * 5 + 4] = x * 0.0 + (y - y);
    });
    format!("{:?}", (m, f))
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(
        run(),
        r#"([11, 10, 11, 8, 6], [2.0, 2.0, NaN, NaN, NaN, 2.0, 2.0, 1.0, 1.0, NaN, NaN, NaN, NaN, NaN, NaN, -3.0, 4.0, -1.0, -1.0, 0.0, inf, inf, 1.0, 1.0, NaN])"#
    );
}
