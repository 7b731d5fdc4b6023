//! Patterns. A lone name is taken for a constant or a variant if it is capitalised, and otherwise for a binding.
//! The expansion does not compile if that guess is wrong.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Member, Pat, Token, parse_quote};

use super::Lowerer;
use super::literal::signed_literal;
use super::variants::{has_owner, way_to};
use crate::ir::*;
use crate::syntax::hygiene::same_name;
use crate::syntax::patterns::{has_alternatives, is_rest};
use crate::syntax::{is_capitalised, last_name};

/// The state of lowering one whole pattern.
struct Context<'a> {
    whole: &'a Pat,
    refutable: bool,
    /// The paths whose types the linker needs. `None` if the pattern never chooses between variants.
    parts: Option<Vec<TypedPart>>,
    /// The first local that it declares. The cases of an or-pattern reuse the locals from here on.
    first_local: LocalId,
}

/// Writes each binding as `name @ _`, so that rustc objects if the name is really a constant.
struct MarkBindings;

impl VisitMut for MarkBindings {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        visit_mut::visit_pat_ident_mut(self, pattern);
        if pattern.subpat.is_none() && !is_capitalised(&pattern.ident) {
            pattern.subpat = Some((parse_quote!(@), parse_quote!(_)));
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        if field.colon_token.is_some() {
            visit_mut::visit_field_pat_mut(self, field);
        }
    }
}

impl Lowerer {
    /// Declares the pattern's bindings in the current scope.
    pub(super) fn pattern(&mut self, pattern: &Pat, refutable: bool) -> Pattern {
        self.pattern_with(pattern, refutable, refutable || has_alternatives(pattern))
    }

