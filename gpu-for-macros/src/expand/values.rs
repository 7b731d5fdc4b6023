//! Code as a value: `gpu_closure!` and `gpu_fn_ptr!`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, ExprClosure, Token};

use crate::emit::cpu::{self, CpuWriter, Description, Unopened, nested_pairs};
use crate::emit::device::{Output, Writer};
use crate::expand::invocation::{Closures, Form, has_fast_math};
use crate::expand::loops;
use crate::ir::{CallStyle, Role, Unit};
use crate::lower::{self, Callee, FreeNames, Want};
use crate::summary::Summary;
use crate::syntax::{bare, first_span, hidden};

fn only_argument(tokens: TokenStream) -> syn::Result<Expr> {
    lower::check_nesting(&tokens)?;
    let argument = |input: ParseStream<'_>| {
        input.parse().and_then(|expr| input.parse::<Option<Token![,]>>().map(|_| expr))
    };
    argument.parse2(tokens)
}

/// A closure whose parameters all have types, and which writes to no capture, is a `GpuFn`. Any other is a `Kernel`.
pub fn closure(rt: &TokenStream, tokens: TokenStream) -> syn::Result<TokenStream> {
    let argument = only_argument(tokens)?;
    let Expr::Closure(closure) = bare(&argument) else {
        return Err(syn::Error::new_spanned(
            argument,
            "write `gpu_closure!(|i| body)` or `gpu_closure!(|x: f32| value)`",
        ));
    };
    let is_typed = closure.inputs.iter().all(|parameter| matches!(parameter, syn::Pat::Type(_)));
    let (unit, _) = lower::unit(FreeNames::Captures, |lowerer| lowerer.closure(closure, Want::Nothing))?;
    let only_reads = unit.captures.iter().all(|capture| capture.role == Role::Read);
    let value = if is_typed && only_reads { function(rt, closure)? } else { kernel(rt, closure)? };
    let allow = cpu::allow_lints();
    Ok(quote!({ #allow #value }))
}

fn kernel(rt: &TokenStream, closure: &ExprClosure) -> syn::Result<TokenStream> {
    let closures = Closures::new(None, Some(closure.clone()))?;
    closures.check_parameters(Form::For, None)?;
    let (domain, by_move) = (hidden("__domain"), closure.capture);
    let launch = loops::launch(rt, &closures, &domain, None, &[])?;
    // The body is typed before any range is known, so tell rustc that its indices are integers.
    let zeros = vec![quote!(0); closures.axes];
    Ok(quote!(#rt::kernel::new((#(#zeros),*), #by_move |#domain| #launch)))
}

fn function(rt: &TokenStream, closure: &ExprClosure) -> syn::Result<TokenStream> {
    if has_fast_math(closure)? {
        return Err(syn::Error::new_spanned(
            &closure.attrs[0],
            "`#[fast_math]` goes on the loop that calls this function",
        ));
    }
    if closure.inputs.len() > 8 {
        return Err(syn::Error::new_spanned(
            &closure.inputs,
            "a `GpuFn` takes at most 8 arguments; gather some in a tuple or a struct",
        ));
    }
    let (mut unit, lowered) = lower::unit(FreeNames::Captures, |lowerer| {
        let mut lowered = lowerer.closure(closure, Want::Value);
        lowered.result = lowered.result.or_else(|| Some(lowerer.slot_at(first_span(&closure.body))));
        lowered
    })?;
    // It only reads, so its captures need not know of each other.
    unit.captures.iter_mut().for_each(|it| it.within = None);
    let mut writer = Writer::new(&unit, "closure", &[]);
    writer.function(None, &lowered, &Output::Type(lowered.result.expect("it was set above")));
    let text = writer.finish();

    let unopened = Unopened::default();
    let cpu = CpuWriter::new(&unit, rt, &unopened);
    let description = Description { cpu, text: &text, roots: &[&lowered], divisors: None };
    let summary = description.function_summary(&Summary::of_closure(&unit, &lowered));
    let (describe, scopes) = (description.statements(&summary), description.scopes());
    let cpu = cpu.with(&scopes, None);
    let (linker, request, captures) = (Description::linker(), hidden("__request"), hidden("__captures"));
    // A borrow can leave a closure only if it is of no temporary, which is what `serve` needs.
    let borrows = nested_pairs(
        unit.captures
            .iter()
            .enumerate()
            .map(|(id, it)| cpu.borrow(id, &it.place))
            .map(|borrow| quote!((|| #borrow)())),
    );
    let types = lowered.parameters.iter().map(|parameter| &parameter.ty);
    let (by_move, count, prologue) = (closure.capture, unit.captures.len(), cpu.prologue());
    let body = cpu.root(&lowered, Some(lowered.parameters.len()));
    // SAFETY: the closure below does nothing else, and both forms of its code come from one tree.
    let promise = quote!(unsafe { #rt::function::Generated::promise() });
    Ok(quote! {
        #rt::function::Closure::<_, (#(#types,)*), _>::new(#promise, #[inline(always)] #by_move |#request| match #borrows {
            #captures => {
                #prologue
                #request.serve(#captures, #count, #body, move |#linker: &mut #rt::link::Linker| { #describe })
            }
        })
    })
}

pub fn pointer(rt: &TokenStream, tokens: TokenStream) -> syn::Result<TokenStream> {
    let argument = only_argument(tokens)?;
    let style = match bare(&argument) {
        Expr::Path(path) => Callee::of(path),
        _ => Callee::Constructor,
    };
    let (span, allow) = (first_span(&argument), cpu::allow_lints());
    let (make, style) = match style {
        Callee::Associated(path) => (quote!(of_associated), CallStyle::Associated(path)),
        Callee::Free(path) => (quote!(of_function), CallStyle::Free(path)),
        Callee::Constructor => {
            return Err(syn::Error::new_spanned(
                argument,
                "write the path of a `#[gpu_fn]`: `gpu_fn_ptr!(library::scale)`",
            ));
        }
    };
    let twin = CpuWriter::new(&Unit::default(), rt, &Unopened::default()).twin_path(&style, None, span);
    let pointer = quote_spanned!(span=> (#rt::pointer::#make)(#argument, #twin));
    Ok(quote!({ #allow use #rt::library::twins::*; #allow #pointer }))
}
