//! How an expansion learns what rustc inferred.

use std::any::TypeId;
use std::marker::PhantomData;

use super::Source;
use super::callee::{Call, FitsBorrow, LeavesCapture};
use super::types::DeviceType;

/// Names a type that rustc will infer. It has no size, and no effect when the code runs.
pub struct Slot<T: ?Sized>(PhantomData<fn(&T) -> &T>);

impl<T: ?Sized> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Slot<T> {}

impl<T: ?Sized> Slot<T> {
    /// A slot.
    pub const NEW: Self = Self(PhantomData);

    /// Says that `T` is the type behind this reference.
    #[inline(always)]
    pub fn tie_ref(self, place: &T) -> &T {
        place
    }

    /// Whether `T` is a number or a `bool`.
    #[inline(always)]
    pub fn is_primitive(self) -> bool {
        macro_rules! is_among {
            ($($ty:ty)*) => { $(typeid::of::<T>() == TypeId::of::<$ty>())||* };
        }
        is_among!(bool f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize)
    }

    /// Says that `T` must have a form on the device.
    #[inline(always)]
    pub fn lives_on_device(self)
    where
        T: DeviceType,
    {
    }

    /// A reference to a value of the type, for code that never runs.
    pub fn reference<'a>(self) -> &'a T {
        never()
    }
}

impl<T> Slot<T> {
    /// Says that `T` is the type of this value.
    #[inline(always)]
    pub fn tie(self, value: T) -> T {
        value
    }

    /// A value of the type, for code that never runs.
    pub fn value(self) -> T {
        never()
    }

    /// Says that `T` is the result of this call.
    #[inline(always)]
    pub fn result_of<S>(self, call: Call<S, T>) -> Call<S, T> {
        call
    }

    /// Says that `T` is the source of this call.
    #[inline(always)]
    pub fn called<R>(self, call: Call<T, R>) -> R {
        call.into_result()
    }

    /// The same, for a method whose receiver is a capture that the tokens show no write to.
    #[inline(always)]
    pub fn called_on_capture<R>(self, call: Call<T, R>) -> R
    where
        T: Source<Receives: LeavesCapture>,
    {
        call.into_result()
    }

    /// The same, for a capture that is borrowed as its methods need it.
    #[inline(always)]
    pub fn called_on<Borrow, R>(self, _: Slot<Borrow>, call: Call<T, R>) -> R
    where
        T: Source<Receives: FitsBorrow<Borrow>>,
    {
        call.into_result()
    }
}

/// [`Slots`], for a variable whose type an expansion spells out later.
pub trait SlotGroup {
    /// The slots.
    const NEW: Self;
}

macro_rules! slots {
    ($($T:ident)*) => {
        /// A group of the slots of a long body.
        pub struct Slots<$($T: ?Sized = ()),*>($(pub Slot<$T>),*);

        impl<$($T: ?Sized),*> SlotGroup for Slots<$($T),*> {
            const NEW: Self = Self($(Slot::<$T>::NEW),*);
        }

        impl<$($T: ?Sized),*> Clone for Slots<$($T),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($T: ?Sized),*> Copy for Slots<$($T),*> {}
    };
}

slots!(T0 T1 T2 T3 T4 T5 T6 T7 T8 T9 T10 T11 T12 T13 T14 T15 T16 T17 T18 T19 T20 T21 T22 T23 T24 T25 T26 T27 T28 T29 T30 T31);

/// Starts code that is typed and never run.
pub fn never() -> ! {
    unreachable!("gpu-for ran code that only exists to be typed")
}

/// A value of any type, for code that never runs.
pub fn any<T>() -> T {
    never()
}

/// The identity of a value's type, which may borrow.
pub fn identify<T>(_: &T) -> TypeId {
    typeid::of::<T>()
}

/// `!`, which stable Rust can spell only as the result of a function.
pub type Never = <fn() -> ! as Returns>::Output;

/// See [`Never`].
pub trait Returns {
    /// What the function returns.
    type Output;
}

impl<R> Returns for fn() -> R {
    type Output = R;
}
