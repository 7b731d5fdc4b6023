//! SHA-256 of many messages, against NIST's examples and a serial version.

use gpu_for::prelude::*;

use super::size;

const INITIAL: [u32; 8] =
    [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19];
const K: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

#[gpu_fn]
fn compress(state: &mut [u32; 8], block: &[u8]) {
    let mut w = [0u32; 64];
    for (word, bytes) in w.iter_mut().zip(block.chunks_exact(4)) {
        *word = u32::from_be_bytes(bytes.try_into().unwrap());
    }
    for t in 16..64 {
        let s0 = w[t - 15].rotate_right(7) ^ w[t - 15].rotate_right(18) ^ (w[t - 15] >> 3);
        let s1 = w[t - 2].rotate_right(17) ^ w[t - 2].rotate_right(19) ^ (w[t - 2] >> 10);
        w[t] = w[t - 16].wrapping_add(s0).wrapping_add(w[t - 7]).wrapping_add(s1);
    }
    let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = *state;
    for (&k, &w) in K.iter().zip(&w) {
        let sum1 = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25);
        let sum0 = a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22);
        let t1 = h.wrapping_add(sum1).wrapping_add((e & f) ^ (!e & g)).wrapping_add(k).wrapping_add(w);
        let t2 = sum0.wrapping_add((a & b) ^ (a & c) ^ (b & c));
        (h, g, f, e, d, c, b, a) = (g, f, e, d.wrapping_add(t1), c, b, a, t1.wrapping_add(t2));
    }
    for (word, add) in state.iter_mut().zip([a, b, c, d, e, f, g, h]) {
        *word = word.wrapping_add(add);
    }
}

#[gpu_fn]
fn sha256(message: &[u8]) -> [u32; 8] {
    let mut state = INITIAL;
    let (whole, rest) = message.split_at(message.len() / 64 * 64);
    for block in whole.chunks_exact(64) {
        compress(&mut state, block);
    }
    let mut last = [0u8; 64];
    last[..rest.len()].copy_from_slice(rest);
    last[rest.len()] = 0x80;
    if rest.len() >= 56 {
        compress(&mut state, &last);
        last.fill(0);
    }
    last[56..].copy_from_slice(&(message.len() as u64 * 8).to_be_bytes());
    compress(&mut state, &last);
    state
}

fn hash_all(messages: &[Vec<u8>]) -> Vec<[u32; 8]> {
    let bytes = messages.concat();
    let mut starts = vec![0];
    for message in messages {
        starts.push(starts[starts.len() - 1] + message.len());
    }
    let mut digests = vec![[0; 8]; messages.len()];
    gpu_for!(0..messages.len(), |i| digests[i] = sha256(&bytes[starts[i]..starts[i + 1]]));
    digests
}

fn first_nonce(zero_bits: u32, limit: u32) -> Option<u32> {
    let mut first = u32::MAX;
    gpu_for!(0..limit, |nonce| {
        if sha256(&nonce.to_le_bytes())[0].leading_zeros() >= zero_bits {
            first = first.min(nonce);
        }
    });
    (first < limit).then_some(first)
}

fn serial(message: &[u8]) -> [u32; 8] {
    let mut padded = [message, &[0x80]].concat();
    while padded.len() % 64 != 56 {
        padded.push(0);
    }
    padded.extend((8 * message.len() as u64).to_be_bytes());
    let mix = |x: u32, p, q| x.rotate_right(p) ^ x.rotate_right(q);
    let add = |terms: &[u32]| terms.iter().map(|&t| t as u64).sum::<u64>() as u32;
    let mut hash = INITIAL;
    for block in padded.chunks(64) {
        let mut w: Vec<u32> = block.chunks(4).map(|b| b.iter().fold(0, |x, &y| x << 8 | y as u32)).collect();
        let mut v = hash;
        for t in 0..64 {
            w.push(add(&[
                w[t],
                mix(w[t + 1], 7, 18) ^ w[t + 1] >> 3,
                w[t + 9],
                mix(w[t + 14], 17, 19) ^ w[t + 14] >> 10,
            ]));
            let t1 = add(&[
                v[7],
                mix(v[4], 6, 11) ^ v[4].rotate_right(25),
                v[6] ^ v[4] & (v[5] ^ v[6]),
                K[t],
                w[t],
            ]);
            v[7] = add(&[t1, mix(v[0], 2, 13) ^ v[0].rotate_right(22), v[0] & v[1] | v[2] & (v[0] | v[1])]);
            v[3] = add(&[v[3], t1]);
            v.rotate_right(1);
        }
        hash = std::array::from_fn(|i| add(&[hash[i], v[i]]));
    }
    hash
}

#[test]
fn matches_known_and_serial_digests() {
    let known = [
        ("", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
        ("abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
        (
            "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
        ),
    ];
    let mut messages: Vec<Vec<u8>> = known.iter().map(|(text, _)| text.as_bytes().to_vec()).collect();
    messages
        .extend((0..size(20_000usize, 1000)).map(|i| (0..i % 201).map(|j| (i / 7 + j * j) as u8).collect()));

    let digests = hash_all(&messages);
    for (digest, (_, hex)) in digests.iter().zip(known) {
        assert_eq!(digest.map(|word| format!("{word:08x}")).concat(), hex);
    }
    assert!(digests.into_iter().eq(messages.iter().map(|m| serial(m))), "digests differ");

    let (zero_bits, limit) = size((12, 1 << 17), (8, 1 << 12));
    let want = (0u32..).find(|nonce| serial(&nonce.to_le_bytes())[0] < 1 << (32 - zero_bits));
    assert_eq!(first_nonce(zero_bits, limit), want);
}
