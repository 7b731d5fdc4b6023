//! Twins for draws from a generator that all iterations would share: the thread's, or a captured one. Each has a bound
//! that nothing meets, so that the one error shows what to write instead.

use crate::capture::list::Found;
use crate::capture::structs::Receiving;
use crate::link::unmarked::Unmarked;
use crate::link::{Call, Named, WritesSelf, name_key, never};

#[diagnostic::on_unimplemented(
    message = "a loop on the GPU has no generator of its thread's, so seed one in the body",
    label = "draws from `rand::rng()`",
    note = "write `let mut rng = SmallRng::seed_from_u64(i as u64);` with the loop's index, and then call `rng.random()` and its kin",
    note = "if this is a function of your own, it needs #[gpu_fn]"
)]
pub trait Seeded<R> {}

macro_rules! unseeded {
    ($($name:ident($($argument:ident),*))*) => {$(
        #[allow(missing_docs)]
        impl Named<{ name_key(stringify!($name)) }> {
            pub fn gpu_fn<R>($($argument: impl Sized),*) -> Call<Unmarked, R>
            where
                Unmarked: Seeded<R>,
            {
                $(drop($argument);)*
                never()
            }
        }
    )*};
}

unseeded!(rng() make_rng() random() random_range(range) random_bool(p) random_ratio(numerator, denominator));

#[diagnostic::on_unimplemented(
    message = "the iterations of a loop cannot share a generator, so seed one in the body",
    label = "draws from a generator that is made outside the loop",
    note = "write `let mut rng = SmallRng::seed_from_u64(seed + i as u64);` with the loop's index"
)]
pub trait SeededInBody<How> {}

macro_rules! captured {
    ($($name:ident)*) => {
        /// What a loop calls to learn how a method borrows a capture.
        #[allow(missing_docs, non_snake_case)]
        pub trait Captured {
            pastey::paste! {$(
                fn [<$name __needs_gpu_fn_and_derive_GpuView>]<How: Found>(&mut self) -> How::Then<Receiving<WritesSelf>>
                where
                    Self: SeededInBody<How>,
                {
                    never()
                }
            )*}
        }
    };
}

captured!(next_u32 next_u64 random random_range random_bool random_ratio sample);

impl<R: rand::Rng + ?Sized> Captured for R {}
