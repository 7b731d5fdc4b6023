use gpu_for::prelude::*;

fn helper(x: f32) -> f32 {
    x
}

#[derive(Clone, Copy, GpuType)]
struct Point(f32);

impl Point {
    fn unit() -> Self {
        Self(1.0)
    }

    fn norm(self) -> f32 {
        self.0
    }
}

impl std::ops::Add for Point {
    type Output = Self;
    fn add(self, _: Self) -> Self {
        self
    }
}

fn main() {
    let (a, mut out) = (vec![Point(1.0); 4], vec![0.0; 4]);
    gpu_for!(0..4, |i| out[i] = helper(i as f32).sqrt());
    gpu_for!(0..4, |i| out[i] = a[i].norm());
    gpu_for!(0..4, |i| out[i] = Point::unit().0);
    gpu_for!(0..4, |i| out[i] = (a[i] + a[0]).0);
}
