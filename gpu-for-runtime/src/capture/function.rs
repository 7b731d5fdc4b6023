//! Functions as values, which loops capture and call.

use std::fmt;
use std::marker::PhantomData;

use crate::args::{Arg, Args, Specialisation};
use crate::capture::{Captures, Value, push_all};
use crate::cpu::Generated;
use crate::link::captures::{Binding, Linked};
use crate::link::types::GpuType;
use crate::link::{Call, Callee, Describe, Linker, OwnSource, ReadsSelf, Receiver, Source};
use crate::model::Ty;

/// A function value that GPU code can call, as `f.call(x)`: a `gpu_closure!` whose parameters have
/// types, or a [`GpuFnPtr`](crate::GpuFnPtr).
///
/// `S` is its signature, such as `fn(f32, f32) -> f32`, with up to 8 arguments. The arguments and the
/// result are [`GpuType`]s. `call` comes with the prelude, and works on the host too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a GPU function of type `{S}`",
    note = "make one with `gpu_closure!(|x: f32| ..)`, giving each parameter its type, or with `gpu_fn_ptr!(path)`",
    note = "a reference to one is not one; to lend it, declare the parameter as `&impl GpuFn<..>`"
)]
pub trait GpuFn<S: Signature>: Value {
    #[doc(hidden)]
    fn invoke(&self, arguments: S::Arguments) -> S::Output;
}

/// `fn(A, B) -> R`, where each of those is a [`GpuType`].
pub trait Signature: Copy + Send + Sync + 'static {
    /// The arguments, as a tuple.
    type Arguments;
    /// The result.
    type Output: GpuType;

    /// Calls the function.
    fn apply(self, arguments: Self::Arguments) -> Self::Output;
    /// The types of the arguments.
    fn cuda_parameters(linker: &mut Linker) -> Vec<Ty>;
}

/// A function item that coerces to the pointer `S`.
pub trait Item<S>: Copy + 'static {
    /// The pointer.
    fn pointer() -> S;
}

/// The twin of a function of signature `S`.
#[diagnostic::on_unimplemented(
    message = "this function needs #[gpu_fn] to be named by `gpu_fn_ptr!`",
    label = "not marked"
)]
pub trait Twin<S> {
    /// Its device code.
    type Source: Source;
}

/// The source of `f.call(x)`. The function value links its own code.
#[derive(Debug)]
pub struct Indirect;

impl OwnSource for Indirect {
    type Receives = ReadsSelf;

    fn link(_: &mut Linker) -> Callee {
        Callee { receiver: Receiver::Place, ..Callee::plain("call_value".into()) }
    }
}

macro_rules! signatures {
    ($($call:ident($($argument:ident: $ty:ident),*))*) => {
        /// The `call` of each number of arguments, for a glob import that brings in no names.
        pub mod calls {
            pub use super::{$($call as _),*};
        }
        $(
            impl<$($ty: GpuType,)* R: GpuType> Signature for fn($($ty),*) -> R {
                type Arguments = ($($ty,)*);
                type Output = R;

                #[inline(always)]
                fn apply(self, ($($argument,)*): Self::Arguments) -> R {
                    self($($argument),*)
                }
                fn cuda_parameters(_linker: &mut Linker) -> Vec<Ty> {
                    vec![$($ty::cuda_type(_linker)),*]
                }
            }

            impl<$($ty,)* R, Function: Fn($($ty),*) -> R + Copy + 'static> Item<fn($($ty),*) -> R> for Function {
                fn pointer() -> fn($($ty),*) -> R {
                    // SAFETY: `gpu_fn_ptr!` passes a value of this type before it asks for a pointer.
                    |$($argument),*| unsafe { crate::contract::conjure::<Function>() }($($argument),*)
                }
            }

            #[diagnostic::do_not_recommend]
            impl<$($ty,)* R, S: Source, Function: Fn($($ty),*) -> Call<S, R>> Twin<fn($($ty),*) -> R> for Function {
                type Source = S;
            }

            impl<$($ty: GpuType,)* R: GpuType, Serve: Fn(Request<'_, ($($ty,)*)>) -> Option<R> + Sync> GpuFn<fn($($ty),*) -> R>
                for Closure<Serve, ($($ty,)*), R>
            {
                #[inline(always)]
                fn invoke(&self, arguments: ($($ty,)*)) -> R {
                    self.0(Request::Call(arguments, self.1)).expect("a call is answered")
                }
            }

            /// Gives a [`GpuFn`] its `call`.
            #[allow(clippy::too_many_arguments, non_snake_case)]
            pub trait $call<$($ty: GpuType,)* R: GpuType>: GpuFn<fn($($ty),*) -> R> {
                /// Calls the function.
                #[inline(always)]
                fn call(&self, $($argument: $ty),*) -> R {
                    self.invoke(($($argument,)*))
                }

                #[doc(hidden)]
                #[inline(always)]
                fn call__needs_gpu_fn(&self, $($argument: $ty),*) -> Call<Indirect, R> {
                    Call::new(self.invoke(($($argument,)*)))
                }
            }

            impl<$($ty: GpuType,)* R: GpuType, Function: GpuFn<fn($($ty),*) -> R>> $call<$($ty,)* R> for Function {}
        )*
    };
}

