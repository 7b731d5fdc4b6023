//! Guards against: the untaken side of `&&`, `||` or `if` is evaluated, or `&` is made to short-circuit.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<i32> = vec![4, 0, 0, 9, -2, 9];
    let n = a.len();
    let mut r = vec![0i32; n * 4];
    gpu_for!(0..n, |i| {
        let peak = (i < 1 || a[i - 1] < a[i]) && (i + 1 >= n || a[i + 1] < a[i]);
        r[i * 4] = if peak { 7 } else { 2 };
        r[i * 4 + 1] = if a[i] != 0 && 36 / a[i] > 4 {
            72 / a[i]
        } else if i + 3 < n {
            a[i + 3]
        } else {
            -1
        };
        let mut trail = 0;
        let lazy = a[i] > 0 && {
            trail += 1;
            a[i] > 5
        } || {
            trail += 10;
            false
        };
        let eager = (a[i] > 0) & {
            trail += 100;
            true
        };
        r[i * 4 + 2] = trail;
        r[i * 4 + 3] = lazy as i32 * 2 + eager as i32;
    });
    format!("{:?}", r)
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(
        run(),
        r#"[7, 18, 111, 1, 2, -2, 110, 0, 2, 9, 110, 0, 7, -1, 101, 3, 2, -1, 110, 0, 7, -1, 101, 3]"#
    );
}
