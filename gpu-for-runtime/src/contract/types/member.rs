//! The types that hold arrays, and their description as data.

use std::any::{TypeId, type_name};
use std::borrow::Cow;
use std::marker::PhantomData;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use super::{Comparison, Converted, DeviceType, Extent, GpuType, prelude_types};
use crate::contract::Linker;
use crate::model::leaves::{Follow, Locate, Push};
use crate::model::{Element, Ty};

/// A struct that owns or borrows arrays, and that loops can use all the same.
///
/// Derive it. As a bound, it lets generic code take such a struct where it would otherwise need a [`GpuType`].
///
/// # Safety
/// Only the derive implements this trait. Its items are private to gpu-for and may change.
#[diagnostic::on_unimplemented(
    message = "a loop cannot use `{Self}` as a whole",
    label = "not a `GpuView`",
    note = "add `#[derive(GpuView)]` to a struct that owns or borrows arrays"
)]
pub unsafe trait GpuView: Member + Extent {
    #[doc(hidden)]
    fn view_structure() -> Structure;

    /// Declares its `Deref`, if the derive can see one.
    #[doc(hidden)]
    fn link_deref(linker: &mut Linker);
}

/// What an array can have for elements: a [`GpuType`], a [`GpuView`], or another array.
///
/// # Safety
/// `ELEMENT` and the anatomy must be true of the type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot live on the GPU",
    label = "neither a `GpuType` nor a `GpuView`",
    note = "add `#[derive(Clone, Copy, GpuType)]` to a struct or enum of plain values, or `#[derive(GpuView)]` to a struct that holds arrays",
    note = "a type of glam, half, nalgebra, num-complex or rand needs gpu-for's cargo feature of that name"
)]
pub unsafe trait Member: DeviceType + Sized {
    /// How an array of these moves. Only values move one by one.
    const ELEMENT: &'static Element = Element::nested::<Self>();
    /// As [`GpuType::ELEMENTS`].
    const FIXED: Option<(&'static Element, usize)> = None;

    /// What it holds.
    fn anatomy() -> Anatomy;
}

/// A type, as far as the linker needs it to take a value apart.
#[derive(Clone, Copy, Debug)]
pub struct Anatomy {
    pub(crate) kind: Kind,
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) host_size: usize,
    /// Absent if device code cannot name the type.
    pub(crate) cuda_type: Option<fn(&mut Linker) -> Ty>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    /// It cannot cross to the device.
    Host,
    Value {
        element: &'static Element,
        fixed: Option<(&'static Element, usize)>,
    },
    /// A `Vec`, or a pointer to a slice.
    Elements {
        item: fn() -> Anatomy,
        element: &'static Element,
        locate: Locate,
        holding: Holding,
        /// Whether the device has it as a reference to a slice, and not as the slice.
        is_pointer: bool,
    },
    /// An array that makes its own argument, and has this many axes unless it is flat.
    Own {
        item: fn() -> Anatomy,
        axes: Option<usize>,
        push: Push,
        holding: Holding,
    },
    Pointer {
        target: fn() -> Anatomy,
        follow: Follow,
        holding: Holding,
    },
    Optional {
        value: fn() -> Anatomy,
        open: Follow,
    },
    /// A fixed-size array of anything but values.
    Array {
        item: fn() -> Anatomy,
        len: usize,
    },
    Struct(fn() -> Structure),
}

/// How a type holds what it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Holding {
    Owns,
    /// As an `Arc` does, so it cannot be written.
    Shares,
    BorrowsMutably,
    Borrows,
}

impl Holding {
    pub(crate) fn is_writable(self) -> bool {
        matches!(self, Self::Owns | Self::BorrowsMutably)
    }
}

/// The fields of a [`GpuView`].
#[derive(Debug)]
pub struct Structure {
    /// Their names and visibilities.
    pub shape: &'static Shape,
    /// In the order of their declaration, each with its offset.
    pub fields: Vec<(usize, Anatomy)>,
    /// Whether the struct has a `Deref`.
    pub has_deref: bool,
}

/// The names in a [`GpuView`].
#[derive(Debug)]
pub struct Shape {
    /// As the user spelled it.
    pub name: &'static str,
    /// The path of the module that declares it.
    pub module: &'static str,
    /// In the order of their declaration.
    pub fields: &'static [FieldName],
}

/// A field's name in Rust and in C++.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct FieldName {
    pub name: &'static str,
    pub cuda_name: &'static str,
    pub visibility: Visibility,
}

