//! Has rustc say which method a call finds, since a user's trait may have one with the name of an array's.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ExprMethodCall, Ident};

use super::managed_path;
use crate::syntax::hygiene::generated;

/// Code for whether a call of `len`, `is_empty` or `fill` is of the array's own method. The runtime's
/// `managed::lookup` explains it.
pub fn is_own(call: &ExprMethodCall) -> TokenStream {
    look_up(call, quote!(is_own))
}

/// The same, but it holds too if the receiver is no plain array.
pub fn is_undisturbed(call: &ExprMethodCall) -> TokenStream {
    look_up(call, quote!(is_undisturbed))
}

fn look_up(call: &ExprMethodCall, question: TokenStream) -> TokenStream {
    let (array, at, runtime, rt) =
        (&call.receiver, call.receiver.span(), crate::syntax::runtime_path(), managed_path());
    let method = Ident::new(&call.method.to_string(), generated(call.method.span()));
    let (before, after, last, argument, closure) = match call.args.first() {
        None => ("before_length", "AfterLength", "LastLength", None, code!(at => let _ = #array.#method();)),
        Some(_) => ("before_fill", "AfterFill", "LastFill", Some(code!(at => __argument)), quote!()),
    };
    let [before, after, last] = [before, after, last].map(|name| Ident::new(name, generated(at)));
    // The argument takes its type from the user's call.
    let declare = call
        .args
        .first()
        .map(|value| code!(at => let #argument = #value; let _ = #array.#method(#argument);));
    code!(at => ({
        let (__result, __closure) = (#runtime::link::Slot::NEW, #runtime::link::Slot::NEW);
        #[allow(unreachable_code)]
        if false {
            #runtime::link::never();
            #declare
            let __start = #rt::Borrowed::new(&#array).start_lookup();
            let __found = { use #rt::lookup::#after as _; __start.#before().#method(#argument) };
            let __start = #rt::lookup::Found(__found).go_on_from(__start);
            let _ = __result.tie({ use #rt::lookup::#last as _; __start.#method(#argument) });
            let _ = __closure.tie(|| { #closure });
        }
        #rt::lookup::#question(__result, __closure)
    }))
}
