use std::collections::VecDeque;

use gpu_for::prelude::*;

#[derive(Clone, Copy)]
struct Unmarked(f32);

fn serial_by_nature(a: &[f32]) {
    let _ = gpu!(a.iter().fold(0.0, |total, x| total * 0.5 + x));
    let _ = gpu!(a.iter().copied().fold(f32::MIN, f32::max).sqrt());
    let _: Vec<f32> = gpu!(a.iter().scan(0.0, |total, x| Some(*total + x)).collect());
    let _ = gpu!(a.iter().take_while(|x| **x > 0.0).count());
    let _ = gpu!(a.iter().copied().reduce(|p, q| p - q));
    let _ = gpu!((2u64..).filter(|k| k % 7 == 3).skip(9).find(|k| k % 5 == 0));
    let _ = gpu!(a.iter().peekable().count());
    let _: Vec<f32> = gpu!(a.par_iter().fold(|| 0.0, |total, x| total + x).collect());
}

fn not_whole_chains(a: &mut [f32]) {
    let _ = gpu!(a.iter().map(|x| x * 2.0));
    let _ = gpu!(a.len() + 1);
    gpu!(let total: f32 = a.iter().sum(););
    gpu_for!(a.iter_mut().enumerate(), |i, x| *x = i as f32);
    let items = a.iter();
    let _ = gpu!(items.map(|x| x * 2.0).count());
}

fn writes(a: &mut [f32]) {
    let mut seen = 0;
    let _ = gpu!(a.iter().any(|x| {
        seen += 1;
        *x > 0.0
    }));
    gpu!(a.iter().for_each(move |_| seen += 1));
    let _: Vec<&mut f32> = gpu!(a.iter_mut().collect());
    gpu!((1..a.len()).for_each(|i| a[i] = a[i - 1]));
}

fn sources(queue: VecDeque<f32>, unmarked: Vec<Unmarked>) {
    let _ = gpu!(queue.iter().count());
    let _ = gpu!(unmarked.iter().map(|it| it.0).sum::<f32>());
}

fn references(pairs: &[(u32, u32)]) {
    let _ = gpu!(pairs.iter().map(|pair| &pair.0).max());
}

fn main() {}
