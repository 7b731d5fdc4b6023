//! Iterator chains: their items, what they leave behind, and when they run their closures.

use super::compare::pairs;
use super::digest::mix;

/// Seven items, how many of them to use, and a count.
fn inputs() -> Vec<([i32; 7], usize, usize)> {
    let data = pairs(&[[4, -1, 4, 9, 0, -1, 9], [0, 1, 1, 2, 3, 5, i32::MAX]], &[0, 1, 2, 6, 7]);
    pairs(&data, &[0, 1, 2, 3, 7, usize::MAX]).into_iter().map(|((a, len), k)| (a, len, k)).collect()
}

/// Consumes each chain in three ways, which take different paths: by `fold`, by `for` and by `next`.
macro_rules! chains {
    (|$input:pat_param| [$($chain:expr,)*] $(and [$($case:expr,)*])?) => {
        agree!(inputs(), |$input| [
            $(
                $chain.fold(0, |all, x| mix(all, x.digest())),
                { let mut all = 0; for x in $chain { all = mix(all, x.digest()) } all },
                { let mut it = $chain; (it.next(), it.position(|x| x.digest() % 2 == 0), it.nth(1)) },
            )*
            $($($case,)*)?
        ])
    };
}

#[test]
#[rustfmt::skip]
fn counted_adaptors() {
    chains!(|(a, n, k)| [
        a[..n].iter().map(|x| x / 2), a.into_iter().zip(&a[..n]), a[..n].iter().copied().enumerate().rev(),
        a[..n].iter().cloned().step_by(k), a[..n].iter().step_by(k).rev(), a[..n].iter().take(k).rev(), a[..n].iter().skip(k).rev(),
        a[..n].iter().rev().zip(a.iter().step_by(2)).rev(), (0..n).skip(1).enumerate().step_by(k).take(3),
    ]);
}

#[test]
#[rustfmt::skip]
fn uncounted_adaptors() {
    chains!(|(a, n, k)| [
        a[..n].iter().filter(|&&x| x != 4), a[..n].iter().filter_map(|x| 9i32.checked_div(*x)).rev(),
        a[..n].iter().take_while(|x| **x < 5), a[..n].iter().skip_while(|x| **x < 5), a[..n].iter().map_while(|x| u8::try_from(*x).ok()),
        a[..n].iter().scan(0i32, |total, x| { *total = total.checked_add(*x)?; Some(*total) }),
        a[..n].iter().chain(&a[5..]), a[..n].iter().chain(&[7]).rev(), (0..=n).enumerate().skip(k).zip(a),
        (0..=n).step_by(k).take(3), a[..n].iter().cycle().take(9),
    ]);
}

#[test]
#[rustfmt::skip]
fn nested_adaptors() {
    chains!(|(a, n, k)| [
        (0..n).flat_map(|y| (0..y % 3).map(move |x| (y, x))), a[..n].chunks(k).flatten().rev(),
        a[..n].iter().map(|x| 9i32.checked_div(*x)).flatten(),
    ] and [
        { let mut it = a[..n].chunks(3).flat_map(|x| x.iter().copied()); (it.next(), it.next_back(), it.fold(0, |x, y| x ^ y)) },
        { let mut it = a[..n].iter(); (it.by_ref().take(k).count(), it.len(), it.next()) },
        { let mut it = 0..n; for x in &mut it { if x == k { break } } (it.start, it.end) },
        { let mut it = a.into_iter(); while let Some(x) = it.next() { if x == 9 { break } } it.len() },
    ]);
}

#[test]
#[rustfmt::skip]
fn consumers() {
    agree!(inputs(), |(a, n, k)| [
        a[..n].iter().last(), a[..n].iter().filter(|x| **x < 9).last(), a[..n].iter().count(), a[..n].iter().filter(|x| **x > 0).count(),
        { let mut all = 0; a[..n].iter().for_each(|x| all ^= x); all }, a[..n].iter().rfold(0, |all, x| mix(all, x.digest())),
        a.into_iter().take(n).reduce(|x, y| x - y), a.into_iter().filter(|x| *x > n as i32).reduce(i32::wrapping_sub),
        a[..n].iter().sum::<i32>(), a[..n].iter().skip(1).product::<i32>(), a[..n].iter().map(|&x| x as f32 / 3.0).sum::<f32>(),
        a[..n].iter().min(), a[..n].iter().copied().max(), (0..n).max(),
        a[..n].iter().enumerate().min_by(|x, y| x.1.cmp(y.1)), a[..n].iter().enumerate().max_by(|x, y| x.1.cmp(y.1)),
        (0..n).min_by_key(|&x| a[x]), (0..n).max_by_key(|&x| a[x]),
        a[..n].iter().all(|&x| x >= 0), a[..n].iter().any(|&x| x == 9), a[..n].iter().find(|&&x| x > 3),
        a[..n].iter().find_map(|&x| u8::try_from(-x).ok()), a[..n].iter().position(|&x| x == k as i32),
        a[..n].iter().rposition(|&x| x == 4), a[..n].iter().rfind(|&&x| x < 4), a[..n].iter().nth(k), a[..n].iter().nth_back(k),
        a[..n].iter().eq(&a[..6]), a[..n].iter().ne(a.iter().take(k)), a[..n].iter().cmp(a.iter().skip(k)), a[..n].iter().is_sorted(),
        a[..n].iter().step_by(k).len(), { let mut it = 0..=n; (it.find(|&x| x == k), it.next(), it.next_back()) },
    ]);
}

/// Each case gives its result and the items that reached the start of its chain, in order.
macro_rules! traced {
    (|$input:pat_param, $items:ident| $source:expr => [$($case:expr,)*]) => {
        agree!(inputs(), |$input| [$({
            let mut trace = 0;
            let mut $items = $source.map(|x| { trace = mix(trace, x.digest()); x });
            let result = $case;
            (result, trace)
        }),*])
    };
}

#[test]
#[rustfmt::skip]
fn closures_run_when_they_do_on_the_host() {
    traced!(|(a, n, k), it| a[..n].iter() => [
        it.len(), it.count(), it.last(), it.nth(k), it.nth_back(k), it.any(|&x| x == 9), it.take(k).count(), it.skip(k).next(),
        it.step_by(k).count(), it.rev().take(k).last(), it.take(k).next_back(), it.skip(k).rev().last(), it.step_by(k).rev().last(),
        it.zip(0..3).next_back(), it.enumerate().rev().nth(k), it.take_while(|x| **x < 5).count(), it.chain(&a).nth(k),
        (0..2).zip(it).count(), it.filter(|x| **x > 0).take(k).last(), it.flat_map(|x| [x, x]).nth(k), it.min_by_key(|x| **x),
        { let mut seen = 0; (it.inspect(|x| seen = mix(seen, x.digest())).skip(k).take(2).count(), seen) },
        { let mut seen = 0; (it.max_by(|x, y| { seen = mix(seen, (x, y).digest()); x.cmp(y) }), seen) },
        { let mut seen = 0; (it.min_by(|x, y| { seen = mix(seen, (x, y).digest()); x.cmp(y) }), seen) },
    ]);
}
