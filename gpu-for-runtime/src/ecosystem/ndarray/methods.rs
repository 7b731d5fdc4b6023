//! The methods of ndarray's arrays and views.

use std::marker::PhantomData;

use ndarray::iter::{AxisIter, Iter, IterMut, Lanes, LanesIter};
use ndarray::{
    ArrayBase, ArrayRef, ArrayView, ArrayView1, ArrayViewMut, ArrayViewMut1, Data, DataMut, Ix1, Ix2,
};
use ndarray::{LinalgScalar, NdIndex};
use num_traits::Zero;

use super::{Axial, Fixed, Point, Seen};
use crate::library::needs::Needs;
use crate::library::{DeviceIterator, Iterable};
use crate::link::foreign::Operand;
use crate::link::types::{GpuType, prelude_types};
use crate::link::{Callee, Linker};
use crate::model::Ty;

/// A slice may have a method of this name, but what the macros know of that does not hold.
#[derive(Debug)]
pub struct Strided;

impl Needs for Strided {
    fn link(_: &mut Linker, callee: &mut Callee) {
        callee.is_std = false;
    }
}

/// It adds up `T`s with the prelude's operators.
#[derive(Debug)]
pub struct Adds<T>(PhantomData<T>);

impl<T: GpuType> Needs for Adds<T> {
    fn link(linker: &mut Linker, callee: &mut Callee) {
        Strided::link(linker, callee);
        let number = Operand::of::<T>(linker);
        let mut has = |operator| linker.foreign_operator(operator, [number.clone(), number.clone()]);
        let multiplies = callee.function.ends_with("dot");
        if matches!(number.ty, Ty::Defined(_)) && !(has("Add") && (!multiplies || has("Mul"))) {
            let name = std::any::type_name::<T>();
            linker.refuse(format!(
                "ndarray's `sum` and `dot` take only numbers; write a `fold` over the `{name}`s"
            ));
        }
    }
}

/// The methods that an `ArrayRef` has from what it derefs to, where the table can name them.
#[allow(missing_docs)]
pub trait Shaped<D: Fixed> {
    fn layout(&self) -> &[usize];

    #[inline(always)]
    fn shape(&self) -> &[usize] {
        self.layout()
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.layout().iter().product()
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn dim(&self) -> D::Pattern {
        let mut lens = D::default();
        (0..D::RANK).for_each(|axis| lens[axis] = self.layout()[axis]);
        lens.into_pattern()
    }

    #[inline(always)]
    fn nrows(&self) -> usize {
        self.layout()[0]
    }

    #[inline(always)]
    fn ncols(&self) -> usize {
        self.layout()[1]
    }
}

impl<T, D: Fixed> Shaped<D> for ArrayRef<T, D> {
    #[inline(always)]
    fn layout(&self) -> &[usize] {
        &AsRef::<ndarray::LayoutRef<T, D>>::as_ref(self).shape()[..D::RANK]
    }
}

family! {
    mod shaped = "ndarray's arrays", "strided_";
    trait[T, D: Fixed] as Twins<T, D>: [Shaped<D>];
    impl[T: GpuType, D: Fixed] for ArrayRef<T, D>;
    rows {
        fn len(&self) -> usize;
        fn is_empty(&self) -> bool;
        fn dim(&self) -> D::Pattern;
        fn shape(&self) -> &[usize];
        fn get[I: NdIndex<D> + Point<D>](&self, index: I) -> Option<&T> => {Strided};
        fn get_mut[I: NdIndex<D> + Point<D>](&mut self, index: I) -> Option<&mut T> => {Strided} is("strided_get");
        fn view(&self) -> ArrayView<'_, T, D>;
        fn iter(&self) -> Iter<'_, T, D> => {Strided};
        fn iter_mut(&mut self) -> IterMut<'_, T, D> => {Strided} is("strided_iter");
        fn sum(&self) -> T where [T: GpuType + Zero] => {Adds<T>} panics, loops;
    }
}

family! {
    mod vector = "ndarray's arrays with one axis", "strided_";
    trait[T] as Twins<T>: [];
    impl[T: GpuType] for ArrayRef<T, Ix1>;
    rows {
        fn dot(&self, other: &ArrayRef<T, Ix1>) -> T where [T: GpuType + LinalgScalar] => {Adds<T>} panics, loops;
    }
}

family! {
    mod matrix = "ndarray's arrays with two axes", "strided_";
    trait[T] as Twins<T>: [Shaped<Ix2>];
    impl[T: GpuType] for ArrayRef<T, Ix2>;
    rows {
        fn nrows(&self) -> usize;
        fn ncols(&self) -> usize;
        fn row(&self, index: usize) -> ArrayView1<'_, T> => panics;
        fn row_mut(&mut self, index: usize) -> ArrayViewMut1<'_, T> => is("strided_row"), panics;
        fn column(&self, index: usize) -> ArrayView1<'_, T> => panics;
        fn column_mut(&mut self, index: usize) -> ArrayViewMut1<'_, T> => is("strided_column"), panics;
        fn rows(&self) -> Lanes<'_, T, Ix1>;
        fn columns(&self) -> Lanes<'_, T, Ix1>;
        fn outer_iter(&self) -> AxisIter<'_, T, Ix1> => is("strided_rows");
    }
}

prelude_types! {
    [T: GpuType, D: Fixed] Iter<'_, T, D> where T => Ty::Prelude("StridedIter", vec![T.into(), D::RANK.into()]);
    [T: GpuType, D: Fixed] IterMut<'_, T, D> where T => Ty::Prelude("StridedIter", vec![T.into(), D::RANK.into()]);
    [T: GpuType] Lanes<'_, T, Ix1> where T => Ty::Prelude("Lanes", vec![T.into()]);
    [T: GpuType] AxisIter<'_, T, Ix1> where T => Ty::Prelude("Lanes", vec![T.into()]);
    [T: GpuType] LanesIter<'_, T, Ix1> where T => Ty::Prelude("Lanes", vec![T.into()]);
}

impl<T, D: Fixed> DeviceIterator for Iter<'_, T, D> {}
impl<T, D: Fixed> DeviceIterator for IterMut<'_, T, D> {}
impl<T> DeviceIterator for AxisIter<'_, T, Ix1> {}
impl<T> DeviceIterator for LanesIter<'_, T, Ix1> {}

impl<T> Iterable for Lanes<'_, T, Ix1> {}
impl<T, D: Fixed> Iterable for ArrayView<'_, T, D> {}
impl<T, D: Fixed> Iterable for ArrayViewMut<'_, T, D> {}
impl<T, D: Fixed> Iterable for &ArrayRef<T, D> {}
impl<T, D: Fixed> Iterable for &mut ArrayRef<T, D> {}
impl<S: Data, D: Fixed> Iterable for &ArrayBase<S, D> {}
impl<S: DataMut, D: Fixed> Iterable for &mut ArrayBase<S, D> {}
impl<A: Axial + ?Sized> Iterable for &Seen<A> {}
