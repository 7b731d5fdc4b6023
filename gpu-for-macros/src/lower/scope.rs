//! Which binding a name refers to.

use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;

use super::Lowerer;
use crate::ir::{Local, LocalId};
use crate::syntax::hidden;

pub struct Binding {
    name: Ident,
    local: LocalId,
}

/// Tells apart equal names that come from different `macro_rules!` expansions.
///
/// Stable Rust shows an identifier's hygiene only in its span's `Debug` text. That is a guess, so
/// wherever it matters [`Lowerer::resolve`] has rustc confirm it.
pub fn hygiene(name: &Ident) -> Option<String> {
    let debug = format!("{:?}", name.span());
    Some(debug.strip_prefix('#')?.split(' ').next()?.to_owned())
}

impl Lowerer {
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bindings.len();
        let lowered = lower(self);
        self.bindings.truncate(outer);
        lowered
    }

    pub(super) fn declare(&mut self, name: &Ident, mutable: bool) -> LocalId {
        self.unit.locals.push(Local {
            name: name.clone(),
            mutable,
            primitive: false,
            behind_reference: false,
        });
        let local = self.unit.locals.len() - 1;
        self.bindings.push(Binding { name: name.clone(), local });
        local
    }

    /// The local of this name. Only [`Self::resolve`] has rustc confirm it.
    pub(super) fn lookup(&self, name: &Ident) -> Option<LocalId> {
        self.binding_of(name).map(|position| self.bindings[position].local)
    }

    fn binding_of(&self, name: &Ident) -> Option<usize> {
        let is_same = |it: &Binding| it.name.unraw() == name.unraw() && hygiene(&it.name) == hygiene(name);
        self.bindings.iter().rposition(is_same).filter(|&position| !self.item_hides(name, Some(position)))
    }

    pub(super) fn resolve(&mut self, name: &Ident) -> Option<LocalId> {
        let namesakes: Vec<&Binding> =
            self.bindings.iter().filter(|it| it.name.unraw() == name.unraw()).collect();
        let context = hygiene(name);
        let found = namesakes.iter().rposition(|it| hygiene(&it.name) == context);
        if name != "self" && namesakes.iter().any(|it| context.is_none() || hygiene(&it.name) != context) {
            // Each binding gets an array type of its own length, and length 0 stands for "free".
            let declarations =
                namesakes.iter().zip(1usize..).map(|(Binding { name, .. }, k)| quote!(let #name = [(); #k];));
            let expected = found.map_or(0, |k| k + 1);
            let free = found.is_none().then(|| quote!(let #name = [(); 0];));
            let why = hidden("gpu_for_cannot_tell_these_names_apart_so_rename_one");
            self.unit
                .hygiene_checks
                .push(quote!({ #free #(#declarations)* let #why: [(); #expected] = #name; }));
        }
        let position = self.binding_of(name)?;
        self.confirm_not_hidden(name, Some(position));
        Some(self.bindings[position].local)
    }

    /// A name for a local that the lowering itself introduces.
    pub(super) fn temporary(&mut self, stem: &str) -> Ident {
        format_ident!("{stem}{}", self.fresh_id(), span = proc_macro2::Span::mixed_site())
    }
}
