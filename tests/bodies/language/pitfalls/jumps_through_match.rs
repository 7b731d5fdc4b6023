//! Guards against: `break`, `continue` or `return` inside a match or nested loop leaves the wrong construct.

use gpu_for::prelude::*;

fn run() -> String {
    let code: Vec<u32> = vec![0x1111, 0x1121, 0x1311, 0x4111, 0x9751, 0x1611, 0x10];
    let n = code.len();
    let mut r = vec![-1i32; n];
    gpu_for!(0..n, |i| {
        let mut acc = 0;
        'rounds: for round in 1..3 {
            for digit in 0..4 {
                match (code[i] >> (4 * digit)) & 15 {
                    0 => continue,
                    2 => break,
                    3 => continue 'rounds,
                    4 => break 'rounds,
                    6 if round == 2 => return,
                    d @ (5 | 7..=9) => acc += d as i32,
                    _ => acc += 1,
                }
                let weight = digit + round;
                acc += weight * 10;
            }
            acc += 1000;
        }
        let tail = 'pick: {
            if acc % 2 == 1 {
                break 'pick 1;
            }
            loop {
                if acc < 100 {
                    break 2;
                }
                acc /= 3;
            }
        };
        r[i] = acc * 10 + tail;
    });
    format!("{:?}", r)
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(run(), r#"[832, 752, 842, 631, 842, -1, 762]"#);
}
