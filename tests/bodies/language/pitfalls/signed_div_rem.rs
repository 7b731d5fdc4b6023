//! Guards against: division and remainder get the sign wrong, or mishandle MIN / -1 and a zero divisor.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<i32> = vec![-1, -7, 7, -7, -4096, i32::MIN, i32::MIN, 5];
    let b: Vec<i32> = vec![5, 2, -2, -2, -64, -1, i32::MIN, 0];
    let n = a.len();
    let mut r = vec![0i32; n * 7];
    gpu_for!(0..n, |i| {
        let (x, y) = (a[i], b[i]);
        r[i * 7] = x / 4 + x % 8;
        r[i * 7 + 1] = x.checked_div(y).unwrap_or(111);
        r[i * 7 + 2] = x.checked_rem(y).unwrap_or(222);
        if y != 0 {
            r[i * 7 + 3] = x.wrapping_div(y);
            r[i * 7 + 4] = x.wrapping_rem(y);
            r[i * 7 + 5] = x.wrapping_rem_euclid(y);
            r[i * 7 + 6] = x.wrapping_div_euclid(y);
        }
    });
    format!("{:?}", r)
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(
        run(),
        r#"[-1, 0, -1, 0, -1, 4, -1, -8, -3, -1, -3, -1, 1, -4, 8, -3, 1, -3, 1, 1, -3, -8, 3, -1, 3, -1, 1, 4, -1024, 64, 0, 64, 0, 0, 64, -536870912, 111, 222, -2147483648, 0, 0, -2147483648, -536870912, 1, 0, 1, 0, 0, 1, 6, 111, 222, 0, 0, 0, 0]"#
    );
}
