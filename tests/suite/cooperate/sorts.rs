//! Each sort is compared with std's. Payloads show that equal keys keep their order.

use std::cmp::{Ordering, Reverse};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gpu_for::prelude::*;

use super::noise;
use crate::harness::{attempt, catch_panic, on_simulator};

/// Around the tiles of a merge, and then enough for several of a radix sort.
fn sizes() -> Vec<usize> {
    [&[0, 1, 2, 2817, 4096, 21_000][..], if on_simulator() { &[] } else { &[2816, 10_240, 300_001] }].concat()
}

/// Compares a sort with std's form of it, bit for bit.
macro_rules! assert_sorts {
    ($items:expr, $($sort:tt)*) => {{
        let (mut got, mut want) = ($items.clone(), $items.clone());
        gpu!(got.$($sort)*);
        want.$($sort)*;
        assert!(format!("{got:?}") == format!("{want:?}"), "{} items", want.len());
    }};
}

fn numbered<K>(len: usize, key: impl Fn(u32) -> K) -> Vec<(K, u32)> {
    noise(len).into_iter().map(key).zip(0..).collect()
}

#[test]
fn numbers_sort_at_any_size() {
    for len in sizes() {
        let signed = Vec::from_iter(noise(len).into_iter().map(u32::cast_signed));
        assert_sorts!(signed, sort());
    }
}

#[test]
fn a_comparison_sorts_at_any_size_and_is_stable() {
    for len in sizes() {
        let items = numbered(len, |x| x % 1000);
        assert_sorts!(items, sort_by(|a, b| (a.0 % 7).cmp(&(b.0 % 7)).then(b.0.cmp(&a.0))));
    }
}

#[test]
fn every_kind_of_primitive_is_a_key() {
    let items = numbered(6000, |x| x);
    assert_sorts!(items, sort_by_key(|it| it.0 % 2 == 0));
    assert_sorts!(items, sort_by_key(|&(x, _)| x as i8));
    assert_sorts!(items, sort_by_key(|(x, _)| Reverse((i64::from(x % 3) - 1) << 40)));
    assert_sorts!(items, sort_by_key(|it| u128::from(it.0 % 500) << 100 | 7));
    let letters = Vec::from_iter(items.iter().filter_map(|it| char::from_u32(it.0 % 70_000)));
    assert_sorts!(letters, sort_unstable());
}

#[test]
fn floats_sort_by_either_of_their_orders() {
    let odd = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, 1e-42, -1e-42];
    let items = numbered(5000, |x| if x % 4 == 0 { odd[x as usize / 4 % 6] } else { x as i32 as f32 });
    assert_sorts!(items, sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap()));
    assert_sorts!(items, sort_by(|(a, _), (b, _)| f64::from(*a).total_cmp(&f64::from(*b)).reverse()));

    let mut bits = Vec::from_iter(noise(5000).into_iter().map(f32::from_bits));
    let mut want = bits.clone();
    gpu!(bits.sort_unstable_by(f32::total_cmp));
    want.sort_by(f32::total_cmp);
    assert!(bits.iter().map(|it| it.to_bits()).eq(want.iter().map(|it| it.to_bits())));
    let panic = catch_panic(|| gpu!(bits.sort_by(|a, b| a.partial_cmp(b).expect("a number"))));
    assert_eq!((&*panic.message, panic.line), ("a number", line!() - 1));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, GpuType)]
struct Record {
    group: u8,
    name: [u16; 10],
}

#[gpu_fn]
impl Record {
    fn weight(&self) -> u16 {
        self.name[1] % 600
    }
}

#[gpu_fn]
fn by_name(a: &Record, b: &Record) -> Ordering {
    a.name.cmp(&b.name)
}

#[test]
fn structs_sort_through_derives_methods_and_functions() {
    let record = |x: u32| Record { group: x as u8 % 5, name: std::array::from_fn(|k| (x >> k) as u16) };
    let records = Vec::from_iter(noise(4500).into_iter().map(record));
    assert_sorts!(records, sort());
    assert_sorts!(records, sort_by(by_name));
    assert_sorts!(records, sort_by_key(Record::weight));
    assert_sorts!(records, sort_by_key(|it| (Reverse(it.group), it.weight() / 100)));
}

#[test]
fn what_only_looks_like_one_key_is_compared_as_written() {
    #[derive(Clone, Copy, Debug, GpuType)]
    struct Backwards(u32);
    #[gpu_fn]
    impl Backwards {
        fn total_cmp(&self, other: &Self) -> Ordering {
            other.0.cmp(&self.0)
        }
    }
    let items = numbered(4200, Backwards);
    assert_sorts!(items, sort_by(|a, b| a.0.total_cmp(&b.0)));
    let evens = numbered(4200, |x| x % 900 * 2);
    assert_sorts!(evens, sort_by(|a, b| (a.0 + b.0 % 2 + b.0 * 2).cmp(&(b.0 + a.0 % 2 + a.0 * 2))));
}

