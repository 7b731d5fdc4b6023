//! The tables of foreign types.

use super::{GpuType, Outline, Request};
use crate::link::Linker;
use crate::link::types::DeviceType;
use crate::model::{Field, Layout, Primitive};

/// A type that the device has as a struct of like parts.
pub trait Foreign: DeviceType + Sized {
    /// The type of each.
    type Part: GpuType;
    /// Their number.
    const PARTS: usize;
}

/// How the host keeps the parts of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In a row from its first byte, and its `+` and `-` act on each lane alone.
    Lanes,
    /// In such a row.
    Row,
    /// In some other way, so it is converted as it crosses.
    Hidden,
}

impl Storage {
    /// The layout of a `T` whose parts make the array `A`.
    pub const fn layout<T, A: GpuType>(self) -> Layout {
        let layout = Layout::of_struct::<T>(&[Field::of::<A>(0)]);
        match (self, A::LAYOUT.leaf) {
            (Self::Hidden, _) => Layout { plain: false, tearable: false, ..layout },
            (Self::Row, _) | (_, None | Some(Primitive::Bool | Primitive::Char)) => layout,
            (Self::Lanes, Some(lane)) => Layout {
                leaf: if layout.size == A::LAYOUT.size { Some(lane) } else { None },
                lanes: Some((lane, A::LAYOUT.size / lane.size())),
                ..layout
            },
        }
    }
}

/// The outline of a type that is no matrix, and has no index.
pub fn outline<T: Foreign>(
    linker: &mut Linker,
    name: &'static str,
    fields: Vec<String>,
    answer: fn(&mut Request<'_>),
) -> Outline {
    Outline {
        name,
        part: T::Part::cuda_type(linker),
        rows: fields.len().max(1),
        fields,
        align: align_of::<T>(),
        index_error: None,
        derefs_to_part: false,
        sums_by_lanes: false,
        debug: None,
        answer,
    }
}

/// The first `count` of these names, with numbered ones if they run out.
pub fn fields(names: &[&str], count: usize) -> Vec<String> {
    (0..count).map(|k| names.get(k).map_or(format!("part{k}"), |&name| name.into())).collect()
}

/// Declares types that a loop can only have as locals. A row has the type of the parts and their number, and
/// a function that makes the outline with a linker.
macro_rules! local_types {
    ($([$($generics:tt)*] $host:ty: [$part:ty; $count:expr] = $outline:expr;)*) => {$(
        impl<$($generics)*> $crate::ecosystem::binding::Foreign for $host {
            type Part = $part;
            const PARTS: usize = $count;
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: the struct has the parts, and only a binding's bodies, which are safe Rust, work on them.
        unsafe impl<$($generics)*> $crate::link::types::DeviceType for $host {
            fn cuda_type(linker: &mut $crate::link::Linker) -> $crate::model::Ty {
                let outline: fn(&mut $crate::link::Linker) -> $crate::ecosystem::binding::Outline = $outline;
                let outline = outline(linker);
                linker.foreign_type(outline)
            }

            fn link_comparison(linker: &mut $crate::link::Linker, how: $crate::link::types::Comparison) {
                <$part as $crate::link::types::DeviceType>::link_comparison(linker, how);
                let operand = $crate::link::foreign::Operand::of::<Self>(linker);
                if !linker.foreign_comparison(&operand, how) {
                    $crate::ecosystem::binding::unsupported::<Self>(linker, &format!("{how:?}"));
                }
            }
        }
    )*};
}

/// Declares `GpuType`s. After what `local_types!` takes, a row has its [`Storage`], the type of an array of all its
/// parts, the way to that array and back, and any other items of the impl. Whoever adds a row vouches for the storage.
macro_rules! value_types {
    ($(
        [$($generics:tt)*] $host:ty: [$part:ty; $count:expr] = $outline:expr,
        $storage:ident as $array:ty: $to_array:expr, $from_array:expr $(, { $($extra:tt)* })?;
    )*) => {$(
        local_types! {
            [$($generics)*] $host: [$part; $count] = |linker| {
                let outline: fn(&mut $crate::link::Linker) -> $crate::ecosystem::binding::Outline = $outline;
                let sums_by_lanes = <Self as $crate::link::types::GpuType>::LAYOUT.lanes.is_some();
                $crate::ecosystem::binding::Outline { sums_by_lanes, ..outline(linker) }
            };
        }

        impl<$($generics)*> $crate::link::hiding::HasOwnMethods for $host {}

        #[allow(clippy::redundant_closure_call, unused_unsafe)]
        // SAFETY: the struct is the array, with the host's alignment. The storage says if the host's value is too.
        unsafe impl<$($generics)*> $crate::link::types::GpuType for $host {
            const LAYOUT: $crate::model::Layout = $crate::ecosystem::binding::Storage::$storage.layout::<Self, $array>();
            $crate::__held_by_copy!();

            #[inline]
            fn encode(&self, to: &mut $crate::link::types::Encoder<'_>) {
                to.field::<$array>(&($to_array)(*self));
            }
            #[inline]
            fn decode(from: &mut $crate::link::types::Decoder<'_>) -> Self {
                ($from_array)(from.field::<$array>())
            }
            #[inline(always)]
            unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
                // SAFETY: a tearable value starts with the array. It may have more, so a load makes a whole one.
                unsafe {
                    if LOAD {
                        let mut parts = std::mem::MaybeUninit::<$array>::uninit();
                        <$array>::copy_relaxed::<true>(from.cast(), parts.as_mut_ptr());
                        to.write(($from_array)(parts.assume_init()));
                    } else {
                        <$array>::copy_relaxed::<false>(from.cast(), to.cast());
                    }
                }
            }
            value_types!(@rest $to_array $(, $($extra)*)?);
        }
    )*};
    (@rest $to_array:expr) => {
        fn device_order(&self, other: &Self, how: $crate::link::types::Comparison) -> Option<std::cmp::Ordering> {
            ($to_array)(*self).device_order(&($to_array)(*other), how)
        }
    };
    (@rest $to_array:expr, $($extra:tt)*) => { $($extra)* };
}
