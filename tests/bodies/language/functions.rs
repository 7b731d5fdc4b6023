//! `#[gpu_fn]` on functions, impl blocks, operators and traits.

use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

use gpu_for::prelude::*;

use crate::harness::{assert_refused, catch_panic};

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Vector<T, const N: usize>([T; N]);

#[gpu_fn]
impl<T: GpuType + Default + Add<Output = T> + Mul<Output = T>, const N: usize> Vector<T, N> {
    const LEN: usize = N;

    fn splat(value: T) -> Self {
        Self([value; N])
    }

    fn dot(&self, other: &Self) -> T {
        (0..Self::LEN).fold(T::default(), |sum, k| sum + self.0[k] * other.0[k])
    }

    // These share their names with methods of std.
    fn map<U: GpuType>(self, change: impl Fn(T) -> U) -> Vector<U, N> {
        Vector(std::array::from_fn(|k| change(self.0[k])))
    }

    fn len(self) -> T {
        self.dot(&self)
    }
}

#[gpu_fn]
impl<T: GpuType + Add<Output = T>, const N: usize> Add for Vector<T, N> {
    type Output = Self;
    fn add(mut self, other: Self) -> Self::Output {
        for k in 0..N {
            self.0[k] = self.0[k] + other.0[k];
        }
        self
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, GpuType)]
struct Dual {
    value: f64,
    slope: f64,
}

#[gpu_fn]
impl Add for Dual {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, slope: self.slope + other.slope }
    }
}

#[gpu_fn]
impl Mul for Dual {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self { value: self.value * other.value, slope: self.value * other.slope + self.slope * other.value }
    }
}

#[gpu_fn]
impl<'a> Mul<f64> for &'a Dual {
    type Output = Dual;
    fn mul(self, by: f64) -> Dual {
        *self * Dual::from(by)
    }
}

#[gpu_fn]
impl Neg for Dual {
    type Output = Self;
    fn neg(self) -> Self {
        &self * -1.0
    }
}

#[gpu_fn]
impl AddAssign<f64> for Dual {
    fn add_assign(&mut self, by: f64) {
        self.value += by;
    }
}

#[gpu_fn]
impl From<f64> for Dual {
    fn from(value: f64) -> Self {
        Self { value, slope: 0.0 }
    }
}

#[gpu_fn]
impl Index<usize> for Dual {
    type Output = f64;
    fn index(&self, order: usize) -> &f64 {
        if order == 0 { &self.value } else { &self.slope }
    }
}

#[gpu_fn]
impl IndexMut<usize> for Dual {
    fn index_mut(&mut self, order: usize) -> &mut f64 {
        if order == 0 { &mut self.value } else { &mut self.slope }
    }
}

#[gpu_fn]
trait Solid {
    const SIDES: u32;
    fn volume(&self) -> f32;
    fn mass(&self, density: f32) -> f32 {
        self.volume() * density + Self::SIDES as f32
    }
}

#[gpu_fn]
impl Solid for f32 {
    const SIDES: u32 = 6;
    fn volume(&self) -> f32 {
        self.powi(3)
    }
}

#[gpu_fn]
impl Solid for Dual {
    const SIDES: u32 = 0;
    fn volume(&self) -> f32 {
        self.value as f32
    }
    fn mass(&self, _: f32) -> f32 {
        -self.volume()
    }
}

#[gpu_fn]
fn heavier<A: Solid, B>(a: A, b: &B) -> f32
where
    B: Solid,
{
    a.mass(2.0).max(B::mass(b, 3.0))
}

#[gpu_fn]
fn horner<T: GpuType + Add<Output = T> + Mul<Output = T>, const N: usize>(coefficients: [T; N], x: T) -> T {
    coefficients.into_iter().reduce(|sum, next| sum * x + next).unwrap()
}

#[gpu_fn]
fn repeated<const TIMES: usize, F: FnMut(u32) -> u32>(mut step: F, (start, extra): (u32, u32)) -> u32 {
    (0..TIMES).fold(start, |x, _| step(x)) + extra
}

#[gpu_fn]
fn mean(items: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = items.fold((0.0, 0), |(sum, count), item| (sum + item, count + 1));
    sum / count as f32
}

#[gpu_fn]
fn give_up(code: usize) -> ! {
    panic!("gave up on {code}")
}

#[gpu_fn]
fn twice(x: u32) -> u32 {
    x * 2
}

#[test]
fn generic_methods_and_operators() {
    agree!(3, |i| {
        let v = Vector([1.0, 2.0, i as f32]) + Vector::splat(0.5);
        let whole = v.map(|x| x as i64 * 3);
        (v.len(), whole.dot(&whole), Vector::<u8, 2>::splat(i as u8) + Vector([1, 2]))
    });
}

#[test]
fn operators_of_every_shape() {
    agree!(3, |i| {
        let x = Dual { value: i as f64, slope: 1.0 };
        let mut y = -horner([2.0.into(), Dual::from(3.0), x], x);
        y += 0.5;
        y[1] *= 2.0;
        let by_reference = &y;
        (y, &y * 2.0, by_reference[i % 2], horner([1, 2, 3], i), Vector([x, y]).len())
    });
}

#[test]
fn own_indexing_reaches_into_written_elements() {
    let (mut owned, mut shared) = (vec![Dual { value: 1.0, slope: 2.0 }; 5000], [Dual::default(); 2]);
    gpu_for!(0..5000, |i| {
        owned[i][i % 2] = owned[i][1] * 10.0;
        owned[i][0] /= 2.0;
        shared[i % 2][1] += 1.0;
    });
    assert_eq!(owned[..2], [Dual { value: 10.0, slope: 2.0 }, Dual { value: 0.5, slope: 20.0 }]);
    assert_eq!(shared, [Dual { value: 0.0, slope: 2500.0 }; 2]);
}

