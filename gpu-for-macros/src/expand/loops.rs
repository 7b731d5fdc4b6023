//! Expands a loop: lower its closures, summarise them, and write them for both back ends.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::emit::cpu::{self, CpuWriter, Description, Unopened, Visit, nested_pairs};
use crate::emit::device::{Output, Writer};
use crate::expand::chain;
use crate::expand::invocation::{Closures, Form, Invocation, Replacement, Work};
use crate::expand::sort_key::ComparedKey;
use crate::ir::{Capture, CaptureId, Closure, Effect, Kind, Role, Slot, Statement, Unit};
use crate::lower::{self, FreeNames, Want};
use crate::summary::{self, Phases, Summary, Teamwork};
use crate::syntax::places::Place;
use crate::syntax::{bare, chains, first_span, hidden};

pub struct Lowered {
    /// The value and the combine of a reduction or scan, and the type that they give.
    fold: Option<(Closure, Closure, Slot)>,
    body: Option<Closure>,
    /// The key or the comparison of a sort, and the type that it gives.
    order: Option<(Closure, Slot)>,
}

impl Lowered {
    /// Its closures, each with the number of loop variables that it takes.
    pub fn roots(&self, axes: usize) -> Vec<(&Closure, usize)> {
        let fold = self.fold.iter().flat_map(|(value, combine, _)| [(value, axes), (combine, 0)]);
        let order = self.order.iter().map(|(order, _)| (order, 0));
        fold.chain(order).chain(self.body.iter().map(|body| (body, axes))).collect()
    }
}

