//! The user's `Deref`, `DerefMut`, `Index` and `IndexMut` run wherever Rust would call them.

use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

use gpu_for::prelude::*;

use crate::harness::assert_refused;

mod cell {
    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq, GpuType)]
    pub struct Item {
        pub id: i32,
        pub weights: [f32; 2],
    }

    #[gpu_fn]
    impl Item {
        pub fn double(&self) -> i32 {
            self.id * 2
        }
        pub fn bump(&mut self) {
            self.id += 1;
        }
    }

    /// Counts its writes, and has a private field that the target has too.
    #[derive(Clone, Copy, Debug, PartialEq, GpuType)]
    pub struct Tracked<T> {
        id: i32,
        pub(super) writes: u8,
        value: T,
    }

    #[gpu_fn]
    impl<T> Tracked<T> {
        pub fn new(value: T) -> Self {
            Self { id: 99, writes: 0, value }
        }
        pub fn own_id(&self) -> i32 {
            self.id
        }
    }

    #[gpu_fn]
    impl<T> Deref for Tracked<T> {
        type Target = T;
        fn deref(&self) -> &Self::Target {
            &self.value
        }
    }

    #[gpu_fn]
    impl<T> DerefMut for Tracked<T> {
        fn deref_mut(&mut self) -> &mut Self::Target {
            self.writes += 1;
            &mut self.value
        }
    }
}
use cell::{Item, Tracked};

const ITEM: Item = Item { id: 2, weights: [0.5, 1.5] };

#[gpu_fn]
fn id_of(item: &Item) -> i32 {
    item.id
}

#[gpu_fn]
fn reset(item: &mut Item) {
    item.id = -1;
}

#[gpu_fn]
fn inner(tracked: &mut Tracked<Item>) -> &mut Item {
    tracked
}

#[gpu_fn]
fn total(values: &[u32]) -> u32 {
    values.iter().sum()
}

#[test]
fn reading_follows_deref() {
    let (items, nested) = ([Tracked::new(ITEM); 3], [Tracked::new(Tracked::new(ITEM)); 3]);
    let (numbers, rows) = ([Tracked::new(-4i32); 3], vec![Tracked::new([3u32, 1, 2]); 3]);
    agree!(3, |i| (
        items[i].id,
        items[i].own_id(),
        items[i].double(),
        id_of(&items[i]),
        (*items[i]).weights[1]
    ));
    agree!(3, |i| (nested[i].id, nested[i].double(), id_of(&nested[i]), **nested[i], nested[i].writes));
    agree!(3, |i| (numbers[i].abs(), *numbers[i] + 1, numbers[i].max(0), numbers[i].eq(&numbers[0])));
    agree!(3, |i| (rows[i][i], rows[i].len(), rows[i][1..].iter().max().copied(), total(&*rows[i])));
}

#[test]
fn writing_follows_deref_mut_and_reading_does_not() {
    change_alike!(3, items = vec![Tracked::new(ITEM); 3], seen = [0; 3]; |i| {
        items[i].id = 7;
        items[i].weights[1] += 1.0;
        (*items[i]).id *= 3;
        seen[i] = items[i].id + items[i].double();
    });
    change_alike!(3, items = vec![Tracked::new(ITEM); 3]; |i| {
        let tracked = &mut items[i];
        tracked.bump();
        tracked.weights.swap(0, 1);
        let _ = (tracked.double(), tracked.weights.len(), id_of(tracked));
        reset(tracked);
        inner(tracked).id -= 1;
        let item: &mut Item = tracked;
        item.bump();
        let Item { ref mut id, .. } = **tracked;
        *id += i as i32;
    });
    change_alike!(3, rows = [Tracked::new([3u32, 1, 2]); 3]; |i| {
        let mut row = rows[i];
        row.sort_unstable();
        row[i] += 10;
        rows[i] = row;
    });
}

