//! std's atomics as elements and fields. A loop changes them through a shared borrow, so they cross by atomic loads and
//! stores, with which no other thread can race.

use std::cmp;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use super::{
    Anatomy, Comparison, Decoder, Encoder, Extent, GpuType, Kind, Member, copy_scalar_relaxed, prelude_types,
};
use crate::model::{Element, Layout, Primitive, Ty};

/// Calls a macro with a row `Atomic: value, Primitive;` for each of them.
macro_rules! with_atomics {
    ($apply:ident) => {
        $apply! {
            AtomicBool: bool, Bool;
            AtomicI8: i8, I8;
            AtomicI16: i16, I16;
            AtomicI32: i32, I32;
            AtomicI64: i64, I64;
            AtomicIsize: isize, Isize;
            AtomicU8: u8, U8;
            AtomicU16: u16, U16;
            AtomicU32: u32, U32;
            AtomicU64: u64, U64;
            AtomicUsize: usize, Usize;
        }
    };
}
pub(crate) use with_atomics;

/// One of std's atomics. No other crate can name this trait.
pub trait Atomic: Member + Sync + 'static {
    /// What it holds.
    type Value: GpuType;
    /// A relaxed load.
    fn get(&self) -> Self::Value;
    /// A relaxed store.
    fn set(&self, value: Self::Value);
}

macro_rules! atomics {
    ($($atomic:ident: $value:ty, $primitive:ident;)*) => {$(
        impl Atomic for std::sync::atomic::$atomic {
            type Value = $value;
            #[inline(always)]
            fn get(&self) -> $value {
                self.load(Relaxed)
            }
            #[inline(always)]
            fn set(&self, value: $value) {
                self.store(value, Relaxed);
            }
        }

        prelude_types! {
            [] std::sync::atomic::$atomic => Ty::Prelude("Atomic", vec![Ty::Primitive(Primitive::$primitive).into()]);
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: the prelude's `Atomic` is its value and no more.
        unsafe impl Member for std::sync::atomic::$atomic {
            const ELEMENT: &'static Element = element::<Self, 1>();
            fn anatomy() -> Anatomy {
                Anatomy::of::<Self>(Kind::Value { element: Self::ELEMENT, fixed: None })
            }
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: as above, and an array is its elements in a row.
        unsafe impl<const N: usize> Member for [std::sync::atomic::$atomic; N] {
            const ELEMENT: &'static Element = element::<std::sync::atomic::$atomic, N>();
            const FIXED: Option<(&'static Element, usize)> = Some((std::sync::atomic::$atomic::ELEMENT, N));
            fn anatomy() -> Anatomy {
                Anatomy::of::<Self>(Kind::Value { element: Self::ELEMENT, fixed: Self::FIXED })
            }
        }

        impl<const N: usize> Extent for [std::sync::atomic::$atomic; N] {
            #[inline(always)]
            fn checked_length(&self) -> usize {
                N
            }
        }
    )*};
}
with_atomics!(atomics);

/// The description of `N` atomics in a row.
const fn element<A: Atomic, const N: usize>() -> &'static Element {
    const {
        &Element {
            host_size: size_of::<[A; N]>(),
            layout: Layout::converted(size_of::<[A; N]>(), size_of::<A>()),
            to_device: load_all::<A, N>,
            to_host: store_all::<A, N>,
            comes_back: true,
            has_atomics: true,
            encode: load_all::<A, N>,
            #[cfg(feature = "race-check")]
            decode: store_all::<A, N>,
        }
    }
}

unsafe fn load_all<A: Atomic, const N: usize>(host: *const u8, device: *mut u8, count: usize) {
    for k in 0..count * N {
        // SAFETY: both ranges are valid, as `Element::to_device` requires.
        unsafe { device.cast::<A::Value>().add(k).write_unaligned((*host.cast::<A>().add(k)).get()) }
    }
}

unsafe fn store_all<A: Atomic, const N: usize>(device: *const u8, host: *mut u8, count: usize) {
    // SAFETY: both ranges are valid, as `Element::to_host` requires.
    let (bytes, atomics) = unsafe {
        let len = count * N;
        (
            std::slice::from_raw_parts(device, len * size_of::<A>()),
            std::slice::from_raw_parts(host.cast::<A>(), len),
        )
    };
    for (atomic, bytes) in atomics.iter().zip(bytes.chunks_exact(size_of::<A>())) {
        atomic.set(super::decode(bytes));
    }
}

/// In the order of the prelude's tags.
const ORDERINGS: [Ordering; 5] = [Relaxed, Release, Acquire, AcqRel, SeqCst];

prelude_types! {
    [] Ordering => Ty::Prelude("MemoryOrder", Vec::new());
}

// SAFETY: converted, so that any byte decodes to a value.
unsafe impl GpuType for Ordering {
    const LAYOUT: Layout = Layout::of_enum::<Self>(&[&[], &[], &[], &[], &[]]);
    crate::__held_by_copy!();

    #[inline]
    fn encode(&self, to: &mut Encoder<'_>) {
        to.field(&(ORDERINGS.iter().position(|it| it == self).unwrap_or(ORDERINGS.len() - 1) as u8));
    }

    #[inline]
    fn decode(from: &mut Decoder<'_>) -> Self {
        ORDERINGS.get(usize::from(from.field::<u8>())).copied().unwrap_or(SeqCst)
    }

    #[inline(always)]
    unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
        // SAFETY: the caller's promise, and the type is one byte.
        unsafe { copy_scalar_relaxed::<Self, LOAD>(from, to) }
    }

    fn device_order(&self, other: &Self, _: Comparison) -> Option<cmp::Ordering> {
        (self == other).then_some(cmp::Ordering::Equal)
    }
}
