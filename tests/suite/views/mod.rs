//! Structs that own or borrow arrays, and arrays of arrays.

/// Runs a loop serially and through `gpu_for!`, each on its own copy of `$state`, and compares the two.
macro_rules! like_serial {
    ($state:ident; $($range:expr, |$i:ident| $body:expr;)*) => {$({
        let before = $state.clone();
        for $i in $range {
            $body;
        }
        let serial = std::mem::replace(&mut $state, before);
        gpu_for::gpu_for!($range, |$i| {
            $body;
        });
        assert!($state == serial, "{}", stringify!($body));
    })*};
}

mod fields;
mod generics;
mod managed;
mod methods;
mod programs;
mod ragged;
mod refusals;
mod schedules;

use crate::chains::moved;

/// Numbers in `0..101`.
fn numbers(len: usize) -> Vec<u32> {
    (0..len as u32).map(|k| (k * k + 7 * k) % 101).collect()
}

/// Rows of `0..7` numbers.
fn rows(len: usize) -> Vec<Vec<u32>> {
    (0..len as u32).map(|k| (0..k * 5 % 7).map(|j| (k * 31 + j * j) % 101).collect()).collect()
}
