//! The loops that collect items, in their order. Those of a filter are counted and placed by one scan.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Ident;

use super::array::Access;
use super::code::{Host, Step, block, code};
use super::inspection::{Repetition, repetition};
use super::item::Item;
use super::lengths::Demand;
use super::stream::{Iteration, Stage, Stream};

/// One collection to fill.
pub struct Target {
    /// Its type.
    pub ty: TokenStream,
    /// A `Vec` whose memory it may take.
    pub storage: TokenStream,
}

impl Target {
    pub fn new(ty: TokenStream) -> Self {
        Self { ty, storage: quote!(::std::vec::Vec::new()) }
    }
}

/// Fills each target with its part of the items. Gives the collections.
pub fn collect<const N: usize>(
    host: &mut Host<'_>,
    stream: &Stream,
    targets: [Target; N],
    parts: impl Fn(&Item) -> [Item; N],
) -> [TokenStream; N] {
    let iteration = repeatable(host, stream, &stream.len);
    let parts = parts(&iteration.item);
    let outputs =
        fill(host, &iteration, &stream.len, targets, parts.each_ref().map(|part| part.kept().expr()));
    stream.pass_over(host, &Demand::All);
    std::array::from_fn(|k| {
        let (output, kept) = (&outputs[k], host.name("kept"));
        let item = parts[k].restored(host, &quote!(#kept));
        // `unzip` extends its collections, where `collect` makes one.
        let finish = if N == 1 { quote!(collected) } else { quote!(unzipped) };
        code!(host.span => #output.#finish(|#kept| #item))
    })
}

/// Packs the items at the first `len` positions into a `GpuVec`. Gives an item like those, and the variable.
pub fn store(host: &mut Host<'_>, stream: &Stream, len: &TokenStream) -> (Item, Ident) {
    let iteration = repeatable(host, stream, len);
    let array = on_device(host, &iteration, len, iteration.item.packed());
    (iteration.item, array)
}

fn on_device(host: &mut Host<'_>, iteration: &Iteration, len: &TokenStream, value: TokenStream) -> Ident {
    let rt = host.rt;
    let [output] = fill(host, iteration, len, [Target::new(quote!(#rt::GpuVec<_>))], [value]);
    host.variable("stored", &quote!(#output.collected(::core::convert::identity)))
}

/// An iteration that a scan can test in its value, and make again in its body. If the stream's own is not one, a
/// loop first stores an `Option` for each position.
fn repeatable(host: &mut Host<'_>, stream: &Stream, len: &TokenStream) -> Iteration {
    let (iteration, stages) = (stream.iteration(host), stream.stages());
    let lends_mutably = host.arrays.iter().any(|array| array.access == Access::Mutable);
    let can_repeat = |stage: &&Stage| match stage {
        Stage::Filter(test) => repetition(test) < Repetition::Harmful,
        Stage::Map(it) | Stage::FilterMap(it) | Stage::Inspect(it) => {
            repetition(it) == Repetition::Free && !lends_mutably
        }
        Stage::Fold(..) => false,
        Stage::Copy { .. } => true,
    };
    // A later closure that writes might change what an earlier one gives.
    let (later, earlier) =
        stages.split_at(stages.iter().position(|stage| stage.filters()).unwrap_or(stages.len()));
    let disturbs = |stage: &&Stage| matches!(stage, Stage::Map(it) | Stage::Inspect(it) if repetition(it) == Repetition::Harmful);
    if earlier.is_empty()
        || (!host.fast_math && earlier.iter().all(can_repeat) && !later.iter().any(disturbs))
    {
        return iteration;
    }

    let (packed, kept) = (iteration.item.packed(), host.name("kept"));
    let option = block(
        &iteration.steps,
        &quote!(::core::option::Option::Some(#packed)),
        &quote!(::core::option::Option::None),
    );
    let options = on_device(host, &iteration.with_steps(Vec::new()), len, option);
    let mut unpacking = Iteration::over_positions(host);
    let position = &unpacking.position;
    unpacking.steps.push(Step::Unwrap(kept.clone(), quote!(#options[#position])));
    unpacking.item = iteration.item.unpacked(&quote!(#kept));
    unpacking
}

/// Has loops assign each value to a variable with the runtime's `Output`, and gives those.
fn fill<const N: usize>(
    host: &mut Host<'_>,
    iteration: &Iteration,
    len: &TokenStream,
    targets: [Target; N],
    values: [TokenStream; N],
) -> [Ident; N] {
    let (rt, span, is_filtered) = (host.rt, host.span, iteration.is_filtered());
    let outputs = targets.map(|Target { ty, storage }| {
        let output = host.name("output");
        host.statement(
            code!(span => let mut #output = #rt::chain::Output::<_, #ty>::new(#storage, #is_filtered);),
        );
        output
    });
    // SAFETY: in between, one loop assigns element `k` for the `k`th item, and no other. The user's code can neither
    // name an output nor return from that loop, and a panic skips the `close`.
    let open = |len: &dyn ToTokens| code!(span => #(unsafe { #outputs.open(#len) };)*);
    let close = |count: &dyn ToTokens| code!(span => #(unsafe { #outputs.close(#count) };)*);
    let assign = |at: &dyn ToTokens| code!(span => #(#outputs[#at] = #values;)*);

    let Some(last) = iteration.steps.iter().rposition(Step::filters) else {
        let (domain, body) = (
            iteration.domain(&quote!(0..#len)),
            iteration.giving(host, &assign(&iteration.position), &quote!()),
        );
        let (open, close) = (open(len), close(len));
        host.statement(quote!(#open #rt::gpu_for!(#domain, #body); #close));
        return outputs;
    };
    let [a, b, before, through, piece, count] =
        ["a", "b", "before", "through", "piece", "count"].map(|it| host.name(it));
    let flag = iteration.closure(host, &block(&iteration.steps[..=last], &quote!(1usize), &quote!(0usize)));
    let again = Vec::from_iter(iteration.steps.iter().filter(|it| !matches!(it, Step::Test(_))).cloned());
    let (index, body) = (iteration.index(), block(&again, &assign(&before), &quote!(::core::unreachable!())));
    let (domain, open, close) =
        (iteration.domain(&quote!(#piece)), open(&quote!(#piece.end - #piece.start)), close(&count));
    host.statement(quote! {
        for #piece in #rt::chain::pieces(#len, usize::MAX #(.min(#outputs.longest_piece()))*) {
            #open
            let #count = #rt::gpu_scan!(#domain, 0usize, #flag, |#a, #b| #a + #b, |#index, #before, #through| if #through > #before #body);
            #close
        }
    });
    outputs
}
