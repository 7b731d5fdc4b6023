//! The inner loops, and the operations in each.

use super::notation::Expansion;
use super::{check, check_part};

#[test]
fn each_loop_has_its_own_operations() {
    check_part(
        "
        for s in 0..h { for t in (0..w).step_by(2) { y[t] = s + 1; } z[s] = 0; } z[i] = 0;
            body: 2
            for {0..h} to its end: 3
            for {0..w} by 2 in loop 0 to its end: 4
        while x[i] > 0 { loop { break; } }
            body: 0
            for ?: 3
            for ? in loop 0: 1
        for t in 0..w { if c { break; } }
            body: 0
            for {0..w}: 2
        y[i] = gpu_reduce!(0..w, 0, |t| x[t], |a, b| a + b);
            body: 3
            for {0..w} to its end: 2
        ",
        Expansion::loops,
    );
}

#[test]
fn a_chain_is_one_loop() {
    check_part(
        "
        y[i] = (0..w).rev().map(|t| x[t]).map(|v| v * v).sum();
            body: 3
            for {0..w} to its end: 3
        y[i] = x.iter().zip(&z).fold(0, |sum, (a, b)| sum + a * b);
            body: 3
            for {0..len(x)}: 3
        let row = &x[i..i + 3]; y[i] = row.iter().any(|v| *v);
            body: 5
            for {0..3}: 1
        y[i] = x[h..w].iter().filter(|v| **v).step_by(2).count();
            body: 4
            for {0..saturating_sub(w, h)} by ?: 1
        y[i] = i.min(w).max(h) + (0..w).len() + find(i).map(|t| t + 1).unwrap();
            body: 11
        ",
        Expansion::loops,
    );
}

#[test]
fn only_the_first_count_of_an_array_is_its_position() {
    check(
        "
        for (s, (t, _)) in x.iter().enumerate().rev().enumerate() { y[t] = z[s]; }
            Borrow x
            always Borrow x[{0..len(x)} in 0 .. len(x)] for {0..len(x)}
            always Read z[?] for {0..len(x)}
            always Write y[{0..len(x)}] for {0..len(x)}
            trusts iter: {0..len(x)}
            trusts enumerate: {0..len(x)}
            trusts rev: {0..len(x)}
            trusts enumerate: {0..len(x)}
            trusts into_iter: {0..len(x)}
        for (s, t) in (h..w).enumerate() { y[t] = z[s]; }
            always Read z[?] for {h..w}
            always Write y[{h..w}] for {h..w}
            trusts enumerate: {h..w}
            trusts into_iter: {h..w}
        ",
    );
}
