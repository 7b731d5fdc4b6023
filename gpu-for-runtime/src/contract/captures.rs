//! What the linker knows of a capture.

use std::marker::PhantomData;
use std::ops::Range;

use super::Linker;
use super::types::DeviceType;
use crate::model::Ty;

/// How a capture looks on the device.
#[derive(Clone, Debug)]
pub struct Linked {
    /// The type of the value, or of the array's elements.
    pub cuda_type: Ty,
    /// What the body sees.
    pub binding: Binding,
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
        Self { cuda_type: T::cuda_type(linker), binding }
    }
}

impl Binding {
    /// The number of axes of the array behind any references.
    pub(crate) fn axes(&self) -> Option<usize> {
        match self {
            Self::Axes(rank) => Some(*rank),
            Self::Reference(target) => target.axes(),
            _ => None,
        }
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
