//! What becomes of an index.

use super::check;

#[test]
fn indices_are_terms() {
    check(
        "
        y[i] = x[i];
            always Read x[i]
            always Write y[i]
        y[3 * i + 1] = x[n - 1 - i];
            always Read x[(n - 1) - i]
            always Write y[(3 * i) + 1]
        y[i / w * h + i % w] = 0;
            always Write y[((i / w) * h) + (i % w)]
            divides by w
        y[(i << 1) ^ (i >> 2) & 7] = 0;
            always Write y[(i << 1) ^ ((i >> 2) & 7)]
        y[i + self.shift + limits::PAD] = 0;
            Read self.shift
            always Write y[(i + self.shift) + PAD]
        y[i / (w + 1)] = 0;
            always Write y[i / (w + 1)]
        ",
    );
}

#[test]
fn a_choice_is_one_of_its_values() {
    check(
        "
        y[if c { i } else if i < n { let j = i + 1; j } else { 0 }] = 0;
            always Write y[either(either(i, i + 1), 0)]
        y[match i { 0 => n - 1, _ => i - 1 }] = 0;
            always Write y[either(n - 1, i - 1)]
        y[if c { 'found: { if c { break 'found n; } i } } else { 0 }] = 0;
            always Write y[?]
        y[i.checked_sub(1).unwrap_or(n)] = 0;
            always Write y[either(i - 1, n)]
            trusts checked_sub: either(i - 1, n)
            trusts unwrap_or: either(i - 1, n)
        ",
    );
}

#[test]
fn what_cannot_be_followed_is_unknown() {
    check(
        "
        y[x[i]] = 0;
            always Read x[i]
            always Write y[?]
        y[i | 1] = 0;
            always Write y[?]
        y[!i] = 0;
            always Write y[?]
        y[helper(i) + 1] = 0;
            always Write y[helper(..) + 1]
        y[i.wrapping_mul(3)] = 0;
            always Write y[wrapping_mul(..)]
        y[i.wrapping_add(1)] = 0;
            always Write y[wrappingadd(i, 1)]
            trusts wrapping_add: wrappingadd(i, 1)
        y[if c { i | 1 } else { 0 }] = 0;
            always Write y[?]
        y[if c { 1 } else { 0 }] = 0;
            always Write y[?]
        let p = (i, 1); y[p.1] = 0;
            always Write y[?]
        ",
    );
}

#[test]
fn immutable_lets_are_followed() {
    check(
        "
        let at = 2 * i; let next = at + 1; y[next] = 0;
            always Write y[(2 * i) + 1]
        let (a, _, (b, d)) = (i, 7, (i + 1, w)); y[a + b * d] = 0;
            always Write y[i + ((i + 1) * w)]
        let at: usize = i + 1; y[at] = 0;
            always Write y[i + 1]
        let Some(at) = find(i) else { panic!() }; y[at] = 0;
            always Write y[?]
        let ref at = i; y[*at] = 0;
            always Write y[?]
        let at; if c { at = i } else { at = 0 } y[at] = 0;
            always Write y[?]
        ",
    );
}

#[test]
fn a_name_means_its_innermost_binding() {
    check(
        "
        let i = i + 1; y[i] = 0;
            always Write y[i + 1]
        { let i = 2 * i; y[i] = 0; } z[i] = 0;
            always Write y[2 * i]
            always Write z[i]
        let i = helper(i); y[i] = 0;
            always Write y[helper(..)]
        let (i, at) = (0, i); y[at] = 0; z[i] = 0;
            always Write y[i]
            always Write z[0]
        y[w] = 0; let w = i; z[w] = 0;
            always Write y[w]
            always Write z[i]
        if i < m { let i = i + 1; y[i] = 0; }
            Write y[i + 1] if i < m
        if let Some(i) = find(i) { y[i] = 0; } else { z[i] = 0; }
            Write y[?]
            Write z[i]
        for i in items() { y[i] = 0; }
            Write y[?] for ?
        ",
    );
}

#[test]
fn mutable_locals_are_unknown() {
    check(
        "
        let mut at = i; at += 1; y[at] = 0;
            always Write y[?]
        let mut at = i; if at < m { bump(&mut at); y[at] = 0; }
            Write y[?]
        let mut at = i; let copy = at; y[copy] = 0;
            always Write y[?]
        let (mut a, b) = (i, i); a += 1; y[a] = 0; z[b] = 0;
            always Write y[?]
            always Write z[i]
        gpu_for!(0..n, |mut i| { i += 1; y[i] = 0; })
            always Write y[?]
        for mut t in 0..w { t += 1; y[t] = 0; }
            always Write y[?] for {0..w}
        ",
    );
}

#[test]
fn casts_are_kept() {
    check(
        "
        y[i as u8 as usize] = 0;
            always Write y[cast(cast(i))]
        y[(-(i as i64) + -1) as usize] = 0;
            always Write y[cast(neg(cast(i)) + -1)]
        y[x[i] as usize] = 0;
            always Read x[i]
            always Write y[cast(?)]
        y[helper(i) as usize] = 0;
            always Write y[cast(helper(..))]
        ",
    );
}

