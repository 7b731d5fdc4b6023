//! Closures that are bound to a name before a loop runs them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Expr, ExprClosure, Ident, Item, Macro, Pat, PatIdent, Signature, Stmt, parse_quote,
    parse_quote_spanned,
};

use crate::managed::macros::{self, Arguments, LocalMacros};
use crate::managed::mentions::{self, Use};
use crate::managed::tokens::words;
use crate::syntax::hygiene::{generated, same_name, same_spelling};
use crate::syntax::macros::Known;
use crate::syntax::places::Place;
use crate::syntax::std_methods::{self, Stage};
use crate::syntax::{bare, bare_mut, hidden};

/// Translates each `let op = |i| ..;` that is handed to a loop, or is used in the body of one.
///
/// Where the closure means the same at the loop it is moved there, so that its arrays stay on the
/// device. Otherwise it is wrapped in `gpu_closure!`.
pub fn translate(body: &mut Block, signature: &Signature, macros: &LocalMacros) {
    struct Mutable(Vec<String>);
    impl Visit<'_> for Mutable {
        fn visit_pat_ident(&mut self, binding: &PatIdent) {
            self.0.extend(binding.mutability.map(|_| binding.ident.unraw().to_string()));
            visit::visit_pat_ident(self, binding);
        }
    }
    let mut mutable = Mutable(vec!["self".into()]);
    mutable.visit_signature(signature);
    mutable.visit_block(body);
    NamedClosures { macros, mutable: mutable.0 }.visit_block_mut(body);
}

struct NamedClosures<'a> {
    macros: &'a LocalMacros,
    /// The names of the variables that may change after a `move` closure has copied them.
    mutable: Vec<String>,
}

