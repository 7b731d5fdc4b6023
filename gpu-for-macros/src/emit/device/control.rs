//! Blocks, branches and loops. C++ has none of them as expressions, so each delivers its value to a destination.

use super::code::{Code, Form, Precedence};
use super::sequence::Keep;
use super::{Diverged, Flow, Line, Role, Writer};
use crate::ir::*;

/// C++ nests each `else` in the one before, and its compilers limit nesting.
const LONGEST_CHAIN: usize = 32;

#[derive(Clone)]
pub enum Destination {
    Discard,
    Assign(String),
    Return,
}

/// How to leave a loop or a labelled block. Its labels are made when a jump needs them.
pub struct Exit {
    destination: Destination,
    broken: bool,
    break_label: Option<String>,
    continue_label: Option<String>,
}

/// One test on the way into a branch.
enum Link<'a> {
    Test(&'a Expr),
    Matches(&'a PatternKind, String),
}

enum Body<'a> {
    Block(&'a Block),
    Expr(&'a Expr),
}

/// A branch with no links is taken if none before it was.
struct Choice<'a> {
    links: Vec<Link<'a>>,
    body: Body<'a>,
}

impl Writer<'_> {
    pub(super) fn control_value(&mut self, expr: &Expr) -> Flow<Code> {
        if let Kind::Block { block, target: None, .. } = &expr.kind {
            block.statements.iter().try_for_each(|statement| self.statement(statement))?;
            let Some(tail) = &block.tail else { return Ok(Code::unit()) };
            // A block gives a copy, where C++ would give the place.
            let value = self.value(tail)?;
            return Ok(if tail.is_place() { Code::call("copy_of", &[value]) } else { value });
        }
        let Some(slot) = result_type(expr) else {
            return self.write_to(expr, &Destination::Discard).map(|()| Code::unit());
        };
        let (ty, name) = (self.ty(slot), self.namer.variable("value"));
        self.emit(format!("{ty} {name};"));
        self.write_to(expr, &Destination::Assign(name.clone())).map(|()| Code::name(name))
    }

    pub(super) fn write_to(&mut self, expr: &Expr, destination: &Destination) -> Flow<()> {
        if let Some(value) = self
            .evaluated
            .get(&std::ptr::from_ref(expr))
            .filter(|_| self.phases.spine.contains(&std::ptr::from_ref(expr)))
        {
            return self.deliver(value.clone(), destination);
        } else if self.is_led(expr) {
            return self.led(expr, destination);
        }
        let is_branching = matches!(
            expr.kind,
            Kind::If { .. }
                | Kind::Match { .. }
                | Kind::For { .. }
                | Kind::While { .. }
                | Kind::Block { target: Some(_), .. }
        );
        // With no type of its own it gives `()`, and a lambda with none must return in one place.
        let infers_result = matches!(destination, Destination::Return) && self.frame.result.is_none();
        if is_branching
            && !matches!(destination, Destination::Discard)
            && (result_type(expr).is_none() || infers_result)
        {
            let value = self.control_value(expr)?;
            return self.deliver(value, destination);
        }
        match &expr.kind {
            Kind::Block { block, target: None, .. } => self.block(block, destination),
            Kind::Block { block, target: Some(target), .. } => {
                let (body, flow, exit) =
                    self.targeted(target, destination, |this| this.block(block, destination));
                self.emit_block("", body, "");
                self.leave(&exit).or(flow)
            }
            Kind::If { branches, otherwise, .. } => {
                self.branches(&if_choices(branches, otherwise.as_deref()), false, destination)
            }
            Kind::Match { subject, arms, .. } => {
                let subject =
                    self.written(arms.iter().any(|arm| arm.pattern.borrows_mutably())).subject(subject)?;
                let branches: Vec<_> = arms.iter().map(|arm| arm_choice(arm, &subject)).collect();
                self.branches(&branches, true, destination)
            }
            Kind::For { .. } | Kind::While { .. } => self.any_loop(expr, destination),
            Kind::Break(target, value) => {
                let destination = self.frame.exits[&target.id].destination.clone();
                self.write_or_unit(value.as_deref(), &destination)?;
                Err(self.jump(target, "break"))
            }
            Kind::Continue(target) => Err(self.jump(target, "continue")),
            Kind::Return(value) => {
                self.write_or_unit(value.as_deref(), &Destination::Return)?;
                self.emit("return;");
                Err(Diverged)
            }
            _ => {
                let value = self.value(expr)?;
                self.deliver(value, destination)
            }
        }
    }

    fn write_or_unit(&mut self, expr: Option<&Expr>, destination: &Destination) -> Flow<()> {
        match expr {
            Some(expr) => self.write_to(expr, destination),
            None => self.deliver(Code::unit(), destination),
        }
    }

    pub(super) fn deliver(&mut self, value: Code, destination: &Destination) -> Flow<()> {
        let is_unit = value.form == Form::Unit;
        match destination {
            Destination::Return if !self.frame.returns_nothing => {
                // A function can end in a call that never returns, and so in no value.
                let text =
                    if is_unit && self.frame.result.is_some() { "{}".into() } else { value.to_string() };
                let coerced = self.frame.result.as_ref().filter(|_| self.frame.returns_mutably && !is_unit);
                let text = coerced.map_or(text.clone(), |ty| format!("reborrow<{ty}>({text})"));
                self.emit_at(format!("return {text};"), value.panics);
                return Err(Diverged);
            }
            Destination::Assign(name) if !is_unit => self.emit_at(format!("{name} = {value};"), value.panics),
            // The cast keeps `T0(x) * y` from being read as a declaration.
            _ if value.has_effects() => {
                self.emit_at(format!("(void){};", value.within(Precedence::Prefix)), value.panics)
            }
            _ => {}
        }
        Ok(())
    }

    /// Names are unique, so a block needs no braces of its own.
    pub(super) fn block(&mut self, block: &Block, destination: &Destination) -> Flow<()> {
        block.statements.iter().try_for_each(|statement| self.statement(statement))?;
        self.write_or_unit(block.tail.as_deref(), destination)
    }

    fn statement(&mut self, statement: &Statement) -> Flow<()> {
        match statement {
            Statement::Items(_) => Ok(()),
            Statement::Expr(expr) => self.write_to(expr, &Destination::Discard),
            Statement::Let(it) => self.let_statement(it),
        }
    }

    fn let_statement(&mut self, it: &Let) -> Flow<()> {
        let Some(value) = &it.value else {
            for &(local, slot) in &it.declared {
                let ty = self.ty(slot);
                if self.is_shared(local) {
                    self.declare_shared(local, &format!("{ty}()"));
                } else {
                    let name = self.declare(local);
                    self.emit(format!("{ty} {name};"));
                }
            }
            return Ok(());
        };
        if let Some(named) =
            it.named_values().filter(|all| all.iter().any(|&(local, _)| self.is_shared(local)))
        {
            return named.into_iter().try_for_each(|(local, value)| self.let_in_phases(it, local, value));
        }
        let annotation = it.slot;
        if let (Some(local), Some(slot)) = (it.pattern.name(), result_type(value)) {
            let (ty, name) = (self.ty(annotation.unwrap_or(slot)), self.declare(local));
            self.emit(format!("{ty} {name};"));
            return self.write_to(value, &Destination::Assign(name));
        }
        let subject = if self.is_led(value) {
            self.led_subject(value, annotation)?
        } else if annotation.is_some() || it.pattern.name().is_some() {
            let code = self.value(value)?;
            // A reference to a part of a temporary keeps the whole alive.
            let code =
                if matches!(value.kind, Kind::Borrow { .. }) { self.name_temporaries(code) } else { code };
            let ty = annotation.map_or("auto".into(), |slot| self.ty(slot));
            let is_reborrow = it.ty.as_ref().is_some_and(crate::ir::walk::is_mutable_reference);
            let code = if is_reborrow { Code::call(format_args!("reborrow<{ty}>"), &[code]) } else { code };
            let name = if let Some(local) = it.pattern.name() {
                self.declare(local)
            } else {
                self.namer.variable("subject")
            };
            self.emit_at(format!("{ty} {name} = {code};"), code.panics);
            name
        } else {
            self.written(it.pattern.borrows_mutably()).subject(value)?
        };
        if let Some(otherwise) = &it.otherwise
            && let Some(test) = self.whole_test(&it.pattern.kind, &subject)
        {
            let (body, _) = self.scope(|this| this.write_to(otherwise, &Destination::Discard));
            self.emit_if(format_args!("!{}", test.within(Precedence::Postfix)), None, body);
        }
        if it.pattern.name().is_none() {
            self.bind(&it.pattern.kind, &subject);
        }
        Ok(())
    }

    /// The name of a place that patterns can look at more than once.
    fn subject(&mut self, expr: &Expr) -> Flow<String> {
        if self.is_led(expr) {
            return self.led_subject(expr, None);
        }
        let code = self.value(expr)?;
        let keep = if expr.is_place() { Keep::Place } else { Keep::Value };
        let name = if matches!(expr.kind, Kind::Local(_)) { code } else { self.save(code, keep, "subject") };
        Ok(name.to_string())
    }

    /// Writes the branches in turn. One that must test after binding falls through to the rest.
    fn branches(&mut self, branches: &[Choice<'_>], exhaustive: bool, destination: &Destination) -> Flow<()> {
        if branches.len() > LONGEST_CHAIN {
            return self.separate_branches(branches, exhaustive, destination);
        }
        let Some((branch, rest)) = branches.split_first() else {
            return if exhaustive { Err(Diverged) } else { Ok(()) };
        };
        let body = |this: &mut Self| this.branch_body(branch, destination);
        match &branch.links[..] {
            [] => body(self),
            [Link::Matches(pattern, subject)] if exhaustive && rest.is_empty() => {
                self.bind(pattern, subject);
                body(self)
            }
            link @ [_] => {
                let flow = self.when(link, &body)?;
                let (otherwise, rest_flow) = self.scope(|this| this.branches(rest, exhaustive, destination));
                self.emit_else(otherwise);
                flow.or(rest_flow)
            }
            links => {
                let label = (!rest.is_empty()).then(|| self.namer.lasting("done"));
                let jumping = |this: &mut Self| {
                    body(this).map(|()| label.iter().for_each(|label| this.emit(format!("goto {label};"))))
                };
                let flow = self.when(links, &jumping)?;
                let (otherwise, rest_flow) = self.scope(|this| this.branches(rest, exhaustive, destination));
                if let Some(label) = label {
                    self.emit_block("", otherwise, "");
                    self.emit(format!("{label}:;"));
                }
                flow.or(rest_flow)
            }
        }
    }

    /// The same, as one statement after another, each of which jumps past the rest.
    fn separate_branches(
        &mut self,
        branches: &[Choice<'_>],
        exhaustive: bool,
        destination: &Destination,
    ) -> Flow<()> {
        let (label, mut flow) = (self.namer.lasting("done"), Err(Diverged));
        for (k, branch) in branches.iter().enumerate() {
            let is_last = k + 1 == branches.len();
            let jumping = |this: &mut Self| {
                this.branch_body(branch, destination).map(|()| this.emit(format!("goto {label};")))
            };
            let (lines, reached) = self.scope(|this| match is_last {
                true => Ok(this.branches(&branches[k..], exhaustive, destination)),
                false => this.when(&branch.links, &jumping),
            });
            // The braces keep a jump from passing a declaration.
            match lines.first() {
                Some(first) if first.role == Role::OpensIf && !is_last => self.lines.extend(lines),
                _ => self.emit_block("", lines, ""),
            }
            let Ok(own) = reached else { break };
            flow = flow.or(own);
        }
        flow.map(|()| self.emit(format!("{label}:;")))
    }

    fn branch_body(&mut self, branch: &Choice<'_>, destination: &Destination) -> Flow<()> {
        match branch.body {
            Body::Block(block) => self.block(block, destination),
            Body::Expr(expr) => self.write_to(expr, destination),
        }
    }

    /// Continues the `if` that was just closed.
    fn emit_else(&mut self, mut lines: Vec<Line>) {
        let is_one_statement =
            lines.iter().filter(|line| line.depth == 0).skip(1).all(|line| line.role == Role::ClosesBlock);
        let Some(first) = lines.first_mut() else { return };
        self.lines.pop();
        let start = self.lines.len();
        if is_one_statement && first.role == Role::OpensIf {
            first.text.insert_str(0, "} else ");
            self.lines.extend(lines);
        } else {
            self.emit_block("} else", lines, "");
        }
        self.lines[start].role = Role::ClosesBlock;
    }

    /// Writes `if (..) { .. }` for each link, around `body`. It gives the body's flow.
    fn when(&mut self, links: &[Link<'_>], body: &dyn Fn(&mut Self) -> Flow<()>) -> Flow<Flow<()>> {
        let Some((link, rest)) = links.split_first() else { return Ok(body(self)) };
        let (test, binding) = match link {
            Link::Test(Expr { kind: Kind::Let(pattern, subject), .. }) => {
                let subject = self.written(pattern.borrows_mutably()).subject(subject)?;
                (self.whole_test(&pattern.kind, &subject), Some((&pattern.kind, subject)))
            }
            Link::Test(condition) => (Some(self.value(condition)?), None),
            Link::Matches(pattern, subject) => {
                (self.whole_test(pattern, subject), Some((*pattern, subject.clone())))
            }
        };
        let (lines, flow) = self.scope(|this| {
            binding.iter().for_each(|(pattern, subject)| this.bind(pattern, subject));
            this.when(rest, body)?
        });
        let test = test.unwrap_or_else(|| Code::constant("true"));
        self.emit_if(&test, test.panics, lines);
        Ok(flow)
    }

    fn any_loop(&mut self, expr: &Expr, destination: &Destination) -> Flow<()> {
        let flow = match &expr.kind {
            Kind::For { pattern, iterator, body, .. }
                if self.hooks.loops.contains_key(&(&raw const **iterator)) =>
            {
                self.handed_loop(pattern, iterator, body)
            }
            Kind::For { target, pattern, iterator, body } => {
                let iterator = self.iterator(iterator)?;
                let iterator = self.name_temporaries(iterator);
                let mut item = String::new();
                let (lines, exit) = self.loop_body(target, destination, |this| {
                    item = this.receive(pattern);
                    this.block(body, &Destination::Discard)
                });
                self.emit_block_at(
                    &format!("for (auto {item} : iterate({iterator}))"),
                    iterator.panics,
                    lines,
                    "",
                );
                self.leave(&exit).or(Ok(()))
            }
            Kind::While { target, condition, body, .. } => {
                let (lines, exit) =
                    self.loop_body(target, destination, |this| this.while_body(condition.as_deref(), body));
                if self.is_geometric(expr) {
                    self.emit("#pragma unroll");
                }
                self.emit_block("while (true)", lines, "");
                self.leave(&exit).or(if condition.is_some() { Ok(()) } else { Err(Diverged) })
            }
            _ => unreachable!("only loops come here"),
        };
        if self.frame.loops.is_empty() && !self.frame.is_lambda {
            let is_inside =
                |&id: &usize| expr.any(&|it| matches!(&it.kind, Kind::Nested(nested) if nested.id == id));
            let finished: Vec<_> = self.shared_ahead.iter().flatten().copied().filter(is_inside).collect();
            self.finish_sharing(&finished);
        }
        flow
    }

    fn while_body(&mut self, condition: Option<&Expr>, body: &Block) -> Flow<()> {
        let body = |this: &mut Self| this.block(body, &Destination::Discard);
        match condition.map(links).as_deref() {
            None => body(self),
            Some([Link::Test(test)]) if !matches!(test.kind, Kind::Let(..)) => {
                let test = self.value(test)?;
                self.emit_at(format!("if (!{}) break;", test.within(Precedence::Postfix)), test.panics);
                body(self)
            }
            Some(links) => {
                let _ = self.when(links, &|this| body(this).map(|()| this.emit("continue;")))?;
                self.emit("break;");
                Ok(())
            }
        }
    }

    fn loop_body(
        &mut self,
        target: &Target,
        destination: &Destination,
        write: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> (Vec<Line>, Exit) {
        self.frame.loops.push(target.id);
        let (body, _, exit) = self.targeted(target, destination, write);
        self.frame.loops.pop();
        let Some(label) = &exit.continue_label else { return (body, exit) };
        // The braces keep the jump from passing a declaration.
        let (lines, _) = self.aside(|this| {
            this.emit_block("", body, "");
            this.emit(format!("{label}:;"));
            Ok(())
        });
        (lines, exit)
    }

    fn targeted(
        &mut self,
        target: &Target,
        destination: &Destination,
        write: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> (Vec<Line>, Flow<()>, Exit) {
        let exit =
            Exit { destination: destination.clone(), broken: false, break_label: None, continue_label: None };
        self.frame.exits.insert(target.id, exit);
        let (lines, flow) = self.scope(write);
        (lines, flow, self.frame.exits.remove(&target.id).expect("it was inserted above"))
    }

    fn jump(&mut self, target: &Target, keyword: &str) -> Diverged {
        let is_break = keyword == "break";
        let exit = self.frame.exits.get_mut(&target.id).expect("a jump is inside its target");
        exit.broken |= is_break;
        let statement = if self.frame.loops.last() == Some(&target.id) {
            format!("{keyword};")
        } else {
            let stem = target
                .label
                .as_ref()
                .map_or(String::new(), |label| label.ident.to_string().replace("r#", ""));
            let label = if is_break { &mut exit.break_label } else { &mut exit.continue_label };
            format!("goto {};", label.get_or_insert_with(|| self.namer.lasting(&format!("{keyword}_{stem}"))))
        };
        self.emit(statement);
        Diverged
    }

    /// Writes what follows a loop or labelled block, and says whether a `break` reaches it.
    fn leave(&mut self, exit: &Exit) -> Flow<()> {
        exit.break_label.iter().for_each(|label| self.emit(format!("{label}:;")));
        if exit.broken { Ok(()) } else { Err(Diverged) }
    }
}

fn result_type(expr: &Expr) -> Option<Slot> {
    match expr.kind {
        Kind::Block { slot, .. }
        | Kind::If { slot, .. }
        | Kind::Match { slot, .. }
        | Kind::While { slot, .. } => slot,
        _ => None,
    }
}

fn links(condition: &Expr) -> Vec<Link<'_>> {
    condition.links().into_iter().map(Link::Test).collect()
}

fn if_choices<'a>(branches: &'a [Branch], otherwise: Option<&'a Expr>) -> Vec<Choice<'a>> {
    let conditional =
        branches.iter().map(|it| Choice { links: links(&it.condition), body: Body::Block(&it.then) });
    conditional.chain(otherwise.map(|it| Choice { links: Vec::new(), body: Body::Expr(it) })).collect()
}

fn arm_choice<'a>(arm: &'a Arm, subject: &str) -> Choice<'a> {
    let links = [Link::Matches(&arm.pattern.kind, subject.into())]
        .into_iter()
        .chain(arm.guard.iter().flat_map(links));
    Choice { links: links.collect(), body: Body::Expr(&arm.body) }
}
