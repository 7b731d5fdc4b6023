//! Twins of rand's functions that draw from the thread's generator. Each has a bound that nothing meets, so that the
//! one error shows what to write instead.

use crate::link::unmarked::Unmarked;
use crate::link::{Call, Named, name_key, never};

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