#[test]
fn a_method_is_a_term_only_if_it_is_std() {
    check(
        "
        y[i.min(m)] = 0;
            always Write y[min(i, m)]
            trusts min: min(i, m)
        y[i.saturating_sub(1).max(w)] = 0;
            always Write y[max(saturating_sub(i, 1), w)]
            trusts saturating_sub: saturating_sub(i, 1)
            trusts max: max(saturating_sub(i, 1), w)
        let last = x.len() - 1; y[last - i] = 0;
            Length x [Effect: len]
            always Write y[(len(x) - 1) - i]
            trusts len: len(x)
        if i < y.len() { y[i] = 0; }
            Length y [Effect: len]
            Write y[i] if i < len(y)
            trusts len: len(y)
        for t in 0..i.min(w) { y[t] = 0; }
            always Write y[{0..min(i, w)}] for {0..min(i, w)}
            trusts min: min(i, w)
        y[i] = i.min(m);
            always Write y[i]
            trusts min: min(i, m)
        if !x.is_empty() { y[i] = 0; }
            Length x [Effect: is_empty]
            Write y[i]
        y[min(i, m)] = 0;
            always Write y[min(..)]
        y[x[i].len()] = 0;
            always Read x[i]
            always Write y[?]
        y[x[1..].len()] = 0;
            always Borrow x[1 .. len(x)]
            always Write y[len(..)]
            trusts Index: cast(saturating_sub(len(x), 1))
        ",
    );
}

#[test]
fn each_range_has_its_variable() {
    check(
        "
        gpu_for!((0..h, 0..w), |r, s| y[r * w + s] = x[s * h + r])
            always Read x[(j * h) + i]
            always Write y[(i * w) + j]
        gpu_for!((0..m, 0..h, 0..w), |(q, r, s)| if s > 0 { y[(q * h + r) * w + s] = 0 })
            Write y[(((i * h) + j) * w) + k] if 0 < k
        gpu_for!((0..h, 0..w), |_, s| y[s] = 0)
            always Write y[j]
        gpu_for!((0..m, 0..h, 0..w), |q, r, s| y[[q, r, s]] = x[(s, r + 1)])
            always Read x[k, j + 1]
            always Write y[i, j, k]
        gpu_for!((0..h, 0..w), |r, s| { let (_, cols) = y.dim(); if r < y.nrows() { y[[r, cols - s]] = 0 } })
            Length y [Effect: dim] [Effect: nrows]
            Write y[i, len(y, 1) - j] if i < len(y, 0)
            trusts dim: len(y, 0)
            trusts nrows: len(y, 0)
            trusts dim: len(y, 1)
        ",
    );
}

#[test]
fn only_the_first_parameter_of_a_fold_is_an_index() {
    check(
        "
        gpu_reduce!(0..n, 0, |i| x[i], |a, b| a + b)
            always Read x[i]
            trusts Add: the combine
        gpu_reduce!(0..n, 0, |i| x[i], |a, b| a.max(b))
            always Read x[i]
            trusts max: the combine
        gpu_reduce!(0..n, 0, |i| i, |a, b| if x[a] < z[b] { a } else { b })
            Read x[?]
            Read z[?]
        gpu_scan!(0..n, 0, |i| x[i], |a, b| a + b, |i, before, _| { y[before] = 0; z[i] = 0; })
            always Read x[i]
            always Write y[?]
            always Write z[i]
            trusts Add: the combine
        ",
    );
}

#[test]
fn only_equal_values_share_a_term() {
    check(
        "
        for s in 0..w { for t in 0..w { y[s + t] = 0; } }
            always Write y[{0..w} + {0..w}'] for {0..w} for {0..w}'
        for t in 0..w { if t < m { y[t] = 0; } } for t in 0..w { y[t] = 0; }
            Write y[{0..w}] for {0..w} if {0..w} < m
            always Write y[{0..w}'] for {0..w}'
        if (i as u8 as usize) < m { y[i as u16 as usize] = 0; z[i as u8 as usize] = 0; }
            Write y[cast(cast(i)')] if cast(cast(i)) < m
            Write z[cast(cast(i))] if cast(cast(i)) < m
        if (x[i] as usize) < m { y[x[i] as usize] = 0; }
            always Read x[i]
            Read x[i] if cast(?) < m
            Write y[cast(?)'] if cast(?) < m
        let at = x[i] as usize; if at < m { y[at] = 0; }
            always Read x[i]
            Write y[cast(?)] if cast(?) < m
        if i < a::LEN { y[b::LEN] = 0; z[a::LEN] = 0; }
            Write y[LEN'] if i < LEN
            Write z[LEN] if i < LEN
        if i < a::LEN { use other::a; y[a::LEN] = 0; }
            Write y[LEN'] if i < LEN
        ",
    );
}
