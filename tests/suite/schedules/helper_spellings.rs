//! Helpers whose summaries are easy to get wrong. Each loop must give what the serial one does.

use std::ops::Deref;

use gpu_for::prelude::*;

use super::mixed;

/// Odd, and more than the CPU keeps on one thread.
const N: usize = 4099;

/// `u` is twice as long as the loop, so a wrong index gives stale data and no panic.
macro_rules! like_serial {
    ($u:ident, $v:ident, $i:ident; $($body:expr;)*) => {$({
        let $u = mixed(2 * N + 9);
        let mut $v = vec![7; 2 * N];
        for $i in 0..N {
            $body;
        }
        let serial = std::mem::replace(&mut $v, vec![7; 2 * N]);
        gpu_for!(0..N, |$i| {
            $body;
        });
        assert!($v == serial, stringify!($body));
    })*};
}

#[gpu_fn]
fn after_advancing(u: &[u32], k: &mut usize) -> u32 {
    *k += N;
    u[*k]
}

#[gpu_fn]
trait Advance {
    fn advance(&mut self) -> usize;
}

#[gpu_fn]
impl Advance for usize {
    fn advance(&mut self) -> usize {
        *self += N;
        *self
    }
}

#[gpu_fn]
fn through_pair(u: &[u32], (a, b): (usize, usize)) -> u32 {
    u[a + b]
}

#[gpu_fn]
fn through_reference(u: &[u32], &k: &usize, shift: &usize) -> u32 {
    u[k + shift]
}

#[gpu_fn]
fn narrowed(i: u8) -> usize {
    i.wrapping_add(200) as usize
}

#[gpu_fn]
fn labelled(i: usize) -> usize {
    'found: {
        if i > 9 {
            break 'found i + N;
        }
        i
    }
}

#[test]
fn an_index_that_a_helper_changes_is_not_taken_for_its_argument() {
    like_serial! { u, v, i;
        v[i] = after_advancing(&u, &mut (i + 1));
        v[i] = after_advancing(&u, &mut 0);
        v[i] = u[(i + 1).advance()];
        v[i] = through_pair(&u, (i, N));
        v[i] = through_reference(&u, &i, &N);
        v[i] = u[narrowed(i as u8)];
        v[labelled(i)] = u[i];
    }
}

#[gpu_fn]
fn place(v: &mut [u32], i: usize) -> &mut u32 {
    &mut v[i + N]
}

#[gpu_fn]
fn tail(u: &[u32]) -> &[u32] {
    &u[N..]
}

#[gpu_fn]
fn put_if_found(v: &mut [u32], i: usize, value: Option<u32>) -> Option<()> {
    v[i] = value?;
    Some(())
}

#[gpu_fn]
fn fill_until(v: &mut [u32], i: usize, stop: u32) {
    for k in 0..2 {
        if k as u32 == stop {
            return;
        }
        v[2 * i + k] = stop;
    }
}

#[gpu_fn]
fn shuffle(v: &mut [u32], u: &[u32], i: usize) {
    v[2 * i..][..1].copy_from_slice(&u[i + N..=i + N]);
    v.swap(2 * i, 2 * i + 1);
}

#[gpu_fn]
fn put_later(v: &mut [u32], i: usize, run: bool) {
    let mut put = |value| v[i] = value;
    if run {
        put(1);
    }
}

#[gpu_fn]
fn put(v: &mut [u32], i: usize) -> bool {
    v[i] = 1;
    true
}

#[test]
fn what_a_helper_does_not_always_write_keeps_its_value() {
    like_serial! { u, v, i;
        *place(&mut v, i) += tail(&u)[i];
        put_if_found(&mut v, i, u[i].checked_sub(1 << 27));
        fill_until(&mut v, i, u[i] % 3);
        shuffle(&mut v, &u, i);
        put_later(&mut v, i, u[i] > 1 << 27);
        _ = u[i] > 1 << 27 && put(&mut v, i);
        _ = (0..u[i] % 2).any(|_| put(&mut v, i));
    }
}

#[derive(Clone, Copy, GpuType)]
struct Later([u32; 40]);

#[gpu_fn]
impl Deref for Later {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0[30..]
    }
}

#[gpu_fn]
fn last(u: &[u32]) -> u32 {
    u[u.len() - 1]
}

#[gpu_fn]
fn both(a: &[u32], b: &[u32], i: usize) -> u32 {
    a[i] ^ b[i + N]
}

#[gpu_fn]
fn apply(f: impl Fn(usize) -> u32, i: usize) -> u32 {
    f(i + N)
}

#[gpu_fn]
fn window(u: &[u32], start: usize, len: usize) -> u32 {
    (0..len).rev().step_by(2).fold(0, |all, k| all ^ u[start + k])
}

#[test]
fn a_helper_reads_the_array_that_it_is_given() {
    let later = Later(std::array::from_fn(|k| k as u32));
    like_serial! { u, v, i;
        v[i] = last(&later) ^ last(&u) ^ last(&u[..=i]);
        v[i] = both(&u, &u, i) ^ both(&u[3..], &u[..], i);
        v[i] = apply(|k| both(&u, &u, k - N), i);
        v[i] = window(&u, i, 4) ^ window(&u, N + i, i % 7);
    }
}
