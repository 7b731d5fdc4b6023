//! What the linker knows of a capture.

use std::marker::PhantomData;
use std::ops::Range;

use super::Linker;
use super::types::{Anatomy, DeviceType, GpuView, Kind};
use crate::model::Ty;

/// How a capture looks on the device.
#[derive(Clone, Debug)]
pub struct Linked {
    /// The type of the value, or of the array's elements.
    pub cuda_type: Ty,
    /// What the body sees.
    pub binding: Binding,
    /// Set for a struct with arrays, and for an array of anything but values, where it is that of an item.
    pub(crate) nested: Option<Anatomy>,
}

/// What a body sees of the kernel's argument for one capture.
#[derive(Clone, Debug)]
pub enum Binding {
    /// The argument itself: a value, or a slice.
    Argument,
    /// An array of this length.
    Array(usize),
    /// An array with this many axes. Its shape is a further argument.
    Axes(usize),
    /// A `&str`.
    Text,
    /// A reference to another capture.
    Reference(Box<Binding>),
    /// A C++ expression that needs no argument.
    Constant(String),
    /// The only element of the argument.
    Only,
    /// A struct with arrays, whose leaves are further arguments.
    Struct {
        /// Whether the loop has borrowed it mutably.
        mutable: bool,
    },
    /// A function value.
    Closure {
        /// Its C++ function, which takes the captures last.
        function: String,
        /// The positions of those among the arguments.
        captures: Range<usize>,
    },
}

impl Linked {
    /// A value of type `T`, or a slice of them.
    pub fn plain<T: DeviceType>(linker: &mut Linker) -> Self {
        Self::of::<T>(linker, Binding::Argument)
    }

    /// A capture whose argument is a `T`, or an array of them.
    pub fn of<T: DeviceType>(linker: &mut Linker, binding: Binding) -> Self {
        Self::new(T::cuda_type(linker), binding)
    }

    /// The same, given the type.
    pub(crate) fn new(cuda_type: Ty, binding: Binding) -> Self {
        Self { cuda_type, binding, nested: None }
    }

    /// An array of these items, which may hold arrays.
    pub(crate) fn of_items(linker: &mut Linker, item: Anatomy, binding: Binding) -> Self {
        let cuda_type = item.cuda_type.expect("an item has a type")(linker);
        Self { cuda_type, binding, nested: Some(item).filter(|it| !matches!(it.kind, Kind::Value { .. })) }
    }

    /// A struct with arrays.
    pub(crate) fn of_struct<T: GpuView>(linker: &mut Linker, mutable: bool) -> Self {
        Self { nested: Some(T::anatomy()), ..Self::of::<T>(linker, Binding::Struct { mutable }) }
    }
}

impl Binding {
    /// What lies behind any references.
    pub(crate) fn referent(&self) -> &Self {
        if let Self::Reference(target) = self { target.referent() } else { self }
    }

    /// The number of axes of the array behind any references.
    pub(crate) fn axes(&self) -> Option<usize> {
        if let Self::Axes(rank) = self.referent() { Some(*rank) } else { None }
    }
}

/// Marks the impls for a [`GpuType`](super::types::GpuType). Several traits take such a marker as their
/// parameter `How`, only so that their blanket impls do not overlap. rustc infers it.
#[derive(Debug)]
pub struct ByValue;
/// The `How` of an array.
#[derive(Debug)]
pub struct ByBuffer;
/// The `How` of a pointer to a capture.
#[derive(Debug)]
pub struct Through<How>(PhantomData<How>);
