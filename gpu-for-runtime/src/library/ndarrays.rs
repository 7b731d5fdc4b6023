//! What a body can ask about the shape of one of ndarray's arrays.

use ndarray::{ArrayRef, Dimension, Ix2};

use crate::ecosystem::ndarray::{Fixed, Lengths};

/// An array that is read, or one that is written.
#[allow(missing_docs)]
pub trait Shaped {
    type Axes: Fixed;

    fn axes(&self) -> Self::Axes;

    #[inline(always)]
    fn len(&self) -> usize {
        self.axes().size()
    }
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
    #[inline(always)]
    fn dim(&self) -> <Self::Axes as Dimension>::Pattern {
        self.axes().into_pattern()
    }
    #[inline(always)]
    fn nrows(&self) -> usize {
        self.axes()[0]
    }
    #[inline(always)]
    fn ncols(&self) -> usize {
        self.axes()[1]
    }
}

impl<T, D: Fixed> Shaped for ArrayRef<T, D> {
    type Axes = D;
    #[inline(always)]
    fn axes(&self) -> D {
        self.raw_dim()
    }
}

impl<D: Fixed> Shaped for Lengths<D> {
    type Axes = D;
    #[inline(always)]
    fn axes(&self) -> D {
        self.raw_dim()
    }
}

family! {
    mod shaped = "ndarray's arrays", "strided_";
    trait: [Shaped];
    impl[T, D: Fixed] for ArrayRef<T, D>;
    impl[D: Fixed] for Lengths<D>;
    rows {
        fn len(&self) -> usize;
        fn is_empty(&self) -> bool;
        fn dim(&self) -> <Self::Axes as Dimension>::Pattern;
    }
}

family! {
    mod matrix = "ndarray's arrays with two axes", "strided_";
    trait: [Shaped];
    impl[T] for ArrayRef<T, Ix2>;
    impl[] for Lengths<Ix2>;
    rows {
        fn nrows(&self) -> usize;
        fn ncols(&self) -> usize;
    }
}
