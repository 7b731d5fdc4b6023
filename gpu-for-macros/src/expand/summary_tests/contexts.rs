//! The guards and inner loops around an access, and whether it is certain to run.

use super::check;

#[test]
fn a_branch_has_its_condition_and_else_its_negation() {
    check(
        "
        if i < m { y[i] = 0 } else { z[i] = 0 }
            Write y[i] if i < m
            Write z[i] if m <= i
        if i <= m { y[i] = 0 } else { z[i] = 0 }
            Write y[i] if i <= m
            Write z[i] if m < i
        if i > m { y[i] = 0 } else { z[i] = 0 }
            Write y[i] if m < i
            Write z[i] if i <= m
        if i >= m { y[i] = 0 } else { z[i] = 0 }
            Write y[i] if m <= i
            Write z[i] if i < m
        if i == m { y[i] = 0 } else { z[i] = 0 }
            Write y[i] if i == m
            Write z[i] if i != m
        if i != m { y[i] = 0 } else { z[i] = 0 }
            Write y[i] if i != m
            Write z[i] if i == m
        if !(i < m) { y[i] = 0 } else { z[i] = 0 }
            Write y[i] if m <= i
            Write z[i] if i < m
        if i == 0 { y[0] = 0 } else if i < m { y[i] = 0 } z[i] = 0;
            Write y[0] if i == 0
            Write y[i] if i != 0 if i < m
            always Write z[i]
        ",
    );
}

#[test]
fn compound_conditions_give_only_what_follows() {
    check(
        "
        if i > 0 && i < m { y[i] = 0 } else { z[i] = 0 }
            Write y[i] if 0 < i if i < m
            Write z[i]
        if i == 0 || i >= m { y[i] = 0 } else { z[i] = 0 }
            Write y[i]
            Write z[i] if i != 0 if i < m
        if (i < m || c) && i < w { y[i] = 0 }
            Write y[i] if i < w
        if (i < m) & (i < w) { y[i] = 0 }
            Write y[i]
        if i < x[i] { y[i] = 0 }
            always Read x[i]
            Write y[i]
        if let Some(v) = find(i) && i < m { y[i] = v } else { z[i] = 0 }
            Write y[i] if i < m
            Write z[i]
        y[i] = i > 0 && x[i - 1];
            Read x[i - 1] if 0 < i
            always Write y[i]
        y[i] = i == 0 || x[i - 1];
            Read x[i - 1] if i != 0
            always Write y[i]
        ",
    );
}

#[test]
fn an_exit_guards_the_rest_of_its_block() {
    check(
        "
        y[i] = 0; if i >= m { return; } z[i] = 0;
            always Write y[i]
            Write z[i] if i < m
        if i == 0 || i >= m { return; } y[i] = 0;
            Write y[i] if i != 0 if i < m
        if i == 0 && c { return; } y[i] = 0;
            Write y[i]
        if i >= m { if c { return; } } y[i] = 0;
            Write y[i]
        if c { if i >= m { return; } y[i] = 0; } z[i] = 0;
            Write y[i] if i < m
            Write z[i]
        if i >= m { if c { return } else { panic!() } } y[i] = 0;
            Write y[i] if i < m
        'found: { if i >= m { break 'found; } y[i] = 0; } z[i] = 0;
            Write y[i] if i < m
            always Write z[i]
        ",
    );
}

#[test]
fn a_jump_that_stays_inside_the_branch_guards_nothing() {
    check(
        "
        if i >= m { loop { break; } } y[i] = 0;
            always Write y[i]
        if i >= m { for _ in 0..w { continue; } } y[i] = 0;
            always Write y[i]
        if i >= m { 'inner: { if c { break 'inner; } return; } } y[i] = 0;
            Write y[i]
        if i >= m { let f = || { return; }; f(); } y[i] = 0;
            always Write y[i]
        if i >= m { while c { return; } } y[i] = 0;
            Write y[i]
        ",
    );
}

#[test]
fn a_panic_guards_and_leaves_writes_certain() {
    check(
        r#"
        assert!(i < m); y[i] = 0;
            always Write y[i] if i < m
        if i >= m { unreachable!() } y[i] = 0;
            always Write y[i] if i < m
        debug_assert!(i < m); y[i] = 0;
            always Write y[i]
        assert!(i < m, "{}", x[i]);
            Read x[i] if m <= i
        "#,
    );
}

#[test]
fn nothing_is_certain_after_a_possible_return() {
    check(
        "
        y[i] = if c { return } else { 0 };
            Write y[i]
        y[if c { return } else { i }] = 0;
            Write y[?]
        y[i] += if c { return } else { 1 };
            Accumulate:Add y[i] [Effect: AddAssign]
        y[i..i + 1].fill(if c { return } else { 0 });
            Write y[i .. i + 1] [Effect: fill]
        let Some(v) = find(i) else { return }; y[i] = v;
            Write y[i]
        match x[i] { 0 => return, _ => {} } y[i] = 0;
            always Read x[i]
            Write y[i]
        for _ in 0..w { if c { return; } } y[i] = 0;
            Write y[i]
        gpu_reduce!(0..n, None, |i| { y[i] = 0; z[i] = x[i]?; None }, |a, _| a)
            always Write y[i]
            always Read x[i]
            Write z[i]
        let f = |v: Option<u32>| Some(v? + 1); y[i] = f(None);
            always Write y[i]
        ",
    );
}

