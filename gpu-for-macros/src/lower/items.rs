//! Items and imports inside a body, and which names they hide.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Ident, Item, UseTree};

use super::Lowerer;
use crate::ir::{Scope, ScopeId};
use crate::syntax::hygiene::same_spelling;
use crate::syntax::scopes::Mark;

/// A [`Scope`] that is being lowered.
pub struct OpenScope {
    id: ScopeId,
    /// Bindings below this were made outside it.
    start: Mark,
    /// The constants, statics, functions and constructors that it declares or imports.
    values: Vec<Ident>,
    /// The modules and enums that it declares or imports from the body itself.
    parents: Vec<Ident>,
    /// The imports of which only rustc can tell whether they bring a value. `None` is a glob.
    doubtful: Vec<Option<Ident>>,
}

/// One leaf of a `use`.
struct Import<'a> {
    prefix: Vec<&'a Ident>,
    leaf: &'a UseTree,
}

impl<'a> Import<'a> {
    fn all(prefix: &[&'a Ident], tree: &'a UseTree) -> Vec<Self> {
        match tree {
            UseTree::Path(path) => Self::all(&[prefix, &[&path.ident]].concat(), &path.tree),
            UseTree::Group(group) => group.items.iter().flat_map(|tree| Self::all(prefix, tree)).collect(),
            leaf => vec![Self { prefix: prefix.to_vec(), leaf }],
        }
    }

    /// The name that it declares. A glob has none.
    fn name(&self) -> Option<&'a Ident> {
        match self.leaf {
            UseTree::Name(leaf) if leaf.ident == "self" => self.prefix.last().copied(),
            UseTree::Name(leaf) => Some(&leaf.ident),
            UseTree::Rename(leaf) => Some(&leaf.rename),
            _ => None,
        }
    }

    fn root(&self) -> Option<&'a Ident> {
        let renamed = if let UseTree::Rename(leaf) = self.leaf { Some(&leaf.ident) } else { None };
        self.prefix.first().copied().or(renamed).or(self.name())
    }
}

/// The name that an item declares as a value.
fn value_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(syn::ItemConst { ident, .. })
        | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. })
        | Item::Static(syn::ItemStatic { ident, .. }) => Some(ident),
        Item::Struct(it) if !matches!(it.fields, syn::Fields::Named(_)) => Some(&it.ident),
        _ => None,
    }
}

/// The name of a module or an enum, from which a `use` can import.
fn parent_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Enum(syn::ItemEnum { ident, .. }) | Item::Mod(syn::ItemMod { ident, .. }) => Some(ident),
        _ => None,
    }
}

/// The values that `use path::*` brings from one of these items, if the tokens show them.
fn glob_values<'a>(
    mut items: impl DoubleEndedIterator<Item = &'a Item>,
    path: &[&Ident],
) -> Option<Vec<Ident>> {
    let (first, rest) = path.split_first()?;
    let members = match items.rfind(|item| parent_name(item) == Some(first))? {
        Item::Enum(it) => return Some(it.variants.iter().map(|variant| variant.ident.clone()).collect()),
        Item::Mod(it) => &it.content.as_ref()?.1,
        _ => return None,
    };
    if !rest.is_empty() {
        return glob_values(members.iter(), rest);
    }
    let names = members.iter().flat_map(|member| match member {
        Item::Use(it) if !matches!(it.vis, syn::Visibility::Inherited) => {
            Import::all(&[], &it.tree).iter().map(Import::name).collect()
        }
        Item::Const(syn::ItemConst { vis, .. })
        | Item::Fn(syn::ItemFn { vis, .. })
        | Item::Static(syn::ItemStatic { vis, .. })
        | Item::Struct(syn::ItemStruct { vis, .. })
            if !matches!(vis, syn::Visibility::Inherited) =>
        {
            value_name(member).map(Some).into_iter().collect()
        }
        _ => Vec::new(),
    });
    names.map(|name| name.cloned()).collect()
}

/// Whether the name stands before `::name` or `!(`, as that of a module, a type or a macro does.
fn is_used_as_prefix(tokens: TokenStream, name: &Ident) -> bool {
    let tokens = Vec::from_iter(tokens);
    (0..tokens.len()).any(|k| match &tokens[k..] {
        [TokenTree::Group(group), ..] => is_used_as_prefix(group.stream(), name),
        [TokenTree::Ident(it), TokenTree::Punct(a), TokenTree::Punct(b), TokenTree::Ident(_), ..] => {
            it == name && a.as_char() == ':' && b.as_char() == ':'
        }
        [TokenTree::Ident(it), TokenTree::Punct(mark), TokenTree::Group(_), ..] => {
            it == name && mark.as_char() == '!'
        }
        _ => false,
    })
}

