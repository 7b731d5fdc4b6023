use gpu_for::prelude::*;

fn main() {
    let (mut v, mut calls) = (vec![3, 1], 0);
    gpu!(v.sort_by_cached_key(|x| x * x));
    gpu!(v.sort_by_key(|x| {
        calls += 1;
        *x
    }));
    gpu!(v.sort_by(|x| x.cmp(&0)));
}
