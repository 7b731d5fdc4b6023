//! The values that a message can show, read back as `cxx/schedules/replay.cuh` packs them.

use std::fmt;

use crate::link::captures::{ByBuffer, ByValue, Through};
use crate::link::types::{Decoder, GpuType};

/// A value that the device can send for the host to format.
///
/// `How` only keeps the impls apart. It is `ByValue` for a `GpuType`, which travels whole, and a
/// `Through` for anything else, which travels part by part.
#[diagnostic::on_unimplemented(
    message = "GPU code cannot format `{Self}`",
    note = "a message can show `GpuType` values, slices and `&str`; `assert!(a == b)` shows neither side"
)]
pub trait Shown<How> {
    /// An owned value that is formatted alike.
    type Value;

    /// Reads one.
    fn receive(from: &mut Decoder<'_>) -> Self::Value;
}

/// Each row is an impl: its generics, its `How`, and how it reads its `Value`.
macro_rules! shown {
    ($([$($generics:tt)*] $ty:ty as $how:ty => $value:ty, |$from:ident| $receive:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Shown<$how> for $ty {
            type Value = $value;

            fn receive($from: &mut Decoder<'_>) -> $value {
                $receive
            }
        }
    )*};
}

shown! {
    [T: GpuType] T as ByValue => T, |from| from.field();
    [H, T: Shown<H> + ?Sized] &T as Through<H> => T::Value, |from| T::receive(from);
    [H, T: Shown<H> + ?Sized] &mut T as Through<H> => T::Value, |from| T::receive(from);
    [H, T: Shown<H>] [T] as Through<H> => Vec<T::Value>,
        |from| (0..from.field::<usize>()).map(|_| T::receive(from)).collect();
    [] str as Through<ByBuffer> => String, |from| String::from_utf8_lossy(&<[u8]>::receive(from)).into_owned();
    [H, T: Shown<Through<H>>, const N: usize] [T; N] as Through<H> => [T::Value; N],
        |from| std::array::from_fn(|_| T::receive(from));
    [H, T: Shown<Through<H>>] Option<T> as Through<H> => Option<T::Value>,
        |from| from.field::<bool>().then(|| T::receive(from));
    [H, I, T: Shown<H>, E: Shown<I>] Result<T, E> as Through<(H, I)> => Result<T::Value, E::Value>,
        |from| if from.field() { Err(E::receive(from)) } else { Ok(T::receive(from)) };

    // A tuple has an impl for each place that its first `Through` can have.
    [H, I, A: Shown<Through<H>>, B: Shown<I>] (A, B) as Through<(Through<H>, I)> => (A::Value, B::Value),
        |from| (A::receive(from), B::receive(from));
    [I, A: GpuType, B: Shown<Through<I>>] (A, B) as Through<(ByValue, I)> => (A, B::Value),
        |from| (from.field(), B::receive(from));
    [H, I, J, A: Shown<Through<H>>, B: Shown<I>, C: Shown<J>] (A, B, C) as Through<(Through<H>, I, J)>
        => (A::Value, B::Value, C::Value), |from| (A::receive(from), B::receive(from), C::receive(from));
    [I, J, A: GpuType, B: Shown<Through<I>>, C: Shown<J>] (A, B, C) as Through<(ByValue, Through<I>, J)>
        => (A, B::Value, C::Value), |from| (from.field(), B::receive(from), C::receive(from));
    [J, A: GpuType, B: GpuType, C: Shown<Through<J>>] (A, B, C) as Through<(ByValue, ByValue, J)>
        => (A, B, C::Value), |from| (from.field(), from.field(), C::receive(from));
}

/// One side of an `assert_eq!` or `assert_ne!`. It repeats the device's answer, because owned values
/// do not have every comparison that the originals have.
pub struct Side<V> {
    pub(super) value: V,
    pub(super) equal: bool,
}

impl<A, B> PartialEq<Side<B>> for Side<A> {
    fn eq(&self, _: &Side<B>) -> bool {
        self.equal
    }
}

impl<V: fmt::Debug> fmt::Debug for Side<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
