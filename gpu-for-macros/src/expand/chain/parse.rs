//! Reads a chain up to its end. The host evaluates each argument as it is met, which is Rust's order.

use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall};

use super::array::{self, Access, Shape};
use super::code::{Host, call_at, literal};
use super::stream::{Extent, Kind, Numbers, Stage, Stream};
use crate::syntax::{bare, first_span, hygiene};

/// A method that starts a chain from an array.
fn source(call: &ExprMethodCall) -> Option<(Shape, Access)> {
    let name = hygiene::spelling(&call.method);
    let name = name.strip_prefix("par_").unwrap_or(&name);
    let (name, access) = name.strip_suffix("_mut").map_or((name, Access::Shared), |it| (it, Access::Mutable));
    let shape = match (name, call.args.len()) {
        ("iter", 0) => Shape::Elements,
        ("chunks", 1) => Shape::Chunks,
        ("chunks_exact", 1) => Shape::ExactChunks,
        ("windows", 1) => Shape::Windows,
        ("rows" | "outer_iter", 0) | ("axis_iter", 1) => Shape::Rows,
        _ => return None,
    };
    Some((shape, access))
}

pub fn is_source(call: &ExprMethodCall) -> bool {
    source(call).is_some()
}

fn converts(call: &ExprMethodCall) -> bool {
    call.method == "into_iter" || call.method == "into_par_iter"
}

fn is_adaptor(call: &ExprMethodCall) -> bool {
    let name = hygiene::spelling(&call.method);
    match call.args.len() {
        0 => ["cloned", "copied", "enumerate", "rev"].contains(&&*name),
        1 => ["filter", "filter_map", "inspect", "map", "skip", "step_by", "take", "zip", "zip_eq"]
            .into_iter()
            .chain(["with_max_len", "with_min_len"])
            .any(|known| known == name),
        _ => name == "fold_with" || (name == "fold" && is_rayons_fold(call)),
    }
}

/// Rayon's `fold` takes a function where std's takes a value.
fn is_rayons_fold(call: &ExprMethodCall) -> bool {
    match bare(&call.args[0]) {
        Expr::Closure(closure) => closure.inputs.is_empty(),
        Expr::Path(it) => {
            it.path.segments.len() > 1 && !crate::syntax::is_capitalised(crate::syntax::last_name(&it.path))
                || is_parallel(&call.receiver)
        }
        _ => false,
    }
}

pub fn is_parallel(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::MethodCall(it) if it.method.to_string().contains("par_") || is_parallel(&it.receiver))
}

/// Whether the expression is an iterator that has not been ended, as far as its spelling shows.
pub fn is_chain(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(call) if source(call).is_some() || converts(call) => true,
        Expr::MethodCall(call) if super::ends::is_end(call) => false,
        // Only a range in a variable can come before an adaptor, but the value of a chain may be an `Option`.
        Expr::MethodCall(call) => is_chain(&call.receiver) || is_adaptor(call) && !has_ended(&call.receiver),
        _ => false,
    }
}

pub fn has_ended(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::MethodCall(call) if super::ends::is_end(call) || has_ended(&call.receiver))
}

/// Whether the call leaves a chain open.
pub fn continues_chain(call: &ExprMethodCall) -> bool {
    source(call).is_some() && !has_ended(&call.receiver)
        || (converts(call) || is_adaptor(call)) && is_chain(&call.receiver)
}

/// Whether the first argument of a `gpu_for!` is a chain that is no range. `self.rows()` may be one.
pub fn is_more_than_a_range(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Reference(_) => true,
        Expr::MethodCall(call) if call.method == "rev" || call.method == "step_by" => {
            is_more_than_a_range(&call.receiver)
        }
        Expr::MethodCall(call) if call.method == "rows" => false,
        Expr::MethodCall(call) if call.method == "into_iter" && is_chain(&call.receiver) => {
            is_more_than_a_range(&call.receiver)
                || matches!(bare(&call.receiver), Expr::MethodCall(it) if it.method == "rows")
        }
        Expr::MethodCall(call) if source(call).is_some() || converts(call) => true,
        Expr::MethodCall(call) => match bare(&call.receiver) {
            Expr::Range(_) => is_adaptor(call) || advice(call).is_some(),
            receiver => is_more_than_a_range(receiver) && is_chain(expr),
        },
        _ => false,
    }
}

