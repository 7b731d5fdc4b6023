//! One statement of a run.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{Expr, ExprClosure, ExprMacro, ExprMethodCall, Macro, ReturnType, Stmt, UnOp};

use super::loans::Locals;
use crate::expand::chain::single::as_one_loop;
use crate::expand::invocation::{Closures, Form, Invocation, Work};
use crate::expand::{chain, loops};
use crate::ir::Role;
use crate::summary::{Summary, Teamwork};
use crate::syntax::macros::Known;
use crate::syntax::operators::is_lazy;
use crate::syntax::places::Place;
use crate::syntax::{asks_length, bare, bare_mut, chains, is_plain_bound, is_pure};

/// More names than one chain has.
const NAMES_OF_CHAIN: usize = 1000;

pub struct Part {
    /// What a chain works out on the host.
    pub setup: TokenStream,
    pub range: Expr,
    /// Whether the range can be evaluated early, because that cannot fail.
    pub is_range_plain: bool,
    /// Whether its one variable is sure to be a `usize`.
    pub counts_in_usize: bool,
    /// The calls such as `a.len()` that the host makes for it.
    pub lengths: Vec<ExprMethodCall>,
    pub closures: Closures,
    pub captures: Vec<Captured>,
    /// Whether it is a reduction or has an accumulator, and so must end its run.
    pub has_total: bool,
}

pub struct Captured {
    pub place: Place,
    pub is_written: bool,
    /// Whether a method may write it.
    pub is_received: bool,
    /// Whether only a chain's items come from it.
    pub is_flattened: bool,
}

/// The loop that a statement evaluates before anything else that has an effect.
pub fn find_loop(statement: &mut Stmt) -> Option<&mut Expr> {
    first_loop(value_of(statement)?, false)
}

/// That loop, or the outermost operation around it whose left operand is evaluated before it.
pub fn find_loop_with_operands(statement: &mut Stmt) -> Option<&mut Expr> {
    first_loop(value_of(statement)?, true)
}

fn value_of(statement: &mut Stmt) -> Option<&mut Expr> {
    if let Stmt::Macro(call) = statement
        && call.attrs.is_empty()
        && is_loop(&call.mac)
    {
        let semicolon = call.semi_token;
        *statement =
            Stmt::Expr(Expr::Macro(ExprMacro { attrs: Vec::new(), mac: call.mac.clone() }), semicolon);
    }
    match statement {
        Stmt::Local(syn::Local { init: Some(init), attrs, .. }) if attrs.is_empty() => Some(&mut init.expr),
        Stmt::Expr(expr, _) => Some(expr),
        _ => None,
    }
}

fn is_loop(mac: &Macro) -> bool {
    matches!(Known::of(mac), Some(Known::GpuFor | Known::GpuReduce | Known::Gpu))
}

pub fn first_loop(expr: &mut Expr, with_operands: bool) -> Option<&mut Expr> {
    let is_found = match bare(expr) {
        Expr::Macro(call) => call.attrs.is_empty() && is_loop(&call.mac),
        Expr::Binary(it) => with_operands && is_plain_bound(&it.left),
        _ => false,
    };
    if is_found {
        return Some(expr);
    }
    let first_loop = |expr| first_loop(expr, with_operands);
    match bare_mut(expr) {
        Expr::Assign(it) if it.attrs.is_empty() && Place::of(&it.left).is_some() => first_loop(&mut it.right),
        Expr::Binary(it) if it.attrs.is_empty() && !is_lazy(&it.op) => {
            first_loop(if is_plain_bound(&it.left) { &mut it.right } else { &mut it.left })
        }
        Expr::Cast(syn::ExprCast { expr: inner, attrs, .. })
        | Expr::MethodCall(syn::ExprMethodCall { receiver: inner, attrs, .. })
        | Expr::Return(syn::ExprReturn { expr: Some(inner), attrs, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr: inner, attrs })
            if attrs.is_empty() =>
        {
            first_loop(inner)
        }
        _ => None,
    }
}

