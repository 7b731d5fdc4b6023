//! What an access does and to which elements, and what follows for the loop.

use super::{check, check_all};

#[test]
fn sub_slices_have_their_ends() {
    check(
        "
        y[2 * i..2 * i + 2].fill(0);
            always Write y[2 * i .. (2 * i) + 2] [Effect: fill]
        y[i * w..][..w].copy_from_slice(&x[..=i]);
            always Write y[i * w .. (i * w) + w] [Effect: copy_from_slice]
            always Borrow x[0 .. i + 1]
            trusts Index: cast(i + 1)
        helper(&mut y[i..], &x[..]);
            always BorrowMut y[i .. len(y)]
            always Borrow x[0 .. len(x)]
            trusts Index: cast(len(x))
        y[i..i + 2][0] = 0;
            always BorrowMut y[i .. i + 2][_] [Parts: Index]
        y[i..i + 2].reverse();
            always BorrowMut y[i .. i + 2]
        let part = i..i + 2; y[part].fill(0);
            always BorrowMut y[?] [Effect: fill]
        y[i].fill(0);
            always BorrowMut y[i] [Effect: fill]
        y.fill(0);
            BorrowMut y [Effect: fill]
        ",
    );
}

#[test]
fn parts_of_an_element_are_not_the_whole() {
    check(
        "
        p[i].pos.x = p[i].vel.0;
            always Read p[i].vel.0 [Parts: Deref] [Parts: Deref]
            always Write p[i].pos.x [Parts: Deref] [Parts: Deref]
        p[i][0] = 0;
            always Write p[i][_] [Parts: Index]
        p[i].cells[x[i]].v = 0;
            always Read x[i]
            always Write p[i].cells [Parts: Deref] [Parts: Index] [Parts: Deref]
        *p[i] = 0;
            always BorrowMut p[i][_]
        (y[i], z[i]) = (0, 1);
            always Write y[i]
            always Write z[i]
        ",
    );
}

#[test]
fn updates_are_accumulations() {
    check(
        "
        y[x[i]] += 1;
            always Read x[i]
            always Accumulate:Add y[?] [Effect: AddAssign]
        y[i] -= 1; z[i] <<= 1;
            always Accumulate:Sub y[i] [Effect: SubAssign]
            always Accumulate:Custom z[i] [Effect: ShlAssign]
        y[w] = y[w] + x[i];
            always Read x[i]
            always Accumulate:Add y[w] [Effect: Add]
        y[w] = x[i] * y[w];
            always Read x[i]
            always Accumulate:Mul y[w] [Effect: Mul]
        y[w] = y[w].max(x[i]);
            always Read x[i]
            always Accumulate:Max y[w] [Effect: max]
        y[w] = y[w].wrapping_add(1);
            always Accumulate:WrappingAdd y[w] [Effect: wrapping_add]
        y[w] = y[w] + i + 1;
            always Read y[w]
            always Accumulate:Custom y[w]
        y[w] = 1 - y[w];
            always Read y[w]
            always Write y[w]
        y[w] = y[h] + 1;
            always Read y[h]
            always Write y[w]
        total += x[i]; best = best.min(i); found = true;
            always Read x[i]
            Accumulate:Add total [Effect: AddAssign]
            Accumulate:Min best [Effect: min]
            Accumulate:Or found
        y.swap(i, n - 1 - i);
            always Update y[i]
            always Update y[(n - 1) - i]
        ",
    );
}

#[test]
fn what_escapes_by_reference_is_borrowed() {
    check(
        "
        helper(&mut y, &x, i);
            BorrowMut y
            Borrow x
        helper(&mut y[i], &x[i]);
            always BorrowMut y[i]
            always Borrow x[i]
        let slot = &mut y[i]; *slot = 0;
            always BorrowMut y[i]
        y[i] = 0; helper(&y[i]);
            always Write y[i]
            always Borrow y[i]
        y[i] = 0; helper(y);
            always Write y[i]
            Borrow y
        y[i] = x.iter().sum();
            Borrow x
            always Borrow x[{0..len(x)} in 0 .. len(x)] for {0..len(x)}
            always Write y[i]
            trusts iter: {0..len(x)}
            trusts sum: {0..len(x)}
        if let Some(slot) = y.get_mut(i) { *slot = 0; }
            BorrowMut y
        if let Some(ref mut v) = y[i] { *v = 0; }
            always BorrowMut y[i]
        y[i] = 0; let (ref a, _) = y[i];
            always Write y[i]
            always Borrow y[i]
        y[i].sort();
            always BorrowMut y[i]
        ",
    );
}

