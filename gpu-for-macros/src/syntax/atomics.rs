//! What the spelling of a call shows of std's atomics. Their methods have names that users' own types have too.

use syn::{Expr, ExprMethodCall};

use super::std_methods::{self, Fact};
use super::{bare, last_name};

const ORDERINGS: &[&str] = &["AcqRel", "Acquire", "Relaxed", "Release", "SeqCst"];

/// Whether an atomic has a method of this name that takes an ordering.
pub fn is_method(name: &syn::Ident) -> bool {
    name == "swap" || std_methods::has(name, Fact::OfAtomics)
}

/// Whether it calls such a method, and spells out an ordering last.
pub fn is_call(call: &ExprMethodCall) -> bool {
    let last = call.args.last().map(bare);
    is_method(&call.method)
        && matches!(last, Some(Expr::Path(it)) if ORDERINGS.iter().any(|name| last_name(&it.path) == name))
}

/// The call in `const { AtomicU32::new(0) }`, which is how an array repeats one.
pub fn in_constant(expr: &Expr) -> Option<&Expr> {
    let Expr::Const(constant) = bare(expr) else { return None };
    let [syn::Stmt::Expr(value, None)] = &constant.block.stmts[..] else { return None };
    let Expr::Call(call) = bare(value) else { return None };
    let Expr::Path(function) = bare(&call.func) else { return None };
    let owner = function.path.segments.iter().rev().nth(1)?;
    (owner.ident.to_string().starts_with("Atomic") && last_name(&function.path) == "new").then_some(value)
}
