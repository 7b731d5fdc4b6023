//! Guards against: fields of a padded or reordered struct are read from the wrong place or in the wrong order.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<u8> = vec![0, 130, 255];
    let n = a.len();
    let mut r = vec![0u64; n * 3];
    gpu_for!(0..n, |i| {
        let mut t = 1u16;
        let mut p = Parcel {
            codes: [
                {
                    t += 1;
                    t
                },
                t,
                9,
            ],
            tag: {
                t *= 50;
                a[i]
            },
            zone: t,
            ..SAMPLE
        };
        let old = p;
        p.codes[i] = 60_000;
        p = Parcel { weight: p.zone as u64, zone: p.weight as u16, sealed: !p.sealed, ..p };
        r[i * 3] = digest(SAMPLE);
        r[i * 3 + 1] = digest(old);
        r[i * 3 + 2] = digest(p);
    });
    format!("{:?}", r)
}
#[derive(Clone, Copy, GpuType)]
struct Parcel {
    tag: u8,
    weight: u64,
    sealed: bool,
    codes: [u16; 3],
    zone: u16,
}
const SAMPLE: Parcel =
    Parcel { tag: 251, weight: 0xA1B2_C3D4_E5F6_0718, sealed: true, codes: [4, 5, 6], zone: 77 };
#[gpu_fn]
fn digest(p: Parcel) -> u64 {
    let mut h = p.weight ^ ((p.tag as u64) << 8) ^ ((p.zone as u64) << 20) ^ p.sealed as u64;
    for k in 0..3 {
        h = h.wrapping_mul(31).wrapping_add(p.codes[k] as u64);
    }
    h
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(
        run(),
        r#"[149500618438013164, 149501897332751888, 56728500389827, 149500618438013164, 149501898293690384, 56729436036167, 149500618438013164, 149501899170737424, 56730387548220]"#
    );
}
