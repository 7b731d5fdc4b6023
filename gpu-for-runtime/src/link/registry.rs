//! The marked functions and impls that have no type parameters, for code that knows only their types.

use std::any::TypeId;

use super::operators::Operator;
use super::{Callee, Linker, Marked};
use crate::contract::MarkedFunction;

/// Every marked impl, and every marked function that is free or named like a variant. The system's linker
/// gathers them from all crates.
#[linkme::distributed_slice]
pub static GPU_FOR_REGISTRY: [Registered];

/// One of those.
#[derive(Debug)]
pub struct Registered(Kind);

#[derive(Debug)]
enum Kind {
    Function(MarkedFunction),
    Impl { operator: &'static str, operands: [TypeId; 2], link: fn(&mut Linker) },
}

impl Registered {
    /// A function.
    pub const fn function(function: MarkedFunction) -> Self {
        Self(Kind::Function(function))
    }

    /// The impl of `Op<R>` for `L`.
    pub const fn of<Op: Operator, L: Marked<Op, R> + ?Sized + 'static, R: ?Sized + 'static>() -> Self {
        let operands = [TypeId::of::<L>(), TypeId::of::<R>()];
        Self(Kind::Impl { operator: Op::NAME, operands, link: L::link })
    }

    /// The [`Source::link`](super::Source::link) of the function item of this type.
    pub(super) fn find_function(item: TypeId) -> Option<fn(&mut Linker) -> Callee> {
        GPU_FOR_REGISTRY.iter().find_map(|entry| match &entry.0 {
            Kind::Function(function) if (function.identity)() == item => Some(function.link),
            _ => None,
        })
    }

    /// The [`Marked::link`] of the impl of the trait `wanted` for these operands.
    pub(super) fn find_impl(wanted: &str, left: TypeId, right: TypeId) -> Option<fn(&mut Linker)> {
        GPU_FOR_REGISTRY.iter().find_map(|entry| match entry.0 {
            Kind::Impl { operator, operands, link } if operator == wanted && operands == [left, right] => {
                Some(link)
            }
            _ => None,
        })
    }
}
