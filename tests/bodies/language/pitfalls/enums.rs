//! Guards against: enums with negative or gapped discriminants, or with payloads, take the wrong match arm.

use gpu_for::prelude::*;

fn run() -> String {
    let a: Vec<i32> = vec![-9, 0, 1, 4, 700];
    let n = a.len();
    let mut r = vec![0i64; n * 3];
    gpu_for!(0..n, |i| {
        let x = a[i];
        let trend = if x < 0 {
            Trend::Down
        } else if x == 0 {
            Trend::Flat
        } else if x < 9 {
            Trend::Up
        } else {
            Trend::Spike
        };
        let reading = match trend {
            Trend::Down => Reading::Scaled { by: 0.5, raw: x },
            Trend::Flat => Reading::Missing,
            _ => Reading::Pair(x as u8, x % 2 == 0),
        };
        r[i * 3] = trend as i64 * 1000 + trend as u8 as i64;
        r[i * 3 + 1] = match reading {
            Reading::Pair(b, true) if b > 100 => -(b as i64),
            Reading::Pair(1, _) | Reading::Missing => 55,
            Reading::Pair(b, _) => b as i64,
            Reading::Scaled { raw, by } => (raw as f64 * by) as i64,
        };
        r[i * 3 + 2] = x.cmp(&1) as i64;
    });
    format!("{:?}", r)
}
#[derive(Clone, Copy, GpuType)]
enum Trend {
    Down = -1,
    Flat,
    Up = 100,
    Spike,
}
#[derive(Clone, Copy, GpuType)]
enum Reading {
    Missing,
    Pair(u8, bool),
    Scaled { raw: i32, by: f64 },
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(run(), r#"[-745, -4, -1, 0, 55, -1, 100100, 55, 0, 100100, 4, 1, 101101, -188, 1]"#);
}
