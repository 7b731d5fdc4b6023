//! The loops of a chain that stops early.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

use super::code::{Host, Step};
use super::lengths::Demand;
use super::stream::{Iteration, Stream};
use crate::syntax::chains;

/// What one position adds to a search, and how two totals combine.
struct Totals {
    nothing: TokenStream,
    /// The loop's first closure.
    value: TokenStream,
    combine: TokenStream,
}

/// Runs a search to its end, and gives the variable with the runtime's `Search`. Unless it counts `wanted` items, it
/// looks for the first.
fn run(
    host: &mut Host<'_>,
    stream: &Stream,
    iteration: &Iteration,
    wanted: Option<&TokenStream>,
    totals: Totals,
) -> Ident {
    let (rt, len, Totals { nothing, value, combine }) = (host.rt, &stream.len, totals);
    let ([search, piece], attribute) =
        (["search", "piece"].map(|it| host.name(it)), format_ident!("{}", chains::SEARCH));
    let (domain, is_over_range) = (iteration.domain(&quote!(#piece)), host.arrays.is_empty());
    let wanted = wanted.into_iter();
    host.statement(quote! {
        let mut #search = #rt::chain::Search::new(#len, #is_over_range, #nothing) #(.counting(#wanted))*;
        while let ::core::option::Option::Some(#piece) = #search.next_piece() {
            #rt::gpu_reduce!(#domain, #search.total, #[#attribute(&mut #search)] #value, #combine);
        }
    });
    search
}

/// Finds positions that have the first `wanted` items of a filtered stream, or all of those before the first panic.
pub fn reach(host: &mut Host<'_>, stream: &Stream, wanted: &TokenStream) -> Ident {
    let (iteration, [a, b]) = (stream.iteration(host), ["a", "b"].map(|it| host.name(it)));
    let value = iteration.giving(host, &quote!(1usize), &quote!(0usize));
    let totals = Totals { nothing: quote!(0usize), value, combine: quote!(|#a, #b| #a + #b) };
    run(host, stream, &iteration, Some(wanted), totals)
}

/// An `Option` with `value` of the first item that passes all of the iteration's steps.
pub fn first(
    host: &mut Host<'_>,
    stream: &Stream,
    iteration: &Iteration,
    value: &TokenStream,
) -> TokenStream {
    let ([a, b, found], position) = (["a", "b", "found"].map(|it| host.name(it)), &iteration.position);
    let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
    let value = iteration.giving(host, &quote!(#some((#position, #value))), &none);
    let combine = quote!(|#a, #b| if #a.is_some() { #a } else { #b });
    let search = run(host, stream, iteration, None, Totals { nothing: none, value, combine });
    stream.pass_over(host, &Demand::AtMost(quote!(#search.total.map_or(usize::MAX, |#found| #found.0 + 1))));
    quote!(#search.total.map(|#found| #found.1))
}

/// An `Option` with the position of that item. This is a minimum, which is faster than a reduction in order.
pub fn first_position(host: &mut Host<'_>, stream: &Stream, iteration: &Iteration) -> TokenStream {
    let ([a, b], position, nowhere) = (["a", "b"].map(|it| host.name(it)), &iteration.position, u64::MAX);
    let value = iteration.giving(host, &quote!(#position as u64), &quote!(#nowhere));
    let totals = Totals { nothing: quote!(#nowhere), value, combine: quote!(|#a, #b| #a.min(#b)) };
    let search = run(host, stream, iteration, None, totals);
    stream.pass_over(host, &Demand::AtMost(quote!(usize::saturating_add(#search.total as usize, 1))));
    quote!((#search.total != #nowhere).then_some(#search.total as usize))
}

/// An `Option` with the number of items before the first that passes a test.
pub fn position(
    host: &mut Host<'_>,
    stream: &Stream,
    mut iteration: Iteration,
    test: TokenStream,
) -> TokenStream {
    if !iteration.is_filtered() {
        iteration.steps.push(Step::Test(test));
        return first_position(host, stream, &iteration);
    }
    let ([a, b, found], position) = (["a", "b", "found"].map(|it| host.name(it)), &iteration.position);
    let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
    let nothing = quote!((0usize, #none));
    let value = iteration.giving(
        host,
        &quote!(if (#test) { (0usize, #some(#position)) } else { (1usize, #none) }),
        &nothing,
    );
    let combine = quote!(|#a, #b| if #a.1.is_some() { #a } else { (#a.0 + #b.0, #b.1) });
    let search = run(host, stream, &iteration, None, Totals { nothing, value, combine });
    stream.pass_over(host, &Demand::AtMost(quote!(#search.total.1.map_or(usize::MAX, |#found| #found + 1))));
    quote!(#search.total.1.map(|_| #search.total.0))
}
