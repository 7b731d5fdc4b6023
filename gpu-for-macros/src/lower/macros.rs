//! The macros that GPU code can use.

use quote::{ToTokens, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Token, parse_quote_spanned};

use super::self_update::operation;
use super::{Lowerer, Want};
use crate::ir::*;
use crate::syntax::chains::is_own_method;
use crate::syntax::hygiene::same_spelling;
use crate::syntax::macros::{self, Known};
use crate::syntax::places::same_place;
use crate::syntax::{bare, first_span, format, last_name};

pub const NO_MACROS: &str = "GPU code is translated before macros inside it are expanded, so it can use only std's \
    `assert!`, `panic!`, `println!`, `matches!` and their kin; make this one a `#[gpu_fn]`";

/// The operation, if a combine closure is exactly `|a, b| a + b` or the like with another accumulating operation.
pub fn plain_combine(closure: &syn::ExprClosure) -> Option<Accumulation> {
    let mut body = bare(&closure.body).clone();
    let (which, operands) = match &mut body {
        syn::Expr::Binary(syn::ExprBinary { op: syn::BinOp::And(_), left, right, .. }) => {
            (Accumulation::And, [&mut **left, &mut **right])
        }
        syn::Expr::Binary(syn::ExprBinary { op: syn::BinOp::Or(_), left, right, .. }) => {
            (Accumulation::Or, [&mut **left, &mut **right])
        }
        syn::Expr::MethodCall(call) if is_own_method(&call.method) => total_of_two(call)?,
        other => operation(other).filter(|(it, _)| it.family() == *it && *it != Accumulation::Custom)?,
    };
    let as_operand = |pattern: &syn::Pat| {
        let untyped = if let syn::Pat::Type(it) = pattern { &it.pat } else { pattern };
        syn::parse2::<syn::Expr>(untyped.to_token_stream()).ok()
    };
    let [a, b] = Vec::from_iter(&closure.inputs)[..] else { return None };
    let ([a, b], [x, y]) = ([as_operand(a)?, as_operand(b)?], operands);
    let are_parameters = (same_place(x, &a) && same_place(y, &b)) || (same_place(x, &b) && same_place(y, &a));
    (are_parameters && !same_place(x, y)).then_some(which)
}

/// `[a, b].into_iter().sum()` or its `product`, as a chain spells them.
fn total_of_two(call: &mut syn::ExprMethodCall) -> Option<(Accumulation, [&mut syn::Expr; 2])> {
    let which = match &*call.method.to_string() {
        "gpu_for_sum" => Accumulation::Add,
        "gpu_for_product" => Accumulation::Mul,
        _ => return None,
    };
    let syn::Expr::MethodCall(items) = &mut *call.receiver else { return None };
    let syn::Expr::Array(array) = &mut *items.receiver else { return None };
    Some((which, Vec::from_iter(&mut array.elems).try_into().ok()?))
}

/// Whether an argument of a message depends on the source alone, so that the device need not send it.
fn is_source_text(argument: &syn::Expr) -> bool {
    match bare(argument) {
        syn::Expr::Lit(literal) => matches!(literal.lit, syn::Lit::Str(_)),
        syn::Expr::Macro(call) => Known::of(&call.mac) == Some(Known::AboutSource),
        // The block that `spelling_of` writes.
        syn::Expr::Const(it) => matches!(it.block.stmts.first(), Some(syn::Stmt::Item(syn::Item::Macro(_)))),
        _ => false,
    }
}

