//! Whether one loop can borrow all that the loops of a run borrow in turn.
//!
//! It cannot if one capture borrows from another, as `half` does after `let half = &mut all[..n]`. The tokens show only
//! what a variable *may* borrow from, so any doubt keeps the loops apart. A parameter needs no thought: what it borrows
//! stays borrowed for the whole function. Variables are known by their spelling alone.

use std::collections::{HashMap, HashSet};

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Block, Expr, FnArg, Ident, Item, Macro, Pat, Signature, Type};

use super::part::{Captured, Part};
use crate::expand::invocation;
use crate::managed::hints::Hints;
use crate::managed::macros::{Arguments, Kind, LocalMacros};
use crate::managed::tokens::{words, words_and_formatted};
use crate::syntax::hygiene::spelling;
use crate::syntax::operators::assignment;
use crate::syntax::patterns::bound_names;
use crate::syntax::places::{Place, PlaceExpr};
use crate::syntax::{asks_length, bare};

/// What the whole of a function shows of its variables.
#[derive(Default)]
pub struct Locals {
    variables: HashMap<String, Variable>,
    /// How often each word occurs.
    words: HashMap<String, usize>,
    /// The structs of which one loop borrows two fields, one of them mutably. So they are behind no `DerefMut`.
    split: HashSet<String>,
}

#[derive(Default)]
struct Variable {
    declarations: Vec<Declaration>,
    /// The variables that its values were made from, each with whether they may have been borrowed for that.
    sources: Vec<(String, bool)>,
}

#[derive(Clone, Copy, Default)]
struct Declaration {
    /// Whether its type can hold no borrow that begins in this function.
    owns: bool,
    /// Whether it is a slice or a vector, or a reference to one.
    is_array: bool,
    /// Whether it is a vector that is made here.
    is_new_vector: bool,
    is_closure: bool,
    /// Whether it is the result of arithmetic and not `mut`, so that no call can change it.
    is_fixed: bool,
}

impl Locals {
    pub fn of(body: &Block, signature: &Signature) -> Self {
        let mut locals = Self::default();
        for input in &signature.inputs {
            let (names, is_array) = match input {
                FnArg::Typed(it) => (
                    Vec::from_iter(bound_names(&it.pat).into_iter().map(spelling)),
                    Hints::of_type(&it.ty).is_array,
                ),
                FnArg::Receiver(_) => (vec!["self".into()], false),
            };
            for name in names {
                locals.variables.entry(name).or_default().declarations.push(Declaration {
                    owns: true,
                    is_array,
                    ..Declaration::default()
                });
            }
        }
        words_and_formatted(body).into_iter().for_each(|word| *locals.words.entry(word).or_default() += 1);
        locals.visit_block(body);
        locals
    }

    pub fn is_array(&self, name: &Ident) -> bool {
        self.all(&spelling(name), |it| it.is_array)
    }

    /// Whether it is a vector that is made here, and that the function mentions just so many times besides.
    pub fn is_vector_with_mentions(&self, name: &Ident, mentions: usize) -> bool {
        let name = spelling(name);
        self.all(&name, |it| it.is_new_vector) && self.words.get(&name) == Some(&(mentions + 1))
    }

    pub fn can_borrow_together(&self, parts: &[Part]) -> bool {
        // The attribute moves a closure into the loops that call it, with captures that no part lists.
        if parts.iter().flat_map(|part| words(part.closure())).any(|word| self.is_closure(&word)) {
            return false;
        }
        let all = Vec::from_iter(
            parts.iter().enumerate().flat_map(|(at, part)| part.captures.iter().map(move |it| (at, it))),
        );
        let writes = |it: &Captured| it.is_written || it.is_received;
        all.iter().all(|&(at, early)| {
            let name = &early.place.name;
            let lenders = self.lenders(name);
            let is_last_use = !all.iter().any(|&(later, it)| later > at && it.place == early.place);
            let is_written = all.iter().any(|(_, it)| it.place == early.place && writes(it));
            let clashes = |late: &Captured| match late.place.name == *name {
                _ if !is_written && !writes(late) => false,
                true => early.place != late.place && !self.are_apart(&early.place, &late.place),
                false => is_last_use && lenders.contains(&*late.place.name),
            };
            !all.iter().any(|&(later, late)| later > at && clashes(late))
        })
    }

    fn is_closure(&self, name: &str) -> bool {
        self.variables.get(name).is_some_and(|it| it.declarations.iter().any(|it| it.is_closure))
    }

    fn are_apart(&self, a: &Place, b: &Place) -> bool {
        let is_one_variable = self.variables.get(&a.name).is_some_and(|it| it.declarations.len() == 1);
        is_one_variable && !a.contains(b) && !b.contains(a) && self.split.contains(&common_struct(a, b))
    }

