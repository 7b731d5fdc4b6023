//! The user's closures. Each is put into the loop's body, with its parameters bound to the parts of an item.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprClosure, Ident, Pat, Type};

use super::array::{Access, Shape};
use super::code::Host;
use super::item::Item;
use super::substitute;
use crate::lower::Callee;
use crate::syntax::hygiene::same_name;
use crate::syntax::operators::is_assigning;
use crate::syntax::{bare, std_methods};

/// A pattern that is not taken apart any further, with its type and what it matches.
struct Binding<'a> {
    pattern: &'a Pat,
    ty: Option<&'a Type>,
    item: Item,
}

/// The value of a closure for these arguments.
pub fn call<const N: usize>(host: &mut Host<'_>, closure: &ExprClosure, arguments: [Item; N]) -> TokenStream {
    let (bindings, body) = inlined(host, closure, arguments);
    let output = &closure.output;
    match output {
        _ if may_return(body.to_token_stream()) => quote!({ #bindings (|| #output { #body })() }),
        syn::ReturnType::Type(_, ty) => {
            let value = host.name("value");
            quote!({ #bindings let #value: #ty = #body; #value })
        }
        syn::ReturnType::Default => quote!({ #bindings (#body) }),
    }
}

/// The same as the last statement of an iteration, which a `return` may end.
pub fn run(host: &mut Host<'_>, closure: &ExprClosure, item: Item) -> TokenStream {
    let (bindings, body) = inlined(host, closure, [item]);
    quote!({ #bindings #body })
}

fn inlined<const N: usize>(
    host: &mut Host<'_>,
    closure: &ExprClosure,
    arguments: [Item; N],
) -> (TokenStream, Expr) {
    let (mut bindings, mut body) = (Vec::new(), (*closure.body).clone());
    closure
        .inputs
        .iter()
        .zip(arguments)
        .for_each(|(pattern, item)| take_apart(pattern, None, item, &mut bindings));
    let statements = bindings.into_iter().map(|binding| bind(host, binding, &mut body)).collect();
    (statements, body)
}

fn may_return(code: TokenStream) -> bool {
    code.into_iter().any(|token| match token {
        TokenTree::Group(group) => may_return(group.stream()),
        TokenTree::Ident(word) => word == "return",
        TokenTree::Punct(mark) => mark.as_char() == '?',
        TokenTree::Literal(_) => false,
    })
}

/// Matches a pattern with an item as far as both are tuples and references.
fn take_apart<'a>(pattern: &'a Pat, ty: Option<&'a Type>, item: Item, bindings: &mut Vec<Binding<'a>>) {
    let fits = |tuple: &syn::PatTuple, parts: &[Item]| {
        tuple.elems.len() == parts.len() && !tuple.elems.iter().any(|it| matches!(it, Pat::Rest(_)))
    };
    match (pattern, ty, item) {
        (Pat::Paren(inner), _, item) => take_apart(&inner.pat, ty, item, bindings),
        (Pat::Type(typed), None, item) => take_apart(&typed.pat, Some(&typed.ty), item, bindings),
        (Pat::Reference(inner), None, Item::Borrowed(item)) => take_apart(&inner.pat, None, *item, bindings),
        (Pat::Reference(inner), None, item)
            if item.part().is_some_and(|(it, _)| it.shape == Shape::Elements) =>
        {
            bindings.push(Binding {
                pattern: &inner.pat,
                ty,
                item: Item::Value(item.target(pattern.span())),
            });
        }
        (Pat::Tuple(tuple), None, Item::Tuple(parts)) if fits(tuple, &parts) => {
            tuple
                .elems
                .iter()
                .zip(parts)
                .for_each(|(pattern, part)| take_apart(pattern, None, part, bindings));
        }
        (Pat::Tuple(tuple), Some(Type::Tuple(types)), Item::Tuple(parts))
            if fits(tuple, &parts) && types.elems.len() == parts.len() =>
        {
            for ((pattern, ty), part) in tuple.elems.iter().zip(&types.elems).zip(parts) {
                take_apart(pattern, Some(ty), part, bindings);
            }
        }
        (Pat::Tuple(tuple), None, Item::Borrowed(ref item))
            if let Item::Tuple(parts) = &**item
                && fits(tuple, parts)
                && tuple.elems.iter().all(only_names) =>
        {
            tuple
                .elems
                .iter()
                .zip(parts)
                .for_each(|(pattern, part)| take_apart(pattern, None, part.borrowed(), bindings));
        }
        (_, _, item) => bindings.push(Binding { pattern, ty, item }),
    }
}

/// Whether a pattern has nothing but tuples, names and `_`, so that under a reference each name is one too.
fn only_names(pattern: &Pat) -> bool {
    match pattern {
        Pat::Tuple(tuple) => tuple.elems.iter().all(only_names),
        _ => matches!(pattern, Pat::Wild(_)) || plain_name(pattern).is_some(),
    }
}

fn plain_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(syn::PatIdent { by_ref: None, mutability: None, subpat: None, ident, .. }) => Some(ident),
        _ => None,
    }
}

/// The `let` for a binding. There is none if the body can use the item's place directly, as an indexed loop would.
fn bind(host: &mut Host<'_>, Binding { pattern, ty, item }: Binding<'_>, body: &mut Expr) -> TokenStream {
    let mut value = item.expr();
    if let (Some((array, _)), Pat::Ident(binding)) = (item.part(), pattern)
        && let Some(stride) = &array.row_stride
    {
        // A slice has neither the type of ndarray's view nor its need of a `mut`.
        let name = &binding.ident;
        substitute::row_methods(host.rt, name, stride, body);
        return quote!(let #name = #value;);
    }
    if let Some(name) = plain_name(pattern) {
        let by_type = item.part().filter(|(array, _)| array.access == Access::ByType);
        let is_written = by_type.is_some() && substitute::writes_through(name, body);
        if let Some((array, position)) = by_type.filter(|_| is_written) {
            let element = array.item(position, name.span());
            value = quote!(&mut #element);
        }
        // A type may be all that tells rustc what the elements are, so the host repeats it.
        let typed = ty.zip(item.part().filter(|(it, _)| it.shape == Shape::Elements && by_type.is_none()));
        if (ty.is_none() || typed.is_some())
            && (by_type.is_none() || is_written)
            && substitute::place(name, &item, body)
        {
            if let Some((ty, (array, _))) = typed {
                let element = array.on_host(host.rt, &quote!(0));
                host.statement(quote!(if false { let _: #ty = #element; }));
            }
            return TokenStream::new();
        }
    }
    let ty = ty.into_iter();
    match (pattern, ty.len()) {
        (Pat::Wild(_), 0) => TokenStream::new(),
        _ => quote!(let #pattern #(: #ty)* = #value;),
    }
}

/// The value of a closure that only picks parts of an item, as `|(_, x)| x` does.
pub fn rearranged(closure: &ExprClosure, item: &Item) -> Option<Item> {
    fn value(expr: &Expr, bindings: &[Binding<'_>]) -> Option<Item> {
        match bare(expr) {
            Expr::Tuple(tuple) => {
                tuple.elems.iter().map(|it| value(it, bindings)).collect::<Option<_>>().map(Item::Tuple)
            }
            Expr::Path(it) => {
                let is_named = |binding: &&Binding<'_>| {
                    plain_name(binding.pattern).zip(it.path.get_ident()).is_some_and(|(a, b)| same_name(a, b))
                };
                bindings.iter().find(is_named).map(|binding| binding.item.clone())
            }
            _ => None,
        }
    }
    let mut bindings = Vec::new();
    take_apart(closure.inputs.first()?, None, item.clone(), &mut bindings);
    // An element that a pattern has copied must be read now.
    let is_plain = |it: &Binding<'_>| it.ty.is_none() && !matches!(it.pattern, Pat::Tuple(_));
    let copies = closure.inputs.to_token_stream().to_string().contains('&');
    let is_untyped = matches!(closure.output, syn::ReturnType::Default) && bindings.iter().all(is_plain);
    value(&closure.body, &bindings).filter(|_| is_untyped && !copies)
}

/// What a second call of a closure would do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repetition {
    /// Give the same value for a few operations.
    Free,
    /// Take time, or print.
    Costly,
    /// Perhaps change something again.
    Harmful,
}

pub fn repetition(closure: &ExprClosure) -> Repetition {
    struct Finder(Repetition);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 = self.0.max(match expr {
                Expr::Assign(_) | Expr::Reference(syn::ExprReference { mutability: Some(_), .. }) => Repetition::Harmful,
                Expr::Binary(it) if is_assigning(&it.op) => Repetition::Harmful,
                Expr::MethodCall(it) if std_methods::may_mutate(&it.method) => Repetition::Harmful,
                Expr::MethodCall(it) if std_methods::is_pure(&it.method) || it.method == "then_some" => Repetition::Free,
                Expr::Call(it) if matches!(bare(&it.func), Expr::Path(it) if matches!(Callee::of(it), Callee::Constructor)) => Repetition::Free,
                Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) => Repetition::Costly,
                Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => Repetition::Costly,
                _ => Repetition::Free,
            });
            visit::visit_expr(self, expr);
        }

        fn visit_stmt_macro(&mut self, _: &syn::StmtMacro) {
            self.0 = self.0.max(Repetition::Costly);
        }
    }
    let mut finder = Finder(Repetition::Free);
    finder.visit_expr(&closure.body);
    finder.0
}

/// Turns the parallel chains inside a closure into std's. One thread runs each.
pub fn make_serial(closure: &mut ExprClosure) {
    struct Serial;
    impl VisitMut for Serial {
        fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
            let is_parallel = super::parse::is_parallel(&call.receiver);
            visit_mut::visit_expr_method_call_mut(self, call);
            let name = call.method.to_string();
            let serial = match (&*name, call.args.len()) {
                ("into_par_iter", 0) => "into_iter",
                ("find_first" | "find_any", 1) if is_parallel => "find",
                ("position_first" | "position_any", 1) if is_parallel => "position",
                ("reduce_with", 1) if is_parallel => "reduce",
                ("reduce", 2) if is_parallel => {
                    call.args[0] = match bare(&call.args[0]) {
                        Expr::Closure(identity) => (*identity.body).clone(),
                        identity => syn::parse_quote!(#identity()),
                    };
                    "fold"
                }
                _ => match name.strip_prefix("par_") {
                    Some(serial) if super::parse::is_source(call) => serial,
                    _ => return,
                },
            };
            call.method = Ident::new(serial, call.method.span());
        }
    }
    Serial.visit_expr_mut(&mut closure.body);
}
