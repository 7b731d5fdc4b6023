//! Compaction, a stable split and a forward fill by scans, against std's iterators.

use gpu_for::prelude::*;

use super::size;

#[derive(Clone, Copy, PartialEq, Default, GpuType)]
struct Particle {
    id: u32,
    energy: f32,
    absorbed: bool,
}

#[gpu_fn]
fn alive(p: &Particle) -> bool {
    !p.absorbed && (0.25..0.9).contains(&p.energy)
}

fn survivors(particles: &[Particle]) -> Vec<Particle> {
    let mut out = vec![Particle::default(); particles.len()];
    let kept = gpu_scan!(
        0..particles.len(),
        0,
        |i| usize::from(alive(&particles[i])),
        |a, b| a + b,
        |i, before, through| {
            if through > before {
                out[before] = particles[i];
            }
        }
    );
    out.truncate(kept);
    out
}

#[gpu_managed]
fn split(particles: &[Particle]) -> Vec<Particle> {
    let n = particles.len();
    let living = gpu_reduce!(0..n, 0, |i| alive(&particles[i]) as usize, |a, b| a + b);
    let mut out = vec![Particle::default(); n];
    gpu_scan!(0..n, 0, |i| alive(&particles[i]) as usize, |a, b| a + b, |i, before, through| {
        let slot = if through > before { before } else { living + i - before };
        out[slot] = particles[i];
    });
    out
}

// The combine need not commute, and the body may overwrite the element the value read.
fn fill_forward(readings: &mut [Option<u32>]) {
    gpu_scan!(0..readings.len(), None, |i| readings[i], |a, b| b.or(a), |i, _, latest| readings[i] = latest);
}

#[test]
fn matches_iterators() {
    for n in [0, 1, 1025, size(1_000_003u32, 30_003)] {
        let particles: Vec<Particle> = (0..n)
            .map(|id| {
                let hash = (id + 1).wrapping_mul(0x9E37_79B9);
                Particle { id, energy: (hash >> 8) as f32 / 16_777_216.0, absorbed: hash % 5 == 0 }
            })
            .collect();
        let (living, dead): (Vec<Particle>, Vec<Particle>) = particles.iter().partition(|p| alive(p));
        assert!(survivors(&particles) == living, "survivors of {n}");
        assert!(split(&particles) == [living, dead].concat(), "split of {n}");

        let mut readings: Vec<Option<u32>> =
            particles.iter().map(|p| (p.energy > 0.999).then_some(p.id)).collect();
        let mut want = readings.clone();
        for i in 1..want.len() {
            if want[i].is_none() {
                want[i] = want[i - 1];
            }
        }
        fill_forward(&mut readings);
        assert!(readings == want, "forward fill of {n}");
    }
}
