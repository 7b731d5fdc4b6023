//! The code that an expansion adds. This file has the changes of a lease's state, and its uses in a loop.
//!
//! Generated tokens have the macro's context, which keeps lints quiet, at the position of the user's
//! tokens, which keeps errors there. What replaces an expression starts and ends with the user's own
//! spans, so that a panic around it names the user's line.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprBlock, Ident, Stmt};

pub use self::control::{as_block, chain_with_setup, followed_by, unless_empty, while_with_setup};
pub use self::own_methods::is_undisturbed;
pub use self::parts::show_index;
pub use self::residents::{exchange_residents, show_atomics, shown, with_atomics};
pub use self::shortcuts::{exchange, handover};
use super::flow::NodeId;
use super::leases::Lease;
use crate::emit::cpu::{destination, destination_methods};
use crate::syntax::hygiene::generated;
use crate::syntax::places::Place;

/// `quote!` with the macro's context, at the position of `$at`.
macro_rules! code {
    ($at:expr => $($tokens:tt)*) => { quote_spanned!(generated($at)=> $($tokens)*) };
}

// These follow the macro, so that it is in scope in them.
mod control;
mod elements;
mod own_methods;
mod parts;
mod residents;
mod shortcuts;

impl Lease {
    pub fn declare(&self) -> TokenStream {
        let (lease, empty, rt) = (self.name(), empty_lease(), managed_path());
        if self.has_residents {
            // SAFETY: they belong to one place, and `residents` announces each mention of that.
            let empty = quote!(unsafe { #rt::Residents::new() });
            return code!(lease.span() => let #lease = #empty;);
        }
        code!(lease.span() => let mut #lease = #empty;)
    }

    /// Declares the lease again, so that it is dropped before every variable that has been declared so far.
    pub fn declare_again(&self, node: NodeId) -> TokenStream {
        let lease = self.name();
        if self.has_residents {
            code!(lease.span() => let #lease = #lease;)
        } else if self.facts.observed[node] {
            code!(lease.span() => let mut #lease = #lease;)
        } else if self.facts.was_observed[node] {
            self.retire().into_iter().chain(self.declare()).collect()
        } else {
            self.declare()
        }
    }

    /// Downloads the array if the host's copy is stale, and empties the lease.
    pub fn release(&self) -> TokenStream {
        let lease = self.name();
        if self.has_residents {
            self.release_for_good()
        } else {
            code!(lease.span() => #lease = #lease.release();)
        }
    }

    /// Like [`Self::release`], and leaves the variable without a value.
    pub fn release_for_good(&self) -> TokenStream {
        let lease = self.name();
        code!(lease.span() => #lease.release();)
    }

    /// Empties the lease as dropping it would, whether or not the variable has a value.
    pub fn renew(&self) -> TokenStream {
        let (lease, empty) = (self.name(), empty_lease());
        code!(lease.span() => #lease = #empty;)
    }

    /// Drops the lease of an array that is no longer observed, and leaves the variable without a value.
    pub fn retire(&self) -> TokenStream {
        self.renew().into_iter().chain(self.release_for_good()).collect()
    }

    /// Ends the lease of an array that is not mentioned after `node`.
    pub fn finish(&self, node: NodeId) -> TokenStream {
        if self.facts.observed[node] || self.has_residents { self.release() } else { self.retire() }
    }

    /// Downloads the array if the host's copy is stale, and goes on holding it.
    pub fn flush(&self) -> TokenStream {
        let lease = self.name();
        code!(lease.span() => #lease.flush();)
    }

    /// Makes the host's copy current and the borrow a shared one, keeping the device's copy.
    pub fn share(&self) -> TokenStream {
        self.share_as(&self.array.place)
    }

    fn share_as(&self, place: &Place) -> TokenStream {
        let (lease, array, rt) = (self.name_at(place), &place.expr, managed_path());
        code!(array.span() =>
            let __copy = #lease.detach();
            #lease = #rt::Borrowed::new(&#array).share(__copy);
        )
    }

    /// The place from which a loop reads the array.
    pub fn read(&self, place: &Place) -> Expr {
        let (lease, array, rt) = (self.name_at(place), &place.expr, managed_path());
        let mut borrow = code!(array.span() => {
            let __copy = #lease.detach();
            let __array = #rt::Borrowed::new(&#array);
            #lease = __array.hold(__copy);
            __array
        });
        if self.written {
            borrow =
                code!(array.span() => if !#lease.is_exclusive() #borrow else { #rt::Borrowed::by_lease() });
        }
        Expr::Verbatim(code!(array.span() => (*{
            let __array = #borrow;
            __array.read(&#lease)
        }.place())))
    }

    /// The place to which a loop writes the array.
    pub fn write(&self, place: &Place, as_whole: bool) -> Expr {
        let (lease, hold) =
            (self.name_at(place), self.hold_mut(place, &code!(place.expr.span() => __copy), as_whole));
        Expr::Verbatim(code!(place.expr.span() => ({
            let __unheld = if !#lease.is_exclusive() {
                let __copy = #lease.detach();
                let (__lease, __unheld) = #hold;
                #lease = __lease;
                __unheld
            } else {
                ::core::option::Option::None
            };
            #lease.write(__unheld)
        })))
    }

    fn hold_mut(&self, place: &Place, copy: &TokenStream, as_whole: bool) -> TokenStream {
        let (array, rt, whole) = (operand(&place.expr), managed_path(), whole());
        let is_local = self.array.hints.ends_here && place.is_root();
        let methods = destination_methods(&crate::syntax::runtime_path());
        let destination = destination(&array, as_whole, generated(array.span()));
        code!(array.span() => {
            #methods
            let __ownership = #rt::Borrowed::new(&#array).ownership(#is_local);
            #copy.hold_mut(__ownership, &mut #destination[#whole])
        })
    }

    fn name(&self) -> Ident {
        self.name_with(self.array.declared.as_ref().map(Ident::span))
    }

    /// The lease shares the hygiene of its variable, so if we have confused two variables of one name
    /// from different macros, the function does not compile.
    fn name_at(&self, place: &Place) -> Ident {
        self.name_with(self.array.declared.as_ref().map(|_| place.root.span()))
    }

    fn name_with(&self, span: Option<Span>) -> Ident {
        format_ident!("__lease_{}", self.number, span = span.unwrap_or_else(Span::mixed_site))
    }
}

/// Releases leases so that for a moment none has a value, since their arrays may borrow from one variable.
pub fn release_together(leases: &[&Lease]) -> TokenStream {
    let leases = leases.iter().filter(|lease| !lease.has_residents);
    leases.clone().map(|lease| lease.release_for_good()).chain(leases.map(|lease| lease.renew())).collect()
}

/// An assignment to a place, after which the leases within it start afresh.
pub fn renewing(assignment: &Expr, leases: &[&Lease]) -> Expr {
    let renewals = leases.iter().map(|lease| lease.renew());
    block(code!(assignment.span() => #assignment; #(#renewals)*))
}

pub fn statement(code: TokenStream) -> Stmt {
    Stmt::Item(syn::Item::Verbatim(code))
}

fn block(code: TokenStream) -> Expr {
    Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block: block_of(code) })
}

fn block_of(code: TokenStream) -> Block {
    Block { brace_token: syn::token::Brace(generated(code.span())), stmts: vec![statement(code)] }
}

/// A value whose first and last tokens have these spans.
fn spanning(start: Span, end: Span, value: &TokenStream) -> Expr {
    let tuple = quote_spanned!(start=> (#value,));
    Expr::Verbatim(quote_spanned!(end=> #tuple.0))
}

/// The place, in parentheses if an index after it would bind more tightly.
fn operand(place: &Expr) -> TokenStream {
    if matches!(place, Expr::Unary(_)) { code!(place.span() => (#place)) } else { quote!(#place) }
}

fn empty_lease() -> TokenStream {
    let rt = managed_path();
    // SAFETY: each lease belongs to one place, and the user's code cannot name it.
    quote!(unsafe { #rt::Lease::new() })
}

fn managed_path() -> TokenStream {
    let runtime = crate::syntax::runtime_path();
    quote!(#runtime::managed)
}

fn whole() -> TokenStream {
    let runtime = crate::syntax::runtime_path();
    quote!(#runtime::capture::Whole)
}
