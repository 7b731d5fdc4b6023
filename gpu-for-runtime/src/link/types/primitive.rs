//! Numbers, `bool` and `char`.

use std::cmp::Ordering;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::{Decoder, DeviceType, Encoder, GpuType};
use crate::link::Linker;
use crate::model::{Layout, Primitive, Ty};

macro_rules! primitives {
    ($($variant:ident: $host:ty,)*) => {
        $(
            #[diagnostic::do_not_recommend]
            // SAFETY: the prelude defines this C++ type to match.
            unsafe impl DeviceType for $host {
                fn cuda_type(_: &mut Linker) -> Ty {
                    Ty::Primitive(Primitive::$variant)
                }
                fn sample() -> Option<Box<Self>> {
                    crate::link::sample()
                }
            }

            // SAFETY: the prelude's type is one scalar of this size, and device code makes no invalid one.
            unsafe impl GpuType for $host {
                const LAYOUT: Layout = Layout::of_primitive(Primitive::$variant);
                type Held<'a> = Self;

                #[inline(always)]
                fn hold(&self) -> Self {
                    *self
                }
                #[inline(always)]
                fn held<'a>(held: &'a Self::Held<'_>) -> &'a Self {
                    held
                }
                #[inline]
                fn encode(&self, to: &mut Encoder<'_>) {
                    to.bytes(self.to_le_bytes());
                }
                #[inline]
                fn decode(from: &mut Decoder<'_>) -> Self {
                    Self::from_le_bytes(from.bytes())
                }
                #[inline(always)]
                unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
                    // SAFETY: the caller's promise, and a primitive has no padding.
                    unsafe { copy_scalar_relaxed::<Self, LOAD>(from, to) }
                }
                fn device_order(&self, other: &Self, _: super::Comparison) -> Option<Ordering> {
                    self.partial_cmp(other)
                }
            }
        )*
    };
}

primitives! {
    I8: i8, I16: i16, I32: i32, I64: i64, I128: i128, Isize: isize,
    U8: u8, U16: u16, U32: u32, U64: u64, U128: u128, Usize: usize,
    F32: f32, F64: f64, Bool: bool, Char: char,
}

/// Gives `bool` and `char` the two byte methods that numbers have. Any bytes make a value.
trait Bytes<const N: usize> {
    fn to_le_bytes(self) -> [u8; N];
    fn from_le_bytes(bytes: [u8; N]) -> Self;
}

impl Bytes<1> for bool {
    fn to_le_bytes(self) -> [u8; 1] {
        [self.into()]
    }
    fn from_le_bytes([byte]: [u8; 1]) -> Self {
        byte != 0
    }
}

impl Bytes<4> for char {
    fn to_le_bytes(self) -> [u8; 4] {
        u32::from(self).to_le_bytes()
    }
    fn from_le_bytes(bytes: [u8; 4]) -> Self {
        Self::from_u32(u32::from_le_bytes(bytes)).unwrap_or(Self::REPLACEMENT_CHARACTER)
    }
}

/// [`GpuType::copy_relaxed`] for a type that is one integer in memory. 128 bits go as two halves.
///
/// # Safety
/// As for that method, and `T` has no padding and is aligned to its size, up to 8 bytes.
#[inline(always)]
pub unsafe fn copy_scalar_relaxed<T, const LOAD: bool>(from: *const T, to: *mut T) {
    macro_rules! copy {
        ($atomic:ty, $word:ty) => {
            for k in 0..size_of::<T>() / size_of::<$word>() {
                // SAFETY: the caller's promise covers each word of the value.
                unsafe {
                    let (from, to) = (from.cast::<$word>().add(k), to.cast::<$word>().add(k));
                    if LOAD {
                        to.write(<$atomic>::from_ptr(from.cast_mut()).load(Relaxed));
                    } else {
                        <$atomic>::from_ptr(to).store(from.read(), Relaxed);
                    }
                }
            }
        };
    }
    match size_of::<T>() {
        1 => copy!(AtomicU8, u8),
        2 => copy!(AtomicU16, u16),
        4 => copy!(AtomicU32, u32),
        _ => copy!(AtomicU64, u64),
    }
}
