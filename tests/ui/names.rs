use gpu_for::prelude::*;

mod limits {
    #[allow(non_upper_case_globals)]
    pub const step: usize = 2;
}

fn main() {
    let (mut out, offset) = (vec![0; 4], 1);
    let shifted = |x: usize| x + offset;
    gpu_for!(0..4, |i| out[i] = shifted(i));
    gpu_for!(0..4, |i| {
        let step = i;
        {
            use limits::*;
            out[i] = step;
        }
    });
}