impl Lowerer {
    /// Runs `lower` with the items of this block in scope. It is given their scope, if there are any.
    pub(super) fn with_items(&mut self, block: &syn::Block, lower: impl FnOnce(&mut Self, Option<ScopeId>)) {
        let items = block
            .stmts
            .iter()
            .filter_map(|it| if let syn::Stmt::Item(item) = it { Some(item) } else { None });
        let items: Vec<Item> = items.cloned().collect();
        if items.is_empty() {
            return self.scoped(|this| lower(this, None));
        }
        let (id, slot) = (self.unit.scopes.len(), self.slot());
        self.open_scopes.push(OpenScope {
            id,
            start: self.bindings.mark(),
            values: items.iter().filter_map(value_name).cloned().collect(),
            parents: items.iter().filter_map(parent_name).cloned().collect(),
            doubtful: Vec::new(),
        });
        self.unit.scopes.push(Scope {
            outer: self.open_scopes.iter().rev().nth(1).map(|outer| outer.id),
            items: items.clone(),
            imports: TokenStream::new(),
            not_hidden: Vec::new(),
            slot,
            last_slot: slot,
            ids: self.next_id + 1..0,
        });
        for item in &items {
            match item {
                Item::Macro(_) => drop(self.error(item, super::macros::NO_MACROS)),
                Item::Use(item) => {
                    Import::all(&[], &item.tree).iter().for_each(|it| self.import(item, it, block))
                }
                _ => {}
            }
        }
        self.scoped(|this| lower(this, Some(id)));
        self.open_scopes.pop();
        let scope = &mut self.unit.scopes[id];
        (scope.last_slot.0, scope.ids.end) = (self.unit.slot_spans.len() - 1, self.next_id + 1);
    }

    fn import(&mut self, item: &syn::ItemUse, import: &Import<'_>, block: &syn::Block) {
        let is_own = |root| self.open_scopes.iter().any(|scope| scope.parents.contains(root));
        let from_body = item.leading_colon.is_none() && import.root().is_some_and(is_own);
        let declared = self.open_scopes.iter().flat_map(|scope| &self.unit.scopes[scope.id].items);
        let brought = glob_values(declared, &import.prefix);
        let scope = self.open_scopes.last_mut().expect("the block's scope is open");
        if !from_body {
            let (syn::ItemUse { attrs, leading_colon, .. }, Import { prefix, leaf }) = (item, import);
            self.unit.scopes[scope.id]
                .imports
                .extend(quote!(#(#attrs)* use #leading_colon #(#prefix::)*{#leaf};));
        }
        match (import.name(), from_body, brought) {
            (Some(name), ..) if !is_used_as_prefix(block.to_token_stream(), name) => {
                scope.values.push(name.clone())
            }
            (Some(name), true, _) => scope.parents.push(name.clone()),
            (name, false, _) => scope.doubtful.push(name.cloned()),
            (None, true, Some(values)) => scope.values.extend(values),
            (None, true, None) => {
                self.error(import.leaf, "GPU code cannot see what this glob brings; import each name");
            }
        }
    }

    /// Whether an item in scope declares this value.
    pub(super) fn is_item(&self, name: &Ident) -> bool {
        self.item_hides(name, None)
    }

    /// The scopes that were opened after a binding was made. With no binding, that is all of them.
    fn scopes_inside(&self, binding: Option<Mark>) -> impl DoubleEndedIterator<Item = &OpenScope> {
        self.open_scopes.iter().filter(move |scope| binding.is_none_or(|it| it < scope.start))
    }

    pub(super) fn item_hides(&self, name: &Ident, binding: Option<Mark>) -> bool {
        self.scopes_inside(binding).any(|scope| scope.values.iter().any(|it| same_spelling(it, name)))
    }

    /// The scopes whose imports may hide this name, outermost first.
    pub(super) fn may_import(&self, name: &Ident, binding: Option<Mark>) -> Vec<ScopeId> {
        let may_bring =
            |import: &Option<Ident>| name != "self" && import.as_ref().is_none_or(|it| it == name);
        self.scopes_inside(binding).filter(|it| it.doubtful.iter().any(may_bring)).map(|it| it.id).collect()
    }

    /// Has rustc confirm that no import hides this variable.
    pub(super) fn confirm_not_hidden(&mut self, name: &Ident, binding: Option<Mark>) {
        for scope in self.may_import(name, binding) {
            let names = &mut self.unit.scopes[scope].not_hidden;
            names.extend((!names.contains(name)).then(|| name.clone()));
        }
    }
}
