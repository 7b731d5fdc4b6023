//! Names that half's types have twice: as their own functions, and from a trait with an `Option` for a result.
//! The macros tell a twin which result they expect.

#![allow(missing_docs, non_snake_case)]

use crate::link::Call;

pub mod twins {
    pub use super::{FromF32 as _, FromF64 as _, ToF32 as _, ToF64 as _};
}

macro_rules! overloaded {
    ($($name:ident { fn $twin:ident($($parameter:tt)*); })*) => {$(
        #[allow(clippy::wrong_self_convention)]
        pub trait $name<R> {
            type Source;
            fn $twin($($parameter)*) -> Call<Self::Source, R>;
        }
    )*};
}

overloaded! {
    FromF32 { fn from_f32__needs_gpu_fn(value: f32); }
    FromF64 { fn from_f64__needs_gpu_fn(value: f64); }
    ToF32 { fn to_f32__needs_gpu_fn(self); }
    ToF64 { fn to_f64__needs_gpu_fn(self); }
}
