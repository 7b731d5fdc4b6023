//! Guards against: integer literals change type or meaning as C text: minima, `- -`, leading zeros, precedence.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<i32> = vec![-6, 0, 10];
    let n = a.len();
    let mut r = vec![0i64; n * 8];
    gpu_for!(0..n, |i| {
        let x = a[i];
        let typed_later = 2_000_000_000;
        let doubled = typed_later * 2;
        r[i * 8] = doubled;
        r[i * 8 + 1] = (x.wrapping_add(-2147483648) >> 1) as i64;
        r[i * 8 + 2] = -9223372036854775808 / (x as i64 + 20);
        r[i * 8 + 3] = (-(-x) - -3 + x) as i64;
        r[i * 8 + 4] = 010 + 0o10 + 0b10 + 0x1f32 + b'\\' as i64;
        r[i * 8 + 5] = (x & 6 == 2) as i64 + 2 * (x ^ 1 < 5) as i64;
        r[i * 8 + 6] = (!0u32 / 3) as i64 + (-1i32 as u32 > x as u32) as i64;
        r[i * 8 + 7] = (1 << 35) + x as i64;
    });
    format!("{:?}", r)
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(
        run(),
        r#"[4000000000, 1073741821, -658812288346769700, -9, 8098, 3, 1431655766, 34359738362, 4000000000, -1073741824, -461168601842738790, 3, 8098, 2, 1431655766, 34359738368, 4000000000, -1073741819, -307445734561825860, 23, 8098, 1, 1431655766, 34359738378]"#
    );
}
