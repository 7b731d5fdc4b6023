//! The values that can live on the device, and how they get there.

mod atomics;
mod codec;
mod element;
mod extent;
mod impls;
mod member;

use std::cmp::Ordering;

pub use atomics::Atomic;
pub(crate) use atomics::with_atomics;
pub use codec::{Decoder, Encoder, decode, encode, no_value};
pub use element::{Converted, device_bytes};
pub use extent::Extent;
pub use impls::{copy_field_relaxed, copy_scalar_relaxed};
pub(crate) use impls::{prelude_types, struct_types};
pub use member::{
    Anatomy, FieldName, FieldOf, GpuView, Member, Shape as ViewShape, Structure, Visibility, field_levels,
};
pub(crate) use member::{Holding, Kind};

use super::Linker;
use super::captures::Linked;
use crate::model::{Element, Layout, Ty};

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
    note = "a type of glam, half, nalgebra, num-complex or rand needs gpu-for's cargo feature of that name",
    note = "types that allocate or borrow, such as `String` and `Vec`, are no plain values: use a fixed-size array, or `#[derive(GpuView)]` for a struct that holds arrays",
    note = "a generic function or a trait's default method takes a `GpuView` only if it has that bound, as in `trait Field: GpuView`"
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
    const ACCUMULATES: bool = Self::LAYOUT.totals().is_some();

    /// Whether `sum` and `product` work in a wider type.
    #[doc(hidden)]
    const WIDENS_TOTALS: bool = false;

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

/// A type that device code can name: a [`Member`], or a reference, slice or range of one.
///
/// # Safety
/// The C++ type must hold the values of `Self`, and its comparisons must be memory-safe.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot live on the GPU",
    label = "not a `GpuType`",
    note = "add `#[derive(Clone, Copy, GpuType)]` to a struct or enum of plain values, or `#[derive(GpuView)]` to a struct that holds arrays or references",
    note = "a type of glam, half, nalgebra, num-complex or rand needs gpu-for's cargo feature of that name",
    note = "types such as `String` and `HashMap` stay on the host"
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

    /// An arbitrary value, with which to call an impl and see whether it is marked.
    fn arbitrary_value() -> Option<Box<Self>> {
        None
    }

    /// The `typeid` of what lies behind any references.
    fn referent() -> std::any::TypeId {
        typeid::of::<Self>()
    }
}

/// What `#[gpu_fn]` asks of a type parameter whose values cannot be copied.
pub trait SizedDeviceType: DeviceType + Sized {}

impl<T: DeviceType> SizedDeviceType for T {}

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

/// The first of these that is not "equal".
pub fn in_order(orders: impl IntoIterator<Item = Option<Ordering>>) -> Option<Ordering> {
    orders.into_iter().find(|&order| order != Some(Ordering::Equal)).unwrap_or(Some(Ordering::Equal))
}

/// A type's `Ord`, as `min`, `max` and `clamp` use it.
#[derive(Debug)]
pub struct Selection<T> {
    pub(crate) total: fn(&T, &T) -> Option<Ordering>,
    pub(crate) less: fn(&T, &T) -> bool,
    pub(crate) min: fn(T, T) -> T,
    pub(crate) max: fn(T, T) -> T,
    pub(crate) clamp: fn(T, T, T) -> T,
}

/// What a static `LazyLock` may hold. On the device every pointer on the way is a reference.
pub trait Lazy {
    /// The type that stands for the `LazyLock`.
    type OnDevice: DeviceType;

    /// A C++ expression of that type.
    fn spell_lazy(&self, linker: &mut Linker) -> String;
}
