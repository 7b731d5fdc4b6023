//! Generic code needs no bounds but those that Rust asks for.

use std::ops::{Add, Mul};

use gpu_for::prelude::*;

#[derive(Clone, Copy, Debug, GpuType)]
struct Hit(u32);

#[gpu_fn]
fn widened_sum<T: From<u8> + Add<Output = T> + GpuType>(bytes: impl Iterator<Item = u8>) -> T {
    bytes.fold(T::from(0), |sum, byte| sum + T::from(byte))
}

#[gpu_fn]
fn repeated<const N: usize>(step: &impl Fn(u32) -> u32, x: &mut u32) {
    (0..N).for_each(|_| *x = step(*x));
}

#[gpu_fn]
impl Hit {
    fn after<const N: usize>(&self, step: impl Fn(u32) -> u32) -> u32 {
        let mut x = self.0;
        repeated::<N>(&step, &mut x);
        x
    }
}

#[gpu_fn]
trait Scored: Copy {
    type Score: Ord + Add<Output = Self::Score> + Copy;
    type Rank: PartialOrd;

    fn score(&self) -> Self::Score;
    fn rank(&self) -> Self::Rank;

    fn best_of<const TIMES: usize>(&self, others: impl Iterator<Item = Self>) -> Self::Score {
        let best = others.fold(self.score(), |best, other| best.max(other.score()));
        (1..TIMES).fold(best, |sum, _| sum + best)
    }
}

#[gpu_fn]
impl Scored for Hit {
    type Score = u32;
    type Rank = (bool, u32);

    fn score(&self) -> u32 {
        self.0 % 10
    }
    fn rank(&self) -> (bool, u32) {
        (self.0 % 2 == 0, self.0)
    }
}

#[test]
fn a_turbofish_leaves_out_impl_trait() {
    let bytes = vec![200u8; 12];
    agree!(3, |i| widened_sum::<u32>(bytes[i..][..4].iter().copied()) / 4);
    agree!(3, |i| Hit(i as u32).after::<3>(|x| 2 * x + i as u32));
    agree!(3, |i| Hit(4).best_of::<2>((0..3 * i as u32).map(|k| Hit(k))));
}

trait Measured {
    type Unit;
}

impl Measured for Hit {
    type Unit = f32;
}

#[gpu_fn]
fn better<T: Scored>(a: T, b: T) -> T {
    if b.rank() > a.rank() { b } else { a }
}

#[gpu_fn]
fn shorter<M: Measured>(a: M::Unit, b: <M as Measured>::Unit) -> M::Unit
where
    M::Unit: PartialOrd,
{
    if a < b { a } else { b }
}

#[gpu_fn]
fn square_exceeds<T: Mul + Copy>(a: T, b: T) -> bool
where
    T::Output: PartialOrd,
{
    let square = a * a;
    square > b * b
}

#[gpu_fn]
fn is_rising<I: Iterator>(mut items: I) -> bool
where
    I::Item: PartialOrd,
{
    items.next() < items.next()
}

#[test]
fn associated_types_need_no_bound() {
    let values = vec![3, 1, 4, 1, 5];
    agree!(4, |i| better(Hit(i as u32), Hit(1)));
    agree!(4, |i| shorter::<Hit>(i as f32, 1.5));
    agree!(4, |i| square_exceeds(i as i32, -2));
    agree!(4, |i| is_rising(values[i..].iter()));
}

#[gpu_fn]
trait Extent {
    type Unit;

    fn extent(&self) -> Self::Unit;
}

#[gpu_fn]
trait Shape<By: GpuType>: Extent<Unit = u32> {
    fn grow(&mut self, by: By) -> &u32;

    fn area(&self) -> u32 {
        self.extent() * self.extent()
    }
}

#[gpu_fn]
impl Extent for Hit {
    type Unit = u32;

    fn extent(&self) -> u32 {
        self.0
    }
}

#[gpu_fn]
impl<T: Extent<Unit = u32> + GpuType> Extent for [T] {
    type Unit = u32;

    fn extent(&self) -> u32 {
        self.iter().map(|item| item.extent()).sum()
    }
}

#[gpu_fn]
impl Extent for &Hit {
    type Unit = bool;

    fn extent(&self) -> bool {
        self.0 > 1
    }
}

#[gpu_fn]
impl Shape<u8> for Hit {
    fn grow(&mut self, by: u8) -> &u32 {
        self.0 += by as u32;
        &self.0
    }
}

#[test]
fn a_marked_trait_can_be_dyn() {
    let hits = vec![Hit(1), Hit(2), Hit(3)];
    let mut shape: Box<dyn Shape<u8>> = Box::new(hits[0]);
    assert_eq!((*shape.grow(2), shape.area()), (3, 9));
    agree!(3, |i| {
        let mut hit = hits[i];
        (*hit.grow(4), hit.area(), Extent::extent(&hit), (&&hits[i]).extent())
    });
    agree!(3, |i| (hits[i..].extent(), hits.extent(), [hits[i]; 2].extent()));
}
