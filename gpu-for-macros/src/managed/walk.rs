//! Walks a body in the order that it runs, keeping track of scopes and of control flow.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Block, Expr, ExprMacro, ExprMatch, Label, Lifetime, Local, Pat, Stmt};

use super::flow::{Event, Flow, NodeId};
use super::macros::{self, Kind};
use super::mentions::{Access, Use};
use super::plan::{self, Guard, Survey};
use super::scopes::Scopes;
use super::unit::Unit;
use super::{Context, emit};
use crate::syntax::hygiene::same_spelling;
use crate::syntax::leading_attributes;
use crate::syntax::patterns::bound_names;
use crate::syntax::scopes::Mark;

/// A function, closure or async block. Each has guards of its own.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub context: &'a Context<'a>,
    pub is_async: bool,
    pub is_unsafe: bool,
}

impl Region<'_> {
    pub fn manage(self, body: &mut Block, scopes: Scopes) {
        if !macros::may_contain_loop(body) {
            return;
        }
        let mut first = Walker::new(self, None, scopes.clone());
        first.block(&mut body.clone());
        let guards = plan::guards(&first.survey, &first.flow, self.context);
        Walker::new(self, Some(&guards), scopes).block(body);
    }
}

pub struct Walker<'a> {
    pub region: Region<'a>,
    /// `None` in the first walk.
    pub guards: Option<&'a [Guard]>,
    /// The guards whose variables are in scope.
    pub declared: Vec<&'a Guard>,
    pub scopes: Scopes,
    pub flow: Flow,
    pub survey: Survey,
    pub unit: Unit,
    targets: Vec<Target>,
    times_let_go: usize,
}

/// A loop or labelled block.
struct Target {
    label: Option<Lifetime>,
    /// `None` for a block.
    start: Option<NodeId>,
    end: NodeId,
}

/// Statements to run before an expression.
pub type Prelude = Vec<TokenStream>;

impl<'a> Walker<'a> {
    fn new(region: Region<'a>, guards: Option<&'a [Guard]>, scopes: Scopes) -> Self {
        let (flow, survey, unit) = (Flow::new(), Survey::default(), Unit::default());
        Self {
            region,
            guards,
            declared: Vec::new(),
            scopes,
            flow,
            survey,
            unit,
            targets: Vec::new(),
            times_let_go: 0,
        }
    }

