//! The macros that GPU code can use.

use quote::{ToTokens, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Token, parse_quote_spanned};

use super::self_update::operation;
use super::{Lowerer, Want, callback};
use crate::ir::*;
use crate::syntax::{bare, first_span, last_name, reversed};

pub const NO_MACROS: &str = "GPU code is translated before macros inside it are expanded, so it can use only std's \
    `assert!`, `panic!`, `println!`, `matches!` and their kin; make this one a `#[gpu_fn]`";

/// std's macros that give a constant about the source.
const ABOUT_SOURCE: &[&str] = &["column", "concat", "file", "line", "module_path", "stringify"];

/// The operation, if a combine closure is exactly `|a, b| a + b` or one of its kin.
pub fn plain_combine(closure: &syn::ExprClosure) -> Option<Accumulation> {
    let mut body = bare(&closure.body).clone();
    let (which, operands) = match &mut body {
        syn::Expr::Binary(syn::ExprBinary { op: syn::BinOp::And(_), left, right, .. }) => {
            (Accumulation::And, [&mut **left, &mut **right])
        }
        syn::Expr::Binary(syn::ExprBinary { op: syn::BinOp::Or(_), left, right, .. }) => {
            (Accumulation::Or, [&mut **left, &mut **right])
        }
        other => operation(other).filter(|(it, _)| it.family() == *it && *it != Accumulation::Custom)?,
    };
    let untyped = |pattern: &syn::Pat| {
        if let syn::Pat::Type(it) = pattern { it.pat.to_token_stream() } else { pattern.to_token_stream() }
    };
    let mut parameters: Vec<String> = closure.inputs.iter().map(|it| untyped(it).to_string()).collect();
    let mut operands = operands.map(|operand| bare(operand).to_token_stream().to_string());
    parameters.sort();
    operands.sort();
    (parameters == operands && operands[0] != operands[1]).then_some(which)
}

/// The names that a format string takes from its surroundings, as in `{x}` and `{:width$}`.
fn names_in(format: &str) -> Vec<String> {
    let unescaped = format.replace("{{", "");
    let specs = unescaped.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let is_name = |c: char| c == '_' || c.is_alphanumeric();
    let names = specs.flat_map(|spec| {
        let (argument, options) = spec.split_once(':').unwrap_or((spec, ""));
        let counts = options
            .match_indices('$')
            .filter_map(move |(end, _)| options[..end].rsplit(|c| !is_name(c)).next());
        [argument.trim()].into_iter().chain(counts.map(|name| name.trim_start_matches('0')))
    });
    names
        .filter(|name| syn::parse_str::<syn::Ident>(name).is_ok() || *name == "self")
        .map(String::from)
        .collect()
}

/// Whether an argument of a message depends on the source alone, so that the device need not send it.
fn is_source_text(argument: &syn::Expr) -> bool {
    match bare(argument) {
        syn::Expr::Lit(literal) => matches!(literal.lit, syn::Lit::Str(_)),
        syn::Expr::Macro(call) => ABOUT_SOURCE.iter().any(|name| last_name(&call.mac.path) == name),
        // What `spelling_of` writes.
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
        let arguments =
            || call.parse_body_with(Punctuated::<syn::Expr, Token![,]>::parse_terminated).map(Vec::from_iter);
        let too_few = || syn::Error::new_spanned(call, format!("`{name}!` needs more arguments"));
        let kind = match name.to_string().as_str() {
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                self.report(ReportStyle::Panic, call, &arguments()?)
            }
            "print" | "println" | "eprint" | "eprintln" => {
                self.unit.prints = true;
                self.report(ReportStyle::Print, call, &arguments()?)
            }
            "assert" => self.assertion(call, arguments()?.split_first().ok_or_else(too_few)?),
            which @ ("assert_eq" | "assert_ne") => {
                let arguments = arguments()?;
                let [left, right, message @ ..] = &arguments[..] else { return Err(too_few()) };
                let (left, right, probe) =
                    (self.boxed(left), self.boxed(right), self.certain_probe("PartialEq", span));
                self.report(
                    ReportStyle::Comparison { equal: which == "assert_eq", left, right, probe },
                    call,
                    message,
                )
            }
            which @ ("debug_assert" | "debug_assert_eq" | "debug_assert_ne") => {
                let always = syn::Ident::new(which.trim_start_matches("debug_"), span);
                let checked = parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { ::core::#always!(#tokens); });
                return Ok(self.expr(&checked, Want::Nothing));
            }
            "matches" => return Ok(self.value(&matches_as_match.parse2(tokens.clone())?)),
            "dbg" => {
                let printing = self.dbg_as_prints(call, &arguments()?);
                return Ok(self.value(&printing));
            }
            known if known == "cfg" || known == "gpu_fn_ptr" || ABOUT_SOURCE.contains(&known) => {
                return Ok(self.constant(&parse_quote_spanned!(span=> #call), false));
            }
            "gpu_reduce" => self.nested_reduce(call, &arguments()?)?,
            "gpu_for" | "gpu_scan" => {
                let message = "only `gpu_reduce!` can be nested in GPU code; write a plain `for`, or loop over two ranges: `gpu_for!((0..h, 0..w), |y, x| ..)`";
                return Err(syn::Error::new_spanned(&call.path, message));
            }
            "gpu_closure" => {
                return Err(syn::Error::new_spanned(&call.path, "inside GPU code a plain closure will do"));
            }
            "vec" | "format" => return Err(syn::Error::new_spanned(call, super::call::NO_ALLOCATION)),
            _ => return Err(syn::Error::new_spanned(&call.path, NO_MACROS)),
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
        Kind::If { condition: Box::new(Expr::new(failed, span)), then, otherwise: None, slot: None }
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
            for name in names_in(&format.value()) {
                let name = syn::Ident::new(&name, format.span());
                if given.iter().all(|(known, _)| known.as_ref() != Some(&name)) {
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

    fn nested_reduce(&mut self, call: &syn::Macro, arguments: &[syn::Expr]) -> syn::Result<Kind> {
        let [range, identity, value, combine] = arguments else {
            return Err(syn::Error::new_spanned(
                call,
                "write `gpu_reduce!(range, identity, |i| value, |a, b| combine)`",
            ));
        };
        let bounds = reversed(range).unwrap_or(bare(range));
        if !matches!(bounds, syn::Expr::Range(syn::ExprRange { start: Some(_), end: Some(_), .. })) {
            let message =
                "a nested `gpu_reduce!` runs over one range, written `a..b`, `a..=b` or `(a..b).rev()`";
            return Err(syn::Error::new_spanned(range, message));
        }
        let closure = |expr: &syn::Expr, arity| {
            if let syn::Expr::Closure(it) = bare(expr) { it.clone() } else { callback(expr, arity) }
        };
        let combine = closure(combine, 2);
        self.unit.loops = true;
        Ok(Kind::NestedReduce(Box::new(NestedReduce {
            id: self.fresh_id(),
            range: self.value(range),
            identity: self.value(identity),
            value: self.closure_over(&closure(value, 1), 1, Want::Value),
            combine: self.closure(&combine, Want::Value),
            plain: plain_combine(&combine),
        })))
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
