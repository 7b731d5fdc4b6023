//! Bodies that are just long enough to be compiled and planned in other ways. `benches/build-times` times longer ones.

use gpu_for::prelude::*;

/// Gives a macro the numbers below 40.
macro_rules! with_forty {
    ($then:ident) => {
        $then!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39)
    };
}

#[test]
fn a_run_of_early_returns_guards_each_access() {
    const N: usize = 3000;
    let a = Vec::from_iter(0..N);
    macro_rules! test {
        ($($k:literal)*) => {
            change_alike!(N, sums = vec![0; N], total = 0usize; |i| {
                $(if i + $k >= a.len() { return; } sums[i] += a[i + $k];)*
                total += a[i];
            })
        };
    }
    with_forty!(test);
}

#[test]
fn many_updates_that_meet_lose_nothing() {
    const N: usize = 3000;
    macro_rules! test {
        ($($k:literal)*) => {
            change_alike!(N, apart = vec![0; 40 * N], meeting = vec![0; 39 * N + 1]; |i| {
                $(apart[40 * i + $k] += i; meeting[39 * i + $k] += i;)*
            })
        };
    }
    with_forty!(test);
}

#[test]
fn an_else_if_chain_is_not_nesting() {
    macro_rules! test {
        ($($k:literal)*) => {
            agree!(170, |i| {
                $(if i == $k { i + 1 } else if i == 40 + $k { 2 } else if i == 80 + $k { 3 } else if i == 120 + $k { 4 } else)*
                { 0 }
            })
        };
    }
    with_forty!(test);
}

#[test]
fn long_chains_bind_and_fall_through() {
    macro_rules! test {
        ($($k:literal)*) => {
            agree!(100, |i| {
                const HALF: usize = 2;
                let mut found = match (i / HALF, i % 2) {
                    $(($k, odd) if odd == 1 => odd + $k,)*
                    (_, odd) => odd,
                };
                $(if let Some(0) = i.checked_sub(2 * $k) { found += 100 } else)* if i > 90 { found = 7 }
                // A copy of this subject has a closure of its own.
                match Some(found).map(|it| it.min(120)) {
                    Some(found) => found,
                    None => 0,
                }
            })
        };
    }
    with_forty!(test);
}

#[test]
fn a_wide_enum_keeps_its_variants_apart() {
    macro_rules! test {
        ($($unit:ident $carrying:ident)*) => {{
            #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, GpuType)]
            enum Wide { $($unit, $carrying(u8),)* }
            use Wide::*;
            let all = [$($unit, $carrying(3)),*];
            agree!(all.len(), |i| (match all[i] { $($unit => $carrying(1), $carrying(_) => $unit,)* }, all[i] < all[9]));
        }};
    }
    test!(Za Aa Yb Bb Xc Cc Wd Dd Ve Ee Uf Ff Tg Gg Sh Hh Ri Ii Qj Jj Pk Kk Ol Ll Nm Mm Zn An Yo Bo Xp Cp Wq Dq);
}
