//! Finds what an expression does with each variable that it names.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprMethodCall, Ident, Item, Lit, Local, Macro, Pat, Stmt, Type};

use super::macros::{Arguments, Kind, LocalMacros};
use super::tokens;
use crate::expand::invocation;
use crate::syntax::hygiene::certainly_same_name;
use crate::syntax::operators::{assignment, is_assigning, is_comparison, is_lazy};
use crate::syntax::patterns::{self, bound_names};
use crate::syntax::places::{Place, PlaceExpr, is_subslice};
use crate::syntax::scopes::Scopes;
use crate::syntax::std_methods::{self, Fact};
use crate::syntax::{asks_length, asks_size, atomics, bare, last_name};

/// The macros of `log` and `tracing`, which are `macro_rules!`.
const LOGGING: &[&str] = &["debug", "error", "info", "log", "trace", "warn"];

/// What one mention does with its place.
#[derive(Clone, PartialEq, Eq)]
pub enum Action {
    /// `a.len()`, `a.nrows()` and the like.
    Measure,
    /// `a[k].len()`.
    MeasureItem,
    /// The value of `a[k]`.
    Peek,
    /// `a[k] = x` and the like.
    Poke,
    /// A shared borrow.
    Read,
    /// The receiver of a method.
    Method(String),
    /// A move, a mutable borrow, or whatever else may be one.
    Change,
    /// The whole of a statement `a = x`.
    Assign,
    /// The place's address is taken.
    Address,
    /// A loop reads or writes it.
    Capture { written: bool, indexed: bool, received: bool },
}

/// One occurrence of a place in the code.
pub struct Mention {
    pub place: Place,
    pub action: Action,
    /// It is outside every block, arm and lazy operand of the expression. Those get setup code of their own.
    pub direct: bool,
    /// The method whose receiver is the place itself, if that is called now.
    pub method: Option<Ident>,
    /// Set if it only indexes the place, in code that the rewriter reaches.
    pub part: Option<Part>,
}

/// How a mention uses what it indexes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// It calls a method on what may be an element, which may be of any type.
    Receiver,
    /// It takes a reference to what may be an element, which may become a pointer to the whole array.
    Reference,
    Other,
}

#[derive(Default)]
pub struct Mentions {
    pub list: Vec<Mention>,
    /// There is a direct `.await`.
    pub awaits: bool,
    /// There is a direct use of a macro that we know nothing of.
    pub unknown_macro: bool,
    /// That macro may be a procedural one, which can name a variable that is not among its tokens.
    pub may_make_names: bool,
}

/// What the surroundings do with an expression.
#[derive(Clone, Copy)]
pub enum Use<'a> {
    Value,
    /// A shared borrow that ends at once, as for a comparison.
    Glance,
    Borrow,
    Change,
    Address,
    Receiver(&'a ExprMethodCall),
    /// A statement drops the value.
    Discard,
}

impl Use<'_> {
    pub fn matched_by<'p>(patterns: impl IntoIterator<Item = &'p Pat>) -> Self {
        if patterns::borrow(patterns).is_some() { Self::Change } else { Self::Value }
    }
}

/// The mentions of variables from outside `expr`.
pub fn of(expr: &Expr, usage: Use, macros: &LocalMacros) -> Mentions {
    let state = State { direct: true, ..State::default() };
    let mut finder = Finder { found: Mentions::default(), macros, bound: Scopes::default(), state };
    finder.expr(expr, usage);
    finder.found
}

struct Finder<'a> {
    found: Mentions,
    macros: &'a LocalMacros,
    /// The variables that the expression itself binds.
    bound: Scopes<()>,
    state: State,
}

#[derive(Clone, Copy, Default)]
struct State {
    direct: bool,
    /// In code that is not rewritten along with the expression, such as a closure.
    sealed: bool,
    /// In a `move` closure, which takes the variables that it names.
    moves: bool,
    /// In a closure or async block, which does not run now.
    deferred: bool,
    /// In the target of a destructuring assignment.
    assigned: bool,
}

