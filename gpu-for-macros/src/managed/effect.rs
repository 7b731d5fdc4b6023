//! What a mention means for a guard.

use syn::{BinOp, Expr};

use super::Context;
use super::macros::words;
use super::mentions::{Access, asks_length, is_compound_assignment, takes_copy};
use super::place::{Indexed, bare};
use super::plan::Guard;
use super::scopes::Resolved;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The host reads the length or an element, which it can do through the guard.
    Peek,
    /// The host changes an element, which it can do through the guard.
    Poke,
    /// A loop captures the array.
    Loop { written: bool },
    /// The host needs its copy, under a shared borrow.
    Read,
    /// The host needs the array to itself.
    Change,
}

/// `None` if the mention is of something else.
pub fn on(guard: &Guard, place: &Resolved, access: &Access, context: &Context) -> Option<Effect> {
    let exact = place.is(&guard.array);
    place.overlaps(&guard.array).then(|| match access {
        Access::Capture { written, .. } if exact => Effect::Loop { written: *written },
        Access::Peek if exact => Effect::Peek,
        Access::Poke if exact => Effect::Poke,
        Access::Peek | Access::Read | Access::Capture { written: false, .. } => Effect::Read,
        _ if place.hints.frozen => Effect::Read,
        Access::Method(name) if only_reads(name, exact && guard.indexed) => Effect::Read,
        Access::Method(name) if place.place.spelling == "self" && context.readers.contains(name) => {
            Effect::Read
        }
        _ => Effect::Change,
    })
}

/// Whether a method of this name takes `&self`. If it does not, the function fails to compile.
fn only_reads(method: &str, on_array: bool) -> bool {
    const ON_ANYTHING: &str = "as_slice clone iter par_iter to_owned to_vec";
    const ON_ARRAYS: &str = "as_chunks as_flattened as_ref binary_search binary_search_by binary_search_by_key \
                             capacity chunks chunks_exact concat contains ends_with first get is_sorted \
                             is_sorted_by is_sorted_by_key last par_chunks par_chunks_exact par_windows \
                             partition_point rchunks repeat split_at split_first split_last starts_with windows";
    let is_in = |names: &str| names.split(' ').any(|name| name == method);
    is_in(ON_ANYTHING) || (on_array && is_in(ON_ARRAYS))
}

/// The target and the value of an assignment, simple or compound.
fn assignment(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match expr {
        Expr::Assign(assign) => Some((&assign.left, &assign.right)),
        Expr::Binary(binary) if is_compound_assignment(binary.op) => Some((&binary.left, &binary.right)),
        _ => None,
    }
}

/// Whether `expr` assigns within one element, and means the same if its value is evaluated first.
pub fn is_poke(expr: &Expr) -> bool {
    let Some((target, value)) = assignment(expr) else { return false };
    let Some(indexed) = Indexed::of(target) else { return false };
    let names_array = |subscript: &&Expr| words(subscript).contains(&indexed.place.name);
    let inner_is_simple = indexed.subscripts[1..].iter().all(|inner| is_pure(inner) && !names_array(inner));
    // `+=` evaluates its right side first for primitives, and last for other types.
    let value_words = words(value);
    let commutes = |subscript: &&Expr| {
        is_pure(subscript)
            && (is_pure(value) || !words(subscript).iter().any(|word| value_words.contains(word)))
    };
    indexed.may_be_element()
        && inner_is_simple
        && (matches!(expr, Expr::Assign(_)) || indexed.subscripts.iter().all(commutes))
}

/// Whether evaluating `expr` changes nothing, as far as tokens can tell.
pub fn is_pure(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_pure(&field.base),
        Expr::Cast(cast) => is_pure(&cast.expr),
        Expr::Unary(unary) => is_pure(&unary.expr),
        Expr::Index(index) => is_pure(&index.expr) && is_pure(&index.index),
        Expr::Binary(binary) => {
            !is_compound_assignment(binary.op) && is_pure(&binary.left) && is_pure(&binary.right)
        }
        Expr::MethodCall(call) => {
            (takes_copy(&call.method) || asks_length(call))
                && is_pure(&call.receiver)
                && call.args.iter().all(is_pure)
        }
        _ => false,
    }
}

pub fn is_lazy(op: BinOp) -> bool {
    matches!(op, BinOp::And(_) | BinOp::Or(_))
}
