//! Batcher's bitonic network for any length, against std's sort.

use gpu_for::prelude::*;

use super::size;

// Loops work in a generic fn, with GpuType as the bound.
#[gpu_managed]
fn bitonic_sort<T: GpuType + PartialOrd>(data: &mut [T]) {
    let n = data.len();
    for stage in 1..=n.next_power_of_two().ilog2() {
        for pass in (0..stage).rev() {
            let flip = if pass + 1 == stage { (1 << stage) - 1 } else { 1 << pass };
            gpu_for!(0..n, |i| {
                let partner = i ^ flip;
                if i < partner && partner < n && data[partner] < data[i] {
                    data.swap(i, partner);
                }
            });
        }
    }
}

#[test]
fn sorts_keys_and_pairs() {
    let mut state = 3u64;
    let mut random = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 32) as u32
    };

    for n in [0, 1, 2, size(100_003, 5003)] {
        let mut keys: Vec<u32> = (0..n).map(|_| random()).collect();
        let mut want = keys.clone();
        want.sort_unstable();
        bitonic_sort(&mut keys);
        assert!(keys == want, "{n} keys");
    }

    let mut ranked: Vec<(f32, u32)> =
        (0..size(4096, 512)).map(|i| ((random() % 500) as f32 - 250.5, i)).collect();
    let mut want = ranked.clone();
    want.sort_by(|a, b| a.0.total_cmp(&b.0));
    bitonic_sort(&mut ranked);
    assert!(ranked == want, "key-index pairs");
}
