//! What the linker knows of a capture.

use std::marker::PhantomData;

use super::Linker;
use super::types::GpuType;

/// How a capture looks on the device.
#[derive(Clone, Debug)]
pub struct Linked {
    /// The C++ type of the value, or of the array's elements.
    pub cuda_type: String,
    /// The place that the body sees, as a C++ expression in which `$` is the argument.
    pub place: String,
}

impl Linked {
    /// An array that the body sees as a slice.
    pub fn slice<T: GpuType>(linker: &mut Linker) -> Self {
        Self { cuda_type: T::cuda_type(linker), place: "$".into() }
    }
}

/// The `How` of a [`GpuType`].
#[derive(Debug)]
pub struct ByValue;
/// The `How` of an array.
#[derive(Debug)]
pub struct ByBuffer;
/// The `How` of a pointer to a capture.
#[derive(Debug)]
pub struct Through<How>(PhantomData<How>);
