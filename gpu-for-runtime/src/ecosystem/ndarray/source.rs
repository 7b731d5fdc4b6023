//! ndarray's arrays at the start of a chain.

use ndarray::{ArcArray, Array, ArrayRef, ArrayView, ArrayViewMut, CowArray, Dimension, Ix2};

use super::elements::Seen;
use super::{Axial, Fixed};
use crate::capture::items::{InOrder, Sequence};
use crate::capture::source::{Elements, Matrix, References, Source, Values};

macro_rules! sources {
    ($($array:ty),* => $yields:ty) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, D: Dimension> Source for $array {
            type Yields = $yields;

            fn count(&self) -> usize {
                self.len()
            }
        }
    )*};
}
sources!(Array<T, D>, ArcArray<T, D>, CowArray<'_, T, D> => Values);
sources!(ArrayRef<T, D>, ArrayView<'_, T, D>, ArrayViewMut<'_, T, D> => References);

impl<T> Matrix for ArrayRef<T, Ix2> {
    fn gpu_for_rows(&self) -> (usize, usize, isize) {
        (self.nrows(), self.ncols(), self.strides()[1])
    }
}

impl<A: Axial + ?Sized> Sequence for Seen<A> {
    type Element = A::Item;
    const IS_FLAT: bool = false;

    fn in_order(&self) -> InOrder<'_, A::Item> {
        let array = self.elements();
        array.as_slice().map_or_else(|| InOrder::Copied(array.iter().copied().collect()), InOrder::Borrowed)
    }
}

/// The index that `iter` reaches after `number` others.
fn index<T, D: Fixed>(array: &ArrayRef<T, D>, mut number: usize) -> D {
    let mut index = array.raw_dim();
    for axis in (0..D::RANK).rev() {
        (number, index[axis]) = (number / index[axis], number % index[axis]);
    }
    index
}

impl<T, D: Fixed> Elements for ArrayRef<T, D> {
    type Element = T;

    fn element(&self, number: usize) -> &T {
        &self[index(self, number)]
    }

    fn element_mut(&mut self, number: usize) -> &mut T {
        let index = index(self, number);
        &mut self[index]
    }
}
