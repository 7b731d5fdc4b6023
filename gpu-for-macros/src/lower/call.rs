//! Calls. The tokens show only the style of a call, and rustc finds the callee.

use quote::format_ident;
use syn::parse_quote_spanned;

use super::{FreeNames, Lowerer};
use crate::ir::*;
use crate::syntax::foreign::LOWER_CASE_TYPES;
use crate::syntax::places::is_subslice;
use crate::syntax::std_methods::{self, Fact};
use crate::syntax::std_types::{self, PRIMITIVES};
use crate::syntax::twins::may_take_any_receiver;
use crate::syntax::{
    asks_length, atomics, bare, first_span, hygiene, is_all_capitals, is_capitalised, last_name,
};

pub const NO_ALLOCATION: &str = "GPU code cannot allocate; use a fixed-size array such as `[0.0; 8]`, a slice, or an array that is made before the loop";

pub fn allocates(type_name: &syn::Ident) -> bool {
    std_types::ALLOCATING.contains(&type_name.to_string().as_str())
}

/// What a path in a call names, as far as its spelling shows.
pub enum Callee {
    /// A capitalised name. The linker finds out if it is really a function.
    Constructor,
    Associated(syn::ExprPath),
    Free(syn::Path),
}

impl Callee {
    pub fn of(path: &syn::ExprPath) -> Self {
        let name = last_name(&path.path);
        let owner = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
        let is_one_of =
            |names: &[&str]| owner.is_some_and(|owner| names.contains(&owner.to_string().as_str()));
        if is_capitalised(name) {
            Self::Constructor
        } else if path.qself.is_some()
            || owner.is_some_and(is_capitalised)
            || is_one_of(PRIMITIVES)
            || is_one_of(LOWER_CASE_TYPES)
        {
            Self::Associated(path.clone())
        } else {
            Self::Free(path.path.clone())
        }
    }
}

