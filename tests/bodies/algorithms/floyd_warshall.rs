//! Floyd-Warshall on PolyBench's graph, against Dijkstra from every vertex.

use gpu_for::prelude::*;

use super::size;

#[gpu_managed]
fn shortest_paths(n: usize, dist: &mut [i32]) {
    for k in 0..n {
        // Row and column k may be read while they are rewritten with unchanged values.
        gpu_for!((0..n, 0..n), |i, j| {
            dist[i * n + j] = dist[i * n + j].min(dist[i * n + k] + dist[k * n + j]);
        });
    }
}

/// Cheapest walks of at least one edge, so the diagonal holds cycles as it does in PolyBench.
fn dijkstra(n: usize, weight: &[i32], source: usize) -> Vec<i32> {
    let mut best = weight[source * n..][..n].to_vec();
    let mut settled = vec![false; n];
    while let Some(u) = (0..n).filter(|&v| !settled[v]).min_by_key(|&v| best[v]) {
        settled[u] = true;
        for v in 0..n {
            best[v] = best[v].min(best[u] + weight[u * n + v]);
        }
    }
    best
}

#[test]
fn matches_dijkstra() {
    let n = size(250, 50);
    let edge = |i: usize, j: usize| {
        if [7, 11, 13].iter().any(|p| (i + j).is_multiple_of(*p)) { 999 } else { (i * j % 7 + 1) as i32 }
    };
    let weight: Vec<i32> = (0..n * n).map(|at| edge(at / n, at % n)).collect();
    let mut dist = weight.clone();
    shortest_paths(n, &mut dist);
    for (source, row) in dist.chunks(n).enumerate() {
        assert_eq!(row, dijkstra(n, &weight, source), "from {source}");
    }
}
