//! The loops that collect items, in their order. Those of a filter are counted and placed by one scan.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Ident;

use super::closures::{Repetition, repetition};
use super::code::{Host, Step, block, code};
use super::item::Item;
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

/// Fills each target with its part of the items at the first `len` positions. Gives an item like those, and the
/// variables with the collections.
pub fn collect<const N: usize>(
    host: &mut Host<'_>,
    stream: &Stream,
    len: &TokenStream,
    targets: [Target; N],
    parts: impl Fn(&Item) -> [TokenStream; N],
) -> (Item, [Ident; N]) {
    let mut iteration = stream.iteration(host);
    if iteration.is_filtered() && !can_repeat(host, stream) {
        iteration = evaluated_once(host, &iteration, len);
    }
    let collections = fill(host, &iteration, len, targets, parts(&iteration.item));
    (iteration.item, collections)
}

/// Whether a scan can test an item in its value, and make it again in its body.
fn can_repeat(host: &Host<'_>, stream: &Stream) -> bool {
    let up_to_last_filter = stream.stages().into_iter().skip_while(|stage| !stage.filters());
    !host.fast_math
        && up_to_last_filter.into_iter().all(|stage| match stage {
            Stage::Filter(test) => repetition(test) < Repetition::Harmful,
            Stage::Map(it) | Stage::FilterMap(it) | Stage::Inspect(it) => repetition(it) == Repetition::Free,
            Stage::Fold(..) => false,
            Stage::Copy { .. } => true,
        })
}

/// Has a loop store an `Option` for each position, and gives an iteration that only unpacks those.
fn evaluated_once(host: &mut Host<'_>, iteration: &Iteration, len: &TokenStream) -> Iteration {
    let (rt, packed, kept) = (host.rt, iteration.item.packed(), host.name("kept"));
    let option = block(
        &iteration.steps,
        &quote!(::core::option::Option::Some(#packed)),
        &quote!(::core::option::Option::None),
    );
    let [options] =
        fill(host, &iteration.with_steps(Vec::new()), len, [Target::new(quote!(#rt::GpuVec<_>))], [option]);
    let mut unpacking = Iteration::over_positions(host);
    let position = &unpacking.position;
    unpacking.steps.push(Step::Unwrap(kept.clone(), quote!(#options[#position])));
    unpacking.item = iteration.item.unpacked(&kept);
    unpacking
}

fn fill<const N: usize>(
    host: &mut Host<'_>,
    iteration: &Iteration,
    len: &TokenStream,
    targets: [Target; N],
    parts: [TokenStream; N],
) -> [Ident; N] {
    let (rt, span, is_filtered) = (host.rt, host.span, iteration.is_filtered());
    let outputs = targets.map(|Target { ty, storage }| {
        let (output, storage) = (host.name("output"), host.variable("storage", &storage));
        // SAFETY: the loop below assigns element `k` for the `k`th item, and nothing else can name the output.
        let new = code!(span => unsafe { #rt::chain::Output::<_, #ty>::new(#storage, #len, #is_filtered) });
        host.statement(quote!(let mut #output = #new;));
        output
    });
    let store = |at: &dyn ToTokens| code!(span => #(#outputs[#at] = #parts;)*);
    let domain = iteration.domain(&quote!(0..#len));
    let count = match iteration.steps.iter().rposition(Step::filters) {
        None => {
            let body = iteration.giving(host, &store(&iteration.position), &quote!());
            host.statement(quote!(#rt::gpu_for!(#domain, #body);));
            len.clone()
        }
        Some(last) => {
            let [a, b, before, through] = ["a", "b", "before", "through"].map(|it| host.name(it));
            let flag =
                iteration.closure(host, &block(&iteration.steps[..=last], &quote!(1usize), &quote!(0usize)));
            let again =
                Vec::from_iter(iteration.steps.iter().filter(|it| !matches!(it, Step::Test(_))).cloned());
            let (index, body) = (iteration.index(), block(&again, &store(&before), &quote!()));
            let body = quote!(|#index, #before, #through| if #through > #before #body);
            host.number("count", &quote!(#rt::gpu_scan!(#domain, 0usize, #flag, |#a, #b| #a + #b, #body)))
        }
    };
    // SAFETY: the loop has ended without a panic, and the user's code could not return from it.
    outputs.map(|output| host.variable("collection", &code!(span => unsafe { #output.finish(#count) })))
}
