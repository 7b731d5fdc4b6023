//! The methods of slices, arrays and ranges, and indexing by ranges.

use super::compare::pairs;
use super::digest::mix;

/// Six items, how many of them to use, and two positions that reach past the end.
fn inputs() -> Vec<([i32; 6], usize, usize, usize)> {
    let positions = [0, 1, 2, 3, 6, 7, usize::MAX];
    let data = pairs(&[[4, -1, 4, 9, 0, 2], [0, 1, 1, 1, 3, 6]], &[0, 1, 3, 6]);
    pairs(&data, &pairs(&positions, &positions))
        .into_iter()
        .map(|((a, len), (j, k))| (a, len, j, k))
        .collect()
}

#[test]
#[rustfmt::skip]
fn reading() {
    agree!(inputs(), |(a, n, j, k)| [
        &a[j..k], &a[j..=k], &a[j..], &a[..k], &a[..=k], &a[..], &(&a[..n])[j..k], &(&&a)[j..=k],
        a[..n].len(), a.len(), a[..n].is_empty(), a[..n].get(j), a.get(j..k), a.get(j..=k), a.get(..=k), a.get(j..), a.get(..),
        a[..n].first(), a[..n].last(), a[..n].first_chunk::<3>(), a[..n].last_chunk::<2>(), a[..n].split_first(),
        a[..n].split_last(), a[..n].split_at(j), a[..n].split_at_checked(j), a[..n].as_chunks::<2>(), [a, a].as_flattened(),
        a.as_slice(), a.map(|x| x as f32 / 2.0), a[..n].iter().sum::<i32>(),
        a[..n].chunks(j).fold(0, |all, x| mix(all, x.digest())), a[..n].chunks(j).rev().nth(k), a[..n].chunks(j).len(),
        a[..n].chunks_exact(j).fold(0, |all, x| mix(all, x.digest())), a[..n].chunks_exact(j).remainder(),
        a[..n].windows(j).fold(0, |all, x| mix(all, x.digest())), a[..n].windows(j).nth_back(k),
        a[..n].contains(&(j as i32)), a[..n].starts_with(&[0, 1]), a[..n].ends_with(&a[3..]), a[..n].ends_with(&[]),
        a[..n].binary_search(&(j as i32)), a[..n].binary_search_by(|x| (j as i32).cmp(x)),
        a[..n].binary_search_by_key(&(j as i32), |x| x / 2), a[..n].partition_point(|&x| x < j as i32), a[..n].is_sorted(),
        a[..n] == [0, 1, 1], a[..n] < a[1..],
    ]);
}

#[test]
#[rustfmt::skip]
fn writing() {
    agree!(inputs(), |(mut a, n, j, k)| [
        { *a.get_mut(j).unwrap() = 7; a }, { a.get_mut(j..k).unwrap().fill(7); a },
        { *a[..n].first_mut().unwrap() = 7; a }, { *a[..n].last_mut().unwrap() = 7; a },
        { *a[..n].first_chunk_mut().unwrap() = [7, 8]; a }, { *a[..n].last_chunk_mut().unwrap() = [7, 8]; a },
        { let (x, rest) = a[..n].split_first_mut().unwrap(); rest.fill(*x); a },
        { let (x, rest) = a[..n].split_last_mut().unwrap(); rest.fill(*x); a },
        { let (x, y) = a.split_at_mut(j); x.swap_with_slice(y); a }, { a.split_at_mut_checked(j).unwrap().1.reverse(); a },
        { a[..n].as_chunks_mut::<2>().0.reverse(); a }, { let mut rows = [a, a]; rows.as_flattened_mut().swap(j, k); rows },
        { a.as_mut_slice()[j] = 7; a }, { for x in a[..n].iter_mut() { *x += 1 } a }, { for x in &mut a { *x *= 2 } a },
        { a[..n].chunks_mut(j).for_each(|x| x.reverse()); a }, { a.chunks_exact_mut(j).for_each(|x| x[0] = 7); a },
        { a.chunks_exact_mut(j).into_remainder().fill(7); a },
        { a[..n].rotate_left(j); a }, { a[..n].rotate_right(j); a }, { let mut x = 0; a[..n].fill_with(|| { x += 1; x }); a },
        { a[..n].copy_from_slice(&[7, 8, 9]); a }, { a[..n].clone_from_slice(&[7, 8, 9]); a },
        { a.copy_within(j..k, n); a }, { a.copy_within(j..=k, 1); a }, { a.copy_within(j.., 0); a },
        { a[..n].sort_unstable(); a }, { a.sort_unstable_by(|x, y| y.cmp(x)); a }, { a.sort_unstable_by_key(|x| x % 3); a },
        { let mut long: [usize; 45] = std::array::from_fn(|x| (x * x + n) % 23); long[j..].sort_unstable(); long },
    ]);
}

#[test]
#[rustfmt::skip]
fn ranges() {
    let values = [i8::MIN, -1, 0, 2, i8::MAX - 1, i8::MAX];
    agree!(pairs(&pairs(&values, &values), &values), |((a, b), x)| [
        (a..b).contains(&x), (a..=b).contains(&x), (a..).contains(&x), (..b).contains(&x), (..=b).contains(&x),
        (a as f32..b as f32).contains(&(x as f32 / x as f32)), (a..b).is_empty(), (a..=b).is_empty(), (0.0..a as f64 / 0.0).is_empty(),
        *(a..=b).start(), *(a..=b).end(), (a..b).start, (..b).end, (a..b) == (a..x),
        { let mut r = a..=b; r.next(); (r.is_empty(), r.contains(&x), r == (a..=b)) },
        { let mut all = 0; for k in a..b { all += k as i32 } all }, { let mut all = 0; for k in a..=b { all += k as i32 } all },
        { let mut all = 0; for k in a.. { if k >= b { break } all += k as i32 } all },
        (a..b).len(), (a..=b).count(), (a..b).nth(x as usize), (a..=b).nth(x as usize), (a..=b).nth_back(x as usize),
        (a as u64..=b as u64).step_by(1 << 62).fold(0, |all, k| mix(all, k.digest())), (a as u64..=b as u64).rev().nth(x as usize),
        (a as u128..b as u128).nth(x as usize), (a as i128..=b as i128).rev().step_by(50).sum::<i128>(),
        (a as isize..b as isize).step_by(7).rev().fold(0, |all, k| mix(all, k.digest())),
    ]);
}
