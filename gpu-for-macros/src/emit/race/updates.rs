//! Rewrites one update, in the user's tokens or in those of `cpu`, so that it tells the race checker.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{BinOp, Expr, Ident, UnOp, parse_quote};

use crate::syntax::operators::is_assigning;
use crate::syntax::std_methods::{self, Combination};
use crate::syntax::twins::without_twin_suffix;
use crate::syntax::{bare, first_span, hidden, is_capitalised};

/// Rewrites `place op= value`, if the place may be in an array. The left side stays a place, so
/// rustc keeps its order of evaluation.
pub fn compound_assignment(rt: &TokenStream, it: &syn::ExprBinary) -> Option<TokenStream> {
    let (op, value, attributes) = (&it.op, &it.right, &it.attrs);
    let operation = operator(op).filter(|_| is_assigning(op))?;
    let (address, pointer) = (address(&it.left)?, hidden("__place"));
    // SAFETY: the assignment borrows the place mutably for as long as this stands for it.
    let stand_in = quote! {
        match #address {
            #pointer => unsafe {
                #rt::cpu::race::CompoundAssignment::new(#pointer, #rt::cpu::race::Operation::#operation)
            },
        }
    };
    // Rust reports an overflow at the first token.
    let assignment = quote_spanned!(first_span(&it.left)=> *(#stand_in) #op #value);
    Some(quote!(#(#attributes)* { #assignment; }))
}

/// Rewrites the value of `place = place op operand`. `path` is that of a [`SelfUpdate`](crate::ir::SelfUpdate).
pub fn reassignment(rt: &TokenStream, value: &mut Expr, path: &[usize]) -> Option<()> {
    let (operation, _) = operands(value)?;
    let own = path.iter().try_fold(&mut *value, |node, &at| operands(node)?.1.into_iter().nth(at))?;
    let own = unwrap(own);
    if matches!(own, Expr::Path(_)) {
        // It is the reference in `*x = x.max(e)`.
        *own = syn::parse_quote!(*#own);
    }
    let [update, pointer, current] = ["__update", "__place", "__current"].map(hidden);
    // SAFETY: the pointer is to the place that is read, and `end` encloses this.
    let begin = match &*own {
        // `cpu` loads an element of a written array.
        Expr::MethodCall(syn::ExprMethodCall { receiver, .. }) => quote!(#receiver.load_to_update(&#update)),
        // The user's code may move out of such a place. It has no index, so it can be evaluated twice.
        _ if is_field_of_variable(own) => {
            let address = address(own)?;
            quote!(match (#address, #own) { (#pointer, #current) => unsafe { #update.begin(#pointer, #current) } })
        }
        _ => {
            let address = address(own)?;
            quote!(match #address { #pointer => unsafe { #update.begin_at(#pointer) } })
        }
    };
    *own = Expr::Verbatim(quote_spanned!(first_span(own)=> ((#begin,).0)));
    *value = Expr::Verbatim(quote! {
        match #rt::cpu::race::Reassignment::new(#rt::cpu::race::Operation::#operation) {
            #update => #update.end(#value),
        }
    });
    Some(())
}

/// The runtime's `Operation` for an operator or a call, and the operands.
fn operands(expr: &mut Expr) -> Option<(Ident, Vec<&mut Expr>)> {
    match unwrap(expr) {
        Expr::Binary(it) => Some((operator(&it.op)?, vec![&mut it.left, &mut it.right])),
        Expr::MethodCall(it) => {
            let operation = method(it.method.to_token_stream())?;
            Some((operation, [&mut *it.receiver].into_iter().chain(&mut it.args).collect()))
        }
        Expr::Call(it) => Some((method(it.func.to_token_stream())?, it.args.iter_mut().collect())),
        _ => None,
    }
}

fn operator(op: &BinOp) -> Option<Ident> {
    let operation = match op {
        BinOp::Add(_) | BinOp::AddAssign(_) | BinOp::Sub(_) | BinOp::SubAssign(_) => "Add",
        BinOp::Mul(_) | BinOp::MulAssign(_) => "Mul",
        BinOp::DivAssign(_) => "Div",
        BinOp::RemAssign(_) => "Rem",
        BinOp::And(_) | BinOp::BitAnd(_) | BinOp::BitAndAssign(_) => "And",
        BinOp::Or(_) | BinOp::BitOr(_) | BinOp::BitOrAssign(_) => "Or",
        BinOp::BitXor(_) | BinOp::BitXorAssign(_) => "Xor",
        BinOp::ShlAssign(_) => "Shl",
        BinOp::ShrAssign(_) => "Shr",
        _ => return None,
    };
    Some(format_ident!("{operation}"))
}

/// The operation of the first accumulating method that a callee mentions, by its own name or its twin's.
fn method(callee: TokenStream) -> Option<Ident> {
    callee.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => method(group.stream()),
        TokenTree::Ident(word) => {
            let operation = match std_methods::combination(without_twin_suffix(&word))? {
                Combination::Min => "Min",
                Combination::Max => "Max",
                Combination::WrappingAdd | Combination::WrappingSub => "Add",
                Combination::WrappingMul => "Mul",
                Combination::SaturatingAdd => "SaturatingAdd",
                Combination::SaturatingSub => "SaturatingSub",
                Combination::SaturatingMul => "SaturatingMul",
            };
            Some(format_ident!("{operation}"))
        }
        _ => None,
    })
}

/// Goes inside parentheses, and inside what `cpu` puts around a value to tie it to a slot.
fn unwrap(expr: &mut Expr) -> &mut Expr {
    fn inside(expr: &mut Expr) -> Option<&mut Expr> {
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => Some(expr),
            Expr::Field(it) => match &mut *it.base {
                Expr::Tuple(tuple) if tuple.elems.len() == 1 => tuple.elems.first_mut(),
                _ => None,
            },
            Expr::MethodCall(it)
                if ["tie", "called", "called_on_capture"].iter().any(|name| it.method == name) =>
            {
                it.args.first_mut()
            }
            _ => None,
        }
    }
    if inside(expr).is_none() { expr } else { unwrap(inside(expr).expect("it was there above")) }
}

/// A pointer to a place, unless that is a variable or a part of a constant, and so in no array.
fn address(place: &Expr) -> Option<TokenStream> {
    if matches!(bare(place), Expr::Path(_)) {
        return None;
    }
    let mut place = place.clone();
    match root(&mut place) {
        Expr::Path(it) if it.path.get_ident().is_none_or(is_capitalised) => return None,
        Expr::Path(_) | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {}
        // A pointer cannot be taken to a part of a temporary, but can through a borrow of it.
        temporary => *temporary = parse_quote!((*&mut (#temporary))),
    }
    Some(quote!(&raw mut #place))
}

/// What a place's fields and indices are taken from.
fn root(place: &mut Expr) -> &mut Expr {
    match place {
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. })
        | Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. }) => root(inner),
        _ => place,
    }
}

fn is_field_of_variable(place: &Expr) -> bool {
    match bare(place) {
        Expr::Field(it) => is_field_of_variable(&it.base),
        root => matches!(root, Expr::Path(_)),
    }
}
