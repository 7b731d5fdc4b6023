//! Gives each *run* of adjacent loops a fused form, which is tried first.
//!
//! ```ignore
//! if unless_declined(gpu_for!(range, |i| { first; second })).is_none() { /* the loops as written */ }
//! ```
//!
//! The launch declines unless its plan proves that nothing can tell. What is settled here is that the fused form
//! compiles wherever the loops do, and that it has a chance.

mod joining;
mod loans;
mod part;
mod scratch;

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Signature, Stmt, parse_quote};

use self::joining::Joined;
use self::loans::Locals;
use self::part::Part;
use crate::emit::cpu::allow_lints;
use crate::managed::emit;
use crate::managed::macros::LocalMacros;
use crate::syntax::{bare, hidden, runtime_path};

/// Each longer run is lowered again, and its kernel needs more registers.
const LONGEST_RUN: usize = 12;

pub fn fuse(body: &mut Block, signature: &Signature, macros: &LocalMacros) {
    // Such a macro can use variables that no token shows.
    if macros.is_empty() {
        Fuser { locals: Locals::of(body, signature), rt: runtime_path() }.visit_block_mut(body);
    }
}

struct Fuser {
    locals: Locals,
    rt: TokenStream,
}

impl VisitMut for Fuser {
    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        let mut statements = std::mem::take(&mut block.stmts);
        let mut rest = &mut statements[..];
        while !rest.is_empty() {
            let joined = self.longest_run(rest);
            let run = rest
                .split_off_mut(..joined.as_ref().map_or(1, |joined| joined.loops))
                .expect("it has so many");
            match joined {
                Some(joined) => block.stmts.extend([look_up_lengths(&joined), self.statement(&joined, run)]),
                None => block.stmts.push(std::mem::replace(&mut run[0], parse_quote!({}))),
            }
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

const PLAIN_LENGTHS: &str = "__has_plain_lengths";

/// Asks only about types, so the search for mentions does not see it.
fn look_up_lengths(joined: &Joined) -> Stmt {
    let (name, answers, allow) =
        (hidden(PLAIN_LENGTHS), joined.lengths.iter().map(emit::is_undisturbed), allow_lints());
    emit::statement(quote!(#allow let #name = true #(&& #answers)*;))
}

impl Fuser {
    /// The run that these statements begin with, if it has two loops or more.
    fn longest_run(&self, statements: &mut [Stmt]) -> Option<Joined> {
        let [first, second, ..] = statements else { return None };
        part::find_loop(first).zip(part::find_loop(second))?;
        let (mut parts, mut longest) = (Vec::new(), None);
        for statement in statements.iter_mut().take(LONGEST_RUN) {
            let Some(part) = Part::of(&self.rt, statement, parts.len(), &self.locals) else { break };
            let is_last = part.has_total;
            parts.push(part);
            if parts.len() > 1 {
                let Some(joined) = Joined::of(&self.rt, &parts, &self.locals) else { break };
                longest = Some(joined);
            }
            if is_last {
                break;
            }
        }
        let mut joined = longest?;
        let run = &statements[..joined.loops];
        scratch::eliminate(&self.rt, &mut joined, run, &self.locals);
        Some(joined)
    }

    fn statement(&self, joined: &Joined, run: &mut [Stmt]) -> Stmt {
        let (rt, allow, Joined { setup, conditions, .. }) = (&self.rt, allow_lints(), joined);
        let (fused, ty, total) = (hidden("__fused"), hidden("__type"), hidden("__total"));
        let plain = hidden(PLAIN_LENGTHS);
        let attempt = |launch| {
            quote! {
                #allow #[allow(unused)] let #fused = {
                    use #rt::chain::{Count as _, Matrix as _};
                    #setup
                    if #plain #(&& #conditions)* { #rt::fusion::unless_declined(#launch) } else { ::core::option::Option::None }
                };
            }
        };
        let launch = joined.launch(rt);
        if joined.fold.is_none() {
            let attempt = attempt(launch);
            return Stmt::Expr(parse_quote!({ #attempt if #fused.is_none() { #(#run)* } }), None);
        }
        // The type that the statement expects reaches the fused closures, as it does the reduction's own.
        let (last, earlier) = run.split_last_mut().expect("a run is never empty");
        let attempt = attempt(quote!(#ty.tie(#launch)));
        let operation = part::find_loop_with_operands(last).expect("it is a part");
        let has_operands = matches!(bare(operation), Expr::Binary(_));
        let reduction = part::first_loop(operation, false).expect("it is a part");
        let reduction = std::mem::replace(reduction, parse_quote!(#total));
        let replacement: Expr = parse_quote!(({
            let #ty = #rt::link::Slot::NEW;
            if false {
                #ty.value()
            } else {
                #attempt
                match #fused {
                    ::core::option::Option::Some(#total) => #total,
                    ::core::option::Option::None => { #(#earlier)* #reduction }
                }
            }
        }));
        // An operand must see what the earlier loops have done.
        *operation = if has_operands {
            parse_quote!(({ let #total = #replacement; #operation }))
        } else {
            replacement
        };
        std::mem::replace(last, parse_quote!({}))
    }
}
