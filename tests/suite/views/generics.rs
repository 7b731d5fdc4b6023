//! Structs with parameters, and generic code over structs.

use std::ops::{Add, Mul};

use gpu_for::prelude::*;

use super::methods::Grid;
use super::numbers;

#[derive(Clone, PartialEq, GpuView)]
struct Matrix<T> {
    columns: usize,
    data: Vec<T>,
}

#[gpu_fn]
impl<T: GpuType + Default + Add<Output = T> + Mul<Output = T>> Matrix<T> {
    fn at(&self, i: usize, j: usize) -> T {
        self.data[i * self.columns + j]
    }

    fn row_by_column(&self, other: &Self, i: usize, j: usize) -> T {
        (0..self.columns).fold(T::default(), |sum, k| sum + self.at(i, k) * other.at(k, j))
    }

    #[gpu_fn(skip)]
    fn squared(&self) -> Vec<T> {
        let (n, mut data) = (self.columns, self.data.clone());
        gpu_for!((0..n, 0..n), |i, j| data[i * n + j] = self.row_by_column(self, i, j));
        data
    }
}

#[test]
fn a_generic_struct_serves_each_type() {
    assert_eq!(Matrix { columns: 2, data: vec![1u8, 2, 3, 4] }.squared(), [7, 10, 15, 22]);
    assert_eq!(Matrix { columns: 2, data: vec![0.5, 1.0, 2.0, 0.0] }.squared(), [2.25, 0.5, 1.0, 2.0]);
}

#[derive(GpuView)]
struct Strip<'a, T, const STEP: usize>
where
    T: Copy,
{
    values: &'a [T],
}

impl<T: GpuType, const STEP: usize> Strip<'_, T, STEP> {
    #[gpu_fn]
    fn nth_value(&self, k: usize) -> T {
        self.values[k * STEP]
    }
}

#[test]
fn lifetimes_and_constants_may_be_parameters() {
    let (values, mut out) = (numbers(90), vec![0; 30]);
    let (two, three) = (Strip::<_, 2> { values: &values }, Strip::<_, 3> { values: &values });
    like_serial! { out; 0..30, |k| out[k] = two.nth_value(k) * 1000 + three.nth_value(k); }
}

#[gpu_fn]
trait Field: GpuView {
    fn sample(&self, k: usize) -> u32;

    fn slope(&self, k: usize) -> u32 {
        self.sample(k + 1).abs_diff(self.sample(k))
    }

    #[gpu_fn(skip)]
    fn name(&self) -> String {
        "field".into()
    }
}

#[gpu_fn]
impl Field for Grid {
    fn sample(&self, k: usize) -> u32 {
        self.cells[k]
    }

    #[gpu_fn(skip)]
    fn name(&self) -> String {
        format!("grid of {}", self.cells.len())
    }
}

#[derive(GpuView)]
struct Scaled<F: GpuView> {
    inner: F,
    by: u32,
}

#[gpu_fn]
impl<F: Field> Field for Scaled<F> {
    fn sample(&self, k: usize) -> u32 {
        self.inner.sample(k) * self.by
    }
}

#[gpu_fn]
fn twice<F: Field + GpuView>(field: &F, k: usize) -> u32 {
    2 * field.slope(k)
}

fn roughness<F: Field>(field: &F) -> u32 {
    gpu_reduce!(0..99, 0, |k| field.slope(k) + twice(field, k), |a, b| a + b)
}

#[test]
fn traits_work_on_structs_with_arrays() {
    let grid = Grid::new(10, 10);
    let want: u32 = (0..99).map(|k| 3 * grid.slope(k)).sum();
    assert_eq!((roughness(&grid), grid.name()), (want, "grid of 100".into()));
    let scaled = Scaled { inner: Scaled { inner: grid, by: 2 }, by: 5 };
    assert_eq!((roughness(&scaled), scaled.name()), (10 * want, "field".into()));
}

#[test]
fn one_method_of_a_plain_type_can_be_marked() {
    #[derive(Clone, Copy, GpuType)]
    struct Celsius(f32);

    impl Celsius {
        #[gpu_fn]
        fn new(kelvin: f32) -> Self {
            Celsius(kelvin - Self::freezing())
        }

        #[gpu_fn]
        fn freezing() -> f32 {
            273.0
        }

        #[gpu_fn]
        fn warm(&mut self) {
            self.0 += 1.0;
        }

        fn describe(self) -> String {
            format!("{} °C", self.0)
        }
    }

    let mut out = vec![Celsius(0.0); 3];
    gpu_for!(0..3, |k| {
        out[k] = Celsius::new(273.0 + k as f32);
        (&mut out[k]).warm();
    });
    assert_eq!(out[2].describe(), "3 °C");
}
