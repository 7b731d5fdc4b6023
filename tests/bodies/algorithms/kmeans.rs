//! Lloyd's k-means, seeded with the first points, against a serial version.

use gpu_for::prelude::*;

use super::size;

#[gpu_fn]
fn distance2<const D: usize>(a: &[f32; D], b: &[f32; D]) -> f32 {
    a.iter().zip(b).map(|(x, y)| (x - y) * (x - y)).sum()
}

const DIMS: usize = 6;
type Point = [f32; DIMS];

#[gpu_managed]
fn kmeans(points: &[Point], k: usize) -> (Vec<Point>, Vec<usize>) {
    let mut centres = points[..k].to_vec();
    let mut cluster = vec![usize::MAX; points.len()];
    for _ in 0..500 {
        let mut sums = vec![[0.0f64; DIMS]; k];
        let mut counts = vec![0u32; k];
        let mut moved = 0;
        gpu_for!(0..points.len(), |i| {
            let point = &points[i];
            let (nearest, _) = centres
                .iter()
                .map(|centre| distance2(point, centre))
                .enumerate()
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .unwrap();
            if cluster[i] != nearest {
                cluster[i] = nearest;
                moved += 1;
            }
            counts[nearest] += 1;
            for (d, &x) in point.iter().enumerate() {
                sums[nearest][d] += f64::from(x);
            }
        });
        if moved == 0 {
            break;
        }
        for (c, centre) in centres.iter_mut().enumerate() {
            if counts[c] > 0 {
                *centre = sums[c].map(|s| (s / counts[c] as f64) as f32);
            }
        }
    }
    (centres, cluster)
}

fn serial(points: &[Point], k: usize) -> (Vec<Point>, Vec<usize>) {
    let mut centres = points[..k].to_vec();
    let mut previous = Vec::new();
    loop {
        let mut labels = Vec::new();
        for p in points {
            let (mut best, mut best_d) = (0, f32::INFINITY);
            for c in 0..k {
                let mut d = 0.0;
                for f in 0..DIMS {
                    d += (p[f] - centres[c][f]) * (p[f] - centres[c][f]);
                }
                if d < best_d {
                    (best, best_d) = (c, d);
                }
            }
            labels.push(best);
        }
        if labels == previous {
            return (centres, labels);
        }
        for c in 0..k {
            let members: Vec<&Point> =
                points.iter().zip(&labels).filter(|m| *m.1 == c).map(|m| m.0).collect();
            for f in 0..DIMS {
                centres[c][f] =
                    (members.iter().map(|p| p[f] as f64).sum::<f64>() / members.len() as f64) as f32;
            }
        }
        previous = labels;
    }
}

#[test]
fn matches_a_serial_version() {
    let (n, k) = (size(20_000, 2500), 8);
    let mut state = 11u64;
    // Multiples of 1/256 add exactly in f64, so the order of the atomic adds cannot matter.
    let mut coordinate = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 52) as f32 / 256.0
    };
    let blobs: Vec<Point> = (0..11).map(|_| std::array::from_fn(|_| coordinate())).collect();
    let points: Vec<Point> = (0..n).map(|i| blobs[i % 11].map(|x| x + coordinate())).collect();

    let (centres, cluster) = kmeans(&points, k);
    let (want_centres, want_cluster) = serial(&points, k);
    assert_eq!(centres, want_centres);
    assert!(cluster == want_cluster, "memberships differ");
}
