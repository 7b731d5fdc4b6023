//! Puts an item's place where a closure goes through its reference, so that `*x = 1` is `a[k] = 1`.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident};

use super::array::{Access, Shape};
use super::code::literal;
use super::item::Item;
use crate::syntax::hygiene::{same_name, same_spelling};
use crate::syntax::operators::assignment;
use crate::syntax::patterns::bound_names;
use crate::syntax::places::{PlaceExpr, base, is_deref};
use crate::syntax::{bare, first_span, format, last_name};

/// Rewrites every use of `name`, which is bound to `item`. If any needs the reference itself, or may mean
/// something else, it rewrites none and returns false.
pub fn place(name: &Ident, item: &Item, body: &mut Expr) -> bool {
    let mut substitution = Substitution { name, item, failed: false, used: false };
    let mut rewritten = body.clone();
    substitution.visit_expr_mut(&mut rewritten);
    let succeeded = substitution.used && !substitution.failed;
    if succeeded {
        *body = rewritten;
    }
    succeeded
}

struct Substitution<'a> {
    name: &'a Ident,
    item: &'a Item,
    failed: bool,
    used: bool,
}

impl Substitution<'_> {
    fn is_hidden_by(&self, pattern: &syn::Pat) -> bool {
        bound_names(pattern).iter().any(|it| same_name(it, self.name))
    }

    /// The item that an expression is, if that is the name behind the `*`s that undo a filter's reference.
    fn item_of(&self, expr: &Expr) -> Option<&Item> {
        match bare(expr) {
            Expr::Path(it) if it.path.get_ident().is_some_and(|it| same_name(it, self.name)) => {
                Some(self.item)
            }
            _ if is_deref(expr)
                && let Item::Borrowed(item) = self.item_of(base(expr)?)? =>
            {
                Some(item)
            }
            _ => None,
        }
    }

    /// What a `*`, a field or an index finds behind an item.
    fn behind(&self, pointer: &Expr, whole: &Expr) -> Option<Expr> {
        let mut item = self.item_of(pointer)?;
        while let (Item::Borrowed(inner), false) = (item, is_deref(whole)) {
            item = inner;
        }
        let place = match (item, item.part()) {
            (Item::Borrowed(inner), _) if matches!(**inner, Item::Value(_)) => inner.expr(),
            (Item::Value(value), _) if !is_deref(whole) && matches!(self.item, Item::Borrowed(_)) => {
                value.clone()
            }
            (Item::Part { array, .. }, _)
                if array.access == Access::ByType && !std::ptr::eq(item, self.item) =>
            {
                return None;
            }
            (_, Some((array, _))) if array.shape == Shape::Elements => {
                return syn::parse2(item.target(first_span(whole))).ok();
            }
            _ => return None,
        };
        // A panic names the line of an expression's first token.
        syn::parse2(quote_spanned!(first_span(whole)=> (#place))).ok()
    }

    /// `pixel[2]`, where the length of every `pixel` is a literal above 2.
    fn element_of_piece(&self, index: &syn::ExprIndex) -> Option<Expr> {
        let item = self.item_of(&index.expr)?.unborrowed();
        let ((array, position), offset) = (item.part()?, literal(&index.index)?);
        let first = array.first_index(position);
        let element = array.indexed(&quote!(#first + #offset), first_span(&index.expr));
        (offset.base10_parse::<usize>().ok()? < array.literal_width()?).then(|| syn::parse2(element).ok())?
    }
}

impl VisitMut for Substitution<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Index(index) = expr
            && let Some(element) = self.element_of_piece(index)
        {
            (*expr, self.used) = (element, true);
            return;
        }
        let is_step = !matches!(expr, Expr::Paren(_) | Expr::Group(_));
        let place = base(expr).filter(|_| is_step).and_then(|pointer| self.behind(pointer, expr));
        self.used |= place.is_some();
        match (expr, place) {
            (Expr::Field(field), Some(place)) => *field.base = place,
            (Expr::Index(index), Some(place)) => {
                *index.expr = place;
                self.visit_expr_mut(&mut index.index);
            }
            (expr, Some(place)) => *expr = place,
            (expr, None) => {
                // A method may take `&mut self`, which only a reference gives without a token to show it.
                if let (Expr::MethodCall(call), Item::Part { array, .. }) = (&*expr, self.item) {
                    self.failed |= array.access != Access::Shared && is_rooted_in(self.name, &call.receiver);
                }
                visit_mut::visit_expr_mut(self, expr);
            }
        }
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        if !closure.inputs.iter().any(|it| self.is_hidden_by(it)) {
            visit_mut::visit_expr_closure_mut(self, closure);
        }
    }

    fn visit_expr_for_loop_mut(&mut self, each: &mut syn::ExprForLoop) {
        match self.is_hidden_by(&each.pat) {
            true => self.visit_expr_mut(&mut each.expr),
            false => visit_mut::visit_expr_for_loop_mut(self, each),
        }
    }

    fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
        self.failed |= path.path.get_ident().is_some_and(|it| same_spelling(it, self.name));
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        self.failed |= same_spelling(&binding.ident, self.name);
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    fn visit_macro_mut(&mut self, mac: &mut syn::Macro) {
        self.failed |= mentions(self.name, mac.tokens.clone());
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        self.failed |= mentions(self.name, item.to_token_stream());
    }
}

/// Whether the tokens have the name, perhaps in a format string.
pub fn mentions(name: &Ident, tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(name, group.stream()),
        TokenTree::Ident(word) => same_spelling(&word, name),
        TokenTree::Literal(text) => matches!(syn::Lit::new(text), syn::Lit::Str(text) if format::captured_names(&text).iter().any(|it| same_spelling(it, name))),
        TokenTree::Punct(_) => false,
    })
}

