//! The captures of one launch, with their types erased.

#![deny(unsafe_code)]

mod atomics;
mod domain;
mod launch;
#[expect(unsafe_code)]
mod leaves;
mod numbers;
mod variable;

use std::any::Any;

#[cfg(test)]
pub use domain::Ranges;
pub use domain::{AxisRange, Domain, Integer, LoopIndex, domain};
pub(crate) use launch::Launch;
pub use leaves::Root;
pub(crate) use leaves::{Guest, Keeper};
pub use numbers::{Counts, Numbers};
use smallvec::SmallVec;
pub use variable::Variable;

use crate::link::types::{GpuType, encode};
use crate::memory::{HostSpan, MirrorBorrow};
use crate::model::{Element, StrideShape};

/// The numbers of the `GpuFnPtr`s that a launch captures.
pub type Specialisation = SmallVec<[u32; 2]>;

/// A loop with no more captures than this allocates nothing for them.
const INLINE_ARGS: usize = 12;

/// The captures of a launch: first the loop's own, in the summary's order, then those of the function
/// values among them, then the leaves of structs, and last the shape of each array with axes.
#[derive(Default)]
pub struct Args<'a> {
    /// This and the next two are a small vector. A `SmallVec` would be invariant in `'a`.
    inline: [Arg<'a>; INLINE_ARGS],
    spilled: Vec<Arg<'a>>,
    len: usize,
    values: SmallVec<[u8; 256]>,
    /// The arrays that have axes, each with its position in the list.
    shapes: Vec<(usize, StrideShape)>,
    /// Set for a GPU, which gets a packed copy of each array with gaps, and an image of each nested one.
    pub(crate) gathered: Option<Vec<Box<dyn Any>>>,
    /// The arguments that are such copies.
    pub(crate) copies: Vec<usize>,
    /// The captures whose arrays may stay on the device, each with its position.
    keepers: Vec<(usize, &'a dyn Keeper)>,
    /// Set if the list is only looked at.
    moves_nothing: bool,
}

/// One capture.
#[derive(Clone, Copy, Default)]
pub enum Arg<'a> {
    /// A value that the loop only reads.
    Value(Value),
    /// An array.
    Array(Array<'a>),
    /// A primitive that the loop accumulates into.
    Accumulator(Variable<'a>),
    /// A struct with arrays, whose leaves come later.
    Struct(Root<'a>),
    /// A function value, whose own captures come later.
    #[default]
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
    /// Whether it starts with no values. The loop then only assigns elements, each at most once, and nothing
    /// reads the others afterwards.
    pub(crate) unwritten: bool,
    /// Whether its items hold arrays. For a GPU, its home is then their image.
    pub(crate) is_nested: bool,
}

impl<'a> Array<'a> {
    /// An array that has values.
    #[inline]
    pub(crate) fn new(element: &'static Element, len: usize, home: Home<'a>) -> Self {
        Self { element, len, home, unwritten: false, is_nested: false }
    }
}

impl<'a> Arg<'a> {
    /// An array in host memory alone.
    #[inline]
    pub(crate) fn on_host(span: HostSpan<'a>) -> Self {
        Self::Array(Array::new(span.element(), span.len(), Home::Host(span)))
    }

    /// An array that can stay on the device.
    #[inline]
    pub(crate) fn mirrored(mirror: MirrorBorrow<'a>) -> Self {
        Self::Array(Array::new(mirror.element(), mirror.len(), Home::Mirror(mirror)))
    }
}

/// Where the elements of an array are.
#[derive(Clone, Copy, Debug)]
pub enum Home<'a> {
    /// In host memory alone.
    Host(HostSpan<'a>),
    /// In a `GpuVec`, or under `#[gpu_managed]`.
    Mirror(MirrorBorrow<'a>),
}

impl Home<'_> {
    /// The number of elements there.
    #[inline]
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Host(span) => span.len(),
            Self::Mirror(mirror) => mirror.len(),
        }
    }
}

impl<'a> Args<'a> {
    /// An empty list for a launch on a GPU. The host sees all that the loop wrote only once it is dropped.
    #[inline]
    pub(crate) fn for_gpu() -> Self {
        Self { gathered: Some(Vec::new()), ..Self::default() }
    }

    /// An empty list from which to choose a side. Filling it moves no data.
    #[inline]
    pub(crate) fn for_weighing() -> Self {
        Self { moves_nothing: true, ..Self::default() }
    }

    /// The axes of the array at this position, if it has any.
    #[inline]
    pub fn shape(&self, position: usize) -> Option<&StrideShape> {
        self.shapes.iter().find(|(at, _)| *at == position).map(|(_, shape)| shape)
    }

    /// Gives axes to the array that was added last, which is their flat array.
    pub(crate) fn set_shape(&mut self, shape: StrideShape) {
        assert!(matches!(self.list().last(), Some(Arg::Array(array)) if array.len == shape.extent()));
        self.shapes.push((self.len - 1, shape));
    }

    /// Takes any axes from the array that was added last, which leaves its flat array.
    pub(crate) fn forget_shape(&mut self) {
        self.shapes.pop_if(|(position, _)| *position == self.len - 1);
    }

    /// Turns an accumulator into an array of one element, for an operation that has no partial totals.
    pub(crate) fn share_accumulator(&mut self, position: usize) {
        let arg = &mut self.list_mut()[position];
        if let Arg::Accumulator(variable) = *arg {
            *arg = Arg::on_host(variable.span());
        }
    }

    /// Ends the list.
    #[inline]
    pub(crate) fn push_shapes(&mut self) {
        for k in 0..self.shapes.len() {
            self.push_value(&self.shapes[k].1.words());
        }
    }

    /// The captures.
    #[inline]
    pub fn list(&self) -> &[Arg<'a>] {
        self.inline.get(..self.len).unwrap_or(&self.spilled)
    }

    fn list_mut(&mut self) -> &mut [Arg<'a>] {
        self.inline.get_mut(..self.len).unwrap_or(&mut self.spilled)
    }

    /// The bytes of a value, with its padding zeroed.
    #[inline]
    pub fn bytes(&self, value: &Value) -> &[u8] {
        &self.values[value.offset..][..value.element.layout.size]
    }

    /// Adds a capture.
    #[inline]
    pub(crate) fn push(&mut self, arg: Arg<'a>) {
        match self.inline.get_mut(self.len) {
            Some(place) => *place = arg,
            None if self.spilled.is_empty() => self.spilled.extend(self.inline.into_iter().chain([arg])),
            None => self.spilled.push(arg),
        }
        self.len += 1;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_keeps_its_order_as_it_spills() {
        let (mut total, mut args) = (0u32, Args::default());
        for k in 0..INLINE_ARGS as u8 + 2 {
            args.push_value(&k);
            let values = args.list().iter().map(|arg| match arg {
                Arg::Value(value) => args.bytes(value)[0],
                _ => unreachable!(),
            });
            assert!(values.eq(0..=k));
        }
        args.push(Arg::Accumulator(Variable::new(&mut total)));
        args.share_accumulator(INLINE_ARGS + 2);
        assert!(matches!(args.list().last(), Some(Arg::Array(Array { len: 1, .. }))));
    }
}