#[test]
fn inner_loops_have_their_bounds() {
    check(
        "
        for t in 0..w { y[i * w + t] = 0; }
            always Write y[(i * w) + {0..w}] for {0..w}
        for t in i..=i + 2 { y[t] = 0; }
            always Write y[{i..=i + 2}] for {i..=i + 2}
        for s in 0..h { for t in 0..s { y[t] = 0; } }
            always Write y[{0..{0..h}}] for {0..h} for {0..{0..h}}
        for _ in 0..w { y[i] = 0; } z[i] = 0;
            always Write y[i] for {0..w}
            always Write z[i]
        for t in x[i] as usize..w { y[t] = 0; }
            always Read x[i]
            always Write y[{cast(?)..w}] for {cast(?)..w}
        for t in 0..x[i] { y[t] = 0; z[i] = 0; }
            always Read x[i]
            Write y[?] for ?
            Write z[i] for ?
        for t in 0.. { y[t] = 0; }
            Write y[?] for ?
        ",
    );
}

#[test]
fn a_loop_that_may_be_left_is_not_certain() {
    check(
        "
        for t in 0..w { y[t] = 0; if c { break; } } z[i] = 0;
            Write y[{0..w}] for {0..w}
            always Write z[i]
        for t in 0..w { if t == i { continue; } y[t] = 0; } z[i] = 0;
            Write y[{0..w}] for {0..w} if {0..w} != i
            always Write z[i]
        for t in 0..w { y[t] = 0; if c { return; } }
            Write y[{0..w}] for {0..w}
        'rows: for s in 0..h { for _ in 0..w { continue 'rows; } y[s] = 0; }
            Write y[{0..h}] for {0..h}
        for t in 0..w { let Some(v) = find(t) else { continue }; y[t] = v; }
            Write y[{0..w}] for {0..w}
        while x[i] > 0 { y[i] = 0; } z[i] = 0;
            Read x[i] for ?
            Write y[i] for ?
            always Write z[i]
        loop { if i >= m { break; } y[i] = 0; } z[i] = 0;
            Write y[i] for ? if i < m
            always Write z[i]
        ",
    );
}

#[test]
fn adaptors_keep_the_bounds_only_if_they_select_and_are_std() {
    check(
        "
        for t in (0..w).step_by(2) { y[t] = 0; }
            Write y[{0..w}] for {0..w}
            trusts step_by: {0..w}
            trusts into_iter: {0..w}
        for t in (0..w).rev().skip(1) { y[t] = 0; }
            Write y[{0..w}] for {0..w}
            trusts rev: {0..w}
            trusts skip: {0..w}
            trusts into_iter: {0..w}
        for t in (0..w).map(|s| s + w) { y[t] = 0; }
            always Write y[?] for {0..w}
            trusts map: {0..w}
            trusts into_iter: {0..w}
        for t in (0..w).chain(h..m) { y[t] = 0; }
            Write y[?] for ?
        (0..w).for_each(|t| y[t] = 0);
            Write y[{0..w}] for {0..w}
            trusts for_each: {0..w}
        y[i] = (0..w).fold(0, |sum, t| x[sum] + z[t]);
            Read x[?] for {0..w}
            Read z[{0..w}] for {0..w}
            always Write y[i]
            trusts fold: {0..w}
        y[i] = (0..w).map(|t| t + 1).map(|t| x[t]).sum();
            Read x[?] for {0..w}
            always Write y[i]
            trusts map: {0..w}
            trusts map: {0..w}
            trusts sum: {0..w}
        ",
    );
}

#[test]
fn a_closure_may_never_run_and_its_parameters_are_unknown() {
    check(
        "
        let mut f = || y[i] = 0; f(); z[i] = 0;
            Write y[i]
            always Write z[i]
        let mut f = |i: usize| y[i] = 0; f(i);
            Write y[?]
        if i < m { let f = || x[i]; y[i] = f(); }
            Read x[i] if i < m
            Write y[i] if i < m
        let f = || x[i]; if i < m { y[i] = f(); }
            Read x[i]
            Write y[i] if i < m
        find(i).map(|t| y[t] = 0);
            Write y[?]
        ",
    );
}

#[test]
fn match_arms_may_not_run() {
    check(
        "
        match x[i] { 0 => y[i] = 0, _ => y[i] = 1 } z[i] = 0;
            always Read x[i]
            Write y[i]
            always Write z[i]
        match i { 0 => {} t if x[i] => y[t] = 0, _ => {} }
            Read x[i]
            Write y[?]
        y[i] = match i { 0 => 0, _ => x[i - 1] };
            Read x[i - 1]
            always Write y[i]
        ",
    );
}