fn is_rooted_in(name: &Ident, place: &Expr) -> bool {
    PlaceExpr::of(place).is_some_and(|it| it.place.lone_root().is_some_and(|root| same_name(root, name)))
}

/// Whether the body seems to change what is behind `name`, which must then be a `&mut`. A method whose value is
/// dropped is taken to, and so is `swap`.
pub fn writes_through(name: &Ident, body: &Expr) -> bool {
    struct Finder<'a> {
        name: &'a Ident,
        writes: bool,
        is_bound_again: bool,
    }
    impl Finder<'_> {
        fn note(&mut self, place: &Expr) {
            self.writes |= !self.is_bound_again && is_rooted_in(self.name, place);
        }
    }
    impl Visit<'_> for Finder<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let target = match expr {
                Expr::Reference(borrow) if borrow.mutability.is_some() => Some(&*borrow.expr),
                _ => assignment(expr).map(|(target, _)| target),
            };
            target.filter(|it| base(it).is_some()).into_iter().for_each(|it| self.note(it));
            if let Expr::Call(call) = expr
                && matches!(bare(&call.func), Expr::Path(it) if last_name(&it.path) == "swap")
            {
                call.args.iter().for_each(|it| self.note(it));
            }
            visit::visit_expr(self, expr);
        }

        fn visit_stmt(&mut self, statement: &syn::Stmt) {
            if let syn::Stmt::Expr(Expr::MethodCall(call), Some(_)) = statement {
                self.note(&call.receiver);
            }
            visit::visit_stmt(self, statement);
        }

        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.is_bound_again |= same_name(&binding.ident, self.name);
        }
    }
    let mut finder = Finder { name, writes: false, is_bound_again: false };
    finder.visit_expr(body);
    finder.writes
}

/// Gives a row that is seen as a slice the `sum` and `dot` of ndarray's view, whose order depends on its stride.
pub fn row_methods(rt: &TokenStream, name: &Ident, stride: &Ident, body: &mut Expr) {
    struct Methods<'a>(&'a TokenStream, &'a Ident, &'a Ident);
    impl VisitMut for Methods<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            visit_mut::visit_expr_mut(self, expr);
            let (&mut Self(rt, name, stride), Expr::MethodCall(call)) = (self, &*expr) else { return };
            let is_row = matches!(bare(&call.receiver), Expr::Path(it) if it.path.get_ident().is_some_and(|it| same_name(it, name)));
            if is_row && call.method == "sum" && call.args.is_empty() {
                let row = &call.receiver;
                *expr =
                    syn::parse_quote_spanned!(call.method.span()=> (#rt::chain::row_sum(&#row[..], #stride)));
            }
        }
    }
    Methods(rt, name, stride).visit_expr_mut(body);
}
