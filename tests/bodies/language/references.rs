//! References, sub-slices, and temporaries that must outlive their expression.

use gpu_for::prelude::*;

#[derive(Clone, Copy, Debug, GpuType)]
struct Cell {
    charge: i32,
    path: [i32; 3],
}

#[gpu_fn]
impl Cell {
    fn new(charge: i32) -> Self {
        Self { charge, path: [charge, charge + 1, charge + 2] }
    }

    fn path(&self) -> &[i32] {
        &self.path
    }

    fn bump(&mut self, by: i32) -> i32 {
        self.charge += by;
        self.charge
    }
}

#[gpu_fn]
fn larger<'a>(a: &'a mut i32, b: &'a mut i32) -> &'a mut i32 {
    if *a > *b { a } else { b }
}

#[gpu_fn]
fn primes() -> &'static [i32] {
    &[2, 3, 5]
}

#[gpu_fn]
fn total(items: &[i32]) -> i32 {
    items.iter().sum()
}

#[gpu_fn]
fn scale_row(grid: &mut [i32], row: usize, by: i32) {
    grid[row * 2..][..2].iter_mut().for_each(|item| *item *= by);
}

#[test]
fn references_to_locals() {
    agree!(4, |i| {
        let (mut a, mut b) = (i as i32, 2);
        *larger(&mut a, &mut b) += 10;
        let twice = &&a;
        let mut cell = Cell::new(**twice);
        let before = cell.charge + cell.bump(3) + cell.charge;
        let own = cell.bump(cell.charge);
        let (front, back) = cell.path.split_at_mut(1);
        std::mem::swap(&mut front[0], &mut back[1]);
        let flag = &(i > 1);
        (a, b, before, own, cell, *twice + &b, !flag, flag & true)
    });
}

#[test]
fn temporaries_live_as_long_as_in_rust() {
    let data = vec![7, 8];
    agree!(4, |i| {
        let k = i as i32;
        let fallback = data.get(i).unwrap_or(&-1);
        let chosen: &[i32] = if i % 2 == 0 { &[k, k + 1] } else { &[k, k, k] };
        let inner = &Cell::new(k).path;
        let literals = [10, 20, 30].iter();
        let mut sum = 0;
        for item in Cell::new(k * 2).path() {
            sum = sum * 10 + item;
        }
        let split = Cell::new(k)
            .path()
            .iter()
            .map(|item| {
                let doubled = item * 2;
                doubled + 1
            })
            .sum::<i32>();
        let rows: [&[i32]; 2] = [&[k], &data];
        (
            *fallback,
            total(chosen),
            total(inner),
            literals.sum::<i32>(),
            sum,
            split,
            primes()[i % 3],
            total(rows[i % 2]),
            b"abcd"[i],
        )
    });
}

#[test]
fn elements_and_rows_of_written_arrays() {
    let mut cells: Vec<Cell> = (0..3).map(Cell::new).collect();
    let (mut grid, mut rows, mut whole) = (vec![1; 9], vec![[0u8; 4]; 3], vec![1, 2, 3, 4, 5, 6]);
    let shared = &mut whole[..];
    gpu_for!(0..3, |i| {
        (&mut cells[i]).bump(10);
        let cell = &mut cells[i];
        cell.path[i] = -cell.charge;
        cells[i].path[2] /= 2;
        grid[i * 3..(i + 1) * 3].fill(i as i32);
        grid[i * 3..][..3][1] += 7;
        let row = &mut grid[i * 3..=i * 3 + 2];
        row.swap(0, 1);
        rows[i][1..].copy_from_slice(&[1, 2, i as u8]);
        rows[i][0] = rows[i].iter().sum();
        scale_row(&mut *shared, i, shared_factor(i));
    });
    assert_eq!(
        cells.iter().map(|cell| cell.path).collect::<Vec<_>>(),
        [[-10, 1, 1], [1, -11, 1], [2, 3, -6]]
    );
    assert_eq!(grid, [7, 0, 0, 8, 1, 1, 9, 2, 2]);
    assert_eq!(rows, [[3, 1, 2, 0], [4, 1, 2, 1], [5, 1, 2, 2]]);
    assert_eq!(whole, [1, 2, 6, 8, 15, 18]);
}

#[test]
fn results_are_coerced_as_in_rust() {
    #[gpu_fn]
    fn whole(cell: &mut Cell) -> &mut [i32; 3] {
        &mut cell.path
    }
    agree!(2, |i| {
        let mut cell = Cell::new(i as i32);
        let sum = total(whole(&mut cell));
        let negated: i32 = -cell.path.first().unwrap();
        (sum, negated)
    });
}

#[test]
fn a_mutable_reference_can_be_passed_for_reading() {
    let (slice, array, vec) = (&mut [1, 2][..], &mut [3, 4], &mut vec![5, 6]);
    agree!(2, |i| total(slice) + total(array) * total(vec) + slice[i]);
}

#[gpu_fn]
const fn shared_factor(row: usize) -> i32 {
    row as i32 + 1
}

#[test]
fn a_move_closure_writes_to_the_captured_array() {
    let (mut out, step) = (vec![0; 64], 3);
    gpu_for!(0..64, |i| [1, 2].into_iter().for_each(move |k| out[i] += k * step));
    assert_eq!(out, [9; 64]);
}