/// An iterator.
pub fn stream(host: &mut Host<'_>, expr: &Expr) -> syn::Result<Stream> {
    let kind = match bare(expr) {
        Expr::MethodCall(call) if let Some((shape, access)) = source(call) => {
            return array::stream(host, &call.receiver, access, Some((shape, call)));
        }
        Expr::MethodCall(call) if converts(call) => return operand(host, &call.receiver),
        Expr::MethodCall(call) if is_adaptor(call) => return adapted(host, call),
        Expr::MethodCall(call) if is_chain(&call.receiver) => {
            stream(host, &call.receiver)?;
            return Err(unsupported(call));
        }
        range => {
            let rt = host.rt;
            let values = call_at(range, &quote!(#rt::chain::Numbers::of), &range.to_token_stream());
            let name = host.variable("range", &values);
            let start =
                if let Expr::Range(it) = range { it.start.as_deref().and_then(literal) } else { None };
            let first = host.variable("first", &quote!(#name.first));
            let extent = match range {
                Expr::Range(it) if it.end.is_some() => Extent::Bounded,
                Expr::Range(_) => Extent::Endless,
                _ => Extent::Unknown,
            };
            Kind::Numbers(Numbers { name, first, start: start.cloned(), extent, span: first_span(range) })
        }
    };
    Ok(Stream::new(kind))
}

/// Anything that can become an iterator.
fn operand(host: &mut Host<'_>, expr: &Expr) -> syn::Result<Stream> {
    match bare(expr) {
        _ if is_chain(expr) => stream(host, expr),
        Expr::Reference(it) if it.mutability.is_some() => {
            array::stream(host, &it.expr, Access::Mutable, None)
        }
        Expr::Reference(it) => array::stream(host, &it.expr, Access::Shared, None),
        // Rayon zips the members of a tuple.
        Expr::Tuple(tuple) if !tuple.elems.is_empty() => {
            let names = Vec::from_iter(tuple.elems.iter().map(|_| host.name("member")));
            let (mut zipped, mut pattern) = (operand(host, &tuple.elems[0])?, names[0].to_token_stream());
            for (member, name) in tuple.elems.iter().zip(&names).skip(1) {
                zipped = Stream::new(Kind::Zip(Box::new(zipped), Box::new(operand(host, member)?), None));
                pattern = quote!((#pattern, #name));
            }
            Ok(Stream::new(Kind::Each(
                Box::new(zipped),
                Stage::Map(syn::parse_quote!(|#pattern| (#(#names,)*))),
            )))
        }
        _ => array::stream(host, expr, Access::ByType, None),
    }
}

fn adapted(host: &mut Host<'_>, call: &ExprMethodCall) -> syn::Result<Stream> {
    let inner = Box::new(stream(host, &call.receiver)?);
    let (name, span, rt) = (hygiene::spelling(&call.method), call.method.span(), host.rt);
    let mut closure = |position: usize, arity| host.closure(&call.args[position], arity).map(Box::new);
    let kind = match &*name {
        "map" => Kind::Each(inner, Stage::Map(closure(0, 1)?)),
        "filter" => Kind::Each(inner, Stage::Filter(closure(0, 1)?)),
        "filter_map" => Kind::Each(inner, Stage::FilterMap(closure(0, 1)?)),
        "inspect" => Kind::Each(inner, Stage::Inspect(closure(0, 1)?)),
        "fold" => Kind::Each(inner, Stage::Fold(closure(0, 0)?, closure(1, 2)?, span)),
        "fold_with" => {
            let start = host.variable("start", &call.args[0]);
            let step = Box::new(host.closure(&call.args[1], 2)?);
            Kind::Each(inner, Stage::Fold(syn::parse_quote!(|| #start), step, span))
        }
        "copied" | "cloned" => Kind::Each(inner, Stage::Copy { clones: name == "cloned", span }),
        "enumerate" => Kind::Enumerate(inner),
        "rev" => Kind::Rev(inner),
        "skip" => Kind::Skip(inner, host.argument("skipped", &call.args[0])),
        "take" => Kind::Take(inner, host.argument("taken", &call.args[0])),
        "step_by" => {
            let step = host.argument("step", &call.args[0]);
            host.statement(quote_spanned!(span=> (#rt::chain::check_step)(#step);));
            Kind::StepBy(inner, step)
        }
        "zip" | "zip_eq" => {
            let other = Box::new(operand(host, &call.args[0])?);
            Kind::Zip(inner, other, (name == "zip_eq").then_some(span))
        }
        // Rayon's hints about the size of a task.
        _ => {
            host.number("hint", &call.args[0].to_token_stream());
            return Ok(*inner);
        }
    };
    Ok(Stream::new(kind))
}

/// What to write in place of a method that cannot run in parallel.
fn advice(call: &ExprMethodCall) -> Option<&'static str> {
    Some(match &*hygiene::spelling(&call.method) {
        "scan" => {
            "`scan` carries a state from each item to the next, so it cannot run in parallel; take running totals with `gpu_scan!`"
        }
        "take_while" | "map_while" => {
            "each item here depends on all before it; find the end with `position`, and then write `take(end)`"
        }
        "skip_while" => {
            "each item here depends on all before it; find the start with `position`, and then write `skip(start)`"
        }
        "fold" | "rfold" | "try_fold" => {
            "std's `fold` takes one item after another, so it cannot run in parallel; write `.map(|item| ..).reduce(|| identity, |a, b| ..)` with an associative operation, or `sum`"
        }
        "flat_map" | "flat_map_iter" | "flatten" | "flatten_iter" => {
            "a chain gives at most one item for each position; write the inner loop in a closure, as in `.map(|row| row.iter().sum::<f32>())`, or loop over two ranges with `gpu_for!((0..h, 0..w), |y, x| ..)`"
        }
        "chain" => "a chain has one source, or several that are zipped; write one `gpu!` for each part",
        "for_each_with" | "for_each_init" | "map_with" | "map_init" => {
            "items share no state here; make it inside the closure of a plain `for_each` or `map`"
        }
        "try_for_each" => {
            "items run at the same time, so one cannot stop the others; look for a failure with `find_map`, and make the changes with `for_each`"
        }
        _ => return None,
    })
}

pub fn unsupported(call: &ExprMethodCall) -> syn::Error {
    let name = &call.method;
    let general = format!(
        "a chain cannot run `{name}` in parallel. It can go on with `map`, `filter`, `filter_map`, `zip`, `enumerate`, `copied`, \
         `cloned`, `skip`, `take`, `step_by` and `rev`, and end in `for_each`, `collect`, `unzip`, `sum`, `product`, `count`, \
         `reduce`, `min`, `max`, `any`, `all`, `find` or `position`"
    );
    syn::Error::new_spanned(name, advice(call).map_or(general, String::from))
}
