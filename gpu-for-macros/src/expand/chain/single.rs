//! Chains that are one loop, after host code that can neither fail nor see an element. Those can be fused.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprMethodCall, Macro, Stmt};

use super::code::{Host, Step};
use super::{ends, parse};
use crate::syntax::places::Place;
use crate::syntax::{bare, hygiene, is_plain_bound};

const ENDS: &[&str] = &["for_each", "sum", "product", "count"];
const LINKS: &[&str] = &[
    "iter",
    "iter_mut",
    "into_iter",
    "par_iter",
    "par_iter_mut",
    "into_par_iter",
    "zip",
    "map",
    "enumerate",
    "copied",
    "cloned",
    "filter",
    "filter_map",
];

/// The host's statements and the loop, if the chain that this call ends is of that kind. Their variables are numbered
/// from `first_name`.
pub fn as_one_loop(
    rt: &TokenStream,
    end: &ExprMethodCall,
    first_name: usize,
) -> Option<(TokenStream, Macro)> {
    if !ENDS.contains(&&*hygiene::spelling(&end.method))
        || !parse::is_chain(&end.receiver)
        || !is_plain(&end.receiver)
    {
        return None;
    }
    let mut host = Host::new(rt, end.method.span());
    host.skip_names(first_name);
    let stream = parse::stream(&mut host, bare(&end.receiver)).ok()?;
    ends::value(&mut host, stream, end).ok()?;
    let statement = |step: &Step| {
        if let Step::Statement(code) = step { syn::parse2::<Stmt>(code.clone()).ok() } else { None }
    };
    let mut statements = host.steps.iter().map(statement).collect::<Option<Vec<_>>>()?;
    let only = match statements.pop()? {
        Stmt::Macro(call) => call.mac,
        Stmt::Local(local) => match *local.init?.expr {
            Expr::Macro(call) => call.mac,
            _ => return None,
        },
        _ => return None,
    };
    // A filter whose items are counted has loops before the last.
    let is_measuring = |it: &Stmt| matches!(it, Stmt::Local(_)) && !quote!(#it).to_string().contains('!');
    statements.iter().all(is_measuring).then(|| (quote!(#(#statements)*), only))
}

fn is_plain(chain: &Expr) -> bool {
    match bare(chain) {
        Expr::MethodCall(call) => {
            LINKS.contains(&&*hygiene::spelling(&call.method))
                && is_plain(&call.receiver)
                && (call.method != "zip" || call.args.iter().all(is_plain))
        }
        Expr::Range(range) => {
            [&range.start, &range.end].iter().all(|it| it.as_deref().is_some_and(is_plain_bound))
        }
        Expr::Reference(borrow) => Place::of(&borrow.expr).is_some(),
        other => Place::of(other).is_some(),
    }
}
