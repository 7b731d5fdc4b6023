//! `#[gpu_managed]` sees through chains.

use gpu_for::prelude::*;

use super::moved;

#[gpu_managed]
fn relax(x: &mut [f32], source: &[f32]) -> (f32, Option<usize>) {
    let (mut y, mut total) = (vec![0.0; x.len()], 0.0);
    for _ in 0..5 {
        gpu_for!(y.iter_mut().zip(x.iter()).zip(source), |((y, x), source)| *y = x + source);
        gpu!(x[1..].iter_mut().zip(&y).for_each(|(x, y)| *x = y / 2.0));
        total += gpu!(x.iter().map(|v| v + x.len() as f32).sum::<f32>());
        assert!(gpu!(x.iter().all(|v| *v >= 0.0)), "a value is negative");
        assert_eq!(gpu!(y.iter().filter(|v| **v > 0.0).count()), y.len());
    }
    (total, gpu!(x.iter().position(|v| *v > 1.0)))
}

#[test]
fn arrays_stay_on_the_device_between_chains() {
    let (mut x, source) = (vec![1.0; 100], vec![1.0; 100]);
    assert_eq!(moved(800, 396, || relax(&mut x, &source)), (5.0 * 10_100.0, None));
    assert_eq!(x, [1.0; 100]);
}

#[gpu_managed]
fn greatest_once_doubled(x: &mut [u32]) -> Option<&u32> {
    gpu!(x.iter_mut().for_each(|x| *x *= 2));
    gpu!(x.iter().max())
}

#[test]
fn a_reference_that_a_chain_gives_is_to_current_values() {
    let mut x = Vec::from_iter(0..100);
    assert_eq!(moved(400, 400, || greatest_once_doubled(&mut x).copied()), Some(198));
}
