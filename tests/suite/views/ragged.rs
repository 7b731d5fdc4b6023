//! Arrays whose items hold arrays.

use gpu_for::prelude::*;

use super::methods::Grid;
use super::{numbers, rows};
use crate::harness::catch_panic;

#[gpu_fn]
fn largest(row: &[u32]) -> u32 {
    row.iter().copied().max().unwrap_or(0)
}

#[gpu_fn]
fn length_at(all: &[Vec<u32>], k: usize) -> u32 {
    all[k].len() as u32
}

#[test]
fn rows_are_read_in_every_way() {
    let (all, mut out) = (rows(301), vec![0; 301]);
    let (slice, borrowed) = (&all[1..], Vec::from_iter(all.iter().map(Vec::as_slice)));
    let (boxed, array) =
        (Vec::from_iter(all.iter().cloned().map(Vec::into_boxed_slice)), [numbers(3), numbers(9)]);
    like_serial! { out;
        0..301, |k| out[k] = all[k].iter().sum();
        0..301, |k| out[k] = if all[k].is_empty() { 7 } else { all[k][all[k].len() - 1] };
        0..301, |k| out[k] = largest(&all[k]) + length_at(&all, 300 - k);
        0..301, |k| for value in &all[k] { out[k] ^= value };
        0..301, |k| out[k] = all.get(k + 5).and_then(|row| row.get(2)).map_or(0, |it| *it);
        0..301, |k| out[k] = { let row = &all[k]; row.first().unwrap_or(&1) * row.len() as u32 };
        0..301, |k| out[k] = all[..k].iter().map(|row| row.len() as u32).sum();
        0..9, |k| out[k] = all.iter().skip(k).flatten().sum();
        0..9, |k| out[k] = all.iter().flat_map(|row| row.iter().skip(k)).sum();
        0..301, |k| out[k] = u32::from(all[k] == all[(k + 7) % 301]) + u32::from(all[k].contains(&3));
        0..300, |k| out[k] = largest(&slice[k]) + largest(borrowed[k]) + largest(&boxed[k]);
        0..301, |k| out[k] = array[k % 2][k % 3];
        0..301, |k| out[k] = match all[k].as_slice() { [first, .., last] => first + last, _ => 0 };
    }
}

#[gpu_fn]
fn double(row: &mut [u32]) {
    row.iter_mut().for_each(|it| *it *= 2);
}

#[test]
#[allow(clippy::needless_range_loop)]
fn rows_are_written_in_place() {
    let (mut all, other) = (rows(301), rows(301));
    let addresses = |all: &[Vec<u32>]| Vec::from_iter(all.iter().map(|row| row.as_ptr()));
    let before = addresses(&all);
    gpu_for!(0..301, |k| all[k].fill(1));
    assert_eq!(addresses(&all), before);
    like_serial! { all;
        0..301, |k| for j in 0..all[k].len() { all[k][j] += other[k][j] + j as u32 };
        0..301, |k| all[k].as_mut_slice().reverse();
        0..301, |k| double(&mut all[k]);
        0..301, |k| for value in &mut all[k] { *value += 1 };
        0..301, |k| if let Some(last) = all[k].last_mut() { *last = k as u32 };
        0..301, |k| all[k].sort_unstable();
        5..200, |k| all[k].copy_from_slice(&other[k]);
        0..5, |j| all[1][j] = j as u32;
        0..5000, |k| all[1 + k % 2][k % 3] += 1;
    }
}

#[test]
fn rows_nest_to_any_depth_and_hold_any_value() {
    let mut cube = Vec::from_iter((0..20).map(rows));
    like_serial! { cube; 0..20, |k| for row in cube[k].iter_mut() { row.reverse() }; }
    let mut mixed = Vec::from_iter(
        rows(50).iter().map(|row| Vec::from_iter(row.iter().map(|&it| (it as u8, Some(it as f64))))),
    );
    like_serial! { mixed; 0..50, |k| for (small, large) in &mut mixed[k] { *large = large.filter(|_| *small % 2 == 0) }; }
    let mut none = vec![Vec::<u8>::new(); 3];
    like_serial! { none; 0..3, |k| none[k].fill(1); }
}

#[derive(Clone, PartialEq, GpuView)]
struct Node {
    name: String,
    rank: f64,
    visited: bool,
    edges: Vec<u32>,
    weights: Vec<u8>,
}

#[gpu_fn]
impl Node {
    fn strength(&self) -> u32 {
        self.edges.iter().zip(&self.weights).map(|(edge, &weight)| edge * weight as u32).sum()
    }

