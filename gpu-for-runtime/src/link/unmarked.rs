//! What a call finds when its function has no `#[gpu_fn]`: a twin whose bound gives the error.

use std::any::TypeId;

use super::{Call, Callee, FunctionSource, Linker, OwnSource, ReadsSelf, never};

/// Nothing implements this, so a bound on it is an error with this message.
#[diagnostic::on_unimplemented(
    message = "this function needs #[gpu_fn] to be called in GPU code",
    label = "not marked; if it is a closure, make it with `gpu_closure!` and call it as `f.call(x)`",
    note = "write `#[gpu_fn]` above it; for a function that you cannot change, call it before the loop, or write its body as a `#[gpu_fn]`"
)]
pub trait HasGpuFn<R> {}

/// The source of such a call, which never compiles.
#[derive(Debug)]
pub struct Unmarked;

impl OwnSource for Unmarked {
    type Receives = ReadsSelf;
    fn link(_: &mut Linker) -> Callee {
        never()
    }
}

impl<F> FunctionSource<F> for Unmarked {
    fn function() -> TypeId {
        never()
    }
}

macro_rules! twins {
    ($($module:ident($($argument:ident),*))*) => {$(
        #[allow(missing_docs, non_camel_case_types, clippy::too_many_arguments)]
        pub mod $module {
            use super::*;

            #[derive(Debug)]
            pub struct callee {}

            impl callee {
                pub fn gpu_fn<R>($($argument: impl Sized),*) -> Call<Unmarked, R>
                where
                    Unmarked: HasGpuFn<R>,
                {
                    $(drop($argument);)*
                    never()
                }
            }
        }
    )*};
}

twins! {
    arity0() arity1(a) arity2(a, b) arity3(a, b, c) arity4(a, b, c, d) arity5(a, b, c, d, e)
    arity6(a, b, c, d, e, f) arity7(a, b, c, d, e, f, g) arity8(a, b, c, d, e, f, g, h)
    arity9(a, b, c, d, e, f, g, h, i) arity10(a, b, c, d, e, f, g, h, i, j)
    arity11(a, b, c, d, e, f, g, h, i, j, k) arity12(a, b, c, d, e, f, g, h, i, j, k, l)
}

/// For `gpu_fn_ptr!`, whose own bound gives the error.
#[allow(missing_docs, non_camel_case_types, non_upper_case_globals)]
pub mod pointer {
    #[derive(Debug)]
    pub struct callee {}

    impl callee {
        pub const gpu_fn: super::Unmarked = super::Unmarked;
    }
}
