//! Which local a name refers to.

use quote::{format_ident, quote};
use syn::Ident;

use super::Lowerer;
use crate::ir::{Local, LocalId};
use crate::syntax::hidden;
use crate::syntax::hygiene::same_name;
use crate::syntax::scopes::Binding;

impl Lowerer {
    /// Runs `lower`, and then ends the bindings that it made.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.bindings.mark();
        let lowered = lower(self);
        self.bindings.close(mark);
        lowered
    }

    pub(super) fn declare(&mut self, name: &Ident, mutable: bool) -> LocalId {
        self.unit.locals.push(Local {
            name: name.clone(),
            mutable,
            primitive: false,
            float: false,
            exclusive: false,
            behind_reference: false,
            is_assigned_in_closure: false,
            slot: None,
        });
        let local = self.unit.locals.len() - 1;
        self.bindings.bind(name, local);
        local
    }

    /// The local of this name, by a guess at hygiene. [`Self::resolve`] has rustc confirm the guess.
    pub(super) fn lookup(&self, name: &Ident) -> Option<LocalId> {
        self.binding_of(name).map(|binding| binding.meaning)
    }

    /// The local of this name. If that is wrong, the expansion does not compile.
    pub(super) fn resolve(&mut self, name: &Ident) -> Option<LocalId> {
        self.confirm_hygiene(name);
        let &Binding { meaning: local, mark, .. } = self.binding_of(name)?;
        self.confirm_not_hidden(name, Some(mark));
        Some(local)
    }

    fn binding_of(&self, name: &Ident) -> Option<&Binding<LocalId>> {
        self.bindings.find(name).filter(|binding| !self.item_hides(name, Some(binding.mark)))
    }

    /// Where several macros have written this name, adds a check that rustc picks the binding that we do.
    fn confirm_hygiene(&mut self, name: &Ident) {
        if name == "self" || self.bindings.is_unambiguous(name) {
            return;
        }
        let namesakes = Vec::from_iter(self.bindings.namesakes(name).map(|binding| &binding.name));
        // Each binding gets an array type of its own length, and length 0 stands for a name that none binds.
        let found = namesakes.iter().rposition(|it| same_name(it, name));
        let declarations = namesakes.iter().zip(1usize..).map(|(name, k)| quote!(let #name = [(); #k];));
        let expected = found.map_or(0, |k| k + 1);
        let free = found.is_none().then(|| quote!(let #name = [(); 0];));
        let why = hidden("gpu_for_cannot_tell_these_names_apart_so_rename_one");
        let check = quote!({ #free #(#declarations)* let #why: [(); #expected] = #name; });
        self.unit.hygiene_checks.push(check);
    }

    /// A name for a local that the lowering itself introduces.
    pub(super) fn temporary(&mut self, stem: &str) -> Ident {
        format_ident!("{stem}{}", self.fresh_id(), span = proc_macro2::Span::mixed_site())
    }
}
