//! `#[gpu_managed]`: keeps plain arrays on the device between the loops of a function.
//!
//! Each captured array gets a *lease*: a hidden variable that, while it *holds* the array, owns the device's copy
//! and a borrow of the host's. A loop fills the lease if it is empty. A statement of the host's that *mentions*
//! the array is preceded by *setup* code, which ends the borrow or makes it a shared one, and downloads the array
//! if need be. The statement itself stays as written, so a mention that we miss is an error of the borrow
//! checker's, and never a stale read. A *peek* (`a[k]`, `a.len()`) or a *poke* (`a[k] = x`) goes through the lease
//! instead, and copies at most one element.
//!
//! The arrays inside a captured struct, and nested arrays, are `residents`: one variable keeps all their copies, and
//! holds no borrow.
//!
//! The `rewriter` makes two passes over a body. The first records its mentions and its control flow, from which
//! `leases` chooses the arrays that get a lease and `flow` finds where each is live. The second inserts the code.

mod atomics;
mod control;
mod demand;
mod desugar;
mod emit;
mod exceptions;
mod flow;
mod full_expr;
mod hints;
mod host_loops;
mod leases;
mod macros;
mod mentions;
mod parts;
mod residents;
mod rewriter;
mod shortcuts;
mod subexpr;
mod tokens;
mod variables;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Attribute, Block, Error, FnArg, ImplItem, Item, Meta, Result, Safety, Signature, TraitItem};

use exceptions::Exceptions;
use macros::LocalMacros;
use rewriter::Region;
use variables::Variables;

/// Expands the attribute on a function, an impl block or a trait.
pub fn expand(args: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let exceptions = Exceptions::parse(args)?;
    let mut item: Item = syn::parse2(item)?;
    let (attrs, mut functions) = functions_of(&mut item)?;
    if let Some(attr) = attrs.iter().find(|attr| is_device_code(attr)) {
        let message = "a `#[gpu_fn]` runs inside a loop, where `#[gpu_managed]` has nothing to keep";
        return Err(Error::new_spanned(attr, message));
    }
    let readers: Vec<String> = functions.iter().filter_map(Function::name_if_reader).collect();
    for function in &mut functions {
        function.manage(&exceptions, &readers)?;
    }
    exceptions.check_all_used()?;
    Ok(item.into_token_stream())
}

/// What holds for the whole of one function.
struct Context<'a> {
    exceptions: [&'a Exceptions; 2],
    /// The methods of the same impl block that take `&self`.
    readers: &'a [String],
    macros: LocalMacros,
}

struct Function<'a> {
    attrs: &'a mut Vec<Attribute>,
    signature: &'a Signature,
    body: &'a mut Block,
}

/// The item's own attributes, and its functions.
fn functions_of(item: &mut Item) -> Result<(Vec<Attribute>, Vec<Function<'_>>)> {
    Ok(match item {
        Item::Fn(f) => {
            (f.attrs.clone(), vec![Function { attrs: &mut f.attrs, signature: &f.sig, body: &mut f.block }])
        }
        Item::Impl(block) => {
            let functions = block.items.iter_mut().filter_map(|item| match item {
                ImplItem::Fn(f) => {
                    Some(Function { attrs: &mut f.attrs, signature: &f.sig, body: &mut f.block })
                }
                _ => None,
            });
            (block.attrs.clone(), functions.collect())
        }
        Item::Trait(block) => {
            let functions = block.items.iter_mut().filter_map(|item| match item {
                TraitItem::Fn(f) => {
                    Some(Function { attrs: &mut f.attrs, signature: &f.sig, body: f.default.as_mut()? })
                }
                _ => None,
            });
            (block.attrs.clone(), functions.collect())
        }
        _ => {
            let message = "`#[gpu_managed]` goes on a function with a body, an impl block or a trait; \
                           for an array that stays on the device between functions, use `GpuVec`";
            return Err(Error::new(proc_macro2::Span::call_site(), message));
        }
    })
}

impl Function<'_> {
    fn manage(&mut self, inherited: &Exceptions, readers: &[String]) -> Result<()> {
        let own = self.take_own_exceptions()?;
        if self.attrs.iter().any(is_device_code) {
            return Ok(());
        }
        desugar::body(self.body, self.signature);
        let context = Context { exceptions: [inherited, &own], readers, macros: LocalMacros::of(self.body) };
        let region = Region {
            context: &context,
            is_async: self.signature.asyncness.is_some(),
            is_unsafe: matches!(self.signature.safety, Safety::Unsafe(_)),
        };
        region.manage(self.body, Variables::of_function(self.signature));
        own.check_all_used()
    }

    /// A method may repeat the attribute of its impl block, to add exceptions.
    fn take_own_exceptions(&mut self) -> Result<Exceptions> {
        let mut own = Exceptions::default();
        for attr in self.attrs.extract_if(.., |attr| is_named(attr, "gpu_managed")) {
            if !matches!(attr.meta, Meta::Path(_)) {
                own.extend(Exceptions::parse(attr.meta.require_list()?.tokens.clone())?);
            }
        }
        Ok(own)
    }

    fn name_if_reader(&self) -> Option<String> {
        let FnArg::Receiver(receiver) = self.signature.inputs.first()? else { return None };
        hints::is_shared(receiver).then(|| self.signature.ident.to_string())
    }
}

fn is_device_code(attr: &Attribute) -> bool {
    is_named(attr, "gpu_fn") && attr.meta.require_list().map_or(true, |list| list.tokens.is_empty())
}

fn is_named(attr: &Attribute, name: &str) -> bool {
    attr.path().segments.last().is_some_and(|segment| segment.ident == name)
}
