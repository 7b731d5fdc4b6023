//! The outer planets' known energies, and a cloud of bodies against a serial step.

use std::f64::consts::PI;

use gpu_for::prelude::*;

use super::size;

const SOLAR_MASS: f64 = 4.0 * PI * PI;
const DAYS_PER_YEAR: f64 = 365.24;

#[derive(Clone, Copy, GpuType)]
struct Body {
    pos: [f64; 3],
    vel: [f64; 3],
    mass: f64,
}

#[gpu_fn]
fn offset(from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
    std::array::from_fn(|k| to[k] - from[k])
}

#[gpu_fn]
fn norm2(v: [f64; 3]) -> f64 {
    v.iter().map(|x| x * x).sum()
}

#[gpu_managed]
fn advance(bodies: &mut [Body], dt: f64, steps: usize) {
    for _ in 0..steps {
        // Writing bodies[i].vel is disjoint from other iterations reading .pos and .mass.
        gpu_for!(0..bodies.len(), |i| {
            let Body { pos, mut vel, .. } = bodies[i];
            for (_, other) in bodies.iter().enumerate().filter(|&(j, _)| j != i) {
                let d = offset(pos, other.pos);
                let r2 = norm2(d);
                let pull = dt * other.mass / (r2 * r2.sqrt());
                for (v, d) in vel.iter_mut().zip(d) {
                    *v += d * pull;
                }
            }
            bodies[i].vel = vel;
        });
        gpu_for!(0..bodies.len(), |i| {
            let body = &mut bodies[i];
            for k in 0..3 {
                body.pos[k] += dt * body.vel[k];
            }
        });
    }
}

fn energy(bodies: &[Body]) -> f64 {
    let mut total = 0.0;
    gpu_for!(0..bodies.len(), |i| {
        let body = &bodies[i];
        total += 0.5 * body.mass * norm2(body.vel);
        for other in &bodies[i + 1..] {
            // `-=` reduces too, and mixes with `+=`.
            total -= body.mass * other.mass / norm2(offset(body.pos, other.pos)).sqrt();
        }
    });
    total
}

fn serial_step(b: &mut [Body], dt: f64) {
    for i in 0..b.len() {
        for j in 0..i {
            let d = [0, 1, 2].map(|k| b[i].pos[k] - b[j].pos[k]);
            let scale = dt / (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]).sqrt().powi(3);
            for k in 0..3 {
                b[i].vel[k] -= d[k] * b[j].mass * scale;
                b[j].vel[k] += d[k] * b[i].mass * scale;
            }
        }
    }
    for body in b {
        body.pos = [0, 1, 2].map(|k| body.pos[k] + dt * body.vel[k]);
    }
}

#[test]
fn conserves_energy_and_matches_a_serial_step() {
    let body = |pos, vel: [f64; 3], mass: f64| Body {
        pos,
        vel: vel.map(|v| v * DAYS_PER_YEAR),
        mass: mass * SOLAR_MASS,
    };
    let mut system = [
        body([0.0; 3], [0.0; 3], 1.0),
        body(
            [4.841431442464721, -1.1603200440274284, -0.10362204447112311],
            [1.660076642744037e-3, 7.699011184197404e-3, -6.90460016972063e-5],
            9.547919384243266e-4,
        ),
        body(
            [8.34336671824458, 4.124798564124305, -0.4035234171143214],
            [-2.767425107268624e-3, 4.998528012349172e-3, 2.3041729757376393e-5],
            2.858859806661308e-4,
        ),
        body(
            [12.894369562139131, -15.111151401698631, -0.22330757889265573],
            [2.964601375647616e-3, 2.3784717395948095e-3, -2.9658956854023756e-5],
            4.366244043351563e-5,
        ),
        body(
            [15.379697114850917, -25.919314609987964, 0.17925877295037118],
            [2.680677724903893e-3, 1.628241700382423e-3, -9.515922545197159e-5],
            5.1513890204661145e-5,
        ),
    ];
    system[0].vel = [0, 1, 2].map(|k| -system.iter().map(|b| b.vel[k] * b.mass).sum::<f64>() / SOLAR_MASS);
    assert_eq!(format!("{:.9}", energy(&system)), "-0.169075164");
    advance(&mut system, 0.01, 1000);
    assert_eq!(format!("{:.9}", energy(&system)), "-0.169087605");

    let mut cloud: Vec<Body> = (0..size(729, 100))
        .map(|i| Body {
            pos: [i % 9, i / 9 % 9, i / 81].map(f64::from),
            vel: [0.0; 3],
            mass: 0.1 + f64::from(i % 7) / 50.0,
        })
        .collect();
    let mut want = cloud.clone();
    advance(&mut cloud, 0.01, 10);
    for _ in 0..10 {
        serial_step(&mut want, 0.01);
    }
    for (got, want) in cloud.iter().zip(&want) {
        assert!(norm2(offset(got.pos, want.pos)) < 1e-22 && norm2(offset(got.vel, want.vel)) < 1e-22);
    }
}