#[test]
fn an_index_is_a_claim_since_an_impl_of_the_users_can_be_behind_it() {
    check_all(
        "
        y[i] = x[i];
            always Read x[i] [Elements: Index]
            always Write y[i] [Elements: Index]
        y[2 * i + 1] = y[2 * i];
            always Read y[2 * i] [Elements: Index]
            always Write y[(2 * i) + 1] [Elements: Index]
        y[w] = 0;
            always Write y[w] [Elements: Index]
        y[x[i] as usize] = 0;
            always Read x[i] [Elements: Index]
            always Write y[cast(?)] [Elements: Index]
        y[i..i + w].copy_from_slice(&x[..w]);
            always Write y[i .. i + w] [Effect: copy_from_slice]
            always Borrow x[0 .. w] [Elements: Index]
            trusts Index: cast(w)'
        ",
        str::to_owned,
    );
}

#[test]
fn threads_share_an_iteration_only_if_its_start_can_be_repeated() {
    check(
        "
        y[i] += gpu_reduce!(1..w, 0, |t| x[t], |a, b| a + b);
            Read x[{1..w}] for {1..w}
            always Accumulate:Add y[i] [Effect: AddAssign]
            shares a reduction of saturating_sub(w, 1)
        z[i] = 0; y[i] = gpu_reduce!(0..w, 0, |t| t, |a, b| a + b);
            always Write z[i]
            always Write y[i]
            trusts Index: the sharing
            shares a reduction of saturating_sub(w, 0)
        p[i][0] = 0; y[i] = gpu_reduce!(0..w, 0, |t| t, |a, b| a + b);
            always Write p[i][_] [Parts: Index]
            always Write y[i]
            trusts Index: the sharing
            trusts Index: the sharing
            shares a reduction of saturating_sub(w, 0)
        p[i][0] = gpu_reduce!(0..w, 0, |t| t, |a, b| a + b);
            always Write p[i][_] [Parts: Index]
            shares a reduction of saturating_sub(w, 0)
        z[i] += 1; y[i] = gpu_reduce!(0..w, 0, |t| t, |a, b| a + b);
            always Accumulate:Add z[i] [Effect: AddAssign]
            always Write y[i]
        z[i] = 0; if c { y[i] = gpu_reduce!(0..w, 0, |t| t, |a, b| a + b); }
            always Write z[i]
            Write y[i]
        for _ in 0..h { y[i] += gpu_reduce!(0..w, 0, |t| t, |a, b| a + b); }
            always Accumulate:Add y[i] for {0..h} [Effect: AddAssign]
        println!(); y[i] = gpu_reduce!(0..w, 0, |t| t, |a, b| a + b);
            always Write y[i]
        ",
    );
}

#[test]
fn only_a_certain_dependence_is_refused() {
    check(
        "
        y[i] = y[i - 1];
            refused: this reads an element of `y` that another iteration writes
        y[i] = y[i + 8];
            always Read y[i + 8]
            always Write y[i]
            depends on y at 8
        y[i] = y[i + 9];
            always Read y[i + 9]
            always Write y[i]
        gpu_for!(0..8, |i| y[i] = y[i + 8])
            always Read y[i + 8]
            always Write y[i]
        gpu_for!(0..=8, |i| y[i] = y[i + 8])
            refused: this reads an element of `y` that another iteration writes
        gpu_for!((1..n).step_by(2), |i| y[i] = y[i - 1])
            always Read y[i - 1]
            always Write y[i]
        if i % 2 == 1 { y[i] = y[i - 1]; }
            Read y[i - 1] if i % 2 == 1
            Write y[i] if i % 2 == 1
        p[i].a = p[i + 1].b;
            always Read p[i + 1].b [Parts: Deref]
            always Write p[i].a [Parts: Deref]
        ",
    );
}
