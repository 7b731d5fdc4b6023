//! The last method of a chain, which decides what loop it becomes.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, ExprClosure, ExprMethodCall, GenericArgument};

use super::code::{Host, Step, block, code};
use super::gather::{self, Target};
use super::item::Item;
use super::lengths::Demand;
use super::packing::Record;
use super::stream::{Iteration, Stage, Stream};
use super::{closures, parse, search};
use crate::syntax::places::Place;
use crate::syntax::{bare, hygiene};

pub const NO_END: &str = "this chain does nothing until it ends; put its `for_each`, `collect`, `sum` or other last method inside the macro too";

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    ForEach,
    Collect,
    CollectInto,
    Unzip,
    Count,
    /// `sum` or `product`.
    Total,
    /// std's, and rayon's `reduce_with`.
    Reduce,
    ReduceFromIdentity,
    /// `min` or `max`, in any form.
    Extreme,
    /// `any` or `all`.
    Quantify,
    Find,
    FindMap,
    Position,
}

impl End {
    fn of(call: &ExprMethodCall) -> Option<Self> {
        Some(match (&*hygiene::spelling(&call.method), call.args.len()) {
            ("for_each", 1) => Self::ForEach,
            ("collect", 0) => Self::Collect,
            ("collect_into_vec", 1) => Self::CollectInto,
            ("unzip", 0) => Self::Unzip,
            ("count", 0) => Self::Count,
            ("sum" | "product", 0) => Self::Total,
            ("reduce" | "reduce_with", 1) => Self::Reduce,
            ("reduce", 2) => Self::ReduceFromIdentity,
            ("min" | "max", 0) | ("min_by" | "max_by" | "min_by_key" | "max_by_key", 1) => Self::Extreme,
            ("any" | "all", 1) => Self::Quantify,
            ("find" | "find_first" | "find_any", 1) => Self::Find,
            ("find_map" | "find_map_first" | "find_map_any", 1) => Self::FindMap,
            ("position" | "position_first" | "position_any", 1) => Self::Position,
            _ => return None,
        })
    }
}

pub fn is_end(call: &ExprMethodCall) -> bool {
    End::of(call).is_some()
}

/// Adds the loops to the host's code, and gives the value of the chain.
pub fn value(host: &mut Host<'_>, mut stream: Stream, call: &ExprMethodCall) -> syn::Result<TokenStream> {
    let end = End::of(call).ok_or_else(|| parse::unsupported(call))?;
    let combines = matches!(end, End::Total | End::Reduce | End::ReduceFromIdentity | End::Extreme);
    if let Some(Stage::Fold(.., span)) =
        stream.stages().into_iter().find(|it| matches!(it, Stage::Fold(..)) && !combines)
    {
        return Err(syn::Error::new(
            *span,
            "rayon's `fold` gives a total for each of any number of parts; combine them with `reduce` or `sum`",
        ));
    }
    let name = hygiene::spelling(&call.method);
    let arity = |position| match end {
        End::ReduceFromIdentity if position == 0 => 0,
        End::Reduce | End::ReduceFromIdentity => 2,
        _ => 1 + usize::from(name.ends_with("_by")),
    };
    let functions = call.args.iter().enumerate().filter(|_| end != End::CollectInto);
    let closures = functions.map(|(at, it)| host.closure(it, arity(at))).collect::<syn::Result<Vec<_>>>()?;
    let types = Vec::from_iter(call.turbofish.iter().flat_map(|it| &it.args));
    let stops_early = matches!(end, End::Quantify | End::Find | End::FindMap | End::Position);
    stream.measure(host, &if stops_early { Demand::Unknown } else { Demand::All })?;

    match end {
        End::Collect | End::CollectInto | End::Unzip => collect(host, &stream, end, call, &types),
        _ if stops_early => Ok(find(host, &stream, end, &name, &closures[0])),
        _ => exhaust(host, &stream, end, &name, &closures, &types),
    }
}

