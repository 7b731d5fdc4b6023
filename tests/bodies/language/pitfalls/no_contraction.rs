//! Guards against: the compiler fuses, reassociates, approximates or flushes float arithmetic.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<f32> = vec![1.000_244_1, 0.3, 5.0, 1e8, 1e-20];
    let sq: Vec<f32> = a.iter().map(|x| x * x).collect();
    let wide: Vec<f64> = a.iter().map(|&x| x as f64 / 3.0).collect();
    let wide_sq: Vec<f64> = wide.iter().map(|x| x * x).collect();
    let n = a.len();
    let mut f = vec![0f32; n * 5];
    let mut d = vec![0f64; n];
    gpu_for!(0..n, |i| {
        let x = a[i];
        f[i * 5] = x * x - sq[i];
        f[i * 5 + 1] = x.mul_add(x, -sq[i]);
        f[i * 5 + 2] = (x + 1.0) - x;
        f[i * 5 + 3] = x / 3.0;
        f[i * 5 + 4] = 1.0 / sq[i].sqrt();
        let mut acc = -wide_sq[i];
        acc += wide[i] * wide[i];
        d[i] = acc;
    });
    format!("{:?}", (f, d))
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(
        run(),
        r#"([0.0, 5.9604645e-8, 1.0, 0.3334147, 0.9997559, 0.0, 3.5762788e-9, 0.99999994, 0.1, 3.3333333, 0.0, 0.0, 1.0, 1.6666666, 0.2, 0.0, -272564220.0, 0.0, 33333334.0, 1e-8, 0.0, 0.0, 1.0, 3.3333333e-21, 1.0000027e20], [0.0, 0.0, 0.0, 0.0, 0.0])"#
    );
}