    /// Replaces the pattern of a parameter or a `for` by a name, and gives the `let` that destructures it.
    pub(super) fn name_subject(&mut self, pattern: &mut Pat) -> TokenStream {
        let untyped = if let Pat::Type(typed) = pattern { &mut *typed.pat } else { pattern };
        let name = self.temporary("subject");
        let original = std::mem::replace(untyped, parse_quote!(#name));
        quote!(let (#original) = #name;)
    }

    fn pattern_with(&mut self, pattern: &Pat, refutable: bool, has_parts: bool) -> Pattern {
        let parts = has_parts.then(Vec::new);
        let mut context = Context { whole: pattern, refutable, parts, first_local: self.unit.locals.len() };
        let kind = self.subpattern(pattern, &mut context);
        let mut syntax = pattern.clone();
        if refutable {
            MarkBindings.visit_pat_mut(&mut syntax);
        }
        Pattern { kind, syntax, parts: context.parts.unwrap_or_default() }
    }

    /// The pattern of a parameter, which has no matched expression to give its paths a type.
    pub(super) fn received_pattern(&mut self, pattern: &Pat) -> Pattern {
        self.pattern_with(pattern, false, false)
    }

    /// Has the type of a part of the subject tied to a slot. `shape` is a pattern for that part.
    fn tie_part(context: &mut Context<'_>, part: &Pat, shape: TokenStream, slot: Slot) {
        let way = way_to(context.whole, part);
        context.parts.iter_mut().for_each(|parts| {
            parts.extend(way.clone().map(|way| TypedPart { way, shape: shape.clone(), slot }))
        });
    }

    fn variant_in(&mut self, part: &Pat, path: &syn::Path, context: &mut Context<'_>) -> Option<Variant> {
        Some(self.variant(path, |this| {
            let slot = context.parts.is_some().then(|| this.slot())?;
            Self::tie_part(context, part, quote!(#path { .. }), slot);
            Some(slot)
        }))
    }

    fn subpattern(&mut self, pattern: &Pat, context: &mut Context<'_>) -> PatternKind {
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => PatternKind::Wild,
            Pat::Paren(inner) => self.subpattern(&inner.pat, context),
            Pat::Ident(name) => self.name_pattern(pattern, name, context),
            Pat::Lit(literal) if matches!(literal.lit, syn::Lit::Str(_) | syn::Lit::ByteStr(_)) => {
                self.unsupported(pattern, "GPU code cannot match on text; match on a number or an enum")
            }
            Pat::Lit(literal) => PatternKind::Equals(self.bound(&syn::Expr::Lit(literal.clone()))),
            Pat::Path(path) => self.path_pattern(pattern, path, context),
            Pat::Range(range) => PatternKind::Range {
                start: range.start.as_ref().map(|start| self.bound(start)),
                end: range.end.as_ref().map(|end| self.bound(end)),
                inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)),
            },
            Pat::Reference(inner) => PatternKind::Reference(Box::new(self.subpattern(&inner.pat, context))),
            Pat::Tuple(tuple) => self.positional(None, &tuple.elems, context),
            Pat::TupleStruct(it) => {
                let variant = self.variant_in(pattern, &it.path, context);
                self.positional(variant, &it.elems, context)
            }
            Pat::Struct(it) => {
                let mut field = |field: &syn::FieldPat| match (&*field.pat, field.colon_token) {
                    (Pat::Ident(shorthand), None) => self.binding(shorthand, context),
                    (pattern, _) => self.subpattern(pattern, context),
                };
                let fields = it.fields.iter().map(|it| (it.member.clone(), field(it))).collect();
                PatternKind::Fields { variant: self.variant_in(pattern, &it.path, context), fields }
            }
            Pat::Slice(slice) => {
                let mut before: Vec<_> =
                    slice.elems.iter().map(|item| self.subpattern(item, context)).collect();
                let position = slice.elems.iter().position(is_rest);
                let after = before.split_off(position.map_or(before.len(), |rest| rest + 1));
                let rest = position.and_then(|_| before.pop()).map(Box::new);
                PatternKind::Slice { before, rest, after }
            }
            Pat::Or(it) => {
                PatternKind::Or(it.cases.iter().map(|case| self.subpattern(case, context)).collect())
            }
            _ => self.unsupported(pattern, "GPU code has no patterns of this kind"),
        }
    }

    fn unsupported(&mut self, tokens: impl ToTokens, message: &str) -> PatternKind {
        self.error(tokens, message);
        PatternKind::Wild
    }

    fn name_pattern(&mut self, part: &Pat, name: &syn::PatIdent, context: &mut Context<'_>) -> PatternKind {
        let is_plain = name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none();
        // If a local has this name, it cannot be a constant's too.
        let is_path = is_plain && is_capitalised(&name.ident) && self.lookup(&name.ident).is_none();
        if context.refutable && is_path {
            let path = name.ident.clone().into();
            return self.path_pattern(part, &syn::ExprPath { attrs: Vec::new(), qself: None, path }, context);
        }
        self.binding(name, context)
    }

    fn binding(&mut self, name: &syn::PatIdent, context: &mut Context<'_>) -> PatternKind {
        let mode = match (name.by_ref, name.mutability) {
            (Some(_), _) => BindingMode::Reference,
            (None, Some(_)) => BindingMode::Value,
            (None, None) => BindingMode::Default,
        };
        let is_same = |local: &Local| same_name(&local.name, &name.ident);
        let shared =
            (context.first_local..self.unit.locals.len()).find(|&local| is_same(&self.unit.locals[local]));
        let local = shared.unwrap_or_else(|| self.declare(&name.ident, mode == BindingMode::Value));
        let inner = name.subpat.as_ref().map(|(_, inner)| Box::new(self.subpattern(inner, context)));
        PatternKind::Bind { local, mode, inner }
    }

    fn path_pattern(&mut self, part: &Pat, path: &syn::ExprPath, context: &mut Context<'_>) -> PatternKind {
        // `None` is matched as a variant, since an `Option` of a reference cannot be sent as a constant.
        let is_of_option = path.path.segments.iter().any(|segment| segment.ident == "Option");
        if last_name(&path.path) == "None" && (is_of_option || !has_owner(&path.path)) {
            return PatternKind::Fields {
                variant: self.variant_in(part, &path.path, context),
                fields: Vec::new(),
            };
        }
        let constant = self.bound(&syn::Expr::Path(path.clone()));
        let Constant { tokens, slot, span, .. } =
            self.unit.constants.last_mut().expect("a constant was just added");
        if path.path.get_ident().is_some() {
            // `const` makes it an error if the name is really a new binding that shadows a variable.
            *tokens = quote::quote_spanned!(*span=> const { #path });
        }
        // A variant may leave out its generics, so its type comes from the matched value. A constant does not.
        if !crate::syntax::is_all_capitals(last_name(&path.path)) {
            Self::tie_part(context, part, path.to_token_stream(), *slot);
        }
        PatternKind::Equals(constant)
    }

    /// A literal or a constant in a pattern.
    fn bound(&mut self, expr: &syn::Expr) -> Expr {
        if let Some((token, negated)) = signed_literal(expr) {
            return self.literal(token, negated, |_| LiteralType::OfSubject);
        }
        let constant = self.constant(expr, false);
        self.unit.constants.last_mut().expect("a constant was just added").in_pattern = true;
        constant
    }

    fn positional(
        &mut self,
        variant: Option<Variant>,
        items: &Punctuated<Pat, Token![,]>,
        context: &mut Context<'_>,
    ) -> PatternKind {
        if let Some(late) = items.iter().skip_while(|item| !is_rest(item)).nth(1) {
            self.error(late, "in GPU code a tuple pattern can have `..` only at its end; write `_` for each field that it skips");
        }
        let named = items.iter().enumerate().filter(|(_, item)| !is_rest(item));
        let fields = named.map(|(k, item)| (Member::from(k), self.subpattern(item, context))).collect();
        PatternKind::Fields { variant, fields }
    }
}