/// The closure that a function's path stands for: `f32::max` is `|a, b| f32::max(a, b)`.
pub fn callback(function: &syn::Expr, arity: usize) -> syn::ExprClosure {
    let names: Vec<_> =
        (0..arity).map(|k| format_ident!("x{k}", span = proc_macro2::Span::mixed_site())).collect();
    parse_quote_spanned!(first_span(function)=> |#(#names),*| #function(#(#names),*))
}

/// `Add::add(a, b)` as `a + b`, which is the only form in which the device has an operator.
fn as_operator(path: &syn::ExprPath, call: &syn::ExprCall) -> Option<syn::Expr> {
    let owner = &path.path.segments.iter().rev().nth(1).filter(|_| path.qself.is_none())?.ident;
    let span = first_span(&call.func);
    let op: syn::BinOp = match format!("{owner}::{}", last_name(&path.path)).as_str() {
        "Add::add" => parse_quote_spanned!(span=> +),
        "Sub::sub" => parse_quote_spanned!(span=> -),
        "Mul::mul" => parse_quote_spanned!(span=> *),
        "Div::div" => parse_quote_spanned!(span=> /),
        "Rem::rem" => parse_quote_spanned!(span=> %),
        "BitAnd::bitand" => parse_quote_spanned!(span=> &),
        "BitOr::bitor" => parse_quote_spanned!(span=> |),
        "BitXor::bitxor" => parse_quote_spanned!(span=> ^),
        "Shl::shl" => parse_quote_spanned!(span=> <<),
        "Shr::shr" => parse_quote_spanned!(span=> >>),
        _ => return None,
    };
    let [left, right] = Vec::from_iter(&call.args)[..] else { return None };
    Some(parse_quote_spanned!(span=> (#left) #op (#right)))
}

impl Lowerer {
    pub(super) fn call(&mut self, call: &syn::ExprCall) -> Expr {
        let span = first_span(&call.func);
        let path = match bare(&call.func) {
            syn::Expr::Path(path)
                if path.path.get_ident().is_none_or(|name| self.resolve(name).is_none()) =>
            {
                path
            }
            _ if self.outside(&call.func).is_some() => {
                return self.error(&call.func, "a loop calls a function value as `f.call(x)`; make the value with `gpu_closure!` or `gpu_fn_ptr!`");
            }
            callee => {
                return Expr::new(Kind::CallClosure(self.boxed(callee), self.values(&call.args)), span);
            }
        };
        if path.path.segments.iter().rev().nth(1).is_some_and(|owner| allocates(&owner.ident)) {
            return self.error(call, NO_ALLOCATION);
        }
        if let Some(operation) = as_operator(path, call) {
            return self.value(&operation);
        }
        let name = last_name(&path.path).clone();
        let arguments = self.arguments(&name, &call.args);
        let style = match Callee::of(path) {
            Callee::Associated(path) => CallStyle::Associated(path),
            Callee::Free(path) => CallStyle::Free(path),
            Callee::Constructor => {
                CallStyle::Item { path: path.clone(), arity: arguments.len(), result: self.slot() }
            }
        };
        Expr::new(self.call_site(name, style, arguments), span)
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> Expr {
        let (name, span) = (hygiene::spelling(&call.method), call.method.span());
        let is_atomic = atomics::is_call(call);
        let has = |fact| !is_atomic && std_methods::has(&name, fact);
        let outside = self.outside(&call.receiver);
        let is_whole = outside.as_ref().is_some_and(|outside| outside.steps.is_empty());
        let is_slice = is_subslice(&call.receiver);

        if let (Some(outside), true, "swap", 2) =
            (&outside, is_whole && !is_atomic, name.as_str(), call.args.len())
        {
            let capture = self.access(outside, Effect::Update).capture;
            return Expr::new(
                Kind::Swap { capture, a: self.boxed(&call.args[0]), b: self.boxed(&call.args[1]) },
                span,
            );
        }
        outside.iter().filter(|_| has(Fact::Shape)).for_each(|it| self.arrays.note_axes(&it.place));
        let asks_shape = has(Fact::Shape) && outside.as_ref().is_some_and(|it| self.has_axes(it));
        let effect = if is_whole && (asks_length(call) || asks_shape) {
            Effect::Length
        } else if has(Fact::Overwrites) {
            Effect::Overwrite
        } else if has(Fact::Mutates) || (is_slice && has(Fact::MutatesSlices)) {
            Effect::BorrowMut
        } else if is_whole || is_slice || has(Fact::Borrows) {
            Effect::Borrow
        } else {
            Effect::Read
        };
        let receiver = self.receiver(&call.receiver, effect);
        if let Some(capture) = receiver.capture().filter(|_| is_whole).map(|id| &mut self.unit.captures[id]) {
            capture.called |= name == "call";
            let is_variable = outside.as_ref().is_some_and(|it| !is_capitalised(&it.place.root));
            let is_plain = capture.role == Role::Read && capture.scope.is_none() && !capture.flattened;
            let may_write =
                self.allows_hidden_writes && is_variable && is_plain && may_take_any_receiver(&call.method);
            capture.methods.extend(may_write.then(|| call.method.clone()));
        }
        if let Kind::Constant(constant) = receiver.kind {
            // A user's method may return a reference into the constant, which therefore needs an address.
            self.unit.constants[constant].borrowed = true;
        }
        let arguments = [receiver].into_iter().chain(self.arguments(&call.method, &call.args)).collect();
        let style = CallStyle::Method {
            turbofish: call.turbofish.clone(),
            on_capture: outside.is_some() && !effect.writes(),
        };
        Expr::new(self.call_site(call.method.clone(), style, arguments), span)
    }

    pub(super) fn call_site(&mut self, name: syn::Ident, style: CallStyle, arguments: Vec<Expr>) -> Kind {
        let slot = self.slot();
        self.unit.calls.push(CallSite { name, style, slot });
        Kind::Call(self.unit.calls.len() - 1, arguments)
    }

    fn arguments<'a>(
        &mut self,
        callee: &syn::Ident,
        arguments: impl IntoIterator<Item = &'a syn::Expr>,
    ) -> Vec<Expr> {
        // An argument's temporaries die with the statement, wherever the call stands.
        let in_block_value = std::mem::replace(&mut self.in_block_value, false);
        let lower =
            |(position, argument): (usize, &syn::Expr)| match std_methods::callback_arity(callee, position)
                .filter(|_| self.is_function(argument))
            {
                Some(arity) => self.value(&syn::Expr::Closure(callback(argument, arity))),
                None => self.value(argument),
            };
        let lowered = arguments.into_iter().enumerate().map(lower).collect();
        self.in_block_value = in_block_value;
        lowered
    }

    /// Whether an argument in a callback's position is the path of a function or constructor.
    fn is_function(&mut self, argument: &syn::Expr) -> bool {
        let syn::Expr::Path(path) = bare(argument) else { return false };
        let is_local = path.path.get_ident().is_some_and(|name| self.resolve(name).is_some());
        let is_self = self.free_names == FreeNames::Captures && path.path.is_ident("self");
        !is_local && !is_self && !is_all_capitals(last_name(&path.path))
    }
}
