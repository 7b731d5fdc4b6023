//! Guards against: small unsigned values are sign-extended when widened, compared or returned.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<u32> = vec![0, 127, 128, 255, 0x8000, 0xFFFF_FF80, u32::MAX];
    let n = a.len();
    let cut = 129u8;
    let mut r = vec![0i64; n * 5];
    gpu_for!(0..n, |i| {
        let b = low_byte(a[i]);
        r[i * 5] = (if b >= cut { b } else { 1 }) as i64;
        r[i * 5 + 1] = b as i8 as u32 as i64;
        r[i * 5 + 2] = a[i] as i16 as u64 as i64;
        r[i * 5 + 3] = a[i] as i8 as u16 as i64;
        r[i * 5 + 4] = (b as char as u32 as i64) - ((b as i8) < 0) as i64;
    });
    format!("{:?}", r)
}
#[gpu_fn]
fn low_byte(x: u32) -> u8 {
    x as u8
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(
        run(),
        r#"[1, 0, 0, 0, 0, 1, 127, 127, 127, 127, 1, 4294967168, 128, 65408, 127, 255, 4294967295, 255, 65535, 254, 1, 0, -32768, 0, 0, 1, 4294967168, -128, 65408, 127, 255, 4294967295, -1, 65535, 254]"#
    );
}
