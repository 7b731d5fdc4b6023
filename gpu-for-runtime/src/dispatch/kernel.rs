//! A loop body as a value.

use std::fmt;
use std::marker::PhantomData;

use crate::args::{Domain, LoopIndex};

/// A loop body as a value, made by `gpu_closure!`. `I` is the loop variable: an integer, or a tuple
/// of two or three.
///
/// It borrows or moves its captures as a closure does. `gpu_for!(range, kernel)` runs it once, and
/// `gpu_for!(range, &mut kernel)` keeps it for another run.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a loop body over `{I}`",
    note = "a closure that is kept in a variable needs `gpu_closure!`: `let op = gpu_closure!(|i| ..);`",
    note = "inside a `#[gpu_managed]` function a plain closure will do"
)]
pub trait Kernel<I = usize> {
    #[doc(hidden)]
    fn launch(&mut self, domain: Domain<I>);
}

impl<I, K: Kernel<I> + ?Sized> Kernel<I> for &mut K {
    fn launch(&mut self, domain: Domain<I>) {
        K::launch(self, domain);
    }
}

impl<I, K: Kernel<I> + ?Sized> Kernel<I> for Box<K> {
    fn launch(&mut self, domain: Domain<I>) {
        K::launch(self, domain);
    }
}

/// A closure around the expansion of an inline loop, which therefore has all of its speed.
#[derive(Clone, Copy)]
pub struct Body<I, F>(F, PhantomData<fn(I)>);

/// Makes a kernel. `_like` gives the shape of its loop variable.
pub fn new<I: LoopIndex, F: FnMut(Domain<I>)>(_like: I, launch: F) -> Body<I, F> {
    Body(launch, PhantomData)
}

/// `gpu_for!(range, kernel)`
#[inline]
pub fn launch<I>(domain: Domain<I>, mut kernel: impl Kernel<I>) {
    kernel.launch(domain);
}

#[diagnostic::do_not_recommend]
impl<I, F: FnMut(Domain<I>)> Kernel<I> for Body<I, F> {
    #[inline]
    fn launch(&mut self, domain: Domain<I>) {
        self.0(domain);
    }
}

impl<I, F> fmt::Debug for Body<I, F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Kernel").finish_non_exhaustive()
    }
}
