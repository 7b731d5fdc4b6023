//! Arrays with several axes. To the rest of the runtime each is a flat array, and a [`Grid`] says
//! where in it an index leads.

use std::ptr;

use crate::cpu::{ArrayView, Length, Views};
use crate::types::GpuType;

/// The most axes that an array can have.
pub const MOST_AXES: usize = 6;

/// The element at an index is number `origin + index · strides` of the flat array, which starts at
/// the lowest element and ends at the highest. No two elements of a written array coincide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Grid {
    pub rank: usize,
    pub origin: usize,
    pub lens: [usize; MOST_AXES],
    pub strides: [isize; MOST_AXES],
}

impl Grid {
    /// The C++ type of [`Self::words`].
    pub(crate) const CUDA_TYPE: &str = "GridWords";

    /// A grid with these lengths, and these strides in elements.
    #[inline]
    pub fn new(lens: &[usize], strides: &[isize]) -> Self {
        let mut grid = Self { rank: lens.len(), ..Self::default() };
        grid.lens[..lens.len()].copy_from_slice(lens);
        // The stride of an axis that is never stepped along may be anything.
        for axis in (0..lens.len()).filter(|&axis| lens[axis] > 1 && !lens.contains(&0)) {
            grid.strides[axis] = strides[axis];
            grid.origin += (lens[axis] - 1) * strides[axis].min(0).unsigned_abs();
        }
        grid
    }

    /// The number of valid indices.
    #[inline]
    pub fn count(&self) -> usize {
        self.lens[..self.rank].iter().product()
    }

    /// The length of the flat array.
    #[inline]
    pub fn extent(&self) -> usize {
        let reach = |axis: usize| (self.lens[axis] - 1) * self.strides[axis].unsigned_abs();
        if self.count() == 0 { 0 } else { (0..self.rank).map(reach).sum::<usize>() + 1 }
    }

    /// Whether the flat array may hold anything but the elements. Someone else may own the rest.
    pub fn has_gaps(&self) -> bool {
        self.packed() != *self
    }

    /// Whether index `k` is element `k` of the flat array.
    pub(crate) fn is_flat(&self) -> bool {
        self.rank == 1 && self.strides[0] == 1
    }

    /// The axes that lead to other elements, the one with the shortest stride first.
    fn stepped_axes(&self) -> impl Iterator<Item = usize> {
        let mut axes: [usize; MOST_AXES] = std::array::from_fn(|axis| axis);
        axes.sort_by_key(|&axis| self.strides[axis].unsigned_abs());
        axes.into_iter().filter(|&axis| self.strides[axis] != 0)
    }

    /// The same elements in the same order, with nothing between them.
    pub(crate) fn packed(&self) -> Self {
        let (mut strides, mut block) = (self.strides, 1);
        for axis in self.stepped_axes() {
            strides[axis] = block * strides[axis].signum();
            block *= self.lens[axis].cast_signed();
        }
        Self::new(&self.lens[..self.rank], &strides)
    }

    /// Visits the rows of [`Self::packed`] in order, with the first element, the step and the length
    /// of each in this grid.
    fn for_each_row(&self, mut visit: impl FnMut(usize, usize, usize)) {
        fn walk(axes: &[(usize, usize)], first: usize, visit: &mut impl FnMut(usize, usize, usize)) {
            match *axes {
                [] => visit(first, 1, 1),
                [(step, len)] => visit(first, step, len),
                [ref inner @ .., (step, len)] => (0..len).for_each(|k| walk(inner, first + k * step, visit)),
            }
        }
        let axes = self.stepped_axes().map(|axis| (self.strides[axis].unsigned_abs(), self.lens[axis]));
        walk(&axes.collect::<Vec<_>>(), 0, &mut visit);
    }

    /// What a kernel gets: the origin, and then the length and the stride of each axis.
    pub(crate) fn words(&self) -> [usize; 1 + 2 * MOST_AXES] {
        let mut words = [self.origin; _];
        for axis in 0..MOST_AXES {
            (words[1 + 2 * axis], words[2 + 2 * axis]) =
                (self.lens[axis], self.strides[axis].cast_unsigned());
        }
        words
    }
}

/// A packed copy of an array with gaps, for the device. If it may be written, dropping it copies it back.
pub(crate) struct Gathered<T> {
    pub elements: Vec<T>,
    home: Option<(*mut T, Grid)>,
}

impl<T: GpuType> Gathered<T> {
    /// # Safety
    /// The elements of `grid` from `lowest` can be read, and written if `written`, until this is dropped.
    pub unsafe fn new(lowest: *mut T, grid: Grid, written: bool) -> Self {
        let mut elements = Vec::with_capacity(grid.packed().extent());
        grid.for_each_row(|first, step, len| {
            // SAFETY: the caller's promise covers each element of a row.
            elements.extend((0..len).map(|k| unsafe { *lowest.add(first + k * step) }))
        });
        Self { elements, home: written.then_some((lowest, grid)) }
    }
}

impl<T> Drop for Gathered<T> {
    fn drop(&mut self) {
        let Some((lowest, grid)) = self.home else { return };
        let mut rest = &self.elements[..];
        grid.for_each_row(|first, step, len| {
            let row;
            (row, rest) = rest.split_at(len);
            for (k, element) in row.iter().enumerate() {
                // SAFETY: the promise of `new`, and the elements are `Copy`.
                unsafe { ptr::copy_nonoverlapping(element, lowest.add(first + k * step), 1) };
            }
        });
    }
}

/// How a written array is indexed.
pub trait Indexing {
    /// What the body sees on the CPU.
    type View<'a, T: GpuType, L: Length>: Views;

    /// # Safety
    /// For `'a`, the elements are borrowed exclusively: those of `grid` if there is one, and otherwise all.
    unsafe fn view<'a, T: GpuType, L: Length>(elements: *mut [T], grid: Option<Grid>)
    -> Self::View<'a, T, L>;
}

/// As a slice is.
#[derive(Debug)]
pub struct Flat;

impl Indexing for Flat {
    type View<'a, T: GpuType, L: Length> = ArrayView<'a, T, L>;

    #[inline(always)]
    unsafe fn view<'a, T: GpuType, L: Length>(elements: *mut [T], _: Option<Grid>) -> ArrayView<'a, T, L> {
        // SAFETY: the caller's promise.
        unsafe { ArrayView::new(elements) }
    }
}
