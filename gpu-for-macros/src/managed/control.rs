//! Follows branches, loops and jumps, adding their edges to the control-flow graph.

use syn::{Block, Expr, ExprMatch, Label, Lifetime, Pat};

use super::emit;
use super::flow::{Event, NodeId};
use super::mentions::Use;
use super::rewriter::{Rewriter, Setup};
use crate::syntax::hygiene::same_spelling;
use crate::syntax::scopes::Mark;

/// A loop or labelled block.
pub struct Target {
    label: Option<Lifetime>,
    /// `None` for a block.
    start: Option<NodeId>,
    end: NodeId,
}

impl Rewriter<'_> {
    /// Rewrites a branch, loop or block. Unless it `stands_alone`, its head (the condition, the scrutinee or
    /// the iterator) is a part of the enclosing full expression.
    pub fn control(&mut self, expr: &mut Expr, stands_alone: bool) -> Setup {
        let mark = self.variables.mark();
        let end = self.flow.label();
        let mut setup = Vec::new();
        match expr {
            Expr::If(branch) => {
                setup = self.head(&mut branch.cond, Use::Value, stands_alone);
                let fork = self.flow.current();
                self.body(&mut branch.then_branch, mark);
                self.flow.may_go_to(end);
                self.flow.resume(fork);
                branch.else_branch.iter_mut().for_each(|(_, otherwise)| self.nested(otherwise));
            }
            Expr::Match(choice) => {
                let usage = Use::matched_by(choice.arms.iter().map(|arm| &arm.pat));
                setup = self.head(&mut choice.expr, usage, stands_alone);
                self.arms(choice, end);
            }
            Expr::ForLoop(each) => {
                let values = (*each.expr).clone();
                setup = self.head(&mut each.expr, Use::Value, stands_alone);
                self.repeat(each.label.as_ref(), end, |this| {
                    this.flow.may_go_to(end);
                    this.bind(&each.pat, Some(&values).filter(|values| matches!(values, Expr::Range(_))));
                    this.body(&mut each.body, mark);
                });
            }
            Expr::While(repeat) => {
                let mut each_time = Vec::new();
                self.repeat(repeat.label.as_ref(), end, |this| {
                    let start = this.flow.step(vec![Event::Statement]);
                    each_time = this.release_unneeded(start);
                    each_time.extend(this.full_expr(&mut repeat.cond, Use::Value));
                    this.flow.may_go_to(end);
                    this.body(&mut repeat.body, mark);
                });
                if !each_time.is_empty() {
                    *expr = emit::while_with_setup(repeat, &each_time);
                }
            }
            Expr::Loop(repeat) => {
                self.repeat(repeat.label.as_ref(), end, |this| this.block(&mut repeat.body))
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
        setup
    }

    fn head(&mut self, head: &mut Expr, usage: Use, stands_alone: bool) -> Setup {
        if stands_alone {
            return self.full_expr(head, usage);
        }
        self.subexpr(head);
        Vec::new()
    }

    /// Rewrites a block, at whose end the variables bound since `mark` are dropped.
    fn body(&mut self, body: &mut Block, mark: Mark) {
        self.variables.open_since(mark);
        self.block(body);
        self.variables.close(mark);
    }

    fn arms(&mut self, choice: &mut ExprMatch, end: NodeId) {
        for arm in &mut choice.arms {
            let (next_arm, mark) = (self.flow.label(), self.variables.mark());
            self.flow.may_go_to(next_arm);
            if let Pat::Guard(guarded) = &mut arm.pat {
                self.bind(&guarded.pat, None);
                self.match_guard(&mut guarded.guard);
                self.flow.may_go_to(next_arm);
            } else {
                self.bind(&arm.pat, None);
            }
            self.variables.open_since(mark);
            self.nested(&mut arm.body);
            self.variables.close(mark);
            self.flow.may_go_to(end);
            self.flow.resume(next_arm);
        }
        self.flow.diverge();
    }

    fn match_guard(&mut self, condition: &mut Expr) {
        if !binds(condition) {
            return self.nested(condition);
        }
        let setup = self.full_expr(condition, Use::Value);
        if !setup.is_empty() {
            *condition = emit::chain_with_setup(condition, &setup);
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