    /// Every variable that this one may borrow from.
    fn lenders<'a>(&'a self, name: &'a str) -> HashSet<&'a str> {
        let (mut lenders, mut seen, mut open) = (HashSet::new(), HashSet::from([name]), vec![name]);
        while let Some(name) = open.pop() {
            let variable = self.variables.get(name).filter(|_| !self.all(name, |it| it.owns));
            for (source, is_borrowed) in variable.iter().flat_map(|it| &it.sources) {
                lenders.extend(is_borrowed.then_some(&**source));
                open.extend(seen.insert(source).then_some(&**source));
            }
        }
        lenders
    }

    /// Whether it is declared, and every declaration passes the test.
    fn all(&self, name: &str, test: fn(&Declaration) -> bool) -> bool {
        self.variables
            .get(name)
            .is_some_and(|it| !it.declarations.is_empty() && it.declarations.iter().all(test))
    }

    fn bind(&mut self, pattern: &Pat, ty: Option<&Type>, value: Option<&Expr>) {
        match (pattern, value.map(bare)) {
            (Pat::Type(typed), _) => self.bind(&typed.pat, Some(&typed.ty), value),
            (Pat::Tuple(names), Some(Expr::Tuple(values)))
                if ty.is_none() && names.elems.len() == values.elems.len() =>
            {
                names
                    .elems
                    .iter()
                    .zip(&values.elems)
                    .for_each(|(name, value)| self.bind(name, None, Some(value)));
            }
            (Pat::Ident(it @ syn::PatIdent { by_ref: None, subpat: None, .. }), value) => {
                let declaration = declaration(ty, value, it.mutability.is_some());
                // A declared type may make a reborrow of what would be a move.
                let sources = value.map_or(Vec::new(), |value| {
                    if ty.is_some() && Place::of(value).is_some() { borrowed(value) } else { sources(value) }
                });
                self.declare(spelling(&it.ident), declaration, sources);
            }
            _ => {
                for name in bound_names(pattern) {
                    self.declare(spelling(name), Declaration::default(), value.map_or(Vec::new(), borrowed));
                }
            }
        }
    }

    fn declare(&mut self, name: String, declaration: Declaration, sources: Vec<(String, bool)>) {
        // A borrow may be stored through it, in what it borrows.
        for (source, _) in sources.iter().filter(|(_, is_borrowed)| *is_borrowed && !declaration.is_fixed) {
            self.variables.entry(source.clone()).or_default().sources.push((name.clone(), false));
        }
        let variable = self.variables.entry(name).or_default();
        variable.declarations.push(declaration);
        variable.sources.extend(sources);
    }

    /// Any variable in a call may come to borrow from any other.
    fn mingle(&mut self, code: &impl ToTokens, is_borrowed: bool) {
        let mut names = words(code);
        names.sort();
        names.dedup();
        for name in &names {
            if self.all(name, |it| it.is_fixed) {
                continue;
            }
            let others =
                names.iter().filter(|other| *other != name).map(|other| (other.clone(), is_borrowed));
            self.variables.entry(name.clone()).or_default().sources.extend(others);
        }
    }

    fn note_loop(&mut self, mac: &Macro) {
        let captures = invocation::captures(mac).unwrap_or_default();
        let places =
            Vec::from_iter(captures.iter().filter_map(|it| Some((Place::of(&it.place)?, it.written))));
        for (written, _) in places.iter().filter(|(_, is_written)| *is_written) {
            let siblings = places
                .iter()
                .filter(|(it, _)| it.name == written.name && !it.contains(written) && !written.contains(it));
            self.split.extend(siblings.map(|(other, _)| common_struct(written, other)));
        }
    }
}

impl Visit<'_> for Locals {
    fn visit_local(&mut self, local: &syn::Local) {
        self.bind(&local.pat, None, local.init.as_ref().map(|init| &*init.expr));
        visit::visit_local(self, local);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Let(it) => self.bind_matched(&it.pat, &it.expr),
            Expr::ForLoop(it) => self.bind_matched(&it.pat, &it.expr),
            Expr::Match(it) => it.arms.iter().for_each(|arm| self.bind_matched(&arm.pat, &it.expr)),
            Expr::Closure(it) => it.inputs.iter().for_each(|input| self.bind(input, None, None)),
            Expr::Call(it) => self.mingle(it, !is_swap(it)),
            Expr::MethodCall(it) if !asks_length(it) => self.mingle(it, true),
            _ => {
                if let Some((target, value)) = assignment(expr) {
                    let sources = if Place::of(value).is_some() { borrowed(value) } else { sources(value) };
                    words(target).into_iter().for_each(|name| {
                        self.variables.entry(name).or_default().sources.extend(sources.clone())
                    });
                }
            }
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, mac: &Macro) {
        match LocalMacros::default().kind(mac) {
            // Only a loop over fields says anything of structs, and lowering one takes time.
            Kind::Loop if mac.tokens.to_string().contains('.') => self.note_loop(mac),
            Kind::Unknown if !is_chain(mac) => self.mingle(&mac.tokens, true),
            _ => {}
        }
    }

    fn visit_item(&mut self, _: &Item) {}
}

