//! Guards against: operands, arguments and assignment targets are evaluated out of order, or twice.

use gpu_for::prelude::*;

fn run() -> String {
    let n = 3usize;
    let mut r = vec![0i32; n * 5];
    gpu_for!(0..n, |i| {
        let mut x = i as i32 + 1;
        r[i * 5] =
            x + {
                x *= 10;
                x
            } + x;
        r[i * 5 + 1] = three_digits(
            x,
            {
                x += 1;
                x
            },
            {
                x += 1;
                x
            },
        );
        x += {
            x = 5;
            2
        };
        r[i * 5 + 2] = x;
        let mut slots = [0i32; 4];
        let mut k = 0usize;
        slots[{
            k += 1;
            k
        }] = {
            k += 1;
            k as i32
        };
        slots[{
            k -= 1;
            k
        }] += {
            k += 1;
            k as i32 * 10
        };
        r[i * 5 + 3] = slots[0] + slots[1] * 100 + slots[2] * 10_000 + slots[3] * 1_000_000;
        r[i * 5 + 4] = x - take_ticket(&mut x) * 10 + take_ticket(&mut x) * 100;
    });
    format!("{:?}", r)
}
#[gpu_fn]
fn three_digits(a: i32, b: i32, c: i32) -> i32 {
    a * 10_000 + b * 100 + c
}
#[gpu_fn]
fn take_ticket(counter: &mut i32) -> i32 {
    *counter += 1;
    *counter
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(
        run(),
        r#"[21, 101112, 7, 310000, 827, 42, 202122, 7, 310000, 827, 63, 303132, 7, 310000, 827]"#
    );
}
