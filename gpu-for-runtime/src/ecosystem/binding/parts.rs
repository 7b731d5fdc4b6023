//! How a body reaches the parts of a value, whatever its fields are called.

use super::{Callee, Foreign, GpuType, Linker, SizedDeviceType, binding, prelude};
use crate::link::types::DeviceType;
use crate::link::{Receiver, never};
use crate::model::Ty;

/// A foreign type whose parts are `T`s. No position is checked.
#[binding(impl<T: GpuType, V: Foreign<Part = T>> Parts<T> for V;)]
pub trait Parts<T: GpuType>: Foreign<Part = T> {
    #[code(by_place("copy_part"))]
    fn part(&self, position: usize) -> T;

    #[code(by_place("borrow_part"))]
    fn part_mut(&mut self, position: usize) -> &mut T;

    #[code(prelude::<Self>(linker, "from_parts"))]
    fn from_parts<F: FnMut(usize) -> T>(part: F) -> Self;

    #[code(prelude::<Self>(linker, "count_rows"))]
    fn rows() -> usize;

    fn map_parts<F: FnMut(T) -> T>(&self, mut change: F) -> Self {
        Self::from_parts(|k| change(self.part(k)))
    }

    fn zip_parts<F: FnMut(T, T) -> T>(&self, other: &Self, mut join: F) -> Self {
        Self::from_parts(|k| join(self.part(k), other.part(k)))
    }

    /// From the first to the last.
    fn reduce_parts<F: FnMut(T, T) -> T>(&self, mut join: F) -> T {
        let mut total = self.part(0);
        for k in 1..Self::PARTS {
            total = join(total, self.part(k));
        }
        total
    }

    fn all_parts<F: FnMut(T) -> bool>(&self, mut holds: F) -> bool {
        let mut all = true;
        for k in 0..Self::PARTS {
            all &= holds(self.part(k));
        }
        all
    }
}

fn by_place(function: &str) -> Callee {
    Callee { receiver: Receiver::Place, ..Callee::plain(function.into()) }
}

/// Stands for a type that the linker knows only by its form (see [`Request::answer_for`](super::Request::answer_for)).
/// A body over these is compiled once for all shapes, where one over real types would be compiled for each.
#[derive(Clone, Copy, Debug)]
pub struct StandIn<const NUMBER: usize>;

// SAFETY: no value is ever made, and the device has the type that it stands for.
unsafe impl<const NUMBER: usize> DeviceType for StandIn<NUMBER> {
    fn cuda_type(linker: &mut Linker) -> Ty {
        linker.stand_in(NUMBER)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl<const NUMBER: usize> std::ops::$operator for StandIn<NUMBER> {
            type Output = Self;

            fn $method(self, _: Self) -> Self {
                never()
            }
        }
    )*};
}

arithmetic!(Add add, Mul mul);

/// [`Parts`] for a stand-in, whose own parts stand-in number 0 must stand for.
#[binding(impl<const NUMBER: usize> StandInParts for StandIn<NUMBER>;)]
pub trait StandInParts: DeviceType + Sized {
    #[code(by_place("copy_part"))]
    fn part(&self, position: usize) -> StandIn<0>;

    #[code(prelude::<Self>(linker, "from_parts"))]
    fn from_parts<F: FnMut(usize) -> StandIn<0>>(part: F) -> Self;

    #[code(prelude::<Self>(linker, "count_rows"))]
    fn rows() -> usize;

    #[code(by_place("only_part"))]
    fn only_part<Part: SizedDeviceType>(&self) -> Part;

    #[code(prelude::<Self>(linker, "around_part"))]
    fn around<Part: SizedDeviceType>(part: Part) -> Self;
}