#[test]
fn a_field_behind_deref_may_be_another_iterations() {
    #[derive(Clone, Copy, Debug, PartialEq, GpuType)]
    struct Alias(Item);
    #[gpu_fn]
    impl Deref for Alias {
        type Target = Item;
        fn deref(&self) -> &Item {
            &self.0
        }
    }
    // `.id` is `.0.id`, so the CPU must not take them for different fields.
    let n = 100_000;
    let mut chain = vec![Alias(ITEM); n + 1];
    Device::cpu().install(|| gpu_for!(0..n, |i| chain[i + 1].0.id = chain[i].id + 1));
    assert_eq!(chain[n].id, n as i32 + 2);
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Matrix {
    cells: [[i32; 2]; 2],
    dirty: bool,
}

#[gpu_fn]
impl Index<(usize, usize)> for Matrix {
    type Output = i32;
    fn index(&self, (y, x): (usize, usize)) -> &i32 {
        &self.cells[y][x]
    }
}

#[gpu_fn]
impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, at: (usize, usize)) -> &mut Self::Output {
        self.dirty |= self[at] != 0;
        &mut self.cells[at.0][at.1]
    }
}

#[gpu_fn]
impl Index<Range<usize>> for Matrix {
    type Output = [[i32; 2]];
    fn index(&self, rows: Range<usize>) -> &[[i32; 2]] {
        &self.cells[rows]
    }
}

#[test]
fn a_marked_index_runs_on_captures_elements_and_locals() {
    let (m, all) = (
        Matrix { cells: [[1, 2], [3, 4]], dirty: false },
        [Matrix { cells: [[0, 6], [7, 8]], dirty: false }; 4],
    );
    let borrowed = &m;
    agree!(4, |i| (
        m[(i / 2, i % 2)],
        borrowed[(1, 0)],
        all[i][(0, 1)],
        m[1..2][0][1],
        all[i][0..i / 2].len()
    ));
    change_alike!(4, all = all; |i| all[i][(i / 2, i % 2)] += all[i][(1, 1)]);
    change_alike!(4, all = all; |i| {
        let mut copy = all[i];
        copy[(i / 2, i % 2)] = 5;
        all[i] = copy;
    });
}

#[test]
fn a_marked_index_runs_once_before_a_nested_reduction() {
    let mut all = [Matrix { cells: [[0; 2]; 2], dirty: false }; 4];
    let (mut sums, len) = ([0; 4], 100usize);
    gpu_for!(0..4, |i| {
        all[i][(0, 1)] = 5;
        sums[i] = gpu_reduce!(0..len, 0, |k| k, |a, b| a + b);
    });
    // A second assignment would find the 5 of the first, and set `dirty`.
    assert_eq!((all, sums), ([Matrix { cells: [[0, 5], [0, 0]], dirty: false }; 4], [4950; 4]));
}

#[derive(Clone, Copy, GpuType)]
enum Axis {
    X,
    Y,
}

#[gpu_fn]
impl Index<Axis> for [u32; 2] {
    type Output = u32;
    fn index(&self, axis: Axis) -> &u32 {
        &self[1 - axis as usize]
    }
}

#[gpu_fn]
impl IndexMut<Axis> for [u32; 2] {
    fn index_mut(&mut self, axis: Axis) -> &mut u32 {
        &mut self[1 - axis as usize]
    }
}

#[derive(Clone, Copy, GpuType)]
struct FromEnd(usize);

#[gpu_fn]
impl<T> Index<FromEnd> for [T] {
    type Output = T;
    fn index(&self, FromEnd(k): FromEnd) -> &T {
        &self[self.len() - 1 - k]
    }
}

#[test]
fn arrays_and_slices_take_an_index_of_the_users() {
    let (pair, pairs, long, axes) = ([5u32, 6], vec![[1u32, 2]; 3], [7u64; 40], [Axis::X, Axis::Y, Axis::Y]);
    agree!(3, |i| (
        pair[axes[i]],
        pairs[i][Axis::X],
        pairs[..][FromEnd(i)][0],
        long.as_slice()[FromEnd(i)],
        [1, 2, 3][FromEnd(i)]
    ));
    change_alike!(3000, counts = [0u32; 2], pairs = vec![[1u32, 2]; 3000]; |i| {
        counts[axes[i % 3]] += 1;
        pairs[i][Axis::Y] = pairs[i][Axis::X] + i as u32;
    });
}