/// The module within which a field can be named.
#[derive(Clone, Copy, Debug)]
pub enum Visibility {
    /// Any.
    Public,
    /// The one that is this many levels above its type's own.
    Above(usize),
    /// The one above its type's own whose path has this many segments.
    AtDepth(usize),
}

impl Visibility {
    /// Whether code in `module` can name a field of a type that `owner` declares.
    pub(crate) fn admits(self, owner: &str, module: &str) -> bool {
        let depth = match self {
            Self::Public => 0,
            Self::Above(levels) => owner.split("::").count() - levels,
            Self::AtDepth(depth) => depth,
        };
        owner.split("::").take(depth).eq(module.split("::").take(depth))
    }
}

impl Anatomy {
    #[inline(always)]
    pub(crate) fn of<T: DeviceType>(kind: Kind) -> Self {
        Self { kind, cuda_type: Some(T::cuda_type), ..Self::opaque::<T>() }
    }

    #[inline(always)]
    fn opaque<T>() -> Self {
        let (id, name) = (typeid::of::<T>(), type_name::<T>());
        Self { kind: Kind::Host, id, name, host_size: size_of::<T>(), cuda_type: None }
    }

    /// That of a derived struct.
    pub fn of_struct<T: GpuView>() -> Self {
        Self::of::<T>(Kind::Struct(T::view_structure))
    }

    /// That of a reference or a `Box`.
    pub fn of_pointer<P: Pointing>() -> Self {
        // SAFETY: `Follow` is given the address of a `P`.
        let follow: Follow = |place| unsafe { P::target(place.cast()).cast() };
        Self::of::<P>(Kind::Pointer { target: P::Target::anatomy, follow, holding: P::HOLDING })
    }

    fn of_option<T: DeviceType>(value: fn() -> Self) -> Self {
        // SAFETY: `Follow` is given the address of an `Option<T>`.
        let open: Follow = |place| match unsafe { &*place.cast::<Option<T>>() } {
            Some(value) => place.with_addr(ptr::from_ref(value).addr()),
            None => ptr::null_mut(),
        };
        Self::of::<Option<T>>(Kind::Optional { value, open })
    }

