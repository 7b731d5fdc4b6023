//! The code that works the guards.
//!
//! Generated tokens have the macro's context, which keeps lints quiet, at the position of the user's
//! tokens, which keeps errors there. What replaces an expression starts and ends with the user's own
//! spans, so that a panic around it names the user's line.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprBlock, ExprIndex, ExprMacro, ExprMethodCall, ExprWhile, Ident, Stmt};

use super::flow::NodeId;
use super::plan::Guard;
use crate::syntax::bare_mut;
use crate::syntax::hygiene::generated;
use crate::syntax::operators::assignment_mut;
use crate::syntax::places::{Place, first_index_mut};

/// `quote!` with the macro's context, at the position of `$at`.
macro_rules! code {
    ($at:expr => $($tokens:tt)*) => { quote_spanned!(generated($at)=> $($tokens)*) };
}

impl Guard {
    pub fn declare(&self) -> TokenStream {
        let (guard, empty) = (self.name(), empty_guard());
        code!(guard.span() => let mut #guard = #empty;)
    }

    /// Makes the guard younger than every variable so far, so that it is dropped before them.
    pub fn declare_again(&self, node: NodeId) -> TokenStream {
        let guard = self.name();
        if self.facts.observed[node] {
            code!(guard.span() => let mut #guard = #guard;)
        } else if self.facts.was_observed[node] {
            self.retire().into_iter().chain(self.declare()).collect()
        } else {
            self.declare()
        }
    }

    pub fn release(&self) -> TokenStream {
        let guard = self.name();
        code!(guard.span() => #guard = #guard.release();)
    }

    /// Like [`Self::release`], and leaves the variable without a value.
    pub fn release_for_good(&self) -> TokenStream {
        let guard = self.name();
        code!(guard.span() => #guard.release();)
    }

    /// Empties the guard as dropping it would, whether or not the variable has a value.
    pub fn renew(&self) -> TokenStream {
        let (guard, empty) = (self.name(), empty_guard());
        code!(guard.span() => #guard = #empty;)
    }

    /// Lets go of an array that is no longer observed, and leaves the variable without a value.
    pub fn retire(&self) -> TokenStream {
        self.renew().into_iter().chain(self.release_for_good()).collect()
    }

    /// Lets go of an array that is not mentioned after `node`.
    pub fn finish(&self, node: NodeId) -> TokenStream {
        if self.facts.observed[node] { self.release() } else { self.retire() }
    }

    pub fn flush(&self) -> TokenStream {
        let guard = self.name();
        code!(guard.span() => #guard.flush();)
    }

    /// Brings the array home under a shared borrow, keeping the device's copy.
    pub fn share(&self) -> TokenStream {
        self.share_as(&self.array.place)
    }

    fn share_as(&self, place: &Place) -> TokenStream {
        let (guard, array, rt) = (self.name_at(place), &place.expr, resident());
        code!(array.span() =>
            let __copy = #guard.detach();
            #guard = #rt::Borrowed::new(&#array).share(__copy);
        )
    }

    /// The place from which a loop reads the array.
    pub fn read(&self, place: &Place) -> Expr {
        let (guard, array, rt) = (self.name_at(place), &place.expr, resident());
        let mut borrow = code!(array.span() => {
            let __copy = #guard.detach();
            let __array = #rt::Borrowed::new(&#array);
            #guard = __array.hold(__copy);
            __array
        });
        if self.written {
            borrow =
                code!(array.span() => if !#guard.is_exclusive() #borrow else { #rt::Borrowed::by_guard() });
        }
        Expr::Verbatim(code!(array.span() => (*{
            let __array = #borrow;
            __array.read(&#guard)
        }.place())))
    }

    /// The place to which a loop writes the array.
    pub fn write(&self, place: &Place) -> Expr {
        let (guard, hold) = (self.name_at(place), self.hold_mut(place, &code!(place.expr.span() => __copy)));
        Expr::Verbatim(code!(place.expr.span() => ({
            let __unheld = if !#guard.is_exclusive() {
                let __copy = #guard.detach();
                let (__guard, __unheld) = #hold;
                #guard = __guard;
                __unheld
            } else {
                ::core::option::Option::None
            };
            #guard.write(__unheld)
        })))
    }

    fn hold_mut(&self, place: &Place, copy: &TokenStream) -> TokenStream {
        let (array, rt, whole) = (operand(&place.expr), resident(), whole());
        let is_local = self.array.hints.ends_here && place.is_root();
        code!(array.span() => {
            let __ownership = #rt::Borrowed::new(&#array).ownership(#is_local);
            #copy.hold_mut(__ownership, &mut #array[#whole])
        })
    }

    /// Sends `a.len()`, `a.is_empty()` or `a[k]` through the guard, and then runs `finish`.
    pub fn peek(&self, expr: &mut Expr, finish: Option<TokenStream>) {
        match expr {
            Expr::Index(index) => self.peek_element(index, finish),
            Expr::MethodCall(call) => *expr = self.peek_length(call, finish),
            _ => unreachable!("not a peek"),
        }
    }

    fn peek_length(&self, call: &ExprMethodCall, finish: Option<TokenStream>) -> Expr {
        let place = Place::of(&call.receiver).expect("a peek is at a place");
        let (guard, share, rt) = (self.name_at(&place), self.share_as(&place), resident());
        let (array, at, is_own) = (&place.expr, call.receiver.span(), is_own(call));
        let method = Ident::new(&call.method.to_string(), generated(call.method.span()));
        let value = code!(at => {
            let __seen = if !#is_own {
                #guard = #guard.release();
                #call
            } else if !#guard.is_exclusive() {
                #share
                #rt::Borrowed::new(&#array).length().#method()
            } else {
                #rt::Length::of(&mut #guard).#method()
            };
            #finish
            __seen
        });
        spanning(at, call.paren_token.span.close(), &value)
    }

    fn peek_element(&self, index: &mut ExprIndex, finish: Option<TokenStream>) {
        let place = Place::of(&index.expr).expect("a peek is at a place");
        let (guard, share, at) = (self.name_at(&place), self.share_as(&place), index.expr.span());
        let locate = locate(&std::mem::replace(&mut index.index, Expr::Verbatim(whole())));
        let subscript = Box::new(Expr::Verbatim(code!(at => __index)));
        let element = ExprIndex { attrs: Vec::new(), index: subscript, ..index.clone() };
        let value = code!(at => {
            #locate
            if !__at.is_held(&mut #guard) { #share __at.copy(&#element) } else { __at.read(&mut #guard) }
        });
        *index.expr = parenthesised(at, &code!(at => { let __seen = #value; #finish __seen }));
    }

    /// Sends an assignment to an element through the guard.
    pub fn poke(&self, expr: &Expr) -> Expr {
        let mut assignment = expr.clone();
        let (target, value) = assignment_mut(&mut assignment).expect("a poke is an assignment");
        let at = target.span();
        let is_whole_element =
            matches!(bare_mut(target), Expr::Index(index) if Place::of(&index.expr).is_some());
        // It has the user's context, for the sake of the assignment's span.
        let name = Ident::new("__value", value.span());
        let value = std::mem::replace(value, Expr::Verbatim(quote!(#name)));

        let mut element = first_index_mut(target).clone();
        let locate = locate(&std::mem::replace(&mut element.index, Expr::Verbatim(code!(at => __index))));
        let place = Place::of(&element.expr).expect("a poke is at a place");
        let (guard, array, rt) = (self.name_at(&place), &place.expr, resident());
        let replaces = is_whole_element && matches!(expr, Expr::Assign(_));
        let assign_to = |changed: TokenStream| {
            let mut assignment = assignment.clone();
            let index = first_index_mut(assignment_mut(&mut assignment).expect("a poke is an assignment").0);
            (*index.expr, *index.index) = (parenthesised(at, &changed), Expr::Verbatim(whole()));
            quote!(#assignment)
        };

        let on_host = assign_to(code!(at => __at.change(&mut __copy, &mut #element)));
        let on_host = code!(at => {
            let mut __copy = #guard.detach();
            #on_host;
            #guard = #rt::Borrowed::new(&#array).share(__copy);
        });
        let on_device = if !self.written {
            code!(at => {})
        } else {
            let change = assign_to(code!(at => __element));
            code!(at => {
                let mut __element = __at.edit(&mut #guard, #replaces);
                #change;
                __at.put_back(&mut #guard, __element);
            })
        };
        block(code!(at =>
            let #name = #value;
            #locate
            if !__at.is_held(&mut #guard) #on_host else #on_device
        ))
    }

    /// A statement `array.fill(x)`. The array's own `fill` replaces every element without looking.
    pub fn overwrite(&self, statement: &Expr) -> Expr {
        let Expr::MethodCall(call) = statement else { unreachable!("not a `fill`") };
        let guard = self.name_at(&Place::of(&call.receiver).expect("it fills a place"));
        let is_own = is_own(call);
        block(code!(statement.span() =>
            #guard = if #is_own { #guard.abandon() } else { #guard.release() };
            #statement
        ))
    }

    /// A statement `drop(array)`.
    pub fn drop_array(&self, statement: &Expr) -> Expr {
        let guard = self.name_at(&super::special::dropped(statement).expect("it drops"));
        let (check, statement) = checked_call(statement, "drop");
        block(code!(guard.span() =>
            #check
            if __is_std { ::core::mem::drop(#guard) } else { #guard.release(); }
            #statement
        ))
    }

    fn name(&self) -> Ident {
        self.name_with(self.array.declared.as_ref().map(Ident::span))
    }

    /// The guard shares the hygiene of its variable, so if we have confused two variables of one name
    /// from different macros, the function does not compile.
    fn name_at(&self, place: &Place) -> Ident {
        self.name_with(self.array.declared.as_ref().map(|_| place.root.span()))
    }

    fn name_with(&self, span: Option<Span>) -> Ident {
        format_ident!("__resident_{}", self.number, span = span.unwrap_or_else(Span::mixed_site))
    }
}

/// Releases guards so that for a moment none has a value, since their arrays may share a loan.
pub fn release_together(guards: &[&Guard]) -> TokenStream {
    guards
        .iter()
        .map(|guard| guard.release_for_good())
        .chain(guards.iter().map(|guard| guard.renew()))
        .collect()
}

/// An assignment to a place, after which the guards within it start afresh.
pub fn renewing(assignment: &Expr, guards: &[&Guard]) -> Expr {
    let renewals = guards.iter().map(|guard| guard.renew());
    block(code!(assignment.span() => #assignment; #(#renewals)*))
}

/// A statement that permutes arrays, with their device copies following. Each move is to a guard, at
/// a place, from another guard.
pub fn exchange(statement: &Expr, moves: &[(&Guard, Place, &Guard)]) -> Expr {
    let (at, rt) = (statement.span(), resident());
    let (check, statement) = checked_call(statement, "swap");
    let copy_of = |guard: &Guard| {
        let name = format_ident!("__copy_{}", guard.number, span = generated(at));
        quote!(#name)
    };
    let detach = moves.iter().map(|(guard, place, _)| {
        let (name, copy) = (guard.name_at(place), copy_of(guard));
        code!(at => let #copy = #name.detach_for_move(__is_std);)
    });
    let attach = moves.iter().map(|(guard, place, source)| {
        let (name, array, copy) = (guard.name_at(place), &place.expr, copy_of(source));
        if guard.written {
            let hold = guard.hold_mut(place, &copy);
            code!(at => #name = #hold.0;)
        } else {
            code!(at => #name = #rt::Borrowed::new(&#array).share(#copy);)
        }
    });
    block(code!(at => #check #(#detach)* let __result = #statement; #(#attach)* __result))
}

/// A statement `new = old` that moves an array, with its device copy following.
pub fn handover(statement: &Expr, new: (&Guard, &Place), old: (&Guard, &Place)) -> Expr {
    let (at, rt) = (statement.span(), resident());
    let (name, array, old_name) = (new.0.name_at(new.1), &new.1.expr, old.0.name_at(old.1));
    let take = if new.0.written {
        let hold = new.0.hold_mut(new.1, &code!(at => __copy));
        code!(at => #hold.0)
    } else {
        code!(at => #rt::Borrowed::new(&#array).share(__copy))
    };
    let retire = new.0.retire();
    block(code!(at => #retire let __copy = #old_name.detach_for_move(true); #statement; #name = #take;))
}

/// Code that sets `__is_std` unless the statement calls some other function than `mem::name`, and
/// the statement to follow it.
fn checked_call(statement: &Expr, name: &str) -> (TokenStream, Expr) {
    let (at, rt) = (statement.span(), resident());
    let Expr::Call(call) = statement else { return (code!(at => let __is_std = true;), statement.clone()) };
    let (function, mut call) = (&call.func, call.clone());
    let variable = Ident::new("__function", function.span());
    *call.func = Expr::Verbatim(quote!(#variable));
    (
        code!(at => let #variable = #function; let __is_std = #rt::is_from_mem(&#variable, #name);),
        Expr::Call(call),
    )
}

/// Whether a call of `len`, `is_empty` or `fill` is of the array's own method. `managed::lookup` says how.
fn is_own(call: &ExprMethodCall) -> TokenStream {
    let (array, at, runtime, rt) =
        (&call.receiver, call.receiver.span(), crate::syntax::runtime_path(), resident());
    let method = Ident::new(&call.method.to_string(), generated(call.method.span()));
    let (before, after, last, argument, closure) = match call.args.first() {
        None => ("before_length", "AfterLength", "LastLength", None, code!(at => let _ = #array.#method();)),
        Some(_) => ("before_fill", "AfterFill", "LastFill", Some(code!(at => __argument)), quote!()),
    };
    let [before, after, last] = [before, after, last].map(|name| Ident::new(name, generated(at)));
    // The argument takes its type from the user's call.
    let declare = call
        .args
        .first()
        .map(|value| code!(at => let #argument = #value; let _ = #array.#method(#argument);));
    code!(at => ({
        let (__result, __closure) = (#runtime::link::Slot::NEW, #runtime::link::Slot::NEW);
        #[allow(unreachable_code)]
        if false {
            #runtime::link::never();
            #declare
            let __start = #rt::Borrowed::new(&#array).start_lookup();
            let __found = { use #rt::lookup::#after as _; __start.#before().#method(#argument) };
            let __start = #rt::lookup::Found(__found).go_on_from(__start);
            let _ = __result.tie({ use #rt::lookup::#last as _; __start.#method(#argument) });
            let _ = __closure.tie(|| { #closure });
        }
        #rt::lookup::is_own(__result, __closure)
    }))
}

/// Runs `rewritten` if any of the guards holds an array, and otherwise the code as it was written.
pub fn unless_empty(guards: &[&Guard], rewritten: &Expr, as_written: &Expr) -> Expr {
    let (names, release) = (guards.iter().map(|guard| guard.name()), release_together(guards));
    block(code!(as_written.span() => if #(#names.is_empty())&&* { #release #as_written } else { #rewritten }))
}

/// A loop that is used as a value, and then some statements.
pub fn followed_by(call: &ExprMacro, statements: &[TokenStream]) -> Expr {
    let (start, end) = (call.mac.path.span(), call.mac.delimiter.span().close());
    spanning(start, end, &code!(start => { let __result = #call; #(#statements)* __result }))
}

/// A value whose first and last tokens have these spans.
fn spanning(start: Span, end: Span, value: &TokenStream) -> Expr {
    let tuple = quote_spanned!(start=> (#value,));
    Expr::Verbatim(quote_spanned!(end=> #tuple.0))
}

pub fn while_with_prelude(repeat: &ExprWhile, prelude: &[TokenStream]) -> Expr {
    let ExprWhile { attrs, label, while_token, cond, body } = repeat;
    let if_token = quote_spanned!(while_token.span=> if);
    let test = Expr::Verbatim(code!(while_token.span => #if_token #cond #body else { break }));
    let body = block_of(code!(while_token.span => #(#prelude)* #test));
    let loop_token = syn::Token![loop](generated(while_token.span));
    Expr::Loop(syn::ExprLoop { attrs: attrs.clone(), label: label.clone(), loop_token, body })
}

/// A match guard that binds names, and so cannot go in a block.
pub fn chain_with_prelude(condition: &Expr, prelude: &[TokenStream]) -> Expr {
    Expr::Verbatim(code!(condition.span() => ({ #(#prelude)* true }) && #condition))
}

/// Lets `edit` treat an expression as a block, which it becomes if it gains statements.
pub fn as_block(expr: &mut Expr, edit: impl FnOnce(&mut Block)) {
    if let Expr::Block(ExprBlock { label: None, block, .. }) = expr {
        return edit(block);
    }
    let expr = bare_mut(expr);
    let brace_token = syn::token::Brace(generated(expr.span()));
    let mut block =
        Block { brace_token, stmts: vec![Stmt::Expr(std::mem::replace(expr, Expr::PLACEHOLDER), None)] };
    edit(&mut block);
    *expr = match &mut block.stmts[..] {
        [Stmt::Expr(only, None)] => std::mem::replace(only, Expr::PLACEHOLDER),
        _ => Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block }),
    };
}

pub fn statement(code: TokenStream) -> Stmt {
    Stmt::Item(syn::Item::Verbatim(code))
}

fn block(code: TokenStream) -> Expr {
    Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block: block_of(code) })
}

fn block_of(code: TokenStream) -> Block {
    Block { brace_token: syn::token::Brace(generated(code.span())), stmts: vec![statement(code)] }
}

fn parenthesised(span: Span, code: &TokenStream) -> Expr {
    Expr::Verbatim(quote_spanned!(span=> (#code)))
}

/// A place that can be indexed.
fn operand(place: &Expr) -> TokenStream {
    if matches!(place, Expr::Unary(_)) { code!(place.span() => (#place)) } else { quote!(#place) }
}

fn locate(subscript: &Expr) -> TokenStream {
    let rt = resident();
    code!(subscript.span() => let __index = #subscript; let __at = #rt::Subscript(&__index).locate();)
}

fn empty_guard() -> TokenStream {
    let rt = resident();
    // SAFETY: each guard belongs to one place, and the user's code cannot name it.
    quote!(unsafe { #rt::Guard::new() })
}

fn resident() -> TokenStream {
    let runtime = crate::syntax::runtime_path();
    quote!(#runtime::managed)
}

fn whole() -> TokenStream {
    let runtime = crate::syntax::runtime_path();
    quote!(#runtime::capture::Whole)
}