impl Part {
    /// `position` is its place in the run.
    pub fn of(rt: &TokenStream, statement: &mut Stmt, position: usize, locals: &Locals) -> Option<Self> {
        let has_operands = matches!(bare(find_loop_with_operands(statement)?), Expr::Binary(_));
        let is_whole = matches!(statement, Stmt::Expr(expr, _) if matches!(bare(expr), Expr::Macro(_)));
        let Expr::Macro(call) = bare(find_loop(statement)?) else { return None };
        let end = chain::end_of(&call.mac);
        let (setup, mac) = match &end {
            Some(end) => as_one_loop(rt, end, (position + 1) * NAMES_OF_CHAIN)?,
            None => (quote!(), call.mac.clone()),
        };
        let form = match Known::of(&mac)? {
            Known::GpuFor if is_whole => Form::For,
            Known::GpuReduce => Form::Reduce,
            _ => return None,
        };
        let Invocation { range, work: Work::Inline(closures), .. } =
            Invocation::parse(form, mac.tokens).ok()?
        else {
            return None;
        };
        let is_identity_plain = closures.fold.as_ref().is_none_or(|fold| is_constant(&fold.identity));
        let bounds = if end.is_some() { Vec::new() } else { bounds(&range)? };
        let first = first_closure(&closures);
        let is_simple =
            first.capture.is_none() && (form == Form::Reduce || matches!(first.output, ReturnType::Default));
        if !(is_simple && (is_identity_plain || end.is_some()) && bounds.iter().all(|it| is_constant(it))) {
            return None;
        }

        let (unit, lowered) = loops::lower(&closures).ok()?;
        let summary = Summary::of_loop(&unit, &lowered.roots(closures.axes), &Teamwork::None);
        let is_length = |bound: &&Expr| {
            matches!(bare(bound), Expr::MethodCall(it) if it.method == "len"
                && Place::of(&it.receiver).is_some_and(|array| array.is_root() && locals.is_array(&array.root)))
        };
        let has_usize_bound =
            bounds.iter().any(is_length) || end.is_some() && matches!(range, Expr::Range(_));
        let captured = |capture: &crate::ir::Capture| {
            Some(Captured {
                place: Place::of(&capture.place)?,
                is_written: capture.role != Role::Read,
                is_received: !capture.methods.is_empty(),
                is_flattened: capture.flattened,
            })
        };
        let mut captures = unit.captures.iter().map(captured).collect::<Option<Vec<_>>>()?;
        captures.retain(|it| !chains::is_own_variable(&it.place.root));
        // Its operands would be evaluated after it.
        if has_operands && captures.iter().any(|it| it.is_written || it.is_received) {
            return None;
        }
        let mut lengths = Lengths::default();
        match &end {
            Some(end) => lengths.visit_expr_method_call(end),
            None => [&range]
                .into_iter()
                .chain(closures.fold.iter().map(|it| &it.identity))
                .for_each(|it| lengths.visit_expr(it)),
        }
        Some(Self {
            setup,
            lengths: lengths.0,
            is_range_plain: bounds.iter().all(|it| is_plain_bound(it)),
            counts_in_usize: closures.axes == 1 && (has_usize_bound || summary.indexes_by_variable()),
            has_total: form == Form::Reduce || unit.captures.iter().any(|it| it.role == Role::Accumulator),
            range,
            closures: *closures,
            captures,
        })
    }

    pub fn closure(&self) -> &ExprClosure {
        first_closure(&self.closures)
    }

    /// Whether each axis has a bound with a type of its own, so that an equal range has equal types.
    pub fn is_typed(&self) -> bool {
        let is_typed =
            |axis: &[&Expr]| axis.iter().any(|bound| !crate::managed::tokens::words(bound).is_empty());
        bounds(&self.range).is_some_and(|bounds| bounds.chunks(2).all(is_typed))
    }
}

#[derive(Default)]
struct Lengths(Vec<ExprMethodCall>);

impl Visit<'_> for Lengths {
    fn visit_expr_method_call(&mut self, call: &ExprMethodCall) {
        self.0.extend(asks_length(call).then(|| call.clone()));
        visit::visit_expr_method_call(self, call);
    }

    fn visit_expr_closure(&mut self, _: &ExprClosure) {}
}

fn first_closure(closures: &Closures) -> &ExprClosure {
    closures
        .fold
        .as_ref()
        .map(|fold| &fold.value)
        .or(closures.body.as_ref())
        .expect("every form has a closure")
}

/// The two bounds of each axis, if all are plain ranges.
fn bounds(range: &Expr) -> Option<Vec<&Expr>> {
    match bare(range) {
        Expr::Range(it) => Some(vec![it.start.as_deref()?, it.end.as_deref()?]),
        Expr::Tuple(axes) => Some(axes.elems.iter().map(bounds).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}

/// Whether evaluating it has no effect, and reads no element.
fn is_constant(expr: &Expr) -> bool {
    struct Indexes(bool);
    impl Visit<'_> for Indexes {
        fn visit_expr_index(&mut self, _: &syn::ExprIndex) {
            self.0 = true;
        }
    }
    let mut indexes = Indexes(false);
    indexes.visit_expr(expr);
    !indexes.0 && is_pure(expr, asks_length)
}
