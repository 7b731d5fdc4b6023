//! The captures of one launch, with their types erased.

mod domain;
mod gathered;
mod launch;
mod variable;

use std::any::Any;
use std::marker::PhantomData;

#[cfg(test)]
pub use domain::Ranges;
pub use domain::{Domain, Integer, LoopIndex, domain};
use gathered::Gathered;
pub(crate) use launch::Launch;
use smallvec::SmallVec;
pub use variable::Variable;

use crate::link::types::{GpuType, encode};
use crate::memory::Mirror;
use crate::model::{Element, StrideShape};

/// The numbers of the `GpuFnPtr`s that a launch captures.
pub type Specialisation = SmallVec<[u32; 2]>;

/// The captures of a launch: first the loop's own, in the summary's order, and then those of the
/// function values among them, and last the shape of each array with axes. A loop of ordinary size allocates nothing here.
#[derive(Default)]
pub struct Args<'a> {
    /// These are `Arg<'a>`, but a `SmallVec` of those would stop `'a` from shrinking.
    list: SmallVec<[Arg<'static>; 12]>,
    borrow: PhantomData<Arg<'a>>,
    values: SmallVec<[u8; 256]>,
    /// The arrays that have axes, each with its position in `list`.
    grids: Vec<(usize, StrideShape)>,
    /// Set for a GPU, which gets a packed copy of each array with gaps.
    gathered: Option<Vec<Box<dyn Any>>>,
}

/// One capture.
#[derive(Clone, Copy)]
pub enum Arg<'a> {
    /// A value that the loop only reads.
    Value(Value),
    /// An array.
    Array(Array<'a>),
    /// A primitive that the loop accumulates into.
    Accumulator(Variable<'a>),
    /// A function value, whose own captures come later.
    Function,
}

/// A value in the device's form. [`Args::bytes`] has it.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// Its type.
    pub element: &'static Element,
    /// Set for a small fixed-size array, which travels as a value and can still be indexed.
    pub len: Option<usize>,
    offset: usize,
}

/// An array that the launch has borrowed, mutably if the summary shows a write.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    /// The type of its elements.
    pub(crate) element: &'static Element,
    /// The number of elements.
    pub(crate) len: usize,
    /// Where they are.
    pub(crate) home: Home<'a>,
}

impl<'a> Array<'a> {
    /// The array of a mirror, which a launch may write only if it has borrowed the mirror mutably.
    #[inline]
    pub(crate) fn mirrored(mirror: &'a Mirror) -> Self {
        Self { element: mirror.element(), len: mirror.len(), home: Home::Mirror(mirror) }
    }
}

/// Where the elements of an array are.
#[derive(Clone, Copy)]
pub enum Home<'a> {
    /// In host memory alone.
    Host(*mut u8, PhantomData<&'a ()>),
    /// In a `GpuVec`, or under `#[gpu_managed]`.
    Mirror(&'a Mirror),
}

impl<'a> Args<'a> {
    /// An empty list for a launch on a GPU. The host sees all that the loop wrote only once it is dropped.
    #[inline]
    pub(crate) fn for_gpu() -> Self {
        Self { gathered: Some(Vec::new()), ..Self::default() }
    }

    /// The axes of the array at this position, if it has any.
    #[inline]
    pub fn grid(&self, position: usize) -> Option<&StrideShape> {
        self.grids.iter().find(|(at, _)| *at == position).map(|(_, grid)| grid)
    }

    /// Adds an array with axes.
    ///
    /// # Safety
    /// `array` is the flat array of `grid` and holds `T`s. Those of the grid are borrowed for `'a`,
    /// exclusively if `written`.
    pub unsafe fn push_strided<T: GpuType>(
        &mut self,
        mut array: Array<'a>,
        mut grid: StrideShape,
        written: bool,
    ) {
        if let (Some(gathered), Home::Host(lowest, borrow)) = (&mut self.gathered, array.home)
            && grid.has_gaps()
        {
            // SAFETY: the caller's promise.
            let mut copy = Box::new(unsafe { Gathered::<T>::new(lowest.cast(), grid, written) });
            (array.len, grid) = (copy.elements.len(), grid.packed());
            array.home = Home::Host(copy.elements.as_mut_ptr().cast(), borrow);
            gathered.push(copy);
        }
        self.grids.push((self.list.len(), grid));
        self.push(Arg::Array(array));
    }

    /// Turns an accumulator into an array of one element, for an operation that has no partial totals.
    pub(crate) fn share_accumulator(&mut self, position: usize) {
        if let Arg::Accumulator(variable) = self.list[position] {
            let (element, host) = (variable.element, variable.as_ptr());
            self.list[position] = Arg::Array(Array { element, len: 1, home: Home::Host(host, PhantomData) });
        }
    }

    /// Ends the list.
    #[inline]
    pub(crate) fn push_shapes(&mut self) {
        for k in 0..self.grids.len() {
            self.push_value(&self.grids[k].1.words());
        }
    }

    /// The captures.
    #[inline]
    pub fn list(&self) -> &[Arg<'a>] {
        &self.list
    }

    /// The bytes of a value, with its padding zeroed.
    #[inline]
    pub fn bytes(&self, value: &Value) -> &[u8] {
        &self.values[value.offset..][..value.element.layout.size]
    }

    /// Adds a capture.
    #[inline]
    pub(crate) fn push(&mut self, arg: Arg<'a>) {
        // SAFETY: `list` hands it out only as an `Arg<'a>`.
        self.list.push(unsafe { std::mem::transmute::<Arg<'a>, Arg<'static>>(arg) });
    }

    /// Adds a value.
    #[inline]
    pub fn push_value<T: GpuType>(&mut self, value: &T) {
        let offset = self.values.len();
        self.values.resize(offset + T::LAYOUT.size, 0);
        encode(value, &mut self.values[offset..]);
        self.push(Arg::Value(Value {
            element: Element::of::<T>(),
            len: T::ELEMENTS.map(|(_, len)| len),
            offset,
        }));
    }
}
