//! Arrays with several axes. To the rest of the runtime each is a flat array, and a [`StrideShape`] says
//! where in it an index leads.

use super::Ty;

/// The most axes that an array can have.
pub const MOST_AXES: usize = 6;

/// The element at an index is number `origin + index · strides` of the flat array, which starts at
/// the lowest element and ends at the highest. No two elements of a written array coincide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct StrideShape {
    pub rank: usize,
    pub origin: usize,
    pub lens: [usize; MOST_AXES],
    pub strides: [isize; MOST_AXES],
    /// Set for the packed copy of an array with gaps: bit `k` if axis `k` had some, and bit [`MOST_AXES`] in any case.
    /// ndarray adds elements in another order where they are adjacent.
    pub spread: u8,
}

impl StrideShape {
    /// The number of [`Self::words`].
    pub(crate) const WORDS: usize = 2 + 2 * MOST_AXES;
    /// The C++ type of [`Self::words`].
    pub(crate) const CUDA_TYPE: Ty = Ty::Prelude("ShapeWords", Vec::new());

    /// A shape with these lengths, and these strides in elements.
    #[inline]
    pub fn new(lens: &[usize], strides: &[isize]) -> Self {
        let mut shape = Self { rank: lens.len(), ..Self::default() };
        shape.lens[..lens.len()].copy_from_slice(lens);
        // The stride of an axis that is never stepped along may be anything.
        for axis in (0..lens.len()).filter(|&axis| lens[axis] > 1 && !lens.contains(&0)) {
            shape.strides[axis] = strides[axis];
            shape.origin += (lens[axis] - 1) * strides[axis].min(0).unsigned_abs();
        }
        shape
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
        self.packed() != Self { spread: 0, ..*self }
    }

    /// Whether the flat array is the elements in the order of their indices, with the last axis fastest.
    pub(crate) fn is_in_order(&self) -> bool {
        let mut block = 1;
        (0..self.rank).rev().all(|axis| {
            let fits = self.lens[axis] == 1 || self.strides[axis] == block;
            block *= self.lens[axis].cast_signed();
            fits
        })
    }

    /// Where the flat array has the element that comes at this place in that order.
    pub(crate) fn position(&self, mut number: usize) -> usize {
        (0..self.rank).rev().fold(self.origin, |position, axis| {
            let index = number % self.lens[axis];
            number /= self.lens[axis];
            position.wrapping_add_signed(index.cast_signed() * self.strides[axis])
        })
    }

    /// The axes that lead to other elements, the one with the shortest stride first.
    fn stepped_axes(&self) -> impl Iterator<Item = usize> {
        let mut axes: [usize; MOST_AXES] = std::array::from_fn(|axis| axis);
        axes.sort_unstable_by_key(|&axis| (self.strides[axis].unsigned_abs(), axis));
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

    /// The same, for a copy that is to behave as the original.
    #[cfg(feature = "ndarray")]
    pub(crate) fn gathered(&self) -> Self {
        let spread = (0..self.rank).filter(|&axis| self.strides[axis].abs() != 1);
        Self { spread: spread.fold(1 << MOST_AXES, |bits, axis| bits | 1 << axis), ..self.packed() }
    }

    /// Visits the rows of [`Self::packed`] in order, with the first element, the step and the length
    /// of each in this shape.
    #[cfg(feature = "ndarray")]
    pub(crate) fn for_each_row(&self, mut visit: impl FnMut(usize, usize, usize)) {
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

    /// What a kernel gets: the origin, the length of each axis, their strides, and `spread`.
    pub(crate) fn words(&self) -> [usize; Self::WORDS] {
        let mut words = [self.origin; _];
        words[Self::WORDS - 1] = self.spread.into();
        for axis in 0..MOST_AXES {
            (words[1 + axis], words[1 + MOST_AXES + axis]) =
                (self.lens[axis], self.strides[axis].cast_unsigned());
        }
        words
    }
}
