//! The values that can live on the device, and how they get there.

mod codec;
mod compound;
mod element;
mod phantom;
mod primitive;

use std::cmp::Ordering;

pub use codec::{Decoder, Encoder, decode, encode, no_value};
pub use compound::{copy_field_relaxed, in_order};
pub use primitive::copy_scalar_relaxed;

use crate::link::captures::Linked;
use crate::link::{Linker, Selection};
use crate::model::{Element, Field, Layout, Ty};

/// Implements [`DeviceType`] for types that the prelude defines. The parameters that a row lists after `where`
/// stand for their own [`Ty`]s in its expression, and the type's comparisons are theirs.
macro_rules! prelude_types {
    ($([$($generics:tt)*] $host:ty $(where $($part:ident),+)? => $ty:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        #[allow(non_snake_case, unused_variables)]
        // SAFETY: the prelude defines this C++ type to match.
        unsafe impl<$($generics)*> $crate::link::types::DeviceType for $host
        where
            $($($part: $crate::link::types::DeviceType),+)?
        {
            fn cuda_type(linker: &mut $crate::link::Linker) -> $crate::model::Ty {
                $($(let $part = <$part as $crate::link::types::DeviceType>::cuda_type(linker);)+)?
                $ty
            }
            fn link_comparison(linker: &mut $crate::link::Linker, how: $crate::link::types::Comparison) {
                $($(<$part as $crate::link::types::DeviceType>::link_comparison(linker, how);)+)?
            }
        }
    )*};
}
pub(crate) use prelude_types;

/// A value that can live on the device: in an array, as a capture, or as a local of a loop.
///
/// Numbers, `bool`, `char`, `Ordering`, `PhantomData` and [`GpuFnPtr`](crate::GpuFnPtr) have it, and so do arrays,
/// tuples and `Option`s of types that have it. Derive it for a struct or an enum of such types.
///
/// # Safety
/// Only the derive implements this trait. Its items are private to gpu-for and may change.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot live on the GPU",
    label = "not a `GpuType`",
    note = "add `#[derive(Clone, Copy, GpuType)]` to a struct or enum of your own",
    note = "types that allocate or borrow, such as `String` and `Vec`, cannot be elements or locals: use a fixed-size array, or one flat `Vec` outside the loop"
)]
pub unsafe trait GpuType: DeviceType + Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const LAYOUT: Layout;

    /// The elements of an array type, and their number.
    #[doc(hidden)]
    const ELEMENTS: Option<(&'static Element, usize)> = None;

    /// Whether this is `PhantomData`.
    #[doc(hidden)]
    const IS_PHANTOM: bool = false;

    /// Whether a captured value can be an accumulator.
    #[doc(hidden)]
    const ACCUMULATES: bool = Self::LAYOUT.primitive.is_some();

    /// How a CPU loop keeps a captured value: a copy, which can stay in a register, or a reference.
    #[doc(hidden)]
    type Held<'a>: Copy + Send + Sync;
    #[doc(hidden)]
    fn hold(&self) -> Self::Held<'_>;
    #[doc(hidden)]
    fn held<'a>(held: &'a Self::Held<'_>) -> &'a Self;

    #[doc(hidden)]
    fn encode(&self, to: &mut Encoder<'_>);
    #[doc(hidden)]
    fn decode(from: &mut Decoder<'_>) -> Self;

    /// Copies a value scalar by scalar, with relaxed atomic loads if `LOAD` and relaxed stores if not.
    ///
    /// # Safety
    /// `LAYOUT.tearable` holds, both pointers are valid and aligned, and other threads reach the
    /// shared side only through atomics of the same scalars.
    #[doc(hidden)]
    unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self);

    /// What the device answers when it compares two values.
    #[doc(hidden)]
    fn device_order(&self, other: &Self, how: Comparison) -> Option<Ordering>;

    /// The number of a `GpuFnPtr`, which a loop that captures it is specialised on.
    #[doc(hidden)]
    #[inline(always)]
    fn function_number(&self) -> Option<u32> {
        None
    }

    /// How a capture looks on the device, if it travels as a value.
    #[doc(hidden)]
    fn link_capture(&self, linker: &mut Linker) -> Linked {
        Linked::plain::<Self>(linker)
    }
}

/// A type that device code can name: a [`GpuType`], or a reference, slice or range of one.
///
/// # Safety
/// The C++ type must hold the values of `Self`, and its comparisons must be memory-safe.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot live on the GPU",
    label = "not a `GpuType`",
    note = "add `#[derive(Clone, Copy, GpuType)]` to a struct or enum of your own",
    note = "types that allocate or borrow, such as `String` and `Vec`, cannot be elements or locals: use a fixed-size array, or one flat `Vec` outside the loop"
)]
pub unsafe trait DeviceType {
    /// Its form on the device. The linker gets its definition, if the prelude has none.
    fn cuda_type(linker: &mut Linker) -> Ty;

    /// Readies the device to compare values of this type: links a marked impl, or checks that the
    /// host's is the derived one.
    fn link_comparison(_linker: &mut Linker, _how: Comparison) {}

    /// The same, where the host's comparison is at hand. A derive cannot see one that depends on bounds.
    fn link_comparison_as(linker: &mut Linker, how: Comparison, _host: Compare<'_, Self>) {
        Self::link_comparison(linker, how);
    }

    /// Readies the device for `min`, `max` and `clamp`, which an impl of `Ord` may override.
    fn link_selection(_linker: &mut Linker, _host: Selection<Self>)
    where
        Self: Sized,
    {
    }

    /// Any value, if the type can make one.
    fn sample() -> Option<Box<Self>> {
        None
    }

    /// The `typeid` of what lies behind any references.
    fn referent() -> std::any::TypeId {
        typeid::of::<Self>()
    }
}

/// The trait that a comparison goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Comparison {
    PartialEq,
    PartialOrd,
    Ord,
}

/// A comparison on the host. For `PartialEq`, any answer but "equal" means "not equal".
pub type Compare<'a, T> = &'a dyn Fn(&T, &T) -> Option<Ordering>;
