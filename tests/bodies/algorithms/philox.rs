//! The Philox4x32-10 generator: its known answers, and a Monte Carlo estimate of pi.

use gpu_for::prelude::*;

use super::size;

// A #[gpu_fn] can be called by path and sees its own module's private items.
mod rng {
    use gpu_for::prelude::*;

    const MULTIPLIERS: [u32; 2] = [0xD251_1F53, 0xCD9E_8D57];
    const KEY_STEPS: [u32; 2] = [0x9E37_79B9, 0xBB67_AE85];

    #[gpu_fn]
    fn high_low(a: u32, b: u32) -> (u32, u32) {
        let wide = u64::from(a) * u64::from(b);
        ((wide >> 32) as u32, wide as u32)
    }

    #[gpu_fn]
    pub fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
        for _ in 0..10 {
            let [a, b, c, d] = counter;
            let (a_high, a_low) = high_low(MULTIPLIERS[0], a);
            let (c_high, c_low) = high_low(MULTIPLIERS[1], c);
            counter = [c_high ^ b ^ key[0], c_low, a_high ^ d ^ key[1], a_low];
            key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
        }
        counter
    }
}

#[test]
fn gives_known_answers_and_estimates_pi() {
    let inputs = [
        ([0; 4], [0; 2]),
        ([u32::MAX; 4], [u32::MAX; 2]),
        ([0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344], [0xa4093822, 0x299f31d0]),
    ];
    let mut outputs = [[0u32; 4]; 3];
    gpu_for!(0..inputs.len(), |i| {
        let (counter, key) = inputs[i];
        outputs[i] = rng::philox(counter, key);
    });
    assert_eq!(outputs[0], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
    assert_eq!(outputs[1], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
    assert_eq!(outputs[2], [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]);

    let (draws, key) = (size(1u32 << 21, 1 << 15), [2024, 1]);
    let inside = gpu_reduce!(
        0..draws,
        0u64,
        |i| {
            let [x0, y0, x1, y1] =
                rng::philox([i, 0, 0, 0], key).map(|bits| f64::from(bits >> 8) / 16_777_216.0);
            u64::from(x0 * x0 + y0 * y0 < 1.0) + u64::from(x1 * x1 + y1 * y1 < 1.0)
        },
        |a, b| a + b
    );

    let mut want = 0;
    for i in 0..draws {
        for pair in rng::philox([i, 0, 0, 0], key).chunks(2) {
            if (pair[0] as u64 >> 8).pow(2) + (pair[1] as u64 >> 8).pow(2) < 1 << 48 {
                want += 1;
            }
        }
    }
    assert_eq!(inside, want);
    assert!((2.0 * inside as f64 / draws as f64 - std::f64::consts::PI).abs() < size(4e-3, 3e-2));
}
