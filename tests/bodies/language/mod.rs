//! A loop means what the serial Rust loop means.

// These tests spell things in every legal way, including the ways that clippy advises against.
#![allow(clippy::all)]

/// Evaluates an expression of `$i` in a loop and serially, and compares the two.
macro_rules! agree {
    ($n:expr, |$i:ident| $value:expr) => {{
        let serial = |$i: usize| $value;
        let want: Vec<_> = (0..$n).map(serial).collect();
        // Start from other values, so that an element that is never written shows.
        let mut got = want.clone();
        got.rotate_left(1);
        gpu_for::gpu_for!(0..$n, |$i| got[$i] = $value);
        assert_eq!(format!("{got:?}"), format!("{want:?}"));
    }};
}

/// Runs the body in a serial loop and in `gpu_for!`, each on its own copies of the variables.
macro_rules! change_alike {
    ($n:expr, $($name:ident = $start:expr),+; |$i:ident| $body:expr) => {{
        let want = {
            $(#[allow(unused_mut)] let mut $name = $start;)+
            (0..$n).for_each(|$i: usize| $body);
            ($($name,)+)
        };
        $(let mut $name = $start;)+
        gpu_for::gpu_for!(0..$n, |$i| $body);
        assert_eq!(($($name,)+), want);
    }};
}

mod captures;
mod comparisons;
mod control_flow;
mod functions;
mod generic_operators;
mod generics;
mod hygiene;
mod indirection;
mod lazy;
mod long_bodies;
mod markers;
mod messages;
mod naming;
mod panics;
mod patterns;
mod pitfalls;
mod programs;
mod ranges;
mod references;
mod scopes;
mod trusted_names;
mod types;
mod wrapping;
