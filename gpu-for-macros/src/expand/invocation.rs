//! The arguments of `gpu_for!`, `gpu_reduce!` and `gpu_scan!`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{BinOp, Expr, ExprClosure, Pat, Stmt, Token};

use crate::expand::loops;
use crate::ir::{Capture, Role};
use crate::lower;
use crate::syntax::hygiene::same_name;
use crate::syntax::macros::Known;
use crate::syntax::places::Place;
use crate::syntax::{bare, chains, unreversed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    For,
    Reduce,
    Scan,
}

pub struct Invocation {
    pub range: Expr,
    pub work: Work,
    pub replacements: Vec<Replacement>,
}

/// A captured place that `#[gpu_managed]` keeps on the device.
pub struct Replacement {
    pub place: Expr,
    /// What to borrow in its stead, if it has a lease.
    pub stand_in: Option<Expr>,
    /// What keeps the arrays inside it.
    pub keeper: Option<Expr>,
}

pub enum Work {
    Inline(Box<Closures>),
    /// A `Kernel`.
    Value(Box<Expr>),
}

/// What a loop does.
pub struct Closures {
    pub fold: Option<Fold>,
    pub body: Option<ExprClosure>,
    /// The number of loop variables.
    pub axes: usize,
    pub fast_math: bool,
    /// Set if a chain wrote them.
    pub chain: Option<OfChain>,
}

/// What a chain tells the loop that it becomes, by [attributes](crate::syntax::chains).
#[derive(Default)]
pub struct OfChain {
    pub arrays: Vec<(syn::Ident, Place)>,
    pub search: Option<Expr>,
    /// Set if `#[gpu_managed]` has joined so many loops.
    pub fused: Option<syn::LitInt>,
    pub sort: Option<Sort>,
}

pub struct Sort {
    pub array: Expr,
    pub stability: Expr,
}

impl OfChain {
    /// Takes the attributes from the closure.
    fn take(closure: &mut ExprClosure) -> syn::Result<Option<Self>> {
        let mut chain = None;
        let is_own = |it: &mut syn::Attribute| it.path().get_ident().is_some_and(chains::is_own_method);
        for attribute in closure.attrs.extract_if(.., is_own) {
            let chain: &mut Self = chain.get_or_insert_default();
            if attribute.path().is_ident(chains::SEARCH) {
                chain.search = Some(attribute.parse_args()?);
            } else if attribute.path().is_ident(chains::SORT) {
                let parts = |input: ParseStream<'_>| {
                    Ok((input.parse()?, input.parse::<Token![,]>()?, input.parse()?))
                };
                chain.sort = Some(
                    attribute
                        .parse_args_with(parts)
                        .map(|(array, _, stability)| Sort { array, stability })?,
                );
            } else if attribute.path().is_ident(chains::FUSED) {
                chain.fused = Some(attribute.parse_args()?);
            } else if attribute.path().is_ident(chains::ARRAY) {
                let named: syn::ExprAssign = attribute.parse_args()?;
                let places = Place::of(&named.left).zip(Place::of(&named.right));
                chain.arrays.extend(places.map(|(name, array)| (name.root, array)));
            }
        }
        Ok(chain)
    }
}

/// The parts that a reduction and a scan share.
pub struct Fold {
    pub identity: Expr,
    pub value: ExprClosure,
    pub combine: ExprClosure,
}

impl Form {
    fn usage(self) -> &'static str {
        match self {
            Self::For => Known::GpuFor,
            Self::Reduce => Known::GpuReduce,
            Self::Scan => Known::GpuScan,
        }
        .usage()
    }
}

impl Invocation {
    pub fn parse(form: Form, tokens: TokenStream) -> syn::Result<Self> {
        lower::check_nesting(&tokens)?;
        let parts = |input: ParseStream<'_>| {
            Ok((replacements(input)?, Punctuated::<Expr, Token![,]>::parse_terminated(input)?))
        };
        let (replacements, arguments) = parts.parse2(tokens.clone())?;
        let arguments: Vec<Expr> = arguments.into_iter().collect();
        let Some((range, rest)) = arguments.split_first() else {
            return Err(syn::Error::new_spanned(tokens, form.usage()));
        };

