use gpu_for::prelude::*;

fn main() {
    let (mut a, mut out) = (vec![1; 4], vec![0; 4]);
    let (mut last, mut count, mut mixed) = (0, 0, 1);
    gpu_for!(1..4, |i| a[i] = a[i - 1] + 1);
    gpu_for!(0..4, |i| last = a[i]);
    gpu_for!(0..4, |i| {
        out[count] = a[i];
        count += 1;
    });
    gpu_for!(0..4, |i| {
        mixed += a[i];
        mixed *= 2;
    });
    gpu_for!((1..4).rev(), |i| a[i] = a[i - 1]);
}
