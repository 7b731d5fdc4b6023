//! `gpu!(array.sort())` and its kin, as a loop over the array's positions whose closure is the key or the comparison.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, ExprMethodCall};

use super::array::{self, Access};
use super::code::{Host, code};
use crate::syntax::{chains, hygiene};

/// The spelling of a sort, without any `par_`.
pub fn name_of(call: &ExprMethodCall) -> Option<String> {
    let name = hygiene::spelling(&call.method);
    let name = name.strip_prefix("par_").unwrap_or(&name);
    let rest = name.strip_prefix("sort")?;
    ["", "_by", "_by_key", "_by_cached_key"]
        .contains(&rest.trim_start_matches("_unstable"))
        .then(|| name.into())
}

pub fn as_loop(rt: &TokenStream, call: &ExprMethodCall, name: &str) -> syn::Result<Expr> {
    let (span, compares) = (call.method.span(), name.ends_with("_by"));
    let mut host = Host::new(rt, span);
    let len = array::stream(&mut host, &call.receiver, Access::Mutable, None)?.len;
    let closure = match Vec::from_iter(&call.args)[..] {
        _ if name.ends_with("_cached_key") => {
            let message =
                "a sort keeps no keys; write `sort_by_key`, or collect costly keys beside their items first";
            return Err(syn::Error::new(span, message));
        }
        [] if !name.contains("_by") => {
            let item = host.name("item");
            syn::parse2(code!(span => |#item| *#item))?
        }
        [function] if name.contains("_by") => host.closure(function, 1 + usize::from(compares))?,
        _ => {
            return Err(syn::Error::new(
                span,
                "write `sort()`, `sort_by(|a, b| ..)` or `sort_by_key(|item| ..)`",
            ));
        }
    };
    let array = host.arrays[0].clone();
    let (first, end) = (array.first_index(&quote!(0)), array.first_index(&len));
    let (attributes, mark, is_stable) =
        (host.attributes(), format_ident!("{}", chains::SORT), !name.contains("_unstable"));
    let (array, closure) = (&array.name, syn::ExprClosure { attrs: Vec::new(), ..closure });
    host.statement(code!(span => #rt::gpu_for!(#first..#end, #attributes #[#mark(#array, #rt::launch::Stable::<#is_stable>)] #closure);));
    syn::parse2(host.finish(&quote!()))
}