macro_rules! row_with_unmarked_index_mut {
    ($name:ident, |$this:ident| $effect:expr) => {
        #[derive(Clone, Copy, Debug, PartialEq, GpuType)]
        struct $name([i32; 2], bool);
        #[gpu_fn]
        impl Index<usize> for $name {
            type Output = i32;
            fn index(&self, k: usize) -> &i32 {
                &self.0[k - 1]
            }
        }
        impl IndexMut<usize> for $name {
            fn index_mut(&mut self, k: usize) -> &mut i32 {
                let $this = &mut *self;
                $effect;
                &mut self.0[k - 1]
            }
        }
    };
}

#[test]
fn an_unmarked_impl_is_named_only_where_it_matters() {
    row_with_unmarked_index_mut!(Plain, |_this| ());
    change_alike!(2, rows = [Plain([0; 2], false); 2]; |i| rows[i][i + 1] = 5);

    row_with_unmarked_index_mut!(Dirty, |this| this.1 = true);
    let rows = [Dirty([3; 2], false); 2];
    agree!(2, |i| rows[i][1]);
    assert_refused("IndexMut<usize> for", || change_alike!(2, rows = rows; |i| rows[i][1] = 5));

    #[derive(Clone, Copy, GpuType)]
    struct Wrapper(Item);
    impl Deref for Wrapper {
        type Target = Item;
        fn deref(&self) -> &Item {
            &self.0
        }
    }
    let wrappers = [Wrapper(ITEM); 2];
    agree!(2, |i| wrappers[i].0.id);
    assert_refused("Wrapper needs #[gpu_fn]", || agree!(2, |i| wrappers[i].id));
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
enum Failure {
    Small(u8),
    Even,
}

#[gpu_fn]
impl From<u8> for Failure {
    fn from(code: u8) -> Self {
        Self::Small(code + 1)
    }
}

#[gpu_fn]
impl TryFrom<usize> for Axis {
    type Error = Failure;
    fn try_from(k: usize) -> Result<Self, Self::Error> {
        if k % 2 == 1 { Ok(Self::Y) } else { Err(Failure::Even) }
    }
}

#[gpu_fn]
fn positive(x: usize) -> Result<usize, u8> {
    if x > 0 { Ok(x) } else { Err(4) }
}

#[gpu_fn]
fn axis(x: usize) -> Result<u8, Failure> {
    Ok(Axis::try_from(positive(x)?)? as u8)
}

#[test]
fn a_question_mark_converts_its_error() {
    agree!(3, |i| (axis(i).ok(), axis(i).err()));
    agree!(2, |i| (|| -> Result<usize, i64> { Ok(positive(i)? + 1) })().map_or_else(|e| e, |x| x as i64));
}

#[test]
#[allow(clippy::non_canonical_clone_impl, clippy::clone_on_copy)]
fn a_clone_that_does_more_than_copy_is_named_only_where_it_runs() {
    #[derive(Copy, Debug, PartialEq, GpuType)]
    struct Generation(u32);
    impl Clone for Generation {
        fn clone(&self) -> Self {
            Self(self.0.wrapping_add(1))
        }
    }
    let all = [Generation(1), Generation(5)];
    agree!(2, |i| all[i].0);
    assert_refused("Generation` does more than copy", || agree!(2, |i| all[i].clone().0));
    assert_refused("Generation` does more than copy", || {
        agree!(2, |i| all.iter().cloned().nth(i).unwrap().0)
    });
}

#[test]
fn a_field_is_assigned_behind_any_index() {
    let (width, order, mut cells) = (2, [1u8, 0], [(0, [(0, 0); 2]); 4]);
    gpu_for!((0..2usize, 0..width), |y, x| {
        cells[y * width + x].0 = y + x;
        cells[usize::from(order[y]) * width + x].1[(x + 1) % 2].1 = 7;
    });
    assert_eq!(
        cells.map(|(sum, parts)| (sum, parts[0].1, parts[1].1)),
        [(0, 0, 7), (1, 7, 0), (1, 0, 7), (2, 7, 0)]
    );
}
