//! Guesses at a variable's type, from the tokens of its declaration.

use syn::{Expr, Receiver, ReceiverKind, Type, UnOp};

use crate::syntax::bare;
use crate::syntax::std_methods::{self, Fact};
use crate::syntax::std_types::{EXCLUSIVE_POINTERS, PRIMITIVES};

/// A wrong hint costs a transfer or a compile error, except that `ends_here` must be right.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    /// A number, which needs no lease.
    pub scalar: bool,
    /// An immutable shared reference, so every mention only reads.
    pub frozen: bool,
    /// A lock guard or the like, whose fields cannot be borrowed apart.
    pub behind_deref: bool,
    /// A `Vec`, so that assigning it to another variable is a plain move.
    pub is_vec: bool,
    /// Declared `mut`.
    pub is_mutable: bool,
    /// Certainly declared in this body, and dropped with its block.
    pub ends_here: bool,
}

impl Hints {
    pub fn of_type(ty: &Type) -> Self {
        match ty {
            Type::Group(inner) => Self::of_type(&inner.elem),
            Type::Reference(reference) => Self {
                frozen: reference.mutability.is_none(),
                behind_deref: Self::of_type(&reference.elem).behind_deref,
                ..Self::default()
            },
            Type::Path(path) => {
                let last = path.path.segments.last();
                let is_in = |names: &[&str]| last.is_some_and(|last| names.iter().any(|it| last.ident == it));
                Self {
                    scalar: is_in(PRIMITIVES),
                    behind_deref: is_in(EXCLUSIVE_POINTERS),
                    is_vec: is_in(&["Vec"]),
                    ..Self::default()
                }
            }
            _ => Self::default(),
        }
    }

    pub fn of_value(value: &Expr) -> Self {
        let scalar = Self { scalar: true, ..Self::default() };
        match bare(value) {
            Expr::Binary(_) | Expr::Range(_) => scalar,
            Expr::Lit(literal) if !matches!(literal.lit, syn::Lit::ByteStr(_)) => scalar,
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => scalar,
            Expr::Macro(call) => Self { is_vec: call.mac.path.is_ident("vec"), ..Self::default() },
            Expr::Cast(cast) => Self::of_type(&cast.ty),
            Expr::Reference(reference) => Self { frozen: reference.mutability.is_none(), ..Self::default() },
            Expr::Try(inner) => Self::of_value(&inner.expr),
            Expr::Await(inner) => Self::of_value(&inner.base),
            Expr::MethodCall(call) => match call.method.to_string().trim_start_matches("try_") {
                "len" => scalar,
                "to_vec" => Self { is_vec: true, ..Self::default() },
                name if std_methods::has(name, Fact::Locks) => Self { behind_deref: true, ..Self::default() },
                name if std_methods::has(name, Fact::Unwraps) => Self::of_value(&call.receiver),
                _ => Self::default(),
            },
            _ => Self::default(),
        }
    }
}

/// Whether the receiver is `&self`.
pub fn is_shared(receiver: &Receiver) -> bool {
    matches!(receiver.kind, ReceiverKind::Reference(_, _, None))
}
