use gpu_for::prelude::*;

fn main() {
    let mut out = vec![0usize; 4];
    macro_rules! square {
        ($x:expr) => {
            $x * $x
        };
    }
    out[0] = square!(2);
    gpu_for!(0..4, |i| {
        let step: &dyn Fn() -> usize = &|| 1;
        out[i] = step();
    });
    gpu_for!(0..4, |i| out[i] = square!(i));
    gpu_for!(0..4, |i| unsafe { *out.get_unchecked_mut(i) = 1 });
    gpu_for!(0..4, |i| if i == 2 { break });
    gpu_for!(0..4, |i| if i == 2 { continue });
    gpu_for!(0..2, |y| gpu_for!((0..2, 0..2), |x| out[y * 2 + x] = 0));
    gpu_for!((0..2, 0..2), |i| out[i] = 0);
    gpu_for!(0..4, #[fastmath] |i| out[i] = 0);
    gpu_for!(0..4);
}