    fn visit(&mut self) {
        self.visited = true;
        self.weights.iter_mut().for_each(|it| *it += 1);
    }
}

fn nodes(len: usize) -> Vec<Node> {
    let node = |edges: Vec<u32>| Node {
        name: format!("{edges:?}"),
        rank: edges.len() as f64,
        visited: false,
        weights: edges.iter().map(|&it| it as u8 / 2).collect(),
        edges,
    };
    rows(len).into_iter().map(node).collect()
}

#[test]
#[allow(clippy::needless_borrow)]
fn the_items_may_be_structs_that_own_arrays() {
    let (mut all, old, mut out) = (nodes(101), nodes(101), vec![0; 101]);
    let mut grids = Vec::from_iter((1..20).map(|k| Grid::new(2, k)));
    like_serial! { out;
        0..101, |k| out[k] = all[k].strength();
        0..101, |k| out[k] = all[k].edges.iter().map(|&to| all[to as usize].rank as u32).sum();
        0..19, |k| out[k] = grids[k].at(1, k) + grids[k][(0, 0)];
    }
    like_serial! { all;
        0..101, |k| all[k].rank = old[k].edges.iter().map(|&to| old[to as usize].rank).sum();
        0..101, |k| (&mut all[k]).visit();
        0..101, |k| all[k].edges.sort_unstable();
        0..101, |k| { let node = &mut all[k]; node.rank += node.strength() as f64 };
    }
    like_serial! { grids;
        0..19, |k| (&mut grids[k]).set(1, k, 5);
        0..19, |k| grids[k][(0, k)] += 5;
    }
}

#[test]
fn a_field_of_the_items_that_no_code_names_stays_at_home() {
    let mut all = nodes(10);
    all[3].weights = vec![0; 1 << 20];
    let (edges, used) = gpu_for::profile(|| gpu_reduce!(0..10, 0, |k| all[k].edges.len(), |a, b| a + b));
    assert_eq!(edges, all.iter().map(|it| it.edges.len()).sum::<usize>());
    assert!(used.bytes_to_device < 1000, "{used:?}");
}

#[test]
fn chains_run_over_rows() {
    let (mut all, mut graph) = (rows(301), nodes(40));
    let sums: Vec<u32> = gpu!(all.iter().map(|row| row.iter().sum()).collect());
    assert_eq!(sums, Vec::from_iter(all.iter().map(|row| row.iter().sum::<u32>())));
    gpu!(all.iter_mut().zip(&sums).for_each(|(row, sum)| row.fill(*sum)));
    assert!(all.iter().zip(&sums).all(|(row, sum)| row.iter().all(|it| it == sum)));
    assert_eq!(gpu!(all.iter().filter(|row| row.is_empty()).count()), 43);
    assert_eq!(gpu!(all.iter().find(|row| row.len() == 6)), Some(&all[4]));
    gpu!(graph.iter_mut().for_each(|node| node.visit()));
    assert_eq!(gpu!(graph.iter().map(Node::strength).max()), graph.iter().map(Node::strength).max());
    assert!(graph.iter().all(|node| node.visited));
}

#[test]
fn many_rows_cross_in_pieces() {
    let len = 150_001;
    let mut plain = Vec::from_iter((0..len).map(|k| vec![k as u32; if k == 77 { 1 << 20 } else { k % 13 }]));
    like_serial! { plain; 0..len, |k| if let [first, .., last] = &mut plain[k][..] { (*first, *last) = (*last + 1, *first + 2) }; }
    let mut converted = Vec::from_iter((0..len).map(|k| vec![(k as u8, Some(k as u64)); k % 5]));
    like_serial! { converted; 0..len, |k| for it in &mut converted[k] { it.1 = it.1.map(|n| n + it.0 as u64) }; }
}

#[test]
fn an_index_past_the_end_of_a_row_panics() {
    let (mut all, mut out) = (vec![vec![1, 2, 3], vec![4, 5], vec![6, 7, 8]], vec![0; 3]);
    let (read, line) = (catch_panic(|| gpu_for!(0..3, |k| out[k] = all[k][2])), line!());
    let written = catch_panic(|| gpu_for!(0..3, |k| all[k][2] = 0));
    assert_eq!((&*read.message, read.line), ("index out of bounds: the len is 2 but the index is 2", line));
    assert_eq!(written.message, read.message);
    assert_eq!(all[1], [4, 5]);
}
