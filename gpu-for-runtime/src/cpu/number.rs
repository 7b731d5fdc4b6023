//! The bits of a value that may be a number, for code whose types can have no bounds. An optimised build keeps
//! nothing of the tests.

use super::Scalar;

macro_rules! numbers {
    ($($number:ty as $bits:ty),*) => {
        /// The bits of an integer or float of up to 8 bytes.
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub(super) fn bits_of<T>(value: &T) -> Option<u64> {
            $(if let Some(number) = <$number>::from_any(value) {
                return Some(<$bits>::from_ne_bytes(number.to_ne_bytes()) as u64);
            })*
            None
        }

        /// The reverse of [`bits_of`]. It ignores the bits that `T` has no room for.
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub(super) fn from_bits<T>(bits: u64) -> Option<T> {
            $(if let Some(value) = <$number>::from_ne_bytes((bits as $bits).to_ne_bytes()).into_any() {
                return Some(value);
            })*
            None
        }
    };
}

// A debug build tries these in turn, so the usual ones come first.
numbers!(
    f32 as u32,
    usize as usize,
    f64 as u64,
    i32 as u32,
    u32 as u32,
    i64 as u64,
    u64 as u64,
    isize as usize,
    u8 as u8,
    i8 as u8,
    u16 as u16,
    i16 as u16
);