impl Locals {
    /// A pattern may borrow from the place that it matches.
    fn bind_matched(&mut self, pattern: &Pat, subject: &Expr) {
        let sources =
            if matches!(bare(subject), Expr::Range(_)) { sources(subject) } else { borrowed(subject) };
        for name in bound_names(pattern) {
            self.declare(spelling(name), Declaration::default(), sources.clone());
        }
    }
}

fn is_chain(mac: &Macro) -> bool {
    crate::syntax::macros::Known::of(mac) == Some(crate::syntax::macros::Known::Gpu)
}

fn is_swap(call: &syn::ExprCall) -> bool {
    let is_of_variable =
        |it: &Expr| matches!(bare(it), Expr::Reference(borrow) if Place::of(&borrow.expr).is_some());
    words(&call.func).ends_with(&["mem".into(), "swap".into()]) && call.args.iter().all(is_of_variable)
}

fn makes_gpu_vec(value: &Expr) -> bool {
    matches!(bare(value), Expr::Call(call) if matches!(&words(&call.func)[..], [.., owner, _] if owner == "GpuVec"))
}

fn declaration(ty: Option<&Type>, value: Option<&Expr>, is_mutable: bool) -> Declaration {
    let is_gpu_vec = value.is_some_and(makes_gpu_vec);
    let hints = ty.map(Hints::of_type).or(value.map(Hints::of_value)).unwrap_or_default();
    let is_owner = ty.is_none_or(|ty| matches!(ty, Type::Path(_) | Type::Array(_)));
    let is_number = hints.scalar
        && (ty.is_some() || matches!(value, Some(Expr::Lit(it)) if !matches!(it.lit, syn::Lit::Str(_))));
    Declaration {
        owns: is_gpu_vec || is_owner && (hints.is_flat || is_number),
        is_array: is_gpu_vec || hints.is_array,
        is_new_vector: is_gpu_vec
            || matches!(value, Some(Expr::Macro(call)) if call.mac.path.is_ident("vec")),
        is_fixed: hints.scalar && !is_mutable,
        is_closure: matches!(value, Some(Expr::Closure(_))),
    }
}

/// Every variable in the code, as one that may be borrowed.
fn borrowed(code: &Expr) -> Vec<(String, bool)> {
    words(code).into_iter().map(|word| (word, true)).collect()
}

/// The variables that a value is made from, each with whether it may be borrowed.
fn sources(value: &Expr) -> Vec<(String, bool)> {
    match bare(value) {
        Expr::Lit(_) => Vec::new(),
        Expr::Cast(it) if Hints::of_type(&it.ty).scalar => Vec::new(),
        Expr::Binary(it) => [sources(&it.left), sources(&it.right)].concat(),
        Expr::Range(it) => it.start.iter().chain(&it.end).flat_map(|bound| sources(bound)).collect(),
        Expr::Unary(it) => sources(&it.expr),
        Expr::MethodCall(it) if asks_length(it) => Vec::new(),
        Expr::MethodCall(it) if it.method == "clone" || it.method == "to_vec" => sources(&it.receiver),
        Expr::Macro(call) if crate::managed::macros::is_loop(&call.mac) && !is_chain(&call.mac) => Vec::new(),
        Expr::Macro(call)
            if call.mac.path.is_ident("vec")
                && let Some(items) = Arguments::of(&call.mac) =>
        {
            items
                .list
                .iter()
                .flat_map(|item| if Place::of(item).is_some() { borrowed(item) } else { sources(item) })
                .collect()
        }
        // A copy or a move has the borrows of its source.
        other => PlaceExpr::of(other).map_or_else(|| borrowed(other), |it| vec![(it.place.name, false)]),
    }
}

/// The path of the innermost struct that has both places.
fn common_struct(a: &Place, b: &Place) -> String {
    let shared = a.fields().zip(b.fields()).take_while(|(a, b)| a == b);
    shared.fold(a.name.clone(), |path, (field, _)| path + "." + field)
}
