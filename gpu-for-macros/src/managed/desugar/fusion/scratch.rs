//! Keeps the element of a scratch array in a variable, so that the fused loop never stores it.
//!
//! Such an array is a local vector that only the run uses, and that each iteration assigns before it reads it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Stmt, parse_quote};

use super::joining::Joined;
use super::loans::Locals;
use crate::managed::tokens::words;
use crate::syntax::hygiene::{same_spelling, spelling};
use crate::syntax::{bare, chains, hidden};

pub fn eliminate(rt: &TokenStream, joined: &mut Joined, run: &[Stmt], locals: &Locals) {
    let mentions = words(&quote!(#(#run)*));
    for array in std::mem::take(&mut joined.assigned_first) {
        let (name, range) = (spelling(&array.root), &joined.range);
        let in_run = mentions.iter().filter(|word| **word == name).count();
        if !array.is_root() || !locals.is_vector_with_mentions(&array.root, in_run) {
            continue;
        }
        let of_chain = joined.arrays.iter().find(|(_, place)| *place == array).map(|(name, _)| name);
        let known_as = of_chain.unwrap_or(&array.root).clone();
        let (first, element) =
            (hidden(&format!("{}{name}", chains::SCRATCH_PREFIX)), hidden(&format!("{name}_element")));
        let mut bodies = joined.bodies.clone();
        bodies
            .iter_mut()
            .for_each(|body| Elements { array: &known_as, element: &element }.visit_expr_mut(body));
        if words(&quote!(#(#bodies)*)).contains(&spelling(&known_as)) {
            continue;
        }
        let vector = &array.root;
        joined
            .conditions
            .push(quote!(#rt::fusion::has_only_indices_below(&#rt::space::domain(#range), #vector.len())));
        // A tuple can be captured before the type inside it is known.
        joined
            .setup
            .extend(quote!(let #first = (if false { #vector[0] } else { #rt::fusion::any_value() },);));
        joined.locals.extend(quote!(let (mut #element,) = #first;));
        if let Some(last) = bodies.last_mut().filter(|last| words(last).contains(&spelling(&element))) {
            *last = parse_quote!({ let (_used,) = #first; #last });
        }
        joined.arrays.retain(|(_, place)| *place != array);
        joined.bodies = bodies;
    }
}

struct Elements<'a> {
    array: &'a Ident,
    element: &'a Ident,
}

impl VisitMut for Elements<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Index(it) = expr
            && let (Expr::Path(array), Expr::Path(_)) = (bare(&it.expr), bare(&it.index))
            && array.path.get_ident().is_some_and(|array| same_spelling(array, self.array))
        {
            let element = self.element;
            *expr = parse_quote!(#element);
        } else {
            visit_mut::visit_expr_mut(self, expr);
        }
    }
}