impl VisitMut for NamedClosures<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        // The last comes first, so that a closure that another calls is found in that one's loops.
        visit_mut::visit_block_mut(self, block);
        for at in (0..block.stmts.len()).rev() {
            let (statement, rest) = block.stmts[at..].split_first_mut().expect("in range");
            let Stmt::Local(local) = statement else { continue };
            let definition = local.clone();
            let (Pat::Ident(PatIdent { ident: name, by_ref: None, .. }), Some(init)) =
                (&definition.pat, &mut local.init)
            else {
                continue;
            };
            let Expr::Closure(closure) = bare(&init.expr) else { continue };
            let free = Vec::from_iter(
                mentions::of(&init.expr, Use::Value, self.macros).list.into_iter().map(|it| it.place.name),
            );
            let spelt = words(&closure.to_token_stream());
            let visit = |rest: &mut [Stmt], rewrite: Rewrite<'_>| {
                let mut uses = Uses::new(name, [&free, &spelt], self.macros, rewrite);
                uses.statements(rest);
                (uses.launches, uses.calls, uses.means_the_same, uses.is_used_on_host)
            };
            let (launches, calls, means_the_same, is_used_on_host) = visit(rest, Rewrite::Nothing);
            let may_be_stale = closure.capture.is_some()
                && (is_used_on_host || launches > 0 || free.iter().any(|it| self.mutable.contains(it)));
            let is_movable = means_the_same && !may_be_stale && definition.attrs.is_empty();
            if launches + calls == 0 {
                continue;
            } else if is_movable && !(is_used_on_host && launches > 0) {
                let closure = ExprClosure { capture: None, ..closure.clone() };
                let signature =
                    (calls + usize::from(is_used_on_host) > 1).then(|| shared_signature(name, &closure));
                let (slot, tie) = signature.unzip();
                let (pattern, attribute) = (&definition.pat, tie.iter());
                let copy = parse_quote_spanned!(generated(name.span())=> #(#[__gpu_for_typed(#attribute)])* let #pattern = #closure;);
                visit(rest, Rewrite::Inline(&copy, &closure));
                let runtime = crate::syntax::runtime_path();
                let on_host = tie.filter(|_| is_used_on_host).map(|tie| {
                    parse_quote_spanned!(generated(name.span())=> #[allow(unreachable_code)] if false { #runtime::link::never(); #tie; })
                });
                let start = at + usize::from(is_used_on_host);
                block.stmts.splice(start..at + 1, slot.into_iter().chain(on_host));
            } else {
                let facade = crate::syntax::facade_path();
                *init.expr =
                    parse_quote_spanned!(generated(closure.span())=> #facade::gpu_closure!(#closure));
                visit(rest, Rewrite::Calls);
            }
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// A slot for the types that a closure leaves to inference, and a statement that ties a copy of the closure to it.
/// Each copy would otherwise infer its own. One with another inside may return a type that no copy can share.
fn shared_signature(name: &Ident, closure: &ExprClosure) -> (Stmt, TokenStream) {
    struct Inner(bool);
    impl Visit<'_> for Inner {
        fn visit_expr_closure(&mut self, _: &ExprClosure) {
            self.0 = true;
        }

        // These end in a value of their own.
        fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
            if !std_methods::stage(&call.method).is_some_and(Stage::ends_chain) || call.method == "flat_map" {
                visit::visit_expr_method_call(self, call);
            }
        }
    }
    let mut inner = Inner(false);
    inner.visit_expr(&closure.body);
    let (runtime, slot) = (crate::syntax::runtime_path(), hidden(&format!("__signature_{}", name.unraw())));
    let arguments = Vec::from_iter((0..closure.inputs.len()).map(|k| hidden(&format!("__argument{k}"))));
    let result = if inner.0 { quote!({ #name(#(#arguments),*); }) } else { quote!(#name(#(#arguments),*)) };
    let tie = quote!({ #(let #arguments = #runtime::link::any();)* #slot.tie((#result, #(#arguments),*)) });
    (parse_quote!(let #slot = #runtime::link::Slot::NEW;), tie)
}

/// What becomes of the uses of a named closure.
#[derive(Clone, Copy)]
enum Rewrite<'a> {
    Nothing,
    /// A loop gets the closure itself, or this `let` of it at the start of its body.
    Inline(&'a Stmt, &'a ExprClosure),
    /// `f(x)` becomes `f.call(x)`.
    Calls,
}

/// Finds the uses of one named closure.
struct Uses<'a> {
    name: &'a Ident,
    /// The names that the closure takes from its surroundings.
    free: &'a [String],
    /// Those, and all its other words.
    words: &'a [String],
    macros: &'a LocalMacros,
    rewrite: Rewrite<'a>,
    /// How many loops it is handed to, and how many closures of loops use it.
    launches: usize,
    calls: usize,
    is_used_on_host: bool,
    /// None of its names has another meaning at a loop.
    means_the_same: bool,
    /// A closure here would not mean what it does where it was written.
    displaced: bool,
    /// The name means something else here.
    hidden: bool,
}

impl<'a> Uses<'a> {
    fn new(
        name: &'a Ident,
        [free, words]: [&'a [String]; 2],
        macros: &'a LocalMacros,
        rewrite: Rewrite<'a>,
    ) -> Self {
        let (launches, calls, is_used_on_host, displaced, hidden) = Default::default();
        Self {
            name,
            free,
            words,
            macros,
            rewrite,
            launches,
            calls,
            is_used_on_host,
            means_the_same: true,
            displaced,
            hidden,
        }
    }

    /// Whether an item may give another meaning to a word of the closure.
    fn may_hide(&self, item: &Item) -> bool {
        let mut declared = words(&item.to_token_stream()).into_iter();
        let has = |word: String| self.words.contains(&word);
        match item {
            Item::Use(import) => import.to_token_stream().to_string().contains('*') || declared.any(has),
            Item::Const(syn::ItemConst { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Fn(syn::ItemFn { sig: Signature { ident, .. }, .. })
            | Item::Mod(syn::ItemMod { ident, .. })
            | Item::Static(syn::ItemStatic { ident, .. })
            | Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Type(syn::ItemType { ident, .. }) => has(ident.unraw().to_string()),
            _ => false,
        }
    }

    fn is_named_in(&self, closure: &Expr) -> bool {
        let is_it = |place: &Place| place.lone_root().is_some_and(|it| same_name(it, self.name));
        !self.hidden && mentions::of(closure, Use::Value, self.macros).list.iter().any(|it| is_it(&it.place))
    }

    /// Starts a loop's closure with the definition. Its parameters are bound afterwards, if they would hide a name.
    fn define_in(&self, closure: &mut ExprClosure, definition: &Stmt) {
        struct Rename<'a>(&'a [String], Vec<Stmt>);
        impl VisitMut for Rename<'_> {
            fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
                if self.0.iter().any(|name| binding.ident.unraw() == name) {
                    let (given, mutability) =
                        (hidden(&format!("__given_{}", binding.ident.unraw())), binding.mutability.take());
                    let name = std::mem::replace(&mut binding.ident, given.clone());
                    self.1
                        .push(parse_quote_spanned!(generated(name.span())=> let #mutability #name = #given;));
                }
            }
        }
        let mut renamed = Rename(self.free, Vec::new());
        closure.inputs.iter_mut().for_each(|parameter| renamed.visit_pat_mut(parameter));
        let (bindings, body) = (renamed.1, &closure.body);
        closure.body = parse_quote_spanned!(generated(body.span())=> { #definition #(#bindings)* #body });
    }

    fn statements(&mut self, statements: &mut [Stmt]) {
        statements.iter_mut().for_each(|statement| self.visit_stmt_mut(statement));
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = (self.displaced, self.hidden);
        visit(self);
        (self.displaced, self.hidden) = outer;
    }

    fn is_launched(&self, argument: &Expr) -> bool {
        match bare(argument) {
            Expr::Reference(reference) => self.is_launched(&reference.expr),
            Expr::Path(path) => {
                !self.hidden && path.path.get_ident().is_some_and(|it| same_name(it, self.name))
            }
            _ => false,
        }
    }
}

impl VisitMut for Uses<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|uses| {
            uses.displaced |=
                block.stmts.iter().any(|it| matches!(it, Stmt::Item(item) if uses.may_hide(item)));
            uses.statements(&mut block.stmts)
        });
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|uses| visit_mut::visit_arm_mut(uses, arm));
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) => {
                self.is_used_on_host |=
                    !self.hidden && path.path.get_ident().is_some_and(|it| same_spelling(it, self.name))
            }
            Expr::Call(call) if matches!(self.rewrite, Rewrite::Calls) && self.is_launched(&call.func) => {
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                let (function, arguments) = (&call.func, &call.args);
                *expr = parse_quote_spanned!(function.span()=> #function.call(#arguments));
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::If(_) | Expr::While(_) | Expr::ForLoop(_) => self
                .scoped(|uses| {
                    uses.displaced |=
                        matches!(expr, Expr::Closure(ExprClosure { capture: Some(_), .. }) | Expr::Async(_));
                    visit_mut::visit_expr_mut(uses, expr);
                }),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
        self.hidden |= same_name(&binding.ident, self.name);
        self.displaced |= self.free.iter().any(|name| binding.ident.unraw() == name);
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    fn visit_stmt_macro_mut(&mut self, statement: &mut syn::StmtMacro) {
        self.visit_macro_mut(&mut statement.mac);
        let may_bind = LocalMacros::default().kind(&statement.mac) == macros::Kind::Unknown;
        self.displaced |=
            may_bind && words(&statement.mac.tokens).iter().any(|word| self.free.contains(word));
    }

    fn visit_macro_mut(&mut self, mac: &mut Macro) {
        let is_closure = Known::of(mac) == Some(Known::GpuClosure);
        let is_loop = macros::is_loop(mac) || is_closure;
        let evaluates = matches!(self.macros.kind(mac), macros::Kind::Values | macros::Kind::Format { .. });
        let Some(mut arguments) = Arguments::of(mac).filter(|_| is_loop || evaluates) else {
            return self.is_used_on_host |=
                !self.hidden && words(&mac.tokens).iter().any(|word| self.name.unraw() == word);
        };
        let before = arguments.to_token_stream();
        let first_closure = match Known::of(mac) {
            Some(Known::GpuClosure) => 0,
            Some(Known::GpuFor) => 1,
            _ => 2,
        };
        for (position, argument) in arguments.list.iter_mut().enumerate() {
            let is_work = is_loop && position >= first_closure;
            let is_launched = is_work && self.is_launched(argument);
            let is_called =
                is_work && matches!(bare(argument), Expr::Closure(_)) && self.is_named_in(argument);
            self.launches += usize::from(is_launched);
            self.calls += usize::from(is_called);
            self.means_the_same &= !(self.displaced && (is_launched || is_called));
            match (self.rewrite, bare_mut(argument)) {
                (Rewrite::Inline(_, closure), argument) if is_launched => {
                    *argument = Expr::Closure(closure.clone())
                }
                (Rewrite::Inline(definition, _), Expr::Closure(closure)) if is_called => {
                    self.define_in(closure, definition)
                }
                (Rewrite::Nothing, _) if is_launched || is_called => {}
                (_, argument) => self.visit_expr_mut(argument),
            }
        }
        arguments.store(mac, &before);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