    /// What lies behind any pointers.
    pub(crate) fn referent(self) -> Self {
        if let Kind::Pointer { target, .. } = self.kind { target().referent() } else { self }
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: both are the type's own.
unsafe impl<T: GpuType> Member for T {
    const ELEMENT: &'static Element = Element::of::<T>();
    const FIXED: Option<(&'static Element, usize)> = T::ELEMENTS;

    #[inline(always)]
    fn anatomy() -> Anatomy {
        Anatomy::of::<T>(Kind::Value { element: Self::ELEMENT, fixed: T::ELEMENTS })
    }
}

/// A pointer to a [`Member`]. No other crate can name it.
pub trait Pointing: DeviceType + Sized {
    /// What it points to.
    type Target: Member;
    /// How it holds that.
    const HOLDING: Holding;

    /// # Safety
    /// `place` is valid. The result may be written only if the pointer and the way to it allow that.
    unsafe fn target(place: *mut Self) -> *mut Self::Target;
}

macro_rules! pointers {
    ($($pointer:ty: $holding:ident, |$place:ident| $target:expr;)*) => {$(
        impl<T: Member> Pointing for $pointer {
            type Target = T;
            const HOLDING: Holding = Holding::$holding;

            unsafe fn target($place: *mut Self) -> *mut T {
                // SAFETY: the caller's promise.
                unsafe { $target }
            }
        }
    )*};
}

pointers! {
    &T: Borrows, |place| (&raw const **place).cast_mut();
    &mut T: BorrowsMutably, |place| &raw mut **place;
    Box<T>: Owns, |place| &raw mut **place;
    Arc<T>: Shares, |place| Arc::as_ptr(&*place).cast_mut();
    Rc<T>: Shares, |place| Rc::as_ptr(&*place).cast_mut();
}

macro_rules! runs {
    ($($run:ty $(where $bound:ident)?: $holding:ident, $is_pointer:literal, |$place:ident| $elements:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: `locate` gives the array's own elements, and makes no reference to those that can be written.
        unsafe impl<T: Member $(+ $bound)?> Member for $run {
            #[inline(always)]
            fn anatomy() -> Anatomy {
                let locate: Locate = |place| {
                    let $place = place.cast::<Self>();
                    // SAFETY: `Locate` is given the address of a `Self`.
                    let elements: *const [T] = unsafe { $elements };
                    (elements.cast_mut().cast(), elements.len())
                };
                let (holding, is_pointer) = (Holding::$holding, $is_pointer);
                Anatomy::of::<Self>(Kind::Elements { item: T::anatomy, element: T::ELEMENT, locate, holding, is_pointer })
            }
        }
    )*};
}

runs! {
    Vec<T>: Owns, false, |place| ptr::slice_from_raw_parts((*place).as_ptr(), (*place).len());
    Box<[T]>: Owns, true, |place| &raw mut **place;
    &mut [T]: BorrowsMutably, true, |place| &raw mut **place;
    &[T]: Borrows, true, |place| *place;
    Arc<[T]>: Shares, true, |place| Arc::as_ptr(&*place);
    Rc<[T]>: Shares, true, |place| Rc::as_ptr(&*place);
    Cow<'_, [T]> where Clone: Shares, false, |place| (*place).as_ref();
}

// A blanket impl for references and `Box`es would overlap the one for values, so the derive writes those for its struct.
macro_rules! members {
    ($([$($generics:tt)*] $member:ty => $anatomy:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the anatomy is made from the type itself.
        unsafe impl<T: Member, $($generics)*> Member for $member {
            fn anatomy() -> Anatomy {
                $anatomy
            }
        }
    )*};
}

members! {
    [] Arc<T> => Anatomy::of_pointer::<Self>();
    [] Rc<T> => Anatomy::of_pointer::<Self>();
    [] &Vec<T> => Anatomy::of_pointer::<Self>();
    [] &mut Vec<T> => Anatomy::of_pointer::<Self>();
    [] Option<Vec<T>> => Anatomy::of_option::<Vec<T>>(Vec::<T>::anatomy);
    [const N: usize] [Vec<T>; N] => Anatomy::of::<Self>(Kind::Array { item: Vec::<T>::anatomy, len: N });
}

// Device code can only borrow these. The library refuses whatever would copy or move one.
prelude_types! {
    [T] Vec<T> where T => Ty::Slice(T.into());
    [T: Clone] Cow<'_, [T]> where T => Ty::Slice(T.into());
}

macro_rules! smart_pointers {
    ($($pointer:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: a `Ref` holds what the pointer does.
        unsafe impl<T: DeviceType + ?Sized> DeviceType for $pointer<T> {
            fn cuda_type(linker: &mut Linker) -> Ty {
                Ty::Ref(T::cuda_type(linker).into())
            }

            fn link_comparison(linker: &mut Linker, how: Comparison) {
                T::link_comparison(linker, how);
            }

            fn referent() -> TypeId {
                T::referent()
            }
        }
    )*};
}

smart_pointers!(Box, Arc, Rc);

/// The type of a field, whose anatomy the derive finds by autoref specialisation.
#[derive(Debug)]
pub struct FieldOf<T>(PhantomData<T>);

impl<T> FieldOf<T> {
    /// The probe.
    pub const NEW: Self = Self(PhantomData);
}

macro_rules! levels {
    ($($level:ident[$($generics:tt)*] for $probe:ty => $anatomy:expr;)*) => {
        /// rustc takes the first of these whose bounds it can prove.
        #[allow(missing_docs)]
        pub mod field_levels {
            use super::*;
            $(
                pub trait $level {
                    fn anatomy(&self) -> Anatomy;
                }

                impl<$($generics)*> $level for $probe {
                    fn anatomy(&self) -> Anatomy {
                        $anatomy
                    }
                }
            )*

            pub trait HasDeref {
                fn has_deref(&self) -> bool {
                    true
                }
            }

            impl<T: std::ops::Deref> HasDeref for &FieldOf<T> {}

            pub trait LacksDeref {
                fn has_deref(&self) -> bool {
                    false
                }
            }

            impl<T> LacksDeref for FieldOf<T> {}
        }
    };
}

levels! {
    IsMember[T: Member] for &&&&FieldOf<T> => T::anatomy();
    IsPointer[P: Pointing] for &&&FieldOf<P> => Anatomy::of_pointer::<P>();
    IsOptional[T: Member] for &&&FieldOf<Option<T>> => Anatomy::of_option::<T>(T::anatomy);
    IsArray[T: Member, const N: usize] for &&&FieldOf<[T; N]> => Anatomy::of::<[T; N]>(Kind::Array { item: T::anatomy, len: N });
    IsOptionalPointer[P: Pointing] for &&FieldOf<Option<P>> => Anatomy::of_option::<P>(Anatomy::of_pointer::<P>);
    IsConverted[T: DeviceType + Converted] for &&FieldOf<T> => Anatomy::of::<T>(Kind::Value { element: Element::converted::<T>(), fixed: None });
    IsNameable[T: DeviceType] for &FieldOf<T> => Anatomy::of::<T>(Kind::Host);
    IsOpaque[T] for FieldOf<T> => Anatomy::opaque::<T>();
}