/// The ends that are one loop over all of the items.
fn exhaust(
    host: &mut Host<'_>,
    stream: &Stream,
    end: End,
    name: &str,
    closures: &[ExprClosure],
    types: &[&GenericArgument],
) -> syn::Result<TokenStream> {
    let (rt, span, len, iteration) = (host.rt, host.span, &stream.len, stream.iteration(host));
    let (domain, item, [a, b]) =
        (iteration.domain(&quote!(0..#len)), &iteration.item, ["a", "b"].map(|it| host.name(it)));
    let mut kept = None;
    let (identity, value, combine) = match end {
        End::ForEach => {
            let action = closures::run(host, &closures[0], item.clone());
            let body = iteration.giving(host, &action, &quote!());
            host.statement(quote!(#rt::gpu_for!(#domain, #body);));
            stream.pass_over(host, &Demand::All);
            return Ok(quote!());
        }
        End::Count => (
            quote!(0usize),
            iteration.giving(host, &quote!(1usize), &quote!(0usize)),
            quote!(|#a, #b| #a + #b),
        ),
        End::Total => {
            let [empty, total] =
                ["empty_", "gpu_for_"].map(|prefix| quote::format_ident!("{prefix}{name}", span = span));
            let item = item.clone().read_only().expr();
            let option = block(
                &iteration.steps,
                &quote!(::core::option::Option::Some(#item)),
                &quote!(::core::option::Option::None),
            );
            let value = match iteration.is_filtered() {
                true => code!(span => (#option).into_iter().#total()),
                false => block(&iteration.steps, &code!(span => [#item].into_iter().#total()), &quote!()),
            };
            let identity = quote_spanned!(span=> (#rt::chain::#empty::<#(#types),*>)());
            (identity, iteration.closure(host, &value), code!(span => |#a, #b| [#a, #b].into_iter().#total()))
        }
        End::ReduceFromIdentity => {
            let [identity, combine] = [&closures[0], check_associative(&closures[1])?];
            let absent = closures::call(host, identity, []);
            let identity = ExprClosure { attrs: Vec::new(), ..identity.clone() };
            (quote!((#identity)()), iteration.giving(host, &item.expr(), &absent), quote!(#combine))
        }
        End::Reduce => {
            let combined = closures::call(
                host,
                check_associative(&closures[0])?,
                [&a, &b].map(|it| Item::Value(quote!(#it))),
            );
            optional(host, &iteration, &item.expr(), [&a, &b], &combined)
        }
        _ => {
            let (arguments, record) = extreme(host, iteration.clone(), name, closures.first());
            kept = Some(record.read(&item.kept(), &a));
            arguments
        }
    };
    let total = host.variable("total", &quote!(#rt::gpu_reduce!(#domain, #identity, #value, #combine)));
    stream.pass_over(host, &Demand::All);
    Ok(kept.map_or(quote!(#total), |kept| restored(host, item, &quote!(#total.map(|#a| #kept)))))
}

/// The arguments of a reduction that has no identity, and so gives an `Option`. `combined` is made from `operands`.
fn optional(
    host: &mut Host<'_>,
    iteration: &Iteration,
    value: &TokenStream,
    [a, b]: [&syn::Ident; 2],
    combined: &TokenStream,
) -> (TokenStream, TokenStream, TokenStream) {
    let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
    let [left, right] = ["left", "right"].map(|it| host.name(it));
    let combine = quote!(|#left, #right| match (#left, #right) {
        (#some(#a), #some(#b)) => #some(#combined),
        (#some(_), _) => #left,
        _ => #right,
    });
    (none.clone(), iteration.giving(host, &quote!(#some(#value)), &none), combine)
}

/// The arguments of a reduction of records, which have what is compared and the kept item. Among equals the first is
/// the least, and the last is the greatest.
fn extreme(
    host: &mut Host<'_>,
    mut iteration: Iteration,
    name: &str,
    closure: Option<&ExprClosure>,
) -> ((TokenStream, TokenStream, TokenStream), Record) {
    let (span, item, [a, b]) = (host.span, iteration.item.clone(), ["a", "b"].map(|it| host.name(it)));
    let key = closure.filter(|_| name.ends_with("_key")).map(|key| {
        let (name, value) = (host.name("key"), closures::call(host, &owning(key), [item.borrowed()]));
        iteration.steps.push(Step::Statement(quote!(let #name = #value;)));
        Item::Value(quote!(#name))
    });
    let (kept, compared) = (item.kept(), key.clone().unwrap_or_else(|| item.copies(span)));
    let record = Record::of(&[&kept, &compared]);
    let [first, second] = [&a, &b].map(|it| match key {
        Some(_) => Item::Value(record.read(&compared, it)).borrowed(),
        None => item.compared(&record, it, [&kept, &compared]).borrowed(),
    });
    let order = match closure.filter(|_| key.is_none()) {
        Some(compare) => closures::call(host, compare, [first, second]),
        None => {
            let [first, second] = [first.expr(), second.expr()];
            code!(span => ::core::cmp::Ord::cmp(#first, #second))
        }
    };
    let [greater, lesser] = if name.starts_with("max") { [&a, &b] } else { [&b, &a] };
    let chosen = code!(span => if (#order).is_gt() { #greater } else { #lesser });
    (optional(host, &iteration, &record.expr(), [&a, &b], &chosen), record)
}

/// The closure of a key, giving a copy of whatever a reference in that key points to.
fn owning(key: &ExprClosure) -> ExprClosure {
    fn owned(value: &Expr) -> TokenStream {
        match bare(value) {
            Expr::Tuple(tuple) => {
                let parts = tuple.elems.iter().map(owned);
                quote!((#(#parts,)*))
            }
            _ => code!(crate::syntax::first_span(value) => (#value).gpu_for_key()),
        }
    }
    let body = match &key.output {
        syn::ReturnType::Default => owned(&key.body),
        syn::ReturnType::Type(..) => return key.clone(),
    };
    ExprClosure { body: syn::parse_quote!(#body), ..key.clone() }
}

/// Rejects the operations whose spelling shows that their grouping matters.
fn check_associative(combine: &ExprClosure) -> syn::Result<&ExprClosure> {
    if let Expr::Binary(syn::ExprBinary { left, op, right, .. }) = bare(&combine.body)
        && matches!(op, BinOp::Sub(_) | BinOp::Div(_) | BinOp::Rem(_) | BinOp::Shl(_) | BinOp::Shr(_))
        && [left, right].iter().all(|operand| Place::of(operand).is_some())
    {
        let message = "a reduction groups its items in any way, so its operation must be associative; take the `sum` or `product` of the later items, and apply that to the first";
        return Err(syn::Error::new_spanned(op, message));
    }
    Ok(combine)
}

/// The host's `Option` of an item, from one of its kept form.
fn restored(host: &mut Host<'_>, like: &Item, option: &TokenStream) -> TokenStream {
    let kept = host.name("kept");
    let item = like.restored(host, &quote!(#kept));
    quote!(match #option {
        ::core::option::Option::Some(#kept) => ::core::option::Option::Some(#item),
        ::core::option::Option::None => ::core::option::Option::None,
    })
}

/// The ends that stop at an item.
fn find(host: &mut Host<'_>, stream: &Stream, end: End, name: &str, closure: &ExprClosure) -> TokenStream {
    let mut iteration = stream.iteration(host);
    let item = if end == End::Find { iteration.item.borrowed() } else { iteration.item.clone().read_only() };
    let outcome = closures::call(host, closure, [item]);
    match end {
        End::Position => search::position(host, stream, iteration, outcome),
        End::FindMap => {
            let value = host.name("item");
            iteration.steps.push(Step::Unwrap(value.clone(), outcome));
            search::first(host, stream, &iteration, &quote!(#value))
        }
        End::Find => {
            iteration.steps.push(Step::Test(outcome));
            let found = search::first(host, stream, &iteration, &iteration.item.kept().expr());
            restored(host, &iteration.item, &found)
        }
        _ => {
            let (test, answer) = if name == "any" {
                (outcome, quote!(is_some))
            } else {
                (quote!(!(#outcome)), quote!(is_none))
            };
            iteration.steps.push(Step::Test(test));
            let found = search::first_position(host, stream, &iteration);
            quote!(#found.#answer())
        }
    }
}

/// The ends that keep every item.
fn collect(
    host: &mut Host<'_>,
    stream: &Stream,
    end: End,
    call: &ExprMethodCall,
    types: &[&GenericArgument],
) -> syn::Result<TokenStream> {
    if stream.iteration(host).item.borrows_mutably() {
        let message = "a chain cannot collect `&mut` references; change the items with `for_each`, or collect their positions";
        return Err(syn::Error::new_spanned(&call.method, message));
    }
    let span = host.span;
    let target =
        |from_end: usize| Target::new(types.iter().rev().nth(from_end).map_or(quote!(_), |ty| quote!(#ty)));
    if end == End::Unzip {
        let halves = |item: &Item| match item {
            Item::Tuple(parts) if let [left, right] = &parts[..] => [left.clone(), right.clone()],
            _ => [0, 1]
                .map(syn::Index::from)
                .map(|half| (item.expr(), half))
                .map(|(pair, half)| Item::Value(code!(span => #pair.#half))),
        };
        let [left, right] = gather::collect(host, stream, [target(1), target(0)], halves);
        return Ok(quote!((#left, #right)));
    }
    let Some(vec) = call.args.first() else {
        let [all] = gather::collect(host, stream, [target(0)], |item| [item.clone()]);
        return Ok(all);
    };
    let (rt, name) = (host.rt, host.name("destination"));
    host.statement(quote!(let #name: &mut ::std::vec::Vec<_> = #vec;));
    let reused = Target { storage: quote!(#rt::chain::storage(#name)), ..target(0) };
    let [all] = gather::collect(host, stream, [reused], |item| [item.clone()]);
    Ok(quote!(*#name = #all;))
}