signatures! {
    Call0() Call1(a: A) Call2(a: A, b: B) Call3(a: A, b: B, c: C) Call4(a: A, b: B, c: C, d: D)
    Call5(a: A, b: B, c: C, d: D, e: E) Call6(a: A, b: B, c: C, d: D, e: E, f: F)
    Call7(a: A, b: B, c: C, d: D, e: E, f: F, g: G) Call8(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H)
}

/// The value of a `gpu_closure!`. One Rust closure holds the captures, so that they are
/// borrowed or moved as the user expects, and answers every [`Request`] about them.
#[derive(Clone, Copy)]
pub struct Closure<F, A, R>(F, Generated, PhantomData<fn(A) -> R>);

impl<A, R, F: Fn(Request<'_, A>) -> Option<R>> Closure<F, A, R> {
    /// Wraps the closure.
    pub fn new(body: Generated, serve: F) -> Self {
        Self(serve, body, PhantomData)
    }
}

/// What a [`Closure`] can be asked.
pub enum Request<'r, A> {
    /// To run on the host.
    Call(A, Generated),
    /// To add its captures. The lifetime is really that of the borrow of the closure.
    Push(&'r mut Args<'static>),
    /// As [`Capture::specialise`](crate::capture::Capture::specialise).
    Specialise(&'r mut Specialisation),
    /// To link itself, and say what a body sees of it.
    Link(&'r mut Linker, &'r mut Binding),
}

impl<A> Request<'_, A> {
    /// Answers for a closure with `count` captures, each a borrow of something that the closure holds.
    #[inline(always)]
    pub fn serve<C: Captures, R>(
        self,
        mut captures: C,
        count: usize,
        body: impl Fn(A, &mut C::Views) -> R,
        describe: impl Describe,
    ) -> Option<R> {
        match self {
            Self::Call(arguments, generated) => {
                return Some(body(arguments, &mut captures.into_views(generated)));
            }
            Self::Push(args) => {
                // SAFETY: an argument points to what a capture borrows, never into the list of captures.
                let args = unsafe { &mut *std::ptr::from_mut(args).cast() };
                push_all(&mut captures, args);
            }
            Self::Specialise(functions) => captures.specialise(functions),
            Self::Link(linker, binding) => {
                *binding = linker.closure(count, |linker| captures.link(linker), describe)
            }
        }
        None
    }
}

impl<A, R, F: Fn(Request<'_, A>) -> Option<R> + Sync> Value for Closure<F, A, R> {
    type Kept<'a>
        = &'a Self
    where
        Self: 'a;

    #[inline(always)]
    fn keep(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn kept<'a>(kept: &'a Self::Kept<'_>) -> &'a Self {
        kept
    }

    fn push<'a>(&'a self, args: &mut Args<'a>) {
        args.push(Arg::Function);
    }

    fn push_nested<'a>(&'a self, args: &mut Args<'a>) {
        // SAFETY: the closure adds only borrows of what it holds, and it is borrowed for `'a`.
        self.0(Request::Push(unsafe { &mut *std::ptr::from_mut(args).cast() }));
    }

    fn specialise(&self, functions: &mut Specialisation) {
        self.0(Request::Specialise(functions));
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        let mut binding = Binding::Argument;
        self.0(Request::Link(linker, &mut binding));
        Linked::new(Ty::UNIT, binding)
    }
}

impl<F, A, R> fmt::Debug for Closure<F, A, R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("GpuFn").finish_non_exhaustive()
    }
}
