//! What a mention means for a guard.

use syn::Expr;

use super::Context;
use super::macros::words;
use super::mentions::Access;
use super::plan::Guard;
use super::scopes::Resolved;
use crate::syntax::asks_length;
use crate::syntax::operators::assignment;
use crate::syntax::places::PlaceExpr;
use crate::syntax::std_methods::{self, Fact};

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
        Access::Method(name)
            if place.place.is_root() && place.place.name == "self" && context.readers.contains(name) =>
        {
            Effect::Read
        }
        _ => Effect::Change,
    })
}

/// Whether a method of this name takes `&self`. If it does not, the function fails to compile.
fn only_reads(method: &str, on_array: bool) -> bool {
    std_methods::has(method, Fact::Reads) || (on_array && std_methods::has(method, Fact::ReadsArrays))
}

/// Whether `expr` assigns within one element, and means the same if its value is evaluated first.
pub fn is_poke(expr: &Expr) -> bool {
    let Some((target, value)) = assignment(expr) else { return false };
    let Some(indexed) = PlaceExpr::indexed(target) else { return false };
    let names_array = |subscript: &Expr| words(subscript).contains(&indexed.place.name);
    let inner_is_simple = indexed.subscripts().skip(1).all(|inner| is_pure(inner) && !names_array(inner));
    // `+=` evaluates its right side first for primitives, and last for other types.
    let value_words = words(value);
    let commutes = |subscript: &Expr| {
        is_pure(subscript)
            && (is_pure(value) || !words(subscript).iter().any(|word| value_words.contains(word)))
    };
    indexed.may_be_element()
        && inner_is_simple
        && (matches!(expr, Expr::Assign(_)) || indexed.subscripts().all(commutes))
}

/// Whether evaluating `expr` changes nothing, as far as tokens can tell.
pub fn is_pure(expr: &Expr) -> bool {
    crate::syntax::is_pure(expr, |call| std_methods::is_pure(&call.method) || asks_length(call))
}
