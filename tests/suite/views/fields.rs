//! Each kind of field that a struct can have.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use gpu_for::prelude::*;

use super::methods::Grid;
use super::{moved, numbers, rows};

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
enum Edge {
    Clamp,
    Constant(u32),
}

#[derive(GpuView)]
struct Everything<'a> {
    name: String,
    cache: RefCell<HashMap<u32, Rc<str>>>,
    flag: bool,
    edge: Edge,
    small: [u8; 3],
    large: [u32; 100],
    pair: (u16, f64),
    boxed: Box<[u32]>,
    shared: Arc<Vec<u32>>,
    shared_slice: Arc<[u32]>,
    cow: Cow<'a, [u32]>,
    slice: &'a [u32],
    vec: &'a Vec<u32>,
    number: &'a u32,
    present: Option<Vec<u32>>,
    absent: Option<Vec<u32>>,
    planes: [Vec<u32>; 2],
    ragged: Vec<Vec<u32>>,
    inner: Grid,
    borrowed: &'a Grid,
    behind: Box<Grid>,
    optional: Option<&'a Grid>,
    r#type: Vec<Option<char>>,
}

#[gpu_fn]
impl Everything<'_> {
    fn values(&self, k: usize) -> u32 {
        let edge = match self.edge {
            Edge::Clamp => 0,
            Edge::Constant(value) => value,
        };
        edge + u32::from(self.flag)
            + self.small[k % 3] as u32
            + self.large[k]
            + self.pair.1 as u32
            + self.number
    }

    fn pointers(&self, k: usize) -> u32 {
        self.boxed[k]
            + 2 * self.shared[k]
            + 3 * self.shared_slice[k]
            + self.cow[k]
            + self.slice[k]
            + self.vec[k]
    }

    fn options(&self, k: usize) -> u32 {
        let present = if let Some(values) = &self.present { values[k] } else { 0 };
        let letter = self.r#type[k % 2].map_or(0, |it| it as u32);
        present + self.absent.as_ref().map_or(7, |it| it[k]) + self.optional.unwrap().at(0, k) + letter
    }

    fn nested(&self, k: usize) -> u32 {
        let grids = self.inner.at(0, k) + self.borrowed.at(k % 10, 1) + self.behind[(0, k)];
        self.planes[k % 2][k] + self.ragged[k].iter().sum::<u32>() + grids
    }
}

#[test]
fn every_kind_of_field_can_be_read() {
    let (values, grid, mut out) = (numbers(120), Grid::new(10, 10), vec![0; 100]);
    let all = Everything {
        name: "all".into(),
        cache: RefCell::default(),
        flag: true,
        edge: Edge::Constant(9),
        small: [1, 2, 3],
        large: std::array::from_fn(|k| k as u32 * 3),
        pair: (1, 20.5),
        boxed: values[1..].into(),
        shared: Arc::new(values[2..].into()),
        shared_slice: values[3..].into(),
        cow: Cow::Borrowed(&values[4..]),
        slice: &values[5..],
        vec: &values,
        number: &values[9],
        present: Some(values[6..].into()),
        absent: None,
        planes: [values[7..].into(), values[8..].into()],
        ragged: rows(100),
        inner: Grid::new(2, 50),
        borrowed: &grid,
        behind: Box::new(Grid::new(1, 101)),
        optional: Some(&grid),
        r#type: vec![Some('é'), None],
    };
    like_serial! { out;
        0..100, |k| out[k] = all.values(k);
        0..100, |k| out[k] = all.pointers(k);
        0..100, |k| out[k] = all.options(k);
        0..100, |k| out[k] = all.nested(k);
        0..100, |k| out[k] = all.inner.at(0, k) + all.ragged[k].len() as u32 + all.planes[1][k] + all.values(k);
    }
    assert!(all.name == "all" && all.cache.borrow().is_empty() && all.edge != Edge::Clamp);
}

#[derive(Clone, PartialEq, GpuView)]
struct Outputs {
    boxed: Box<[u32]>,
    large: [u32; 100],
    small: [u32; 4],
    bins: [u32; 4],
    planes: [Vec<u32>; 2],
    ragged: Vec<Vec<u32>>,
    inner: Grid,
    flags: Vec<Option<bool>>,
}

