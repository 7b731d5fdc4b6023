//! `bool`, `Ordering`, the traits of any value, conversions and free functions.

use std::{array, cmp, convert, iter, mem};

use gpu_for::prelude::*;

use super::compare::pairs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, GpuType)]
struct Version(u8, i32);

impl Default for Version {
    fn default() -> Self {
        Self(1, 7)
    }
}

#[test]
#[rustfmt::skip]
fn comparisons() {
    let values = [-2i32, 0, 3, 4];
    agree!(pairs(&values, &values), |(a, b)| [
        (a < b).then(|| 6 / a), (a < b).then_some(b),
        a.cmp(&b).is_eq(), a.cmp(&b).is_ne(), a.cmp(&b).is_lt(), a.cmp(&b).is_le(), a.cmp(&b).is_gt(), a.cmp(&b).is_ge(),
        a.cmp(&b).reverse(), (a / 3).cmp(&(b / 3)).then(b.cmp(&a)), a.cmp(&b).then_with(|| (1 / a).cmp(&0)),
        a.eq(&b), a.ne(&b), a.lt(&b), a.le(&b), a.gt(&b), a.ge(&b), a.partial_cmp(&b), (&&a).cmp(&&b),
        (a, b).cmp(&(b, a)), [a, b][..].partial_cmp(&[b][..]), (a as f32 / 0.0, 1).partial_cmp(&(b as f32 / 0.0, 2)),
        (&a).max(&b), Ord::min(a, b), i32::max(a, b), (a > 0).min(b > 0), a.clamp(b, 3), (a as u64).clamp(b as u64, 3),
        (a, 1).clamp((b, 0), (3, 0)), Version(a as u8, b).max(Version(b as u8, a)).1, PartialOrd::lt(&a, &b),
        cmp::min(a, b), cmp::max((a, b), (b, a)),
        cmp::min_by(a, b, |x, y| (x / 3).cmp(&(y / 3))), cmp::max_by(a, b, |x, y| (x / 3).cmp(&(y / 3))),
        cmp::min_by_key(a, b, |x| x / 3), cmp::max_by_key(a, b, |x| x / 3),
    ]);
}

#[test]
#[rustfmt::skip]
fn conversions_and_moves() {
    let values = [-2i32, 0, 3, 70_000];
    agree!(pairs(&values, &values), |(mut a, mut b)| [
        a.clone(), (&a).clone(), (&&a).clone(), Clone::clone(&b), (a..b).clone().len(),
        i32::default(), Version::default().1, { let x: (u8, f32) = Default::default(); x }, <[bool; 2]>::default(),
        i64::from(a), f64::from(a), i32::from(a), u8::from(a < b), f32::from(a < b), Option::from(a).xor(Some(b)),
        { let x: i128 = a.into(); x }, { let x: f64 = From::from(b); x }, <[i32; 2]>::from((a, b)), <(i32, i32)>::from([a, b]),
        Option::<&i32>::from(&a.checked_div(b)).copied(),
        u16::try_from(a).ok(), i64::try_from(a).unwrap(), { let x: i8 = a.try_into().unwrap(); x },
        <[i32; 2]>::try_from(&[a, b, 1][..a.clamp(0, 2) as usize]).unwrap(),
        { let all = [a, b, 1]; let x: Option<&[i32; 2]> = all[b.clamp(0, 1) as usize..].try_into().ok(); x.copied() },
        { mem::swap(&mut a, &mut b); (a, b) }, (mem::replace(&mut a, 9), a), (mem::take(&mut a), a),
        { let mut v = Version(0, a); mem::take(&mut v); v.1 }, mem::size_of::<Option<char>>(), { mem::drop(a); b },
        convert::identity(a), { let x: [i32; 3] = array::from_fn(|k| { a += b; a * k as i32 }); x },
        array::from_fn::<_, 2, _>(|k| k + 1),
        iter::once(a).chain(iter::repeat(b)).nth(a as usize % 2), iter::repeat(a).take(3).rev().sum::<i32>(),
        iter::repeat_n(a, b as usize % 5).len(), iter::zip([a, b], 1..).map(|(x, k)| x * k).sum::<i32>(),
        iter::successors(Some(a), |x| (*x != 0).then(|| x / 2)).count(),
    ]);
}
