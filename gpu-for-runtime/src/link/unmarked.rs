//! What a call finds when its function has no `#[gpu_fn]`: the runtime's twin for that name, or else one whose bound
//! gives the error.

use std::any::TypeId;

use super::{Call, Callee, FunctionSource, Linker, OwnSource, ReadsSelf, never};

/// Has the twin of the free function whose name has this [`name_key`], if std or a binding has one.
#[derive(Debug)]
pub struct Named<const KEY: u128>;

/// A number for a name. A twin checks that it has found its own function, so two names may share one.
pub const fn name_key(name: &str) -> u128 {
    let (mut key, mut rest) = (0u128, name.as_bytes());
    while let [byte, others @ ..] = rest {
        (key, rest) = (key.wrapping_mul(131).wrapping_add(*byte as u128), others);
    }
    key
}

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
    ($($arity:ident($($argument:ident),*))*) => {$(
        #[allow(missing_docs, clippy::too_many_arguments)]
        pub trait $arity {
            fn gpu_fn<R>($($argument: impl Sized),*) -> Call<Unmarked, R>
            where
                Unmarked: HasGpuFn<R>,
            {
                $(drop($argument);)*
                never()
            }
        }

        impl<const KEY: u128> $arity for Named<KEY> {}
    )*};
}

twins! {
    Arity0() Arity1(a) Arity2(a, b) Arity3(a, b, c) Arity4(a, b, c, d) Arity5(a, b, c, d, e)
    Arity6(a, b, c, d, e, f) Arity7(a, b, c, d, e, f, g) Arity8(a, b, c, d, e, f, g, h)
    Arity9(a, b, c, d, e, f, g, h, i) Arity10(a, b, c, d, e, f, g, h, i, j)
    Arity11(a, b, c, d, e, f, g, h, i, j, k) Arity12(a, b, c, d, e, f, g, h, i, j, k, l)
}

/// For `gpu_fn_ptr!`, whose own bound gives the error.
#[allow(missing_docs, non_upper_case_globals)]
pub trait Pointer {
    const gpu_fn: Unmarked = Unmarked;
}

impl<const KEY: u128> Pointer for Named<KEY> {}