impl Finder<'_> {
    fn add(&mut self, place: Place, action: Action) {
        // In doubt a name counts as a mention, since to miss one could lose what a loop wrote.
        let is_bound = |name| self.bound.namesakes(name).any(|it| certainly_same_name(&it.name, name));
        if place.lone_root().is_some_and(is_bound) {
            return;
        }
        let (place, action) = match action {
            Action::Address => (place, action),
            _ if self.state.moves => (place.whole(), Action::Change),
            _ if self.state.assigned => (place, Action::Change),
            Action::Measure | Action::Peek | Action::Capture { written: false, received: false, .. }
                if self.state.sealed =>
            {
                (place, Action::Read)
            }
            Action::Poke | Action::Capture { .. } if self.state.sealed => (place, Action::Change),
            _ => (place, action),
        };
        self.found.list.push(Mention { place, action, direct: self.state.direct, method: None, part: None });
    }

    fn add_part(&mut self, place: &Place, action: Action, part: Part) {
        let (before, State { sealed, assigned, .. }) = (self.found.list.len(), self.state);
        self.add(place.clone(), action);
        self.found.list[before..].iter_mut().for_each(|it| it.part = (!sealed && !assigned).then_some(part));
    }

    fn within(&mut self, state: State, search: impl FnOnce(&mut Self)) {
        let (outer, mark) = (std::mem::replace(&mut self.state, state), self.bound.mark());
        search(self);
        self.state = outer;
        self.bound.close(mark);
    }

    fn bind(&mut self, pattern: &Pat) {
        bound_names(pattern).into_iter().for_each(|name| self.bound.bind(name, ()));
    }

    fn nested(&mut self, search: impl FnOnce(&mut Self)) {
        self.within(State { direct: self.state.direct && self.state.sealed, ..self.state }, search);
    }

    fn deferred(&mut self, moves: bool, search: impl FnOnce(&mut Self)) {
        self.within(
            State { sealed: true, deferred: true, moves: moves || self.state.moves, ..self.state },
            search,
        );
    }

    fn expr(&mut self, expr: &Expr, usage: Use) {
        if let Some(place) = Place::of(expr) {
            let (before, is_called) = (self.found.list.len(), !self.state.deferred && !self.state.assigned);
            self.add(place, usage.of_whole());
            if let (Use::Receiver(call), Some(added), true) =
                (usage, self.found.list.get_mut(before), is_called)
            {
                added.method = Some(call.method.clone());
            }
        } else if let Some(indexed) = PlaceExpr::indexed(expr) {
            let action = match usage {
                Use::Value | Use::Discard | Use::Glance if indexed.may_be_element() => Action::Peek,
                Use::Receiver(call)
                    if indexed.may_be_element()
                        && (std_methods::is_pure(&call.method) || atomics::is_call(call)) =>
                {
                    Action::Peek
                }
                Use::Value | Use::Discard => Action::Read,
                Use::Receiver(call) if asks_length(call) && indexed.steps.len() == 1 => Action::MeasureItem,
                Use::Receiver(call) if asks_length(call) => Action::Read,
                _ => usage.of_whole(),
            };
            let part = match usage {
                Use::Receiver(_) if matches!(action, Action::Method(_)) && !is_subslice(expr) => {
                    Part::Receiver
                }
                Use::Borrow | Use::Change if indexed.may_be_element() => Part::Reference,
                _ => Part::Other,
            };
            self.add_part(&indexed.place, action, part);
            indexed.subscripts().for_each(|subscript| self.visit_expr(subscript));
        } else {
            self.operation(bare(expr), usage);
        }
    }

    fn operation(&mut self, expr: &Expr, usage: Use) {
        match expr {
            Expr::Assign(assign) => self.assignment(expr, &assign.left, &assign.right),
            Expr::Binary(binary) => match binary.op {
                op if is_assigning(&op) => self.assignment(expr, &binary.left, &binary.right),
                op if is_lazy(&op) && !matches!(*binary.right, Expr::Let(_)) => {
                    self.visit_expr(&binary.left);
                    self.nested(|finder| finder.visit_expr(&binary.right));
                }
                op if is_comparison(&op) => {
                    self.expr(&binary.left, Use::Glance);
                    self.expr(&binary.right, Use::Glance);
                }
                _ => visit::visit_expr(self, expr),
            },
            Expr::Reference(reference) => match usage {
                Use::Address => self.expr(&reference.expr, usage),
                _ if reference.mutability.is_some() => self.expr(&reference.expr, Use::Change),
                _ => self.expr(&reference.expr, Use::Borrow),
            },
            Expr::RawAddr(address) => self.expr(&address.expr, Use::Address),
            Expr::Cast(cast) if matches!(*cast.ty, Type::Ptr(_)) => self.expr(&cast.expr, Use::Address),
            Expr::MethodCall(call) => {
                // A call of std's `clamp`, say, would be useless as a statement, so this is a user's and may write.
                let acts = matches!(usage, Use::Discard)
                    && std_methods::is_pure(&call.method)
                    && call.method != "unwrap";
                self.expr(&call.receiver, if acts { Use::Change } else { Use::Receiver(call) });
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Call(call) => {
                self.expr(&call.func, Use::Change);
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            // An element's own `DerefMut` may be called.
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => {
                self.expr(&unary.expr, Use::Change)
            }
            Expr::Await(inner) => {
                self.found.awaits |= self.state.direct && !self.state.deferred;
                self.visit_expr(&inner.base);
            }
            _ => self.control(expr),
        }
    }

    fn control(&mut self, expr: &Expr) {
        match expr {
            Expr::Let(binding) => {
                self.expr(&binding.expr, Use::matched_by([&*binding.pat]));
                self.bind(&binding.pat);
            }
            Expr::If(branch) => {
                self.within(self.state, |finder| {
                    finder.visit_expr(&branch.cond);
                    finder.visit_block(&branch.then_branch);
                });
                if let Some((_, otherwise)) = &branch.else_branch {
                    self.nested(|finder| finder.visit_expr(otherwise));
                }
            }
            Expr::While(_) => self.nested(|finder| visit::visit_expr(finder, expr)),
            Expr::ForLoop(each) => {
                self.visit_expr(&each.expr);
                self.nested(|finder| {
                    finder.bind(&each.pat);
                    finder.visit_block(&each.body);
                });
            }
            Expr::Match(choice) => {
                self.expr(&choice.expr, Use::matched_by(choice.arms.iter().map(|arm| &arm.pat)));
                for arm in &choice.arms {
                    self.nested(|finder| {
                        finder.bind(&arm.pat);
                        visit::visit_arm(finder, arm);
                    });
                }
            }
            Expr::Closure(closure) => self.deferred(closure.capture.is_some(), |finder| {
                closure.inputs.iter().for_each(|parameter| finder.bind(parameter));
                finder.visit_expr(&closure.body);
            }),
            Expr::Async(block) => {
                self.deferred(block.capture.is_some(), |finder| finder.visit_block(&block.block))
            }
            Expr::Lit(_) | Expr::Const(_) => {}
            Expr::Verbatim(tokens) => self.unknown(tokens),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn assignment(&mut self, whole: &Expr, target: &Expr, value: &Expr) {
        self.visit_expr(value);
        match PlaceExpr::indexed(target) {
            Some(indexed) if is_poke(whole) => {
                self.add_part(&indexed.place, Action::Poke, Part::Other);
                indexed.subscripts().for_each(|subscript| self.visit_expr(subscript));
            }
            Some(_) => self.expr(target, Use::Change),
            None => self.within(State { assigned: true, ..self.state }, |finder| finder.visit_expr(target)),
        }
    }

    fn arguments(&mut self, mac: &Macro, kind: Kind, arguments: &[Expr]) {
        for (position, argument) in arguments.iter().enumerate() {
            match (kind, bare(argument)) {
                (Kind::Loop, Expr::Closure(_)) => {}
                (Kind::Address, _) => self.expr(argument, Use::Address),
                (Kind::Loop | Kind::Values | Kind::Quoting { borrows: false }, _) => {
                    self.visit_expr(argument)
                }
                (Kind::Format { writes: true, .. }, _) if position == 0 => self.expr(argument, Use::Change),
                (_, Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. })) => {
                    tokens::names_in_format(&text.token())
                        .into_iter()
                        .for_each(|(p, action)| self.add(p, action));
                }
                (_, Expr::Assign(named)) => self.expr(&named.right, Use::Glance),
                _ => self.expr(argument, Use::Glance),
            }
        }
        if kind != Kind::Loop {
            return;
        }
        let Some(captures) = invocation::captures(mac) else {
            let closures = arguments.iter().filter(|argument| matches!(bare(argument), Expr::Closure(_)));
            return closures.for_each(|closure| self.visit_expr(closure));
        };
        for capture in captures {
            let action = match capture.on_host {
                true => Action::Change,
                false => Action::Capture {
                    written: capture.written,
                    indexed: capture.indexed,
                    received: capture.received,
                },
            };
            Place::of(&capture.place).into_iter().for_each(|place| self.add(place, action.clone()));
        }
    }

    /// Finds what may be mentions in tokens of unknown syntax, and in the local macros that they may call.
    fn search_tokens(&mut self, code: &TokenStream) {
        let words = tokens::words(code);
        self.found.awaits |=
            self.state.direct && !self.state.deferred && words.iter().any(|word| word == "await");
        self.found.unknown_macro |= self.state.direct && tokens::calls_macro(code.clone());
        let definitions = self.macros.definitions_if_named(&words);
        for (place, action) in tokens::places_in(quote!(#code; #definitions)) {
            self.add(place, action);
        }
    }

    fn unknown(&mut self, tokens: &TokenStream) {
        self.found.unknown_macro |= self.state.direct;
        self.search_tokens(tokens);
    }
}

impl<'ast> Visit<'ast> for Finder<'_> {
    fn visit_expr(&mut self, expr: &'ast Expr) {
        self.expr(expr, Use::Value);
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.nested(|finder| block.stmts.iter().for_each(|statement: &Stmt| finder.visit_stmt(statement)));
    }

    fn visit_stmt(&mut self, statement: &'ast Stmt) {
        match statement {
            Stmt::Expr(expr, Some(_)) => self.expr(expr, Use::Discard),
            _ => visit::visit_stmt(self, statement),
        }
    }

    fn visit_local(&mut self, local: &'ast Local) {
        if let Some(init) = &local.init {
            self.expr(&init.expr, Use::matched_by([&local.pat]));
            init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
        }
        self.bind(&local.pat);
    }

    fn visit_macro(&mut self, mac: &'ast Macro) {
        let kind = self.macros.kind(mac);
        let arguments =
            (!matches!(kind, Kind::Harmless | Kind::Unknown)).then(|| Arguments::of(mac)).flatten();
        // The rewriter does not look inside these macros, and so would miss a jump in one.
        let is_jump = |word: &String| word == "break" || word == "continue";
        let is_closed = arguments.is_none() || matches!(kind, Kind::Quoting { .. });
        self.found.unknown_macro |=
            is_closed && self.state.direct && tokens::words(&mac.tokens).iter().any(is_jump);
        match (kind, arguments) {
            (Kind::Unknown, _) => {
                let is_plain =
                    self.macros.define(mac) || LOGGING.iter().any(|name| last_name(&mac.path) == name);
                self.found.may_make_names |= self.state.direct && !is_plain;
                let (name, tokens) = (self.macros.define(mac).then_some(&mac.path), &mac.tokens);
                self.unknown(&quote!(#name; #tokens));
            }
            (_, None) => self.search_tokens(&mac.tokens),
            (_, Some(arguments)) => {
                let sealed = self.state.sealed || matches!(kind, Kind::Quoting { .. });
                self.within(State { sealed, ..self.state }, |finder| {
                    finder.arguments(mac, kind, &arguments.list)
                });
            }
        }
    }

    fn visit_item(&mut self, _: &'ast Item) {}

    fn visit_type(&mut self, _: &'ast Type) {}

    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}
}

impl Use<'_> {
    fn of_whole(self) -> Action {
        match self {
            Self::Value | Self::Discard | Self::Change => Action::Change,
            Self::Glance | Self::Borrow => Action::Read,
            Self::Address => Action::Address,
            Self::Receiver(call) if asks_size(call) => Action::Measure,
            Self::Receiver(call) if std_methods::has(&call.method, Fact::Address) => Action::Address,
            Self::Receiver(call) => Action::Method(call.method.to_string()),
        }
    }
}

/// Whether `expr` assigns within one element, and means the same if its value is evaluated first.
pub fn is_poke(expr: &Expr) -> bool {
    let Some((target, value)) = assignment(expr) else { return false };
    let Some(indexed) = PlaceExpr::indexed(target) else { return false };
    let names_array = |subscript: &Expr| tokens::words(subscript).contains(&indexed.place.name);
    let inner_is_simple = indexed.subscripts().skip(1).all(|inner| is_pure(inner) && !names_array(inner));
    // `+=` evaluates its right side first for primitives, and last for other types.
    let value_words = tokens::words(value);
    let commutes = |subscript: &Expr| {
        is_pure(subscript)
            && (is_pure(value) || !tokens::words(subscript).iter().any(|word| value_words.contains(word)))
    };
    indexed.may_be_element()
        && inner_is_simple
        && (matches!(expr, Expr::Assign(_)) || indexed.subscripts().all(commutes))
}

/// Whether evaluating `expr` changes nothing, as far as tokens can tell.
pub fn is_pure(expr: &Expr) -> bool {
    crate::syntax::is_pure(expr, |call| std_methods::is_pure(&call.method) || asks_length(call))
}