        let rank = if let Expr::Tuple(ranges) = bare(range) { Some(ranges.elems.len()) } else { None };
        let fold = |identity: &Expr, value, combine| -> syn::Result<_> {
            Ok(Some(Fold {
                identity: identity.clone(),
                value: closure(value, rank.unwrap_or(1))?,
                combine: closure(combine, 2)?,
            }))
        };
        let (fold, body) = match (form, rest) {
            (Form::For, [body]) if !matches!(bare(body), Expr::Closure(_)) => {
                return Ok(Self {
                    range: range.clone(),
                    work: Work::Value(Box::new(body.clone())),
                    replacements,
                });
            }
            (Form::For, [body]) => (None, Some(closure(body, 1)?)),
            (Form::Reduce, [identity, value, combine]) => (fold(identity, value, combine)?, None),
            (Form::Scan, [identity, value, combine, body]) => {
                (fold(identity, value, combine)?, Some(closure(body, 3)?))
            }
            _ => return Err(syn::Error::new_spanned(tokens, form.usage())),
        };
        let closures = Closures::new(fold, body)?;
        closures.check_parameters(form, rank.or(matches!(unreversed(range), Expr::Range(_)).then_some(1)))?;
        Ok(Self { range: range.clone(), work: Work::Inline(Box::new(closures)), replacements })
    }
}

impl Closures {
    pub fn new(mut fold: Option<Fold>, mut body: Option<ExprClosure>) -> syn::Result<Self> {
        let first =
            fold.as_mut().map(|fold| &mut fold.value).or(body.as_mut()).expect("every form has a closure");
        let chain = OfChain::take(first)?;
        let axes = if chain.as_ref().is_some_and(|it| it.sort.is_some()) { 1 } else { spread_tuple(first) };
        let mut fast_math = false;
        for closure in fold.iter().flat_map(|fold| [&fold.value, &fold.combine]).chain(&body) {
            fast_math |= has_fast_math(closure)?;
        }
        Ok(Self { fold, body, axes, fast_math, chain })
    }

    /// Set if they are one closure, which is a sort's.
    pub fn sort(&self) -> Option<(&Sort, &ExprClosure)> {
        self.chain.as_ref()?.sort.as_ref().zip(self.body.as_ref())
    }

