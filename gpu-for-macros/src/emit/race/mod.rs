//! Instruments the Rust that the CPU runs, for the race checker. Without its feature, nothing changes.
//!
//! The checker finds reads and writes by watching memory. That cannot show that `*x += 1` is an update, which
//! iterations may share, so each update is rewritten to tell the checker. Each print asks the checker whether to
//! print, since it runs an iteration more than once.

mod updates;

use std::cell::RefCell;

use proc_macro2::{LineColumn, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Ident, ImplItem, Item, Signature, Stmt, TraitItem};

use crate::ir::Kind;
use crate::lower::{self, FreeNames};
use crate::syntax::macros::{self, Known};
use crate::syntax::{first_span, hidden, typed_parameters};

pub const ENABLED: bool = cfg!(feature = "race-check");

/// Instruments an assignment that `cpu` has written, if it is a self-update with this path.
pub fn reassignment(rt: &TokenStream, tokens: TokenStream, path: Option<&[usize]>) -> TokenStream {
    let (true, Some(path)) = (ENABLED, path) else { return tokens };
    let mut whole: Expr = syn::parse2(tokens).expect("`cpu` writes an expression");
    // A store to a written array first assigns the value to a variable.
    let mut steps = match &mut whole {
        Expr::Block(it) => {
            Vec::from_iter(it.block.stmts.iter_mut().filter_map(|statement| match statement {
                Stmt::Expr(step, _) => Some(step),
                _ => None,
            }))
        }
        only => vec![only],
    };
    if let Some(Expr::Assign(it)) = steps.iter_mut().rfind(|step| matches!(step, Expr::Assign(_))) {
        updates::reassignment(rt, &mut it.right, path);
    }
    whole.into_token_stream()
}

/// Instruments the compound assignments and prints in the body of one of a loop's closures, as `cpu` has written it.
pub fn body(rt: &TokenStream, tokens: TokenStream) -> TokenStream {
    if !ENABLED {
        return tokens;
    }
    let mut body: Block = syn::parse2(tokens).expect("`cpu` writes a block");
    Instrument { rt, self_updates: Vec::new() }.visit_block_mut(&mut body);
    body.into_token_stream()
}

/// Instruments an item under `#[gpu_fn]`, and returns what goes beside it.
pub fn item(rt: &TokenStream, item: &mut Item) -> TokenStream {
    match item {
        _ if !ENABLED => {}
        Item::Fn(it) => return function(rt, &it.attrs, &it.sig, &mut it.block),
        Item::Impl(block) => {
            let copies = block.items.iter_mut().filter_map(|item| match item {
                ImplItem::Fn(it) => Some(function(rt, &it.attrs, &it.sig, &mut it.block)),
                _ => None,
            });
            let copies = copies.collect();
            block.items.push(ImplItem::Verbatim(copies));
        }
        Item::Trait(definition) => {
            for item in &mut definition.items {
                if let TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(block), .. }) = item {
                    function(rt, attrs, sig, block);
                }
            }
        }
        _ => {}
    }
    quote!()
}

/// The function that a twin calls. A `const fn` cannot call the checker, so it gets a copy that can.
pub fn callee(signature: &Signature) -> Ident {
    let name = &signature.ident;
    if ENABLED && signature.constness.is_some() { format_ident!("{}__watched", name) } else { name.clone() }
}

/// Instruments a body, or returns the copy of a `const fn`.
fn function(
    rt: &TokenStream,
    attributes: &[Attribute],
    signature: &Signature,
    block: &mut Block,
) -> TokenStream {
    let mut instrument = Instrument { rt, self_updates: self_updates(signature, block) };
    if signature.constness.is_none() {
        instrument.visit_block_mut(block);
        return quote!();
    }
    let (signature, mut block) =
        (Signature { constness: None, ident: callee(signature), ..signature.clone() }, block.clone());
    instrument.visit_block_mut(&mut block);
    let kept = attributes
        .iter()
        .filter(|it| ["cfg", "track_caller", "allow"].iter().any(|name| it.path().is_ident(name)));
    quote!(#(#kept)* #[allow(warnings, unused, non_snake_case, clippy::all, clippy::pedantic)] #signature #block)
}

/// Where each self-update of a function starts, and its path. `lower` decides, as it does for the device.
fn self_updates(signature: &Signature, block: &Block) -> Vec<(LineColumn, Vec<usize>)> {
    let parameters = Vec::from_iter(typed_parameters(signature).into_iter().map(syn::Pat::Type));
    let lowered = lower::check_nesting(&block.to_token_stream()).and_then(|()| {
        lower::unit(FreeNames::Constants, |it| it.function(parameters.iter(), |it, _| it.body(block)))
    });
    let found = RefCell::new(Vec::new());
    if let Ok((_, function)) = lowered {
        function.body.any(&|expr| {
            if let Kind::Assign { update: Some(update), .. } = &expr.kind {
                found.borrow_mut().push((expr.span.start(), update.path.clone()));
            }
            false
        });
    }
    found.into_inner()
}

struct Instrument<'a> {
    rt: &'a TokenStream,
    self_updates: Vec<(LineColumn, Vec<usize>)>,
}

impl VisitMut for Instrument<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Const(_) => return,
            Expr::Repeat(it) => return self.visit_expr_mut(&mut it.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        let instrumented = match expr {
            Expr::Binary(it) => updates::compound_assignment(self.rt, it),
            // A bare `match` would end a statement that goes on, as in `dbg!(a) + b`.
            Expr::Macro(it) => self.print(&it.attrs, &it.mac).map(|print| quote!((#print,).0)),
            Expr::Assign(it) => {
                // A macro can give one span to several assignments.
                let start = first_span(&it.left).start();
                let mut paths = self.self_updates.iter().filter(|(at, _)| *at == start);
                paths.find_map(|(_, path)| updates::reassignment(self.rt, &mut it.right, path));
                None
            }
            _ => None,
        };
        if let Some(tokens) = instrumented {
            *expr = Expr::Verbatim(tokens);
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        visit_mut::visit_stmt_mut(self, statement);
        if let Stmt::Macro(it) = statement
            && let Some(tokens) = self.print(&it.attrs, &it.mac)
        {
            *statement = Stmt::Expr(Expr::Verbatim(tokens), it.semi_token);
        }
    }

    // These hold constant expressions, or functions that need a `#[gpu_fn]` of their own.
    fn visit_item_mut(&mut self, _: &mut Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

impl Instrument<'_> {
    fn print(&self, attributes: &[Attribute], call: &syn::Macro) -> Option<TokenStream> {
        let (rt, path, text) = (self.rt, &call.path, hidden("__text"));
        let (arguments, printing, silent) = match Known::of(call)? {
            Known::Print => {
                let arguments = if call.tokens.is_empty() { quote!("") } else { call.tokens.clone() };
                (arguments, quote!({ #path!("{}", #text); }), quote!({}))
            }
            Known::Dbg => {
                let values = macros::arguments(call).ok()?;
                (quote!(""), quote!(#call), quote!((#(#values),*)))
            }
            _ => return None,
        };
        Some(quote! {
            #(#attributes)*
            match #rt::cpu::race::printed(::core::format_args!(#arguments)) {
                ::core::option::Option::Some(#text) => #printing,
                ::core::option::Option::None => #silent,
            }
        })
    }
}