#[test]
fn a_part_of_an_array_sorts_by_captures_in_rayons_spellings() {
    fn order_of<T: GpuType + Ord>(keys: &[T], order: &mut [usize]) {
        gpu!(order[3..].par_sort_by_key(|&i| keys[i]));
    }
    let keys = Vec::from_iter(noise(5000).iter().map(|&x| x as u16 % 300));
    let (mut got, mut want) = (Vec::from_iter(0..5000), Vec::from_iter(0..5000));
    order_of(&keys, &mut got);
    want[3..].sort_by_key(|&i| keys[i]);
    assert_eq!(got, want);

    let mut few = [(3, 'c'), (1, 'z'), (3, 'a'), (0, 'q')];
    gpu!(few[..3].par_sort_unstable());
    assert_eq!(few, [(1, 'z'), (3, 'a'), (3, 'c'), (0, 'q')]);

    let (text, mut suffixes) = (b"banana".to_vec(), vec![0, 1, 2, 3, 4, 5]);
    gpu!(suffixes.sort_by_key(|&start| &text[start..]));
    assert_eq!(suffixes, [5, 3, 1, 0, 4, 2]);
}

#[test]
fn sorted_arrays_stay_on_the_device() {
    #[gpu_managed]
    fn median(values: &mut [u32]) -> u32 {
        gpu_for!(0..values.len(), |i| values[i] = !values[i]);
        gpu!(values.sort());
        gpu_for!(0..values.len(), |i| values[i] = !values[i]);
        values[values.len() / 2]
    }
    let (mut values, mut want) = (noise(5001), noise(5001));
    want.sort_by_key(|&x| Reverse(x));
    let (middle, used) = gpu_for::profile(|| median(&mut values));
    assert!(middle == want[2500] && values == want && used.bytes_to_device <= 4 * 5001, "{used:?}");

    let mut resident: GpuVec<u32> = gpu!((0..5000u32).map(|i| i * 7 % 5000).collect());
    let (misplaced, used) = gpu_for::profile(|| {
        gpu!(resident.sort_unstable_by_key(|&x| x));
        gpu_reduce!(0..5000, 0, |i| usize::from(resident[i] as usize != i), |a, b| a + b)
    });
    assert_eq!((misplaced, used.bytes_to_device, used.bytes_to_host), (0, 0, 0));
}

fn assert_is_permutation(mut items: Vec<u32>) {
    items.sort();
    assert!(items.iter().copied().eq(0..items.len() as u32));
}

#[test]
fn a_panic_loses_no_element() {
    let len = 7000u32;
    // The second and the third meet only in the first and the last pass over whole tiles.
    for (a, b) in [(0, 1), (0, 3000), (0, 6999)] {
        let mut order = Vec::from_iter(2..len);
        order.insert(a, 0);
        order.insert(b, 1);
        let mut items = GpuVec::from(order);
        gpu_for!(0..len as usize / 2, |i| items[i] += 0);
        let compare = || gpu!(items.sort_by(|x, y| if x + y == 1 { panic!("neighbours") } else { x.cmp(y) }));
        assert_eq!(catch_panic(compare).message, "neighbours");
        assert_is_permutation(items.into_vec());
    }
    let mut items = Vec::from_iter((0..len).rev());
    assert_eq!(catch_panic(|| gpu!(items.sort_by_key(|x| len / x))).message, "attempt to divide by zero");
    assert_is_permutation(items);
}

#[test]
fn no_total_order_gives_a_permutation_or_a_panic() {
    let calls = AtomicU32::new(0);
    for len in [50, 5000] {
        let (mut cyclic, mut fickle) = (GpuVec::from_iter(0..len), GpuVec::from_iter(0..len));
        let outcomes = [
            attempt(|| gpu!(cyclic.sort_by(|a, b| ((a % 3 + 4 - b % 3) % 3).cmp(&1)))),
            attempt(|| gpu!(fickle.sort_by_key(|_| calls.fetch_add(0x9e37_79b9, Relaxed) >> 20))),
        ];
        assert!(
            outcomes.iter().all(|it| it.as_ref().err().is_none_or(|it| it.message.contains("total order")))
        );
        assert_is_permutation(cyclic.into_vec());
        assert_is_permutation(fickle.into_vec());
    }
}
