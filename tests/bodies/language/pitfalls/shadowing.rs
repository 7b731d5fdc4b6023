//! Guards against: a reused name resolves to the wrong binding, or to itself inside its own initialiser.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<i32> = vec![2, 5, 11];
    let (n, k) = (a.len(), 7i32);
    let mut r = vec![0f64; n];
    gpu_for!(0..n, |i| {
        let k = k + a[i];
        let a = a[i];
        let k_1 = 1000;
        let k = {
            let k = k * 2;
            k + a
        } + k;
        let mut sum = k_1;
        for i in 0..i + 2 {
            let i = i as i32 * 3;
            sum += i;
        }
        for k in k..k + 2 {
            sum += k;
        }
        {
            let mut i = 0;
            while i < 3 {
                i += 1;
                sum += i;
            }
        }
        let sum = sum as f64 / 4.0;
        r[i] = sum + k as f64;
    });
    format!("{:?}", (r, k, a))
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(run(), r#"([296.0, 315.5, 353.75], 7, [2, 5, 11])"#);
}
