//! Guards against: 128-bit values lose a half in arithmetic, or are misplaced among the kernel's parameters.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<u64> = vec![0, 3, 1 << 63, u64::MAX];
    let n = a.len();
    let (tag, big) = (5u8, -(1i128 << 100) + 17);
    let mut hi = vec![0u64; n];
    let mut w = vec![0i128; n * 2];
    gpu_for!(0..n, |i| {
        let p = a[i] as u128 * 0xFFFF_FFFF_FFFF_FFC5;
        hi[i] = (p >> 64) as u64 ^ (p % 1_000_000_000_000_000_000_003) as u64;
        w[i * 2] = big / (a[i] as i128 + tag as i128);
        w[i * 2 + 1] = big.saturating_mul(a[i] as i128);
    });
    format!("{:?}", (hi, w))
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(
        run(),
        r#"([0, 18446744073709551437, 6692882782879366609, 13385765565758733157], [-253530120045645880299340641071, 0, -158456325028528675187087900669, -3802951800684688204490109616077, -137438953471, -170141183460469231731687303715884105728, -68719476735, -170141183460469231731687303715884105728])"#
    );
}