    pub fn check_parameters(&self, form: Form, rank: Option<usize>) -> syn::Result<()> {
        let expect = |closure: &ExprClosure, holds: bool, message: &str| match holds {
            true => Ok(()),
            false => {
                let ExprClosure { inputs_begin, inputs, inputs_end, .. } = closure;
                Err(syn::Error::new_spanned(quote!(#inputs_begin #inputs #inputs_end), message))
            }
        };
        let first = self
            .fold
            .as_ref()
            .map(|fold| &fold.value)
            .or(self.body.as_ref())
            .expect("every form has a closure");
        let fits = (1..=3).contains(&self.axes) && rank.is_none_or(|rank| rank == self.axes);
        expect(
            first,
            fits,
            "a loop has one, two or three ranges, and a parameter for each: `gpu_for!((0..h, 0..w), |y, x| ..)`",
        )?;
        expect(first, form != Form::Scan || self.axes == 1, "a scan runs over one range")?;
        if let Some(fold) = &self.fold {
            expect(&fold.combine, fold.combine.inputs.len() == 2, form.usage())?;
            self.body.iter().try_for_each(|body| expect(body, body.inputs.len() == 3, form.usage()))?;
        }
        Ok(())
    }
}

/// Whether the body of a scan is `if through > before { .. }` and no more, in any spelling of that test.
pub fn is_filter(body: &ExprClosure) -> bool {
    let parameter = |operand: &Expr| {
        let Expr::Path(syn::ExprPath { path, qself: None, .. }) = bare(operand) else { return None };
        body.inputs.iter().position(|input| {
            let pattern = if let Pat::Type(typed) = input { &*typed.pat } else { input };
            matches!((pattern, path.get_ident()), (Pat::Ident(bound), Some(name)) if same_name(&bound.ident, name))
        })
    };
    let only = match bare(&body.body) {
        Expr::Block(block) => match &block.block.stmts[..] {
            [Stmt::Expr(only, _)] => bare(only),
            _ => return false,
        },
        other => other,
    };
    let Expr::If(syn::ExprIf { cond, else_branch: None, .. }) = only else { return false };
    matches!(bare(cond), Expr::Binary(test)
        if matches!(test.op, BinOp::Lt(_) | BinOp::Gt(_) | BinOp::Ne(_))
            && matches!([&test.left, &test.right].map(|it| parameter(it)), [Some(1), Some(2)] | [Some(2), Some(1)]))
}

/// A closure, or the one that a function's path stands for.
pub fn closure(expr: &Expr, arity: usize) -> syn::Result<ExprClosure> {
    match bare(expr) {
        Expr::Closure(closure) => Ok(closure.clone()),
        Expr::Path(_) => Ok(lower::callback(bare(expr), arity)),
        _ => Err(syn::Error::new_spanned(expr, "expected a closure, or the name of a `#[gpu_fn]`")),
    }
}

/// Reads `|(y, x)|` as `|y, x|`, and counts the parameters.
fn spread_tuple(closure: &mut ExprClosure) -> usize {
    if let [syn::Pat::Tuple(tuple)] = Vec::from_iter(&closure.inputs)[..] {
        closure.inputs = tuple.elems.clone();
    }
    closure.inputs.len()
}

pub fn has_fast_math(closure: &ExprClosure) -> syn::Result<bool> {
    let is_known = |attribute: &&syn::Attribute| {
        ["fast_math", "allow", "expect", "inline"].iter().any(|it| attribute.path().is_ident(it))
    };
    match closure.attrs.iter().find(|attribute| !is_known(attribute)) {
        Some(unknown) => Err(syn::Error::new_spanned(
            unknown,
            "the attribute that a loop's closure takes is `#[fast_math]`",
        )),
        None => Ok(closure.attrs.iter().any(|attribute| attribute.path().is_ident("fast_math"))),
    }
}

/// `@{ place => (stand_in) (keeper), .. }`, which only [`with_places`] writes.
fn replacements(input: ParseStream<'_>) -> syn::Result<Vec<Replacement>> {
    if input.parse::<Option<Token![@]>>()?.is_none() {
        return Ok(Vec::new());
    }
    let list;
    syn::braced!(list in input);
    let replacement = |input: ParseStream<'_>| {
        let optional = || {
            let group: proc_macro2::Group = input.parse()?;
            (!group.stream().is_empty()).then(|| syn::parse2(group.into_token_stream())).transpose()
        };
        let (place, _) = (input.parse()?, input.parse::<Token![=>]>()?);
        Ok(Replacement { place, stand_in: optional()?, keeper: optional()? })
    };
    Ok(list.parse_terminated(replacement, Token![,])?.into_iter().collect())
}

/// One place that a loop borrows.
pub struct CapturedPlace {
    /// A path of fields and dereferences.
    pub place: Expr,
    /// Whether it is an array that the loop writes.
    pub written: bool,
    /// Whether the loop needs the host's own copy: it is an accumulator, or an array that is borrowed twice.
    pub on_host: bool,
    pub indexed: bool,
    /// As [`Unit::is_used_whole`](crate::ir::Unit::is_used_whole).
    pub used_whole: bool,
    /// Whether a method may take it as `&mut self`.
    pub received: bool,
    /// Whether a chain takes its items from it.
    pub flattened: bool,
}

/// The captures of a well-formed loop whose closures are inline.
pub fn captures(mac: &syn::Macro) -> Option<Vec<CapturedPlace>> {
    let form = match Known::of(mac)? {
        Known::GpuFor => Form::For,
        Known::GpuReduce => Form::Reduce,
        Known::GpuScan => Form::Scan,
        _ => return None,
    };
    let Work::Inline(closures) = Invocation::parse(form, mac.tokens.clone()).ok()?.work else { return None };
    let (unit, _) = loops::lower(&closures).ok()?;
    let is_copy_of =
        |a: &Capture, b: &Capture| a.flattened != b.flattened && Place::of(&a.place) == Place::of(&b.place);
    let describe = |(id, capture): (usize, &Capture)| CapturedPlace {
        place: capture.place.clone(),
        written: capture.role == Role::WrittenArray,
        on_host: capture.role == Role::Accumulator || unit.captures.iter().any(|it| is_copy_of(it, capture)),
        indexed: capture.indexed,
        used_whole: unit.is_used_whole(id),
        received: !capture.methods.is_empty(),
        flattened: capture.flattened,
    };
    let is_users = |(_, it): &(usize, &Capture)| {
        !Place::of(&it.place).is_some_and(|it| chains::is_own_variable(&it.root))
    };
    Some(unit.captures.iter().enumerate().filter(is_users).map(describe).collect())
}

/// The same loop, borrowing each of these captured places from its replacement.
pub fn with_places(mac: &syn::Macro, replacements: &[Replacement]) -> syn::Macro {
    let pairs = replacements
        .iter()
        .map(|Replacement { place, stand_in, keeper }| quote!(#place => (#stand_in) (#keeper)));
    let tokens = mac.tokens.to_token_stream();
    syn::Macro { tokens: quote!(@{ #(#pairs),* } #tokens), ..mac.clone() }
}
