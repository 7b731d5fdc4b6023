//! Rewrites a few forms as simpler ones, so that the analysis needs to know nothing of them.

mod assertions;
mod chains;
mod closures;
mod fusion;

use syn::visit_mut::VisitMut;
use syn::{Block, Signature};

use super::macros::LocalMacros;
use super::tokens;
use crate::syntax::groups::Parenthesise;

pub fn body(body: &mut Block, signature: &Signature) {
    Parenthesise.visit_block_mut(body);
    if tokens::may_contain_loop(body) {
        let macros = LocalMacros::of(body);
        fusion::fuse(body, signature, &macros);
        chains::spell_out(body, &macros);
        closures::translate(body, signature, &macros);
        assertions::spell_out(body, &macros);
        // An assertion that has become an `if` no longer quotes its chains.
        chains::spell_out(body, &macros);
    }
}
