//! Guesses at a variable's type, from the tokens of its declaration.

use proc_macro2::TokenTree;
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
    /// A `Vec` or a slice, and so no struct.
    pub is_array: bool,
    /// One whose elements are numbers, and so hold no arrays.
    pub is_flat: bool,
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
                scalar: false,
                is_vec: false,
                ..Self::of_type(&reference.elem)
            },
            Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
                Self { is_array: true, is_flat: Self::of_type(elem).scalar, ..Self::default() }
            }
            Type::Path(path) => {
                let last = path.path.segments.last();
                let is_in = |names: &[&str]| last.is_some_and(|last| names.iter().any(|it| last.ident == it));
                Self {
                    scalar: is_in(PRIMITIVES),
                    behind_deref: is_in(EXCLUSIVE_POINTERS),
                    is_vec: is_in(&["Vec"]),
                    is_array: is_in(&["Vec", "GpuVec"]),
                    is_flat: is_in(&["GpuVec"])
                        || is_in(&["Vec"])
                            && last.and_then(first_argument).is_some_and(|it| Self::of_type(it).scalar),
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
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                let is_flat =
                    matches!(call.mac.tokens.clone().into_iter().next(), Some(TokenTree::Literal(_)));
                Self { is_vec: true, is_array: true, is_flat, ..Self::default() }
            }
            Expr::Cast(cast) => Self::of_type(&cast.ty),
            Expr::Reference(reference) => Self { frozen: reference.mutability.is_none(), ..Self::default() },
            Expr::Try(inner) => Self::of_value(&inner.expr),
            Expr::Await(inner) => Self::of_value(&inner.base),
            Expr::MethodCall(call) => match call.method.to_string().trim_start_matches("try_") {
                "len" => scalar,
                "to_vec" => Self { is_vec: true, is_array: true, ..Self::default() },
                name if std_methods::has(name, Fact::Locks) => Self { behind_deref: true, ..Self::default() },
                name if std_methods::has(name, Fact::Unwraps) => Self::of_value(&call.receiver),
                _ => Self::default(),
            },
            _ => Self::default(),
        }
    }
}

fn first_argument(segment: &syn::PathSegment) -> Option<&Type> {
    let syn::PathArguments::AngleBracketed(list) = &segment.arguments else { return None };
    if let syn::GenericArgument::Type(ty) = list.args.first()? { Some(ty) } else { None }
}

/// Whether the receiver is `&self`.
pub fn is_shared(receiver: &Receiver) -> bool {
    matches!(receiver.kind, ReceiverKind::Reference(_, _, None))
}