/// One argument of a macro as the user spelled it. rustc splits them, because parsing loses their spacing.
fn spelling_of(call: &syn::Macro, position: usize) -> syn::Expr {
    let arguments = &call.tokens;
    syn::parse_quote!(const {
        macro_rules! __spellings { ($($argument:expr),* $(,)?) => { [$(::core::stringify!($argument)),*] } }
        (__spellings!(#arguments))[#position]
    })
}

impl Lowerer {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Expr {
        self.known_macro(call).unwrap_or_else(|error| self.fail(error))
    }

    fn known_macro(&mut self, call: &syn::Macro) -> syn::Result<Expr> {
        let name = last_name(&call.path);
        let (span, tokens) = (name.span(), &call.tokens);
        let arguments = || macros::arguments(call);
        let too_few = || syn::Error::new_spanned(call, format!("`{name}!` needs more arguments"));
        let no_macros = || syn::Error::new_spanned(&call.path, NO_MACROS);
        let kind = match Known::of(call).ok_or_else(no_macros)? {
            Known::Panic => self.report(ReportStyle::Panic, call, &arguments()?),
            Known::Print => {
                self.unit.prints = true;
                self.report(ReportStyle::Print, call, &arguments()?)
            }
            Known::Assert { debug: false } => {
                self.assertion(call, arguments()?.split_first().ok_or_else(too_few)?)
            }
            Known::AssertComparison { debug: false, equal } => {
                let arguments = arguments()?;
                let [left, right, message @ ..] = &arguments[..] else { return Err(too_few()) };
                let (left, right, probe) =
                    (self.boxed(left), self.boxed(right), self.certain_probe("PartialEq", span));
                self.report(ReportStyle::Comparison { equal, left, right, probe }, call, message)
            }
            Known::Assert { debug: true } | Known::AssertComparison { debug: true, .. } => {
                let always = syn::Ident::new(name.to_string().trim_start_matches("debug_"), span);
                let checked = parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { ::core::#always!(#tokens); });
                return Ok(self.expr(&checked, Want::Nothing));
            }
            Known::Matches => return Ok(self.value(&matches_as_match.parse2(tokens.clone())?)),
            Known::Dbg => {
                let printing = self.dbg_as_prints(call, &arguments()?);
                return Ok(self.value(&printing));
            }
            Known::AboutSource | Known::Cfg | Known::GpuFnPtr => {
                return Ok(self.constant(&parse_quote_spanned!(span=> #call), false));
            }
            known @ (Known::GpuFor | Known::GpuReduce | Known::GpuScan) => {
                self.nested(known, call, &arguments()?)?
            }
            Known::Gpu => {
                return Err(syn::Error::new_spanned(&call.path, "inside GPU code a plain chain will do"));
            }
            Known::GpuClosure => {
                return Err(syn::Error::new_spanned(&call.path, "inside GPU code a plain closure will do"));
            }
            Known::Format | Known::Vec => {
                return Err(syn::Error::new_spanned(call, super::call::NO_ALLOCATION));
            }
            _ => return Err(no_macros()),
        };
        Ok(Expr::new(kind, span))
    }

    /// What std's `dbg!` expands to.
    fn dbg_as_prints(&mut self, call: &syn::Macro, arguments: &[syn::Expr]) -> syn::Expr {
        let span = call.path.to_token_stream().into_iter().next().expect("a path has a token").span();
        let place = quote_spanned!(span=> ::core::file!(), ::core::line!(), ::core::column!());
        let each = arguments.iter().enumerate().map(|(position, argument)| {
            let (value, spelling) = (self.temporary("shown"), spelling_of(call, position));
            parse_quote_spanned!(span=> match (#argument) {
                #value => {
                    ::std::eprintln!("[{}:{}:{}] {} = {:#?}", #place, #spelling, &#value);
                    #value
                }
            })
        });
        match <[syn::Expr; 1]>::try_from(Vec::from_iter(each)) {
            Ok([only]) => only,
            Err(all) if all.is_empty() => parse_quote_spanned!(span=> ::std::eprintln!("[{}:{}:{}]", #place)),
            Err(all) => parse_quote_spanned!(span=> (#(#all),*)),
        }
    }

    /// `if !condition { panic!(..) }`
    fn assertion(&mut self, call: &syn::Macro, (condition, message): (&syn::Expr, &[syn::Expr])) -> Kind {
        let span = last_name(&call.path).span();
        let style = if message.is_empty() {
            ReportStyle::Assertion(condition.to_token_stream())
        } else {
            ReportStyle::Panic
        };
        let failed =
            Kind::Unary { op: parse_quote_spanned!(span=> !), operand: self.boxed(condition), probe: None };
        let panic = syn::Macro { path: parse_quote_spanned!(span=> ::core::panic), ..call.clone() };
        let panic = Expr::new(self.report(style, &panic, message), span);
        let then = Block { statements: vec![Statement::Expr(Box::new(panic))], tail: None, span };
        let branches = vec![Branch { condition: Expr::new(failed, span), then, span }];
        Kind::If { branches, otherwise: None, slot: None }
    }

    fn report(&mut self, style: ReportStyle, call: &syn::Macro, message: &[syn::Expr]) -> Kind {
        let mut given: Vec<(Option<syn::Ident>, syn::Expr)> = Vec::new();
        for argument in message.iter().skip(1) {
            given.push(match argument {
                syn::Expr::Assign(named) => {
                    (syn::parse2(named.left.to_token_stream()).ok(), (*named.right).clone())
                }
                positional => (None, positional.clone()),
            });
        }
        if let Some(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(format), .. })) =
            message.first().map(bare)
        {
            for name in format::captured_names(format) {
                if !given.iter().filter_map(|(known, _)| known.as_ref()).any(|it| same_spelling(it, &name)) {
                    given.push((Some(name.clone()), parse_quote_spanned!(format.span()=> #name)));
                }
            }
        }
        let arguments = given.into_iter().map(|(name, value)| {
            let value = match is_source_text(&value) {
                true => FormatValue::Text(value),
                false => FormatValue::Sent(self.value(&value), self.slot()),
            };
            FormatArgument { name, value }
        });
        let (arguments, format) = (arguments.collect(), message.first().cloned());
        Kind::Report(Box::new(Report {
            id: self.fresh_id(),
            style,
            path: call.path.clone(),
            format,
            arguments,
        }))
    }
}

fn matches_as_match(input: ParseStream<'_>) -> syn::Result<syn::Expr> {
    let subject: syn::Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
    let guard =
        input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<syn::Expr>()).transpose()?.into_iter();
    input.parse::<Option<Token![,]>>()?;
    Ok(
        parse_quote_spanned!(first_span(&subject)=> match (#subject) { #pattern #(if #guard)* => true, _ => false }),
    )
}
