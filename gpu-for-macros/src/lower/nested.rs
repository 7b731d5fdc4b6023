//! The loop macros inside GPU code.

use quote::quote;
use syn::{ExprClosure, Pat};

use super::{Lowerer, Want, callback, plain_combine};
use crate::ir::*;
use crate::syntax::macros::Known;
use crate::syntax::{bare, reversed};

impl Lowerer {
    pub(super) fn nested(
        &mut self,
        known: Known,
        call: &syn::Macro,
        arguments: &[syn::Expr],
    ) -> syn::Result<Kind> {
        let (range, fold, body) = match (known, arguments) {
            (Known::GpuFor, [range, body]) => (range, None, Some(body)),
            (Known::GpuReduce, [range, identity, value, combine]) => {
                (range, Some([identity, value, combine]), None)
            }
            (Known::GpuScan, [range, identity, value, combine, body]) => {
                (range, Some([identity, value, combine]), Some(body))
            }
            _ => return Err(syn::Error::new_spanned(call, known.usage())),
        };
        let axes = match bare(range) {
            syn::Expr::Tuple(tuple) if fold.is_none() && !tuple.elems.is_empty() => {
                Vec::from_iter(&tuple.elems)
            }
            _ => vec![range],
        };
        let bounds = reversed(range).unwrap_or(bare(range));
        if fold.is_some()
            && !matches!(bounds, syn::Expr::Range(syn::ExprRange { start: Some(_), end: Some(_), .. }))
        {
            let name = crate::syntax::last_name(&call.path);
            let message =
                format!("a nested `{name}!` runs over one range, written `a..b`, `a..=b` or `(a..b).rev()`");
            return Err(syn::Error::new_spanned(range, message));
        }
        self.has_inner_loops |= body.is_some();
        let (id, counts) = (self.fresh_id(), axes.iter().all(|axis| is_range(axis)));
        let sources =
            axes.iter().map(|axis| if is_range(axis) { self.value(axis) } else { self.iterator(axis) });
        let sources = sources.collect();
        let identity = fold.map(|[identity, ..]| self.value(identity));
        let first_local = self.unit.locals.len();
        let fold = fold.zip(identity).map(|([_, value, combine], identity)| {
            let combine = closure(combine, 2);
            NestedFold {
                identity,
                value: self.closure_over(&closure(value, 1), 1, Want::Value),
                combine: self.closure(&combine, Want::Value),
                plain: plain_combine(&combine),
            }
        });
        let body = match body {
            Some(body) if fold.is_some() => Some(self.closure_over(&closure(body, 3), 1, Want::Nothing)),
            Some(body) => {
                let body = with_one_parameter(closure(body, axes.len()), axes.len())?;
                Some(self.closure_over(&body, counts.into(), Want::Nothing))
            }
            None => None,
        };
        Ok(Kind::Nested(Box::new(Nested { id, sources, counts, fold, body, first_local })))
    }
}

/// As with any loop's closure, `move` changes nothing.
fn closure(expr: &syn::Expr, arity: usize) -> ExprClosure {
    if let syn::Expr::Closure(it) = bare(expr) {
        ExprClosure { capture: None, ..it.clone() }
    } else {
        callback(expr, arity)
    }
}

fn is_range(expr: &syn::Expr) -> bool {
    match bare(expr) {
        syn::Expr::MethodCall(call) => {
            (call.method == "rev" || call.method == "step_by") && is_range(&call.receiver)
        }
        other => matches!(other, syn::Expr::Range(_)),
    }
}

/// Reads `|z, y, x|` and `|(z, y, x)|` as `|((z, y), x)|`.
fn with_one_parameter(mut closure: ExprClosure, axes: usize) -> syn::Result<ExprClosure> {
    let parameters = match Vec::from_iter(&closure.inputs)[..] {
        [_] if axes == 1 => return Ok(closure),
        [Pat::Tuple(tuple)] => Vec::from_iter(&tuple.elems),
        ref all => all.to_vec(),
    };
    if parameters.len() != axes {
        let ExprClosure { inputs_begin, inputs, inputs_end, .. } = &closure;
        let message = "a loop has a parameter for each of its ranges: `gpu_for!((0..h, 0..w), |y, x| ..)`";
        return Err(syn::Error::new_spanned(quote!(#inputs_begin #inputs #inputs_end), message));
    }
    let is_typed = parameters.iter().any(|it| matches!(it, Pat::Type(_)));
    let split = parameters.into_iter().map(|parameter| match parameter {
        Pat::Type(syn::PatType { pat, ty, .. }) => (quote!(#pat), quote!(#ty)),
        pattern => (quote!(#pattern), quote!(_)),
    });
    let (pattern, ty) =
        split.reduce(|(a, s), (b, t)| (quote!((#a, #b)), quote!((#s, #t)))).expect("there are axes");
    let ty = is_typed.then_some(ty).into_iter();
    closure.inputs = syn::parse2::<ExprClosure>(quote!(|#pattern #(: #ty)*| ()))?.inputs;
    Ok(closure)
}