    fn block(&mut self, block: &mut Block) {
        let (mark, declared) = (self.scopes.mark(), self.declared.len());
        // Any of a run of conditional statements may be the block's value, so no `let` can follow one.
        let mut declare_at = 0;
        for mut statement in std::mem::take(&mut block.stmts) {
            let cfg = cfg_attributes(&statement);
            let is_let = matches!(statement, Stmt::Local(_));
            let start =
                self.flow.step(vec![if cfg.is_empty() { Event::Statement } else { Event::Unknown(None) }]);
            self.scopes.statements.push(start);

            let mut prelude = self.let_go(start);
            let declarations = self.declare(start, matches!(block.stmts.last(), Some(Stmt::Local(_))));
            block.stmts.splice(declare_at..declare_at, declarations.into_iter().map(emit::statement));
            prelude.extend(self.statement(&mut statement, cfg.is_empty()));
            if !cfg.is_empty() {
                let end = self.flow.step(Vec::new());
                self.flow.resume(start);
                self.flow.go_to(end);
            }

            let conditions = if is_let { &[] } else { &cfg[..] };
            block
                .stmts
                .extend(prelude.into_iter().map(|code| emit::statement(quote!(#(#conditions)* { #code }))));
            block.stmts.push(statement);
            if conditions.is_empty() {
                declare_at = block.stmts.len();
            }
            self.scopes.statements.pop();
        }
        self.scopes.close(mark);
        self.declared.truncate(declared);
    }

    /// Declares the guards that this statement is the first to take.
    fn declare(&mut self, statement: NodeId, follows_let: bool) -> Prelude {
        let mut declarations = Vec::new();
        for guard in self.guards.into_iter().flatten() {
            let is_declared = self.declared.iter().any(|other| other.number == guard.number);
            if !is_declared && guard.statements.contains(&statement) {
                self.declared.push(guard);
                declarations.push(guard.declare());
            } else if is_declared && follows_let && self.may_borrow_younger(guard, statement) {
                declarations.push(guard.declare_again(statement));
            }
        }
        declarations
    }

    /// Whether the array is a reference of this block that is later pointed at something else.
    fn may_borrow_younger(&self, guard: &Guard, statement: NodeId) -> bool {
        let named = self.scopes.resolve(&guard.array.place);
        let in_own_block = named.is(&guard.array) && named.statement == Some(statement);
        in_own_block
            && !guard.array.hints.is_vec
            && guard.assignments.last().is_some_and(|&last| last >= statement)
    }

    /// Ends the borrows of arrays that are not mentioned again, since another name for one may be.
    ///
    /// To the borrow checker even an empty guard keeps alive whatever its array was borrowed from. So
    /// a guard variable has a value only where its array is observed.
    fn let_go(&mut self, node: NodeId) -> Prelude {
        let idle = || self.declared.iter().copied().filter(|guard| !guard.facts.needed[node]);
        let (resting, over): (Vec<_>, Vec<_>) = idle().partition(|guard| guard.facts.observed[node]);
        let over = over.into_iter().filter(|guard| guard.facts.was_observed[node]);
        let mut prelude: Prelude = over.map(Guard::retire).collect();
        if !resting.is_empty() && (!prelude.is_empty() || idle().any(|guard| guard.facts.was_needed[node])) {
            prelude.push(emit::release_together(&resting));
        }
        self.times_let_go += prelude.len();
        prelude
    }

    fn statement(&mut self, statement: &mut Stmt, certain: bool) -> Prelude {
        match statement {
            Stmt::Local(local) => self.local(local, certain),
            Stmt::Expr(expr, None) => self.expression(expr, Use::Value),
            Stmt::Expr(expr, Some(_)) => self.expression(expr, Use::Discard),
            Stmt::Item(_) => Vec::new(),
            Stmt::Macro(call) => {
                let mut expr = Expr::Macro(ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() });
                let prelude = self.expression(&mut expr, Use::Value);
                if self.region.context.macros.kind(&call.mac) == Kind::Unknown {
                    let mark = self.scopes.mark();
                    self.may_have_bound(call.mac.tokens.clone());
                    self.scopes.settle_since(mark, false);
                }
                if let Expr::Macro(rewritten) = expr {
                    call.mac = rewritten.mac;
                }
                prelude
            }
        }
    }

    fn local(&mut self, local: &mut Local, certain: bool) -> Prelude {
        let value = local.init.as_ref().map(|init| (*init.expr).clone());
        let mut prelude = Vec::new();
        if let Some(init) = &mut local.init {
            prelude = self.expression(&mut init.expr, Use::matched_by([&local.pat]));
            if let Some((_, otherwise)) = &mut init.diverge {
                let matched = self.flow.current();
                self.nested(otherwise);
                self.flow.resume(matched);
            }
        }
        if !certain {
            // Under `#[cfg]` the name may go on meaning the old variable, which then has a new guard.
            let names = bound_names(&local.pat);
            let hidden = |guard: &&&Guard| names.iter().any(|it| same_spelling(it, &guard.array.place.root));
            prelude.extend(self.declared.iter().filter(hidden).map(|guard| guard.release()));
        }
        let mark = self.bind(&local.pat, value.as_ref());
        self.scopes.settle_since(mark, certain);
        prelude
    }

    /// A macro in place of a statement or pattern may declare a variable of any name that it is given.
    fn may_have_bound(&mut self, tokens: TokenStream) {
        for (place, access) in macros::places_in(tokens) {
            if access == Access::Change && place.is_root() && place.name != "self" {
                self.scopes.bind_again(&place.root);
            }
        }
    }

    /// Returns the mark from before.
    pub fn bind(&mut self, pat: &Pat, value: Option<&Expr>) -> Mark {
        let mark = self.scopes.mark();
        self.scopes.bind(pat, value);
        if macros::calls_macro(pat.to_token_stream()) {
            self.flow.step(vec![Event::Unknown(None)]);
            self.may_have_bound(pat.to_token_stream());
        }
        self.flow.step(self.scopes.bound_since(mark).into_iter().map(Event::Bind).collect());
        mark
    }

    /// An expression that a prelude can be put before.
    fn expression(&mut self, expr: &mut Expr, usage: Use) -> Prelude {
        if !is_control(expr) {
            return self.whole_unit(expr, usage);
        }
        let (sweep, let_go_before) = (self.sweep(expr), self.times_let_go);
        let prelude = self.control(expr, true);
        if let Some(sweep) = sweep.filter(|_| self.times_let_go == let_go_before) {
            *expr = emit::unless_empty(&sweep.guards, expr, &sweep.as_written);
        }
        prelude
    }

    /// An expression that only runs sometimes. It becomes a block if it needs a prelude.
    pub fn nested(&mut self, expr: &mut Expr) {
        emit::as_block(expr, |block| self.block(block));
    }

    /// Walks a branch, loop or block. Unless it `stands_alone`, its head belongs to the enclosing unit.
    pub fn control(&mut self, expr: &mut Expr, stands_alone: bool) -> Prelude {
        let mark = self.scopes.mark();
        let end = self.flow.label();
        let mut prelude = Vec::new();
        match expr {
            Expr::If(branch) => {
                prelude = self.head(&mut branch.cond, Use::Value, stands_alone);
                let fork = self.flow.current();
                self.body(&mut branch.then_branch, mark);
                self.flow.may_go_to(end);
                self.flow.resume(fork);
                branch.else_branch.iter_mut().for_each(|(_, otherwise)| self.nested(otherwise));
            }
            Expr::Match(choice) => {
                let usage = Use::matched_by(choice.arms.iter().map(|arm| &arm.pat));
                prelude = self.head(&mut choice.expr, usage, stands_alone);
                self.arms(choice, end);
            }
            Expr::ForLoop(each) => {
                let values = (*each.expr).clone();
                prelude = self.head(&mut each.expr, Use::Value, stands_alone);
                self.repeat(each.label.as_ref(), end, |walker| {
                    walker.flow.may_go_to(end);
                    walker.bind(&each.pat, Some(&values).filter(|values| matches!(values, Expr::Range(_))));
                    walker.body(&mut each.body, mark);
                });
            }
            Expr::While(repeat) => {
                let mut each_time = Vec::new();
                self.repeat(repeat.label.as_ref(), end, |walker| {
                    let start = walker.flow.step(vec![Event::Statement]);
                    each_time = walker.let_go(start);
                    each_time.extend(walker.whole_unit(&mut repeat.cond, Use::Value));
                    walker.flow.may_go_to(end);
                    walker.body(&mut repeat.body, mark);
                });
                if !each_time.is_empty() {
                    *expr = emit::while_with_prelude(repeat, &each_time);
                }
            }
            Expr::Loop(repeat) => {
                self.repeat(repeat.label.as_ref(), end, |walker| walker.block(&mut repeat.body))
            }
            Expr::Block(block) => {
                self.targets.push(Target { label: name_of(block.label.as_ref()), start: None, end });
                self.block(&mut block.block);
                self.targets.pop();
            }
            Expr::Unsafe(block) => {
                let outer = std::mem::replace(&mut self.region.is_unsafe, true);
                self.block(&mut block.block);
                self.region.is_unsafe = outer;
            }
            _ => unreachable!("checked by `is_control`"),
        }
        self.flow.go_to(end);
        prelude
    }

    fn head(&mut self, head: &mut Expr, usage: Use, stands_alone: bool) -> Prelude {
        if stands_alone {
            return self.whole_unit(head, usage);
        }
        self.part_of_unit(head);
        Vec::new()
    }

    /// A block with which the variables bound since `mark` end.
    fn body(&mut self, body: &mut Block, mark: Mark) {
        self.scopes.open_since(mark);
        self.block(body);
        self.scopes.close(mark);
    }

    fn arms(&mut self, choice: &mut ExprMatch, end: NodeId) {
        for arm in &mut choice.arms {
            let (next_arm, mark) = (self.flow.label(), self.scopes.mark());
            self.flow.may_go_to(next_arm);
            if let Pat::Guard(guarded) = &mut arm.pat {
                self.bind(&guarded.pat, None);
                self.match_guard(&mut guarded.guard);
                self.flow.may_go_to(next_arm);
            } else {
                self.bind(&arm.pat, None);
            }
            self.scopes.open_since(mark);
            self.nested(&mut arm.body);
            self.scopes.close(mark);
            self.flow.may_go_to(end);
            self.flow.resume(next_arm);
        }
        self.flow.diverge();
    }

    fn match_guard(&mut self, condition: &mut Expr) {
        if !binds(condition) {
            return self.nested(condition);
        }
        let prelude = self.whole_unit(condition, Use::Value);
        if !prelude.is_empty() {
            *condition = emit::chain_with_prelude(condition, &prelude);
        }
    }

    fn repeat(&mut self, label: Option<&Label>, end: NodeId, body: impl FnOnce(&mut Self)) {
        let start = self.flow.step(Vec::new());
        self.targets.push(Target { label: name_of(label), start: Some(start), end });
        body(self);
        self.targets.pop();
        self.flow.may_go_to(start);
        self.flow.diverge();
    }

    /// Follows a `break`, or a `continue` if `to_start`.
    pub fn jump(&mut self, label: Option<&Lifetime>, to_start: bool) {
        let mut candidates = self.targets.iter().rev().filter(|target| match label {
            Some(label) => target.label.as_ref().is_some_and(|it| same_spelling(&it.ident, &label.ident)),
            None => target.start.is_some(),
        });
        // In a macro's output a label may mean any of the loops that have its name.
        let targets: Vec<_> =
            if label.is_some() { candidates.collect() } else { Vec::from_iter(candidates.next()) };
        for target in targets {
            self.flow.may_go_to(target.start.filter(|_| to_start).unwrap_or(target.end));
        }
        self.flow.diverge();
    }
}

pub fn is_control(expr: &Expr) -> bool {
    use Expr::*;
    matches!(expr, If(_) | Match(_) | ForLoop(_) | While(_) | Loop(_) | Block(_) | Unsafe(_))
}

/// Whether a condition is a `let`, or a chain with one.
fn binds(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(chain) => binds(&chain.left) || binds(&chain.right),
        _ => matches!(condition, Expr::Let(_)),
    }
}

fn name_of(label: Option<&Label>) -> Option<Lifetime> {
    label.map(|label| label.name.clone())
}

fn cfg_attributes(statement: &Stmt) -> Vec<Attribute> {
    let mut attrs = leading_attributes(statement);
    attrs.retain(|attr| attr.path().is_ident("cfg"));
    attrs
}