#[gpu_fn]
impl std::iter::Sum for Dual {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(Self::default(), |sum, item| sum + item)
    }
}

#[gpu_fn]
impl<'a> std::iter::Product<&'a Self> for Dual {
    fn product<I>(items: I) -> Self
    where
        I: Iterator<Item = &'a Self>,
    {
        let mut product = Self::from(1.0);
        for item in items {
            product = product * *item;
        }
        product
    }
}

#[test]
fn own_sums_and_products() {
    let duals = vec![Dual { value: 2.0, slope: 1.0 }, Dual { value: -3.0, slope: 0.5 }];
    agree!(3, |i| (duals[..i].iter().map(|dual| -*dual).sum::<Dual>(), duals[..i].iter().product::<Dual>()));
}

#[test]
fn traits_and_their_defaults() {
    agree!(3, |i| {
        let (cube, dual) = (i as f32, Dual::from(i as f64));
        (
            cube.mass(0.5),
            dual.mass(0.5),
            heavier(cube, &dual),
            heavier(dual, &cube),
            <f32 as Solid>::volume(&cube),
        )
    });
}

#[test]
fn closures_iterators_and_paths_as_arguments() {
    let data = vec![1.0f32, 2.0, 6.0];
    agree!(3, |i| {
        let mut calls = 0;
        let counting = |x| {
            calls += 1;
            twice(x)
        };
        let grown = repeated::<3, _>(counting, (i as u32, 1));
        let checked = if i < 5 { i } else { give_up(i) };
        (
            grown,
            calls,
            checked,
            mean(data[i..].iter().copied()),
            [1, i as u32].map(twice),
            data.iter().copied().fold(0.0, f32::max),
        )
    });
}

#[test]
fn loops_in_generic_functions() {
    fn squares<T: GpuType + Mul<Output = T>>(items: &mut [T]) {
        gpu_for!(0..items.len(), |i| items[i] = items[i] * items[i]);
    }
    let (mut integers, mut floats, mut duals) = ([3u8], [1.5f32], [Dual { value: 3.0, slope: 1.0 }]);
    squares(&mut integers);
    squares(&mut floats);
    squares(&mut duals);
    assert_eq!((integers, floats, duals), ([9], [2.25], [Dual { value: 9.0, slope: 6.0 }]));
}

#[gpu_fn]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[gpu_fn]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

#[test]
fn what_only_linking_shows_is_named_at_the_first_launch() {
    let mut out = [0u32];
    assert_refused("no recursion, but it calls `is_even`", || {
        gpu_for!(0..1, |i| out[i] = is_even(4) as u32);
        assert_eq!(out, [1]);
    });

    fn twice(x: u32) -> u32 {
        x
    }
    let hidden = catch_panic(|| gpu_for!(0..1, |i| out[i] = twice(4)));
    assert!(hidden.message.contains("twice` needs #[gpu_fn]"), "{hidden:?}");

    #[derive(Clone, Copy, GpuType)]
    struct Unmarked(u8);
    impl Neg for Unmarked {
        type Output = Self;
        fn neg(self) -> Self {
            self
        }
    }
    fn negate<T: GpuType + Neg<Output = T>>(items: &mut [T]) {
        gpu_for!(0..1, |i| items[i] = -items[i]);
    }
    assert_refused("Unmarked` needs #[gpu_fn]", || negate(&mut [Unmarked(1)]));
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Matrix<const N: usize>([[i32; N]; N]);

#[gpu_fn]
impl<const N: usize> Index<(usize, usize)> for Matrix<N> {
    type Output = i32;
    fn index(&self, (row, column): (usize, usize)) -> &i32 {
        &self.0[row][column]
    }
}

impl<const N: usize> IndexMut<(usize, usize)> for Matrix<N> {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut i32 {
        &mut self.0[row][column]
    }
}

#[gpu_fn]
impl<const N: usize> Index<usize> for Matrix<N> {
    type Output = [i32];
    fn index(&self, row: usize) -> &[i32] {
        &self.0[row]
    }
}

#[gpu_fn]
impl<const N: usize> Matrix<N> {
    fn trace(&self) -> i32 {
        (0..N).map(|k| self[(k, k)]).sum()
    }

    fn add_first_row_to_diagonal(&mut self) {
        for k in 0..N {
            self[(k, k)] += self[0][k];
        }
    }
}

#[test]
fn indexing_follows_references() {
    let mut matrices = [Matrix([[1, 2], [3, 4]]), Matrix([[5, 6], [7, 8]])];
    gpu_for!(0..2, |i| {
        (&mut matrices[i]).add_first_row_to_diagonal();
        (&mut matrices[i])[(1, 0)] = matrices[i].trace();
    });
    assert_eq!(matrices, [Matrix([[2, 2], [8, 6]]), Matrix([[10, 6], [24, 14]])]);
}

#[gpu_fn]
fn at_both_ends(f: impl Fn(usize) -> usize) -> [[usize; 1]; 2] {
    [[f(0)], [f(1)]]
}

#[test]
fn a_place_may_contain_a_closure() {
    agree!(3, |i| {
        let mut counts = [1, 2, 3, 4];
        counts[at_both_ends(|end| i + end)[1][0]] += 10 * i;
        (counts, [i, 7].map(|x| x + 1)[0])
    });
}

#[test]
fn an_operator_can_be_named_by_its_trait() {
    agree!(4, |i| {
        let dual = Dual { value: i as f64, slope: 1.0 };
        ([dual; 3].into_iter().reduce(Add::add), (1..=i).fold(1, Mul::mul), std::ops::Sub::sub(10 + i, 2 + 1))
    });
}