#[gpu_fn]
impl Outputs {
    fn write(&mut self, k: usize) {
        self.boxed[k] += 1;
        self.large[k] = self.boxed[k] + self.small[k % 4];
        self.planes[k % 2][k] = k as u32;
        self.bins[k % 4] += 1;
        self.ragged[k].iter_mut().for_each(|it| *it += 5);
        self.inner.set(0, k, 8);
        self.flags[k] = (k > 4).then_some(k > 9);
    }
}

#[test]
fn every_kind_of_array_can_be_written() {
    let mut all = Outputs {
        boxed: numbers(100).into(),
        large: [1; 100],
        small: [1, 2, 3, 4],
        bins: [0; 4],
        planes: [numbers(100), numbers(101)],
        ragged: rows(100),
        inner: Grid::new(2, 50),
        flags: vec![None; 100],
    };
    like_serial! { all;
        0..100, |k| all.write(k);
        0..100, |k| all.inner.set(0, k, all.large[k]);
        0..100, |k| all.planes[1][k] += all.inner.at(0, k);
        0..100, |k| all.inner[(0, k)] += all.boxed[k];
    }
}

#[test]
fn a_borrowed_slice_can_be_written() {
    #[derive(GpuView)]
    struct Canvas<'a>(&'a mut [u32], &'a mut Vec<u32>, &'a mut Grid);

    #[gpu_fn]
    impl Canvas<'_> {
        fn plot(&mut self, k: usize) {
            self.0[k] = 1;
            self.1[k] = 2;
            self.2.set(0, k, 3);
        }
    }

    let (mut a, mut b, mut grid) = (vec![0; 6], vec![0; 6], Grid { width: 6, cells: vec![0; 6] });
    let mut canvas = Canvas(&mut a[1..], &mut b, &mut grid);
    gpu_for!(0..4, |k| canvas.plot(k));
    assert_eq!([a, b, grid.cells], [[0, 1, 1, 1, 1, 0], [2, 2, 2, 2, 0, 0], [3, 3, 3, 3, 0, 0]]);
}

#[test]
fn a_gpu_vec_in_a_struct_stays_on_the_device() {
    #[derive(GpuView)]
    struct State {
        now: GpuVec<u32>,
        next: GpuVec<u32>,
    }

    #[gpu_fn]
    impl State {
        fn around(&self, k: usize) -> u32 {
            self.now[k] + self.now[(k + 1) % self.now.len()]
        }

        fn halve(&mut self, k: usize) {
            self.now[k] /= 2;
        }
    }

    let mut state = State { now: vec![1; 1000].into(), next: vec![0; 1000].into() };
    moved(4000, 0, || {
        for _ in 0..5 {
            gpu_for!(0..1000, |k| state.next[k] = state.around(k));
            std::mem::swap(&mut state.now, &mut state.next);
        }
        gpu_for!(0..1000, |k| state.halve(k));
    });
    assert_eq!(moved(0, 4000, || state.around(3)), 32);
}

#[test]
fn empty_arrays_and_structs_are_no_obstacle() {
    #[derive(GpuView)]
    struct Nothing;

    #[gpu_fn]
    impl Nothing {
        fn count(&self, grid: &Grid) -> usize {
            grid.cells.iter().sum::<u32>() as usize + 1
        }
    }

    let (nothing, grid) = (Nothing, Grid::new(0, 4));
    assert_eq!(gpu_reduce!(0..5, 0, |_| nothing.count(&grid), |a, b| a + b), 5);
}

#[test]
fn a_struct_may_hold_its_own_kind() {
    #[derive(GpuView)]
    struct Tree {
        weight: u32,
        children: Vec<Tree>,
    }

    #[gpu_fn]
    impl Tree {
        fn descend(&self, mut turns: usize) -> u32 {
            let (mut node, mut total) = (self, 0);
            while !node.children.is_empty() {
                (total, node) = (total + node.weight, &node.children[turns % node.children.len()]);
                turns /= 2;
            }
            total + node.weight
        }
    }

    fn grown(weight: u32) -> Tree {
        Tree { weight, children: (0..3).map(|k| weight * 3 + k).filter(|&it| it < 200).map(grown).collect() }
    }

    let (tree, mut out) = (grown(1), vec![0; 64]);
    like_serial! { out; 0..64, |k| out[k] = tree.descend(k); }
}
