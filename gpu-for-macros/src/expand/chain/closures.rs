//! The user's closures. Each is put into the loop's body, with its parameters bound to the parts of an item.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, Ident, Pat, Type};

use super::array::{Access, Shape};
use super::code::{Host, Step};
use super::item::Item;
use super::substitute;
use crate::syntax::hygiene::same_name;
use crate::syntax::patterns::bound_names;
use crate::syntax::{bare, is_capitalised};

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
    let mut closure = closure.clone();
    if let call @ Expr::MethodCall(_) = bare(&closure.body) {
        closure.body = syn::parse_quote!({ #call; });
    }
    let (bindings, body) = inlined(host, &closure, [item]);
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
    let (mut value, types) = (item.expr(), ty.into_iter());
    let Pat::Ident(syn::PatIdent { by_ref: None, subpat: None, ident: name, mutability, .. }) = pattern
    else {
        let is_unused = matches!(pattern, Pat::Wild(_)) && ty.is_none();
        if let Some((array, position)) = item.part().filter(|(array, _)| array.access == Access::ByType)
            && bound_names(pattern).into_iter().any(|name| substitute::writes_through(name, body))
            && !pattern.to_token_stream().into_iter().any(|token| token.to_string() == "mut")
        {
            let element = array.item(position, pattern.span());
            value = quote!(&mut #element);
        }
        return if is_unused { TokenStream::new() } else { quote!(let #pattern #(: #types)* = #value;) };
    };
    if ty.is_none() && !substitute::mentions(name, body.to_token_stream()) && !is_capitalised(name) {
        return TokenStream::new();
    } else if let Some(stride) = item.unborrowed().part().and_then(|(array, _)| array.row_stride.as_ref()) {
        // A slice has neither the type of ndarray's view nor its need of a `mut`.
        substitute::row_methods(host.rt, name, stride, body);
        return quote!(let #name = #value;);
    }

    let (access, is_written) =
        (item.part().map(|(array, _)| array.access), substitute::writes_through(name, body));
    let may_substitute = match (access, item.part()) {
        (Some(Access::ByType), Some((array, position))) if is_written && mutability.is_none() => {
            let element = array.item(position, name.span());
            value = quote!(&mut #element);
            ty.is_none()
        }
        (Some(Access::ByType), _) => false,
        (Some(Access::Mutable), _) => ty.is_none() || item.is_element(),
        // rustc is left to refuse a write through a shared reference.
        _ => !is_written && (ty.is_none() || item.is_element()),
    };
    if !(may_substitute && substitute::place(name, &item, body)) {
        return quote!(let #pattern #(: #types)* = #value;);
    } else if let Some((ty, (array, _))) = ty.zip(item.part()) {
        // A type may be all that tells rustc what the elements are, so the host repeats it.
        let element = array.on_host(host.rt, &quote!(0));
        host.statement(quote!(if false { let _: #ty = #element; }));
    }
    TokenStream::new()
}

/// The value of a `map`. A tuple stays in parts, and a part that is only passed on stays what it was.
pub fn map(host: &mut Host<'_>, closure: &ExprClosure, item: Item, steps: &mut Vec<Step>) -> Item {
    fn split(
        host: &mut Host<'_>,
        expr: &Expr,
        passed: &[Binding<'_>],
        computed: &mut Vec<(Ident, Expr)>,
    ) -> Item {
        let is_named = |it: &&Binding<'_>| matches!(bare(expr), Expr::Path(path) if plain_name(it.pattern).zip(path.path.get_ident()).is_some_and(|(a, b)| same_name(a, b)));
        match (bare(expr), passed.iter().find(is_named)) {
            (Expr::Tuple(tuple), _) => {
                Item::Tuple(tuple.elems.iter().map(|it| split(host, it, passed, computed)).collect())
            }
            (_, Some(binding)) => binding.item.clone(),
            _ => {
                let name = host.name("item");
                computed.push((name.clone(), expr.clone()));
                Item::Value(name.into_token_stream())
            }
        }
    }
    if !matches!(closure.output, syn::ReturnType::Default) || may_return(closure.body.to_token_stream()) {
        let (name, value) = (host.name("item"), call(host, closure, [item]));
        steps.push(Step::Statement(quote!(let #name = #value;)));
        return Item::Value(name.into_token_stream());
    }
    let (mut passed, mut computed) = (Vec::new(), Vec::new());
    take_apart(&closure.inputs[0], None, item.clone(), &mut passed);
    // A value may be an element that a pattern has copied, which must be read now.
    passed.retain(|it| it.ty.is_none() && !matches!(it.item, Item::Value(_)));
    let result = split(host, &closure.body, &passed, &mut computed);
    let (names, values): (Vec<_>, Vec<_>) = computed.into_iter().unzip();
    let values =
        call(host, &ExprClosure { body: syn::parse_quote!((#(#values),*)), ..closure.clone() }, [item]);
    let names = if let [name] = &names[..] { quote!(#name) } else { quote!((#(#names),*)) };
    steps.push(Step::Statement(quote!(let #names = #values;)));
    result
}