pub fn expand(rt: &TokenStream, form: Form, tokens: TokenStream) -> syn::Result<TokenStream> {
    if form == Form::For
        && let Some(loops) = chain::expand_loop(rt, tokens.clone())
    {
        return loops;
    }
    let Invocation { range, work, replacements } = Invocation::parse(form, tokens)?;
    let (domain, allow) = (hidden("__domain"), cpu::allow_lints());
    let launch = match &work {
        Work::Inline(closures) => launch(rt, closures, &domain, Some(&range), &replacements)?,
        Work::Value(kernel) => quote_spanned!(first_span(kernel)=> (#rt::kernel::launch)(#domain, #kernel)),
    };
    let range = quote_spanned!(first_span(&range)=> (#rt::space::domain)(#range));
    Ok(quote!({ #allow match #range { #domain => #launch } }))
}

pub fn lower(closures: &Closures) -> syn::Result<(Unit, Lowered)> {
    lower::unit(FreeNames::Captures, |lowerer| {
        closures.chain.iter().for_each(|chain| lowerer.arrays.declare(&chain.arrays));
        if let Some((sort, order)) = closures.sort() {
            return Lowered { fold: None, body: None, order: Some(lowerer.sort(&sort.array, order)) };
        }
        lowerer.allows_hidden_writes = closures.fold.is_none();
        Lowered {
            order: None,
            fold: closures.fold.as_ref().map(|fold| {
                let value = lowerer.closure_over(&fold.value, closures.axes, Want::Value);
                (
                    value,
                    lowerer.closure(&fold.combine, Want::Value),
                    lowerer.slot_at(first_span(&fold.identity)),
                )
            }),
            body: closures.body.as_ref().map(|body| lowerer.closure_over(body, closures.axes, Want::Nothing)),
        }
    })
}

/// Runs the closures over `domain`, a variable. `range` is what it was made from, where that is known.
pub fn launch(
    rt: &TokenStream,
    closures: &Closures,
    domain: &syn::Ident,
    range: Option<&syn::Expr>,
    replacements: &[Replacement],
) -> syn::Result<TokenStream> {
    let (mut unit, Lowered { fold, body, order }) = lower(closures)?;
    let replacement = |capture: &Capture| {
        let is_captured =
            |place| Place::of(place).zip(Place::of(&capture.place)).is_some_and(|(a, b)| a.is_exactly(&b));
        replacements.iter().find(|it| is_captured(&it.place))
    };
    // Only an array has a stand-in, and no method can take that mutably.
    let leased =
        unit.captures.iter_mut().filter(|it| replacement(it).is_some_and(|it| it.stand_in.is_some()));
    leased.for_each(|it| it.methods.clear());
    let axes = closures.axes;
    let search = closures.chain.as_ref().and_then(|chain| chain.search.as_ref());
    let mut roots = Vec::new();
    if let Some((value, combine, ty)) = &fold {
        check_pure(combine, "a combine runs in any grouping, so it cannot write to what it captures")?;
        if search.is_some() {
            check_pure(
                value,
                "this chain stops early, but its items run at the same time, so its closures cannot write to what they capture; make the changes in a `for_each` of their own",
            )?;
        } else if body.is_some() {
            check_pure(value, "the value of a scan cannot write to what it captures; write in its body")?;
        }
        roots.extend([
            ("loop_value", value, axes, Output::Type(*ty)),
            ("loop_combine", combine, 0, Output::Type(*ty)),
        ]);
    }
    if let Some((order, ty)) = &order {
        check_pure(
            order,
            "a sort calls its closure many times at once, so that cannot write to what it captures",
        )?;
        roots.push(("loop_value", order, 0, Output::Type(*ty)));
    }
    let compares = order.as_ref().is_some_and(|(order, _)| order.parameters.len() == 2);

    roots.extend(body.as_ref().map(|body| ("loop_body", body, axes, Output::Nothing)));

    let teamwork = body
        .as_ref()
        .filter(|_| fold.is_none())
        .map_or(Teamwork::None, |body| Teamwork::of(&unit, body, axes));
    let shared_locals = Vec::from_iter(
        teamwork.phases().zip(body.as_ref()).map(|(phases, body)| measure(&mut unit, phases, body)),
    );
    let shared_locals = shared_locals.concat();
    let mut summary =
        Summary::of_loop(&unit, &Vec::from_iter(roots.iter().map(|root| (root.1, root.2))), &teamwork);
    if let Some(syn::Expr::Range(range)) = range.map(crate::syntax::unreversed) {
        summary.check_independence(literal_count(range))?;
    } else if closures.chain.is_some() {
        summary.check_independence(None)?;
    }
    let visit =
        body.as_ref().filter(|_| fold.is_none()).map(|body| Visit::of(&unit, body, axes, &mut summary));
    let compared_key = closures
        .sort()
        .filter(|_| compares)
        .and_then(|(_, written)| ComparedKey::of(&unit, written, roots[0].1));
    let write = |unreachable: &[usize]| {
        let mut writer = Writer::new(&unit, "loop", summary.shared_reductions());
        writer.hooks = summary.hooks();
        writer.phases = teamwork.phases().cloned().unwrap_or_default();
        writer.skip_reductions(unreachable);
        roots.iter().for_each(|(name, closure, _, output)| writer.function(Some(name), closure, output));
        compared_key.iter().for_each(|it| writer.sort_key(roots[0].1, it.calls[0], it.key));
        writer
    };
    // Followers leave after the last shared reduction, and only writing shows which ones are never reached.
    let first = write(&[]);
    let text =
        if first.reductions_ahead().is_empty() { first } else { write(first.reductions_ahead()) }.finish();

    let unopened = Unopened::default();
    let cpu = CpuWriter::new(&unit, rt, &unopened);
    let fused = closures.chain.as_ref().and_then(|chain| chain.fused.as_ref());
    let divisors = fused.map(|_| summary.divisors());
    let description =
        Description { cpu, text: &text, roots: &Vec::from_iter(roots.iter().map(|root| root.1)), divisors };
    let (linker, identity, captures) = (Description::linker(), hidden("__identity"), hidden("__captures"));
    let value_type = fold.as_ref().map(|(.., ty)| ty).into_iter();
    let sort_key = match (&order, &compared_key) {
        (_, Some(ComparedKey { calls, is_descending, is_partial, .. })) => {
            let calls = calls.iter().map(|&call| &text.calls[call]);
            quote!(#linker.compared_key(&[#(#calls),*], #is_descending, #is_partial);)
        }
        (Some((_, ty)), None) if !compares => quote!(#linker.sort_key(#ty);),
        _ => quote!(),
    };
    let summary_types = description.summary_types(&summary);
    let trusted = Description::trusted();
    let describe = description.statements(&quote! {
        {
            let #linker = &mut #trusted;
            #summary_types
            #(#linker.value_type(#value_type);)*
            #sort_key
            #({ use #rt::link::size_levels::*; #linker.shared_local((&&#shared_locals).device_bytes()); })*
            #linker.entry(::core::any::type_name_of_val(&|| ()), ::core::line!(), ::core::cfg!(debug_assertions));
        }
    });

    let (function, form) = form_tokens(closures);
    let function = search.map_or(function, |_| quote!(search));
    let setting = search.or(closures.sort().map(|(sort, _)| &sort.stability)).into_iter();
    let fast_math = closures.fast_math.then(|| quote!(fast_math: true,));
    let scan_body = closures.body.as_ref().filter(|_| fold.is_some());
    let filters = scan_body.is_some_and(super::invocation::is_filter).then(|| quote!(filters: true,));
    let fusion = fused.map(|loops| {
        let last = uses_of_last_part(&unit, roots[0].1).into_iter().map(|(capture, how)| {
            let (capture, how) = (capture as u16, format_ident!("{how}"));
            quote!((#capture, LastUse::#how))
        });
        quote!(fusion: ::core::option::Option::Some(Fusion { loops: #loops, last_uses: &[#(#last),*] }),)
    });
    let visit_field = visit.as_ref().map(Visit::summary_field);
    let summary =
        summary.to_tokens(&text.calls, &quote!(form: #form, #fast_math #filters #fusion #visit_field));
    let borrow = |id: usize| {
        let (capture, found) = (&unit.captures[id], replacement(&unit.captures[id]));
        let borrow = cpu.borrow(id, found.and_then(|it| it.stand_in.as_ref()).unwrap_or(&capture.place));
        found
            .and_then(|it| it.keeper.as_ref())
            .map_or(borrow.clone(), |keeper| quote!((#keeper).capture(#borrow)))
    };
    let (all, early) = (0..unit.captures.len(), |id| hidden(&format!("__whole{id}")));
    let wholes = all.clone().filter(|&id| cpu.is_borrowed_first(id));
    let (wholes, whole_borrows): (Vec<_>, Vec<_>) = wholes.map(|id| (early(id), borrow(id))).unzip();
    let borrows = nested_pairs(
        all.map(|id| if cpu.is_borrowed_first(id) { early(id).into_token_stream() } else { borrow(id) }),
    );
    let given_identity = closures.fold.as_ref().map_or(quote!(()), |fold| fold.identity.to_token_stream());
    let tied_identity = fold.iter().map(|(.., ty)| ty);
    let opening = fold.as_ref().and_then(|(.., ty)| cpu.open(ty.0..ty.0 + 1));
    let scopes = description.scopes();
    let cpu = cpu.with(&scopes, visit.as_ref());
    let bodies = roots.iter().map(|&(_, closure, axes, _)| cpu.root(closure, (axes > 1).then_some(axes)));
    let prologue = cpu.prologue();
    let launch = quote!({
        #prologue
        #opening
        #rt::launch::#function(
            {
                // SAFETY: the summary was read from the same tree as the closures below, and no code
                // outside this block can name the site.
                static __GPU_FOR_SITE: #rt::site::Site = unsafe { #rt::site::Site::new({ use #rt::summary::*; #summary }) };
                &__GPU_FOR_SITE
            },
            #domain, #captures, #(#tied_identity.tie(#identity),)* #(#bodies,)* #(#setting,)*
            move |#linker: &mut #rt::link::Linker| { #describe },
        )
    });
    let launch = match wholes.is_empty() {
        true => quote!(match (#given_identity, #borrows) { (#identity, #captures) => #launch }),
        false => quote!(match (#given_identity, #(#whole_borrows),*) {
            (#identity, #(#wholes),*) => match #borrows { #captures => #launch }
        }),
    };
    let writes = unit.captures.iter().any(|it| it.role == Role::WrittenArray);
    let methods = cpu::destination_methods(rt);
    Ok(if writes { quote!({ #methods #launch }) } else { launch })
}

/// Gives a slot to each shared local that a `let` declares, so that the linker learns its size.
fn measure(unit: &mut Unit, phases: &Phases, body: &Closure) -> Vec<Slot> {
    let statements =
        body.body.descendants().into_iter().flat_map(|it| it.blocks()).flat_map(|it| &it.statements);
    let declared = statements
        .filter_map(|it| if let Statement::Let(it) = it { Some(it.pattern.kind.locals()) } else { None });
    let declared = BTreeSet::from_iter(declared.flatten());
    let slot = |&local: &usize| {
        unit.slot_spans.push(unit.locals[local].name.span());
        *unit.locals[local].slot.insert(Slot(unit.slot_spans.len() - 1))
    };
    phases.shared.intersection(&declared).map(slot).collect()
}

/// The function of the runtime that runs these closures, and their `Form`.
fn form_tokens(closures: &Closures) -> (TokenStream, TokenStream) {
    if let Some((_, order)) = closures.sort() {
        let compares = order.inputs.len() == 2;
        return (
            if compares { quote!(sort_by) } else { quote!(sort_by_key) },
            quote!(Form::Sort { compares: #compares }),
        );
    }
    let Some(fold) = &closures.fold else { return (quote!(for_each), quote!(Form::For)) };
    let plain = lower::plain_combine(&fold.combine).map(summary::accumulation);
    let combine = plain.map_or(quote!(Combine::Custom), |which| quote!(Combine::Plain(#which)));
    if closures.body.is_some() {
        (quote!(scan), quote!(Form::Scan(#combine)))
    } else {
        (quote!(reduce), quote!(Form::Reduce(#combine)))
    }
}

/// Names the runtime's `LastUse` for each capture of the last of some fused loops.
fn uses_of_last_part(unit: &Unit, closure: &Closure) -> BTreeMap<CaptureId, &'static str> {
    let (mut uses, mut open) = (BTreeMap::new(), Vec::from_iter(closure.body.children().pop()));
    while let Some(expr) = open.pop() {
        open.extend(expr.children());
        let Some(capture) = expr.capture() else { continue };
        let is_scratch = Place::of(&unit.captures[capture].place)
            .is_some_and(|it| it.name.starts_with(chains::SCRATCH_PREFIX));
        match &expr.kind {
            Kind::Access(it) if it.effect == Effect::Length => {}
            Kind::Access(it) if it.effect == Effect::Write && it.steps.is_empty() => {
                uses.entry(capture).or_insert("Assigns");
            }
            _ => _ = uses.insert(capture, if is_scratch { "ReadsScratch" } else { "Reads" }),
        }
    }
    uses
}

fn check_pure(closure: &Closure, message: &str) -> syn::Result<()> {
    let write = std::cell::Cell::new(closure.body.span);
    let writes = closure.body.any(&|expr| {
        write.set(expr.span);
        match &expr.kind {
            Kind::Access(access) => access.effect.writes(),
            kind => matches!(kind, Kind::Change(_) | Kind::Swap { .. }),
        }
    });
    if writes { Err(syn::Error::new(write.get(), message)) } else { Ok(()) }
}

/// The length of a range whose bounds are literals.
fn literal_count(range: &syn::ExprRange) -> Option<u128> {
    let bound = |bound: &Option<Box<syn::Expr>>| match bare(bound.as_ref()?) {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => number.base10_parse::<u128>().ok(),
        _ => None,
    };
    let inclusive = matches!(range.limits, syn::RangeLimits::Closed(_));
    Some(bound(&range.end)?.saturating_add(inclusive.into()).saturating_sub(bound(&range.start)?))
}
