//! The code that a chain becomes: steps for the host, and steps for each iteration of a loop.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, ExprClosure, Ident};

use super::array::Array;
use crate::emit::cpu::allow_lints;
use crate::expand::invocation;
use crate::syntax::hygiene::generated;
use crate::syntax::{bare, chains, first_span};

/// `quote!` with the macro's context, at the position of `$at`.
macro_rules! code {
    ($at:expr => $($tokens:tt)*) => { quote::quote_spanned!($crate::syntax::hygiene::generated($at)=> $($tokens)*) };
}
pub(super) use code;

/// One step on the way to a value.
#[derive(Clone)]
pub enum Step {
    Statement(TokenStream),
    /// Names a value whose temporaries last through the later steps.
    Hold(TokenStream, TokenStream),
    /// The later steps run only if this condition holds.
    Test(TokenStream),
    /// The same, for an `Option` that must have a value, which gets this name.
    Unwrap(Ident, TokenStream),
}

impl Step {
    /// Whether it may leave an item out.
    pub fn filters(&self) -> bool {
        matches!(self, Self::Test(_) | Self::Unwrap(..))
    }
}

/// A block that takes the steps and gives `value`, or `absent` if one of them leaves the item out.
pub fn block(steps: &[Step], value: &TokenStream, absent: &TokenStream) -> TokenStream {
    let otherwise = (!absent.is_empty()).then(|| quote!(else { #absent }));
    let inside = steps.iter().rfold(value.clone(), |rest, step| match step {
        Step::Statement(statement) => quote!(#statement #rest),
        Step::Hold(pattern, value) => quote!(match #value { #pattern => { #rest } }),
        Step::Test(condition) => quote!(if (#condition) { #rest } #otherwise),
        Step::Unwrap(name, option) => {
            quote!(if let ::core::option::Option::Some(#name) = (#option) { #rest } #otherwise)
        }
    });
    quote!({ #inside })
}

/// The host's code for one chain.
pub struct Host<'a> {
    pub rt: &'a TokenStream,
    /// Where errors about that code point.
    pub span: Span,
    pub steps: Vec<Step>,
    pub arrays: Vec<Rc<Array>>,
    pub fast_math: bool,
    names: usize,
}

impl<'a> Host<'a> {
    pub fn new(rt: &'a TokenStream, span: Span) -> Self {
        Self { rt, span, steps: Vec::new(), arrays: Vec::new(), fast_math: false, names: 0 }
    }

    /// A name for a variable, which no other has.
    pub fn name(&mut self, stem: &str) -> Ident {
        self.names += 1;
        format_ident!("{}{stem}{}", chains::VARIABLE_PREFIX, self.names, span = generated(self.span))
    }

    /// Keeps its names apart from those of another chain, which has at most so many.
    pub fn skip_names(&mut self, count: usize) {
        self.names += count;
    }

    pub fn statement(&mut self, statement: TokenStream) {
        self.steps.push(Step::Statement(statement));
    }

    /// A variable with this value.
    pub fn variable(&mut self, stem: &str, value: &impl ToTokens) -> Ident {
        let name = self.name(stem);
        self.statement(quote!(let #name = #value;));
        name
    }

    /// A `usize` with this value.
    pub fn number(&mut self, stem: &str, value: &impl ToTokens) -> TokenStream {
        let name = self.name(stem);
        self.statement(quote!(let #name: ::core::primitive::usize = #value;));
        name.into_token_stream()
    }

    /// A `usize` that the user gave. A literal stays one, so that kernels are compiled for it.
    pub fn argument(&mut self, stem: &str, value: &Expr) -> TokenStream {
        let name = self.number(stem, value);
        literal(value).map_or(name, ToTokens::into_token_stream)
    }

    /// A closure that the user gave, or the one that a function's path stands for.
    pub fn closure(&mut self, function: &Expr, arity: usize) -> syn::Result<ExprClosure> {
        let mut closure = invocation::closure(function, arity)?;
        if closure.inputs.len() != arity {
            let message = match arity {
                0 => "this closure takes no parameters",
                1 => {
                    "this closure takes one parameter, the item; a pattern such as `|(a, b)|` takes it apart"
                }
                _ => "this closure takes two parameters",
            };
            let ExprClosure { inputs_begin, inputs, inputs_end, .. } = closure;
            return Err(syn::Error::new_spanned(quote!(#inputs_begin #inputs #inputs_end), message));
        }
        self.fast_math |= invocation::has_fast_math(&closure)?;
        super::inspection::check_moves(&closure)?;
        super::inspection::make_serial(&mut closure);
        Ok(closure)
    }

    /// What a loop's first closure must carry.
    pub fn attributes(&self) -> TokenStream {
        let [mark, attribute] = [chains::MARK, chains::ARRAY].map(|name| format_ident!("{name}"));
        let (names, places) =
            (self.arrays.iter().map(|it| &it.name), self.arrays.iter().map(|it| &it.place.expr));
        let fast_math = self.fast_math.then(|| quote!(#[fast_math]));
        quote!(#[#mark] #(#[#attribute(#names = #places)])* #fast_math)
    }

    /// All of the code, as an expression that gives `value`.
    pub fn finish(mut self, value: &TokenStream) -> TokenStream {
        let source = matches!(self.steps[0], Step::Hold(..)).then(|| self.steps.remove(0));
        let (rt, allow, code) = (self.rt, allow_lints(), block(&self.steps, value, &quote!()));
        let code = code!(self.span => {
            #allow use #rt::chain::{Count as _, Matrix as _};
            #allow #[allow(unused_mut)] #code
        });
        match source {
            // Outside any block its temporaries last as they did, so the value can borrow from them.
            Some(Step::Hold(pattern, source)) => code!(self.span => (match #source { #pattern => #code })),
            _ => code!(self.span => (#code)),
        }
    }
}

/// The expression, if it is an integer literal.
pub fn literal(expr: &Expr) -> Option<&syn::LitInt> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => Some(number),
        _ => None,
    }
}

/// Calls a function of the runtime, so that its panics and errors name the line of `at`.
pub fn call_at(at: &Expr, function: &TokenStream, arguments: &TokenStream) -> TokenStream {
    quote_spanned!(first_span(at)=> (#function)(#arguments))
}
