//! BabelStream's five kernels, against its scalar recurrence.

use gpu_for::prelude::*;

use super::size;

const START: (f64, f64, f64) = (0.1, 0.2, 0.0);
const SCALAR: f64 = 0.4;

struct Stream {
    a: Vec<f64>,
    b: Vec<f64>,
    c: Vec<f64>,
}

impl Stream {
    fn copy(&mut self) {
        gpu_for!(0..self.a.len(), |i| self.c[i] = self.a[i]);
    }

    fn mul(&mut self) {
        gpu_for!(0..self.a.len(), |i| self.b[i] = SCALAR * self.c[i]);
    }

    fn add(&mut self) {
        gpu_for!(0..self.a.len(), |i| self.c[i] = self.a[i] + self.b[i]);
    }

    fn triad(&mut self) {
        gpu_for!(0..self.a.len(), |i| self.a[i] = self.b[i] + SCALAR * self.c[i]);
    }

    fn dot(&self) -> f64 {
        let mut sum = 0.0;
        gpu_for!(0..self.a.len(), |i| sum += self.a[i] * self.b[i]);
        sum
    }
}

#[test]
fn follows_the_recurrence() {
    let (n, times) = size((1 << 18, 100), (1 << 13, 10));
    let mut stream = Stream { a: vec![START.0; n], b: vec![START.1; n], c: vec![START.2; n] };
    let mut sum = 0.0;
    for _ in 0..times {
        stream.copy();
        stream.mul();
        stream.add();
        stream.triad();
        sum = stream.dot();
    }

    let (mut a, mut b, mut c) = START;
    for _ in 0..times {
        c = a;
        b = SCALAR * c;
        c = a + b;
        a = b + SCALAR * c;
    }
    let within =
        |got: f64, gold: f64, epsilons: f64| (got - gold).abs() <= epsilons * f64::EPSILON * gold.abs();
    assert!(stream.a.iter().all(|&v| within(v, a, 100.0)));
    assert!(stream.b.iter().all(|&v| within(v, b, 100.0)));
    assert!(stream.c.iter().all(|&v| within(v, c, 100.0)));
    assert!(within(sum, a * b * n as f64, 1e7), "dot {sum}");
}
