//! Statements that overwrite, drop, swap or move whole arrays, without a download.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use super::own_methods::is_own;
use super::{block, managed_path};
use crate::managed::leases::Lease;
use crate::managed::shortcuts::dropped;
use crate::syntax::hygiene::generated;
use crate::syntax::places::Place;

impl Lease {
    /// A statement `array.fill(x)`. The array's own `fill` reads no element, so nothing is downloaded.
    pub fn overwrite(&self, statement: &Expr) -> Expr {
        let Expr::MethodCall(call) = statement else { unreachable!("not a `fill`") };
        let lease = self.name_at(&Place::of(&call.receiver).expect("it fills a place"));
        let is_own = is_own(call);
        block(code!(statement.span() =>
            #lease = if #is_own { #lease.abandon() } else { #lease.release() };
            #statement
        ))
    }

    /// A statement `drop(array)`.
    pub fn drop_array(&self, statement: &Expr) -> Expr {
        let lease = self.name_at(&dropped(statement).expect("it drops"));
        let (check, statement) = checked_call(statement, "drop");
        block(code!(lease.span() =>
            #check
            if __is_std { ::core::mem::drop(#lease) } else { #lease.release(); }
            #statement
        ))
    }
}

/// A statement that permutes arrays, with their device copies following. Each of `moves` has the lease
/// that receives a copy, that lease's place, and the lease that the copy comes from.
pub fn exchange(statement: &Expr, moves: &[(&Lease, Place, &Lease)]) -> Expr {
    let (at, rt) = (statement.span(), managed_path());
    let (check, statement) = checked_call(statement, "swap");
    let copy_of = |lease: &Lease| {
        let name = format_ident!("__copy_{}", lease.number, span = generated(at));
        quote!(#name)
    };
    let detach = moves.iter().map(|(lease, place, _)| {
        let (name, copy) = (lease.name_at(place), copy_of(lease));
        code!(at => let #copy = #name.detach_for_move(__is_std);)
    });
    let attach = moves.iter().map(|(lease, place, source)| {
        let (name, array, copy) = (lease.name_at(place), &place.expr, copy_of(source));
        if lease.written {
            let hold = lease.hold_mut(place, &copy, false);
            code!(at => #name = #hold.0;)
        } else {
            code!(at => #name = #rt::Borrowed::new(&#array).share(#copy);)
        }
    });
    block(code!(at => #check #(#detach)* let __result = #statement; #(#attach)* __result))
}

/// A statement `new = old` that moves an array, with its device copy following.
pub fn handover(statement: &Expr, new: (&Lease, &Place), old: (&Lease, &Place)) -> Expr {
    let (at, rt) = (statement.span(), managed_path());
    let (name, array, old_name) = (new.0.name_at(new.1), &new.1.expr, old.0.name_at(old.1));
    let take = if new.0.written {
        let hold = new.0.hold_mut(new.1, &code!(at => __copy), false);
        code!(at => #hold.0)
    } else {
        code!(at => #rt::Borrowed::new(&#array).share(__copy))
    };
    let retire = new.0.retire();
    block(code!(at => #retire let __copy = #old_name.detach_for_move(true); #statement; #name = #take;))
}

/// Code that sets `__is_std` unless the statement calls some other function than `mem::name`, and
/// the statement to follow it.
pub(super) fn checked_call(statement: &Expr, name: &str) -> (TokenStream, Expr) {
    let (at, rt) = (statement.span(), managed_path());
    let Expr::Call(call) = statement else { return (code!(at => let __is_std = true;), statement.clone()) };
    let (function, mut call) = (&call.func, call.clone());
    let variable = Ident::new("__function", function.span());
    *call.func = Expr::Verbatim(quote!(#variable));
    (
        code!(at => let #variable = #function; let __is_std = #rt::is_from_mem(&#variable, #name);),
        Expr::Call(call),
    )
}
