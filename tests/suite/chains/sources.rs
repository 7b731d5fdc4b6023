//! What a chain can start from.

use std::sync::Arc;

use gpu_for::prelude::*;

use super::numbers;

#[test]
fn a_loop_runs_over_zipped_arrays_and_over_chunks() {
    let push = numbers(1000);
    let (mut place, mut speed, mut running) = (vec![0; 1000], vec![1; 1000], vec![0; 1000]);
    gpu_for!(place.iter_mut().zip(&mut speed).zip(&push).enumerate(), |(i, ((x, v), a))| {
        *v += a * 4;
        *x += *v + i as i32;
    });
    gpu_for!(running.chunks_mut(64).zip(place.chunks(64)), |(to, from)| {
        let mut total = 0;
        for (to, from) in to.iter_mut().zip(from) {
            total += from;
            *to = total;
        }
    });
    for i in 0..1000 {
        assert_eq!((speed[i], place[i]), (1 + push[i] * 4, speed[i] + i as i32));
        assert_eq!(running[i], place[i / 64 * 64..=i].iter().sum());
    }
}

#[test]
fn chunks_with_a_short_last_one_run_in_parallel_on_the_cpu() {
    crate::harness::program(|| {
        let (n, w, mut a) = (100_003usize, 10, vec![0; 100_003]);
        let events = crate::harness::events_of(|| {
            Device::cpu().install(|| {
                gpu_for!(a.chunks_mut(w), |chunk| chunk.reverse());
                gpu_for!(0..n.div_ceil(w), |c| a[c * w..((c + 1) * w).min(n)].reverse());
            })
        });
        assert!(!events.contains("serially"), "{events}");
        let overlapping = || gpu_for!(0..n / w, |c| a[c * w..((c + 2) * w).min(n)].fill(0));
        assert!(crate::harness::events_of(|| Device::cpu().install(overlapping)).contains("serially"));
    })
    .run();
}

#[test]
fn ranges_of_any_type_and_spelling() {
    let (a, range, lowest) = (numbers(500), 5..90u32, -100i8);
    same!((lowest..=100).rev().step_by(3).map(i32::from).sum::<i32>());
    same!(range.clone().map(|x| x * 2).max());
    same!(a.iter().zip(1..).zip(range.clone()).map(|((x, k), r)| x * k + r as i32).sum::<i32>());
    same!((1u64..).find(|n| n * n > 100_000_000));
}

#[test]
fn an_operand_gives_what_its_type_does() {
    fn scaled(out: &mut [i32], references: &[i32], values: Vec<i32>) {
        gpu!(values.into_iter().zip(references).zip(out).for_each(|((v, r), out)| *out = v.pow(2) + *r));
    }
    let mut out = [0; 3];
    scaled(&mut out, &[1, 2, 3], vec![10, 20, 30]);
    assert_eq!(out, [101, 402, 903]);

    let (a, b) = (numbers(500), &numbers(600)[7..]);
    same!(a.iter().zip(b).max_by(|p, q| p.1.cmp(q.1)));
    same!(a.clone().into_iter().zip(b).filter(|(a, b)| a < b).skip(2).collect::<Vec<_>>());

    let (mut bodies, mut others) = (vec![Body::default(); 9], vec![Body { id: 1, ..Body::default() }; 9]);
    let slice = &mut bodies[..];
    gpu!(others.iter_mut().zip(slice).for_each(|(other, body)| {
        std::mem::swap(other, body);
        body.step();
    }));
    assert_eq!((bodies[8].id, bodies[8].x, others[8]), (1, 1.0, Body::default()));
}

#[derive(Clone, Copy, Debug, Default, PartialEq, GpuType)]
struct Body {
    id: u8,
    x: f32,
    speed: [f32; 2],
}

#[gpu_fn]
impl Body {
    fn step(&mut self) {
        self.x += 1.0;
    }
    fn height(&self) -> f32 {
        self.x.abs()
    }
}

struct Scene {
    name: String,
    bodies: Vec<Body>,
    weights: Arc<[f32]>,
    gain: f32,
}

impl Scene {
    fn mean_height(&mut self) -> f32 {
        gpu!(self.bodies.iter_mut().for_each(Body::step));
        gpu!(self.bodies[1..].iter_mut().zip(self.weights.iter()).for_each(|(body, x)| {
            body.speed[1] += body.x * x * self.gain;
            body.id = 3;
        }));
        gpu!(self.bodies.iter().map(Body::height).sum::<f32>() / self.bodies.len() as f32)
    }
}

#[test]
fn fields_of_self_with_methods_and_paths() {
    let (bodies, weights) = (vec![Body::default(); 100], Arc::from([2.0; 98]));
    let mut scene = Scene { name: "scene".into(), bodies, weights, gain: 3.0 };
    assert_eq!((scene.mean_height(), &*scene.name), (1.0, "scene"));
    assert_eq!(scene.bodies[98], Body { id: 3, x: 1.0, speed: [0.0, 6.0] });
    assert!([0, 99].iter().all(|&k| scene.bodies[k] == Body { x: 1.0, ..Body::default() }));
}

#[test]
fn any_expression_can_give_the_array() {
    let mut rows = [numbers(100), numbers(30)];
    gpu!(rows[1].iter_mut().for_each(|rows| *rows = 1));
    assert_eq!(rows[1], [1; 30]);
    same!(numbers(100).iter().min().copied());

    // Only the parameter's type says what the elements are.
    let mut bytes = vec![0; 100];
    gpu!(bytes.iter_mut().for_each(|x: &mut u8| *x = 1));
    assert_eq!(size_of_val(&bytes[..]), 100);
}
