//! The methods of `Option` and `Result`.

use super::compare::pairs;

#[test]
#[rustfmt::skip]
fn of_option() {
    let values = [None, Some(0), Some(-3), Some(8)];
    agree!(pairs(&values, &values), |(mut a, b)| [
        a.is_some(), a.is_none(), a.is_some_and(|x: i32| x > 0), a.is_none_or(|x| 24 / x > 0),
        a.as_ref(), a.as_ref().copied(), a.as_mut().cloned(), { if let Some(x) = a.as_mut() { *x += 1 } a },
        a.unwrap(), a.expect("100% {} \"needed\""), a.unwrap_or(5), a.unwrap_or_else(|| b.unwrap()), a.unwrap_or_default(),
        a.unwrap_or_else(|| panic!("no value")), a.map(|x| x as f32 / 2.0), a.map(i64::from), a.map_or(1u8, |x| x as u8),
        a.map_or_else(|| b.is_some(), |x| x < 0), a.map_or_else(|| unreachable!(), |x| x + 1),
        { let mut seen = 9; (a.inspect(|x| seen = *x), seen) }, a.ok_or(2u8), a.ok_or_else(|| b.unwrap()),
        a.and(b.map(|x| x > 0)), a.and_then(|x| 100i32.checked_div(x)), a.filter(|&x| x != 0), a.or(b), a.or_else(|| b), a.xor(b),
        a.zip(b), a.zip(b).unzip(), a.map(|_| b).flatten(), a < b, a.max(b),
        { *a.insert(4) += 1; a }, { *a.get_or_insert(4) += 1; a }, { *a.get_or_insert_with(|| b.unwrap()) += 1; a },
        (a.take(), a), (a.take_if(|x| { *x += 1; *x > 0 }), a), (a.replace(7), a),
        a.iter().chain(&b).sum::<i32>(), { a.iter_mut().for_each(|x| *x *= 2); a }, a.into_iter().next_back(),
    ]);
}

#[test]
#[rustfmt::skip]
fn of_result() {
    let values = [-3i32, 0, 8, 300];
    agree!(pairs(&values, &values), |(a, b)| [
        checked(a).is_ok(), checked(a).is_err(), checked(a).is_ok_and(|x| x > 0), checked(a).is_err_and(|e| e < 0),
        checked(a).ok(), checked(a).err(), checked(a).unwrap(), checked(a).expect("a byte"), checked(a).unwrap_err(),
        checked(a).unwrap_or(1), checked(a).unwrap_or_else(|e| e as u8), checked(a).unwrap_or_default(),
        checked(a).map(|x| x as f64), checked(a).map_err(|e| e > 0), checked(a).map_or(0, |x| x + 1),
        checked(a).map_or_else(|e| e, i64::from), checked(a).and(checked(b)), checked(a).and_then(|x| checked(x as i32 + b)),
        checked(a).or(checked(b)), checked(a).or_else(|e| checked(e as i32 - b)), checked(a) < checked(b),
        u8::try_from(a).unwrap(), checked(a).map_err(|_| "too big").unwrap(), checked(a).map_err(|e| e as f32).unwrap(),
        checked(a).map_err(|_| ()).unwrap(), checked(a).map_err(|e| e < 0).unwrap(),
    ]);
}

#[gpu_for::gpu_fn]
fn checked(x: i32) -> Result<u8, i64> {
    if (0..256).contains(&x) { Ok(x as u8) } else { Err(x.into()) }
}
