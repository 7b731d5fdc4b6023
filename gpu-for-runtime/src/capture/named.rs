//! A function or constructor that a loop captures by its name.

use super::Capture;
use crate::args::{Arg, Args};
use crate::link::Linker;
use crate::link::captures::{Binding, ByBuffer, ByValue, Linked, Through};
use crate::link::items::{ByName, Named};
use crate::model::Ty;

#[diagnostic::do_not_recommend]
impl<Arguments, R, V: Named<Arguments, R>> Capture<ByName<Arguments, R>> for V {
    type View<'a>
        = &'a V
    where
        Self: 'a;
    type Target<'a>
        = V
    where
        Self: 'a;

    #[inline(always)]
    fn target(&self) -> &V {
        self
    }

    #[inline(always)]
    fn view(&self) -> &V {
        self
    }

    fn push<'a>(&'a self, args: &mut Args<'a>) {
        args.push(Arg::Function);
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        const {
            assert!(
                size_of::<V>() == 0,
                "a loop cannot capture a plain closure or function pointer: make it with `gpu_closure!` or `gpu_fn_ptr!`, and call it as `f.call(x)`"
            );
        }
        Linked::new(Ty::UNIT, Binding::Constant(V::object(linker)))
    }
}

/// The `How` of a capture that is no plain function.
#[diagnostic::on_unimplemented(
    message = "only a function value has `call`",
    label = "a plain closure or function",
    note = "make a closure with `gpu_closure!`; call a `#[gpu_fn]` as `f(x)`"
)]
pub trait NotByName {}

#[diagnostic::do_not_recommend]
impl NotByName for ByValue {}
#[diagnostic::do_not_recommend]
impl NotByName for ByBuffer {}
#[diagnostic::do_not_recommend]
impl<How> NotByName for Through<How> {}

/// Passes on a capture that a loop calls as `f.call(x)`.
#[inline(always)]
pub fn called<How: NotByName, C: Capture<How> + ?Sized>(place: &C) -> &C {
    place
}
