//! Breadth-first search by frontier masks, as in Rodinia, against a search with a queue.

use std::collections::VecDeque;

use gpu_for::prelude::*;

use super::size;

#[derive(Clone, Copy, GpuType)]
struct Node {
    first_edge: u32,
    degree: u32,
}

#[gpu_managed]
fn bfs(nodes: &[Node], edges: &[u32], source: usize) -> Vec<Option<u32>> {
    let n = nodes.len();
    let mut depth = vec![None; n];
    let mut frontier = vec![false; n];
    let mut reached = vec![false; n];
    depth[source] = Some(0);
    frontier[source] = true;
    for level in 1.. {
        gpu_for!(0..n, |u| {
            if frontier[u] {
                let Node { first_edge, degree } = nodes[u];
                for &v in &edges[first_edge as usize..(first_edge + degree) as usize] {
                    if depth[v as usize].is_none() {
                        // Several iterations may store the same value in one element.
                        reached[v as usize] = true;
                    }
                }
            }
        });
        let mut grew = false;
        gpu_for!(0..n, |v| {
            frontier[v] = reached[v];
            if reached[v] {
                depth[v] = Some(level);
                reached[v] = false;
                // Setting a captured flag is an "any" reduction.
                grew = true;
            }
        });
        if !grew {
            break;
        }
    }
    depth
}

#[test]
fn matches_a_queue() {
    let n = size(200_000, 20_000);
    let mut state = 7u64;
    let mut below = |bound: u32| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 33) as u32 % bound
    };
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for u in 0..n {
        let degree = if u % 20_000 == 0 { 3000 } else { below(6) };
        nodes.push(Node { first_edge: edges.len() as u32, degree });
        edges.extend((0..degree).map(|_| below(n)));
    }

    let mut want = vec![None; n as usize];
    let mut queue = VecDeque::from([(0, 0)]);
    while let Some((u, d)) = queue.pop_front() {
        if want[u].is_none() {
            want[u] = Some(d);
            let Node { first_edge, degree } = nodes[u];
            queue.extend((first_edge..first_edge + degree).map(|e| (edges[e as usize] as usize, d + 1)));
        }
    }
    assert!(want.contains(&None) && want.contains(&Some(8)), "the graph is too easy");
    assert!(bfs(&nodes, &edges, 0) == want, "depths differ");
}
