//! Where a schedule may step into a body.

use super::notation::Expansion;
use super::{check, check_part};

#[test]
fn a_loop_is_handed_over_only_if_its_trips_can_be_run_by_number() {
    check_part(
        "
        for t in 0..w { for s in 0..h { y[i] += x[t + s]; } }
            hands over {0..w}
        y[i] = x[i..][..w].iter().zip(&z[..h]).rev().fold(0, |sum, (a, b)| sum + a * b);
            hands over {0..w} reversed beside h
        for t in 0..w { if x[t] > 0 { break; } }
        if c { for t in 0..w { y[t] = 0; } }
        y[i] = (0..w).rev().enumerate().map(|(s, t)| s * t).sum();
        y[i] = (0..w).filter(|t| x[*t] > 0).sum();
        y[i] = (0..w).zip(find(i)).map(|(s, t)| s * t).sum();
        y[i] = (0..w).map(|t| x[t]).max_by_key(|v| v % 2).unwrap();
        ",
        Expansion::hooks,
    );
}

#[test]
fn nothing_pauses_that_keeps_state_outside_its_variables() {
    check_part(
        "
        let mut sum = 0; y[i] = dot(&x[i..], &z, w); sum += 1;
            may pause in dot
        let mut sum = 0; add(&mut sum, &x[i..]);
        let mut sum = 0; let to = &mut sum; add(to, &x[i..]);
        let sum = &mut 0; for t in 0..w { *sum += x[t]; }
        let ref mut sum = 0; for t in 0..w { *sum += x[t]; }
        let mut last = 0; y[i] = (0..w).map(move |t| { last += t; last }).sum();
        let step = make(); y[i] = (0..w).map(step).sum();
        ",
        Expansion::hooks,
    );
}

#[test]
fn only_what_moves_with_the_index_is_an_edge() {
    check_part(
        "
        y[i] = x[i.saturating_sub(1)] + x[(i + 1) % n] + x[i.clamp(1, m)] + x[w.min(h)];
            edge saturating_sub(i, 1)
            edge (i + 1) % n
            edge min(max(i, 1), m)
        if i > 0 && w < h && (1..n).contains(&i) && x[i] > 0 { y[i] = 0; }
            edge if 0 < i
            edge if max(1, 1) <= i if i < max(n, n)
        ",
        Expansion::hooks,
    );
}

#[test]
fn a_group_stays_only_through_what_it_may_repeat() {
    check_part(
        "
        let top = gpu_reduce!(0..w, 0, |t| x[t], |a, b| a + b); for v in &mut y[i..][..w] { *v = top; }
            hands over {0..w}'
            may share loop 1
        let top = gpu_reduce!(0..w, 0, |t| x[t], |a, b| a + b); z[i] += top; for t in 0..w { y[t] = top; }
            hands over {0..w}'
        ",
        Expansion::hooks,
    );
}

#[test]
fn the_elements_of_a_borrowed_slice_are_followed() {
    check(
        "
        let row = &x[i..i + w]; let part = &row[1..]; y[i] = part[2] + row[find(c)[0]];
            always Borrow x[i .. i + w]
            always Read x[(i + 1) + 2 in i .. i + w]
            always Write y[i]
        let row = &mut y[i..i + w]; for t in 0..w { row[t] = 0; row.reverse(); }
            always BorrowMut y[i .. i + w]
            always Write y[i + {0..w} in i .. i + w] for {0..w}
            always BorrowMut y[? in i .. i + w] for {0..w}
        for (to, v) in y[i..i + w].iter_mut().zip(&x) { *to = *v; }
            always BorrowMut y[i .. i + w]
            always Write y[i + {0..w} in i .. i + w] for {0..w}
            Borrow x
            always Borrow x[{0..w} in 0 .. len(x)] for {0..w}
            trusts iter_mut: {0..w}
            trusts zip: {0..w}
            trusts into_iter: {0..w}
        ",
    );
}
