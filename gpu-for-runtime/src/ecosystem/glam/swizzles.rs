//! Every swizzle, such as `v.zyx()`.

#![allow(non_snake_case, missing_docs)]

use std::marker::PhantomData;

use glam::{Vec2Swizzles, Vec3Swizzles, Vec4Swizzles};

use crate::ecosystem::binding::*;
use crate::link::{Call, OwnSource, ReadsSelf};

/// The source of a swizzle. `LANES` has two bits for each lane of the result, from its lowest bits up.
#[derive(Debug)]
pub struct Swizzle<To, From, const LANES: usize>(PhantomData<(To, From)>);

impl<To, From, const LANES: usize> OwnSource for Swizzle<To, From, LANES>
where
    To: GpuType + Foreign<Part = From::Part>,
    From: GpuType + Foreign,
{
    type Receives = ReadsSelf;

    fn link(linker: &mut Linker) -> Callee {
        as_method(body(linker, swizzled::gpu_fn::<To, From, From::Part, LANES>))
    }
}

#[binding]
fn swizzled<To: Parts<T>, From: Parts<T>, T: GpuType, const LANES: usize>(vector: From) -> To {
    To::from_parts(|k| vector.part(LANES >> (2 * k) & 3))
}

const fn lanes(name: &[u8]) -> usize {
    match name {
        [] => 0,
        [b'w', rest @ ..] => 3 | lanes(rest) << 2,
        [letter, rest @ ..] => (*letter - b'x') as usize | lanes(rest) << 2,
    }
}

/// Declares the twin of each word that has one more of the letters for each `_`.
macro_rules! words {
    (@each $result:ty, [$($letter:ident)*] $letters:tt, $start:tt $more:tt) => { $(words!(@one $result, $letters, $start $letter $more);)* };
    (@one $result:ty, $letters:tt, [$($start:ident)*] $letter:ident [$($more:tt)*]) => { words!($result, $letters, [$($start)* $letter] $($more)*); };
    ($result:ty, $letters:tt, [$($letter:ident)*]) => {pastey::paste! {
        #[inline(always)]
        fn [<$($letter)* __needs_gpu_fn>](self) -> Call<Swizzle<$result, Self, { lanes(stringify!([<$($letter)*>]).as_bytes()) }>, $result> {
            Call::new(self.[<$($letter)*>]())
        }
    }};
    ($result:ty, $letters:tt, $start:tt _ $($more:tt)*) => { words!(@each $result, $letters $letters, $start [$($more)*]); };
}

macro_rules! swizzles {
    ($($name:ident: $of:ident $letters:tt -> $two:ty, $three:ty, $four:ty;)*) => {$(
        pub trait $name: $of + Foreign {
            words!($two, $letters, [] _ _);
            words!($three, $letters, [] _ _ _);
            words!($four, $letters, [] _ _ _ _);
        }

        impl<V: $of + Foreign> $name for V {}
    )*};
}

swizzles! {
    Swizzles2: Vec2Swizzles [x y] -> Self, Self::Vec3, Self::Vec4;
    Swizzles3: Vec3Swizzles [x y z] -> Self::Vec2, Self, Self::Vec4;
    Swizzles4: Vec4Swizzles [x y z w] -> Self::Vec2, Self::Vec3, Self;
}
