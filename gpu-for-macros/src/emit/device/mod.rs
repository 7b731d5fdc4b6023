//! Writes the tree as CUDA C++ that reads like the Rust it came from.
//!
//! The text has holes for what only rustc knows, which the runtime's linker fills in: types, constants, calls
//! and the steps of places. The prelude's types give the operators Rust's meaning.

mod code;
mod control;
mod effects;
mod expr;
mod holes;
mod hooks;
mod literal;
pub mod names;
mod pattern;
mod phases;
mod sequence;
mod update;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use proc_macro2::Span;
use syn::ext::IdentExt;

use self::code::Code;
pub use self::code::quoted;
use self::control::Destination;
use self::holes::Usage;
use self::names::Namer;
use crate::ir::walk::is_mutable_reference;
use crate::ir::*;
use crate::summary::{Hooks, Phases};

/// The code that follows never runs.
struct Diverged;
type Flow<T> = Result<T, Diverged>;

pub struct Line {
    depth: usize,
    text: String,
    role: Role,
    /// Where the user's code is, if the line may panic.
    pub origin: Option<Span>,
    /// The id of the report that the line sends.
    pub report: Option<usize>,
}

/// A line's part in the block structure.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    OpensIf,
    /// It may open an `else` too.
    ClosesBlock,
    Other,
}

/// The runtime's `Facility`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Facility {
    Replay,
    Update,
    NestedReduction,
    Phases,
}

/// The device code of one loop or function.
pub struct Text {
    pub lines: Vec<Line>,
    /// The slots that `$T0`, `$T1` and so on stand for.
    pub types: Vec<Slot>,
    /// The placeholders of the function itself, of each call site and of each constant.
    pub name: String,
    pub calls: Vec<String>,
    pub constants: Vec<String>,
    /// Those of the variants that the linker names.
    pub variants: Vec<String>,
    pub operations: Vec<Operation>,
    /// For each `?`: the types of its operand and of its function's result.
    pub residuals: Vec<[Slot; 2]>,
    pub facilities: BTreeSet<Facility>,
    /// The lines, as a literal that `cargo expand` shows as it is. Its first line is empty.
    pub literal: proc_macro2::Literal,
}

/// The placeholder of an accumulation that is known by its spelling alone.
pub struct Operation {
    pub placeholder: String,
    pub which: Accumulation,
    pub assumption: Assumption,
}

pub struct Writer<'a> {
    unit: &'a Unit,
    namer: Namer,
    lines: Vec<Line>,
    types: Vec<Slot>,
    type_numbers: HashMap<Slot, usize>,
    name: String,
    calls: Vec<String>,
    constants: Vec<String>,
    variants: Vec<String>,
    operations: Vec<Operation>,
    residuals: Vec<[Slot; 2]>,
    facilities: BTreeSet<Facility>,
    /// How the place that is written next will be used.
    usage: Usage,
    /// The parameters that take a kernel's view of an array as well as a slice.
    pub view_parameters: Vec<LocalId>,
    pub hooks: Hooks,
    /// The mutable variables of the open C++ scopes.
    variables: Vec<String>,
    captures: Vec<String>,
    /// The name of each parameter of the outermost function that has one.
    parameters: Vec<String>,
    locals: Vec<String>,
    /// The variables that stand for expressions which have been evaluated already.
    evaluated: HashMap<*const Expr, Code>,
    frame: Frame,
    /// The shared nested reductions that are yet to be written, if there are any at all.
    shared_ahead: Option<Vec<usize>>,
    /// Whether only a group's first thread can reach the next line.
    followers_have_left: bool,
    /// It is empty unless the body runs in phases. A led piece is taken out as it is written.
    pub phases: Phases,
    /// The subjects of patterns that only the leader may look at.
    led_subjects: BTreeSet<String>,
    /// The partial total of each local that the present inner loop accumulates into.
    partials: HashMap<LocalId, String>,
}

/// The state of the innermost C++ function or lambda.
#[derive(Default)]
struct Frame {
    result: Option<String>,
    result_slot: Option<Slot>,
    /// Whether the result is `void`.
    returns_nothing: bool,
    /// Whether the result is a `&mut`.
    returns_mutably: bool,
    /// Declarations for its top, of temporaries that outlive their block.
    hoisted: Vec<String>,
    exits: HashMap<TargetId, control::Exit>,
    loops: Vec<TargetId>,
    is_lambda: bool,
}

/// What a top-level function returns.
pub enum Output {
    Nothing,
    Never,
    Type(Slot),
}

impl<'a> Writer<'a> {
    pub fn new(unit: &'a Unit, name: &str, shared_reductions: &[usize]) -> Self {
        let mut namer = Namer::default();
        let captures = unit
            .captures
            .iter()
            .map(|it| namer.lasting(&it.spelling.replace('*', "").replace('.', "_")))
            .collect();
        // The user's variables have the first claim on their names.
        unit.locals.iter().for_each(|local| drop(namer.variable(&local.name.unraw().to_string())));
        let name = namer.placeholder(name);
        let calls = unit.calls.iter().map(|call| namer.placeholder(&call.name.unraw().to_string())).collect();
        let constants = unit
            .constants
            .iter()
            .map(|constant| namer.placeholder(constant.name.trim_start_matches("r#")))
            .collect();
        let variants = unit.variants.iter().map(|variant| namer.placeholder(&variant.name)).collect();
        namer.close_scope(0);
        Self {
            unit,
            namer,
            lines: Vec::new(),
            types: Vec::new(),
            type_numbers: HashMap::new(),
            name,
            calls,
            constants,
            variants,
            operations: Vec::new(),
            residuals: Vec::new(),
            facilities: BTreeSet::new(),
            usage: Usage::Read,
            view_parameters: Vec::new(),
            hooks: Hooks::default(),
            variables: Vec::new(),
            captures,
            parameters: Vec::new(),
            evaluated: HashMap::new(),
            locals: vec![String::new(); unit.locals.len()],
            frame: Frame::default(),
            shared_ahead: (!shared_reductions.is_empty()).then(|| shared_reductions.to_vec()),
            followers_have_left: false,
            phases: Phases::default(),
            led_subjects: BTreeSet::new(),
            partials: HashMap::new(),
        }
    }

    /// Writes a function that takes the closure's parameters and then the unit's captures. With no
    /// name it gets the writer's own.
    pub fn function(&mut self, name: Option<&str>, closure: &Closure, output: &Output) {
        let result = match output {
            Output::Nothing => "void".into(),
            Output::Never => "Never".into(),
            Output::Type(slot) => self.ty(*slot),
        };
        let returns_nothing = matches!(output, Output::Nothing);
        let frame = Frame { result: Some(result.clone()), returns_nothing, ..Frame::default() };
        let (parameters, body) = self.callable(closure, frame);
        let name = name.map_or_else(|| holes::value(&self.name), String::from);
        self.define(&format!("{result} {name}"), parameters, body);
    }

    /// Writes `loop_key`, which has the parameters of a sort's comparison, and gives the receiver of this call in it.
    pub fn sort_key(&mut self, comparison: &Closure, call: CallId, receiver: &Expr) {
        let (parameters, body) = self.callable_with(comparison, Frame::default(), |this| {
            let receiver = this.used(Usage::Receiver(call)).value(receiver)?;
            let key = Code::call("peel", &[this.receiver_hole(call, &receiver)]);
            this.deliver(key, &Destination::Return)
        });
        self.define("auto loop_key", parameters, body);
    }

    fn define(&mut self, result_and_name: &str, mut parameters: Vec<String>, body: Vec<Line>) {
        parameters.extend(self.captures.iter().map(|capture| format!("auto&& {capture}")));
        let takes_hooks = self.hooks.are_used();
        parameters.extend(takes_hooks.then(|| "Hooks hooks = {}".into()));
        let template = if takes_hooks { "template <class Hooks = NoHooks> " } else { "" };
        let header = format!("{template}GPU_FN {result_and_name}({})", parameters.join(", "));
        self.emit_block(&header, body, "");
    }

    pub fn finish(self) -> Text {
        let lines = self.lines.iter().map(|line| format!("{}{}\n", "    ".repeat(line.depth), line.text));
        let text = String::from_iter(lines);
        Text {
            literal: format!("r#\"\n{text}\"#").parse().expect("the text has no `#` after a quote"),
            facilities: self.facilities,
            residuals: self.residuals,
            lines: self.lines,
            types: self.types,
            name: self.name,
            calls: self.calls,
            constants: self.constants,
            variants: self.variants,
            operations: self.operations,
        }
    }

    /// The parameters and the body of a function or lambda.
    fn callable(&mut self, closure: &Closure, frame: Frame) -> (Vec<String>, Vec<Line>) {
        self.callable_with(closure, frame, |this| this.write_to(&closure.body, &Destination::Return))
    }

    fn callable_with(
        &mut self,
        closure: &Closure,
        frame: Frame,
        write: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> (Vec<String>, Vec<Line>) {
        let returns_mutably =
            matches!(&closure.output, syn::ReturnType::Type(_, ty) if is_mutable_reference(ty));
        let frame = Frame { result_slot: closure.result, returns_mutably, ..frame };
        let outer = std::mem::replace(&mut self.frame, frame);
        let mut parameters = Vec::new();
        let (body, _) = self.scope(|this| {
            parameters = closure.parameters.iter().map(|parameter| this.parameter(parameter)).collect();
            if !this.frame.is_lambda {
                let name =
                    |it: &Parameter| it.pattern.name().map_or(String::new(), |it| this.locals[it].clone());
                this.parameters = closure.parameters.iter().map(name).collect();
            }
            write(this)
        });
        let hoisted = std::mem::replace(&mut self.frame, outer).hoisted;
        let top = hoisted.into_iter().map(|text| Line {
            depth: 0,
            text,
            role: Role::Other,
            origin: None,
            report: None,
        });
        (parameters, top.chain(body).collect())
    }

    /// Declares a parameter, and takes it apart if it has a pattern.
    fn parameter(&mut self, parameter: &Parameter) -> String {
        let ty = parameter.slot.filter(|_| !parameter.deduced).map_or("auto".into(), |slot| self.ty(slot));
        if let Some(local) = parameter.pattern.name().filter(|local| self.view_parameters.contains(local)) {
            let name = self.declare(local);
            let given = self.namer.variable(&format!("given_{name}"));
            self.emit(format!("auto {name} = receive<{ty}>({given});"));
            return format!("auto&& {given}");
        }
        format!("{ty} {}", self.receive(&parameter.pattern))
    }

    fn lambda(&mut self, closure: &Closure) -> Code {
        self.leave_followers();
        let result =
            closure.result.map(|slot| self.ty(slot)).or(closure.body.diverges().then(|| "Never".into()));
        let (parameters, body) =
            self.callable(closure, Frame { result: result.clone(), is_lambda: true, ..Frame::default() });
        // A copy of a kernel's view could hold elements or a total of its own, so those stay shared.
        let is_used = |capture: usize| closure.body.any(&|expr| expr.capture() == Some(capture));
        let used = self.captures.iter().enumerate().filter(|&(capture, _)| is_used(capture));
        let views: String = used.map(|(_, name)| format!(", &{name}")).collect();
        let (capture, mutable) =
            if closure.by_move { (format!("={views}"), " mutable") } else { ("&".into(), "") };
        let result = result.map_or(String::new(), |ty| format!(" -> {ty}"));
        self.inline_lambda(&format!("[{capture}]({}){mutable}{result}", parameters.join(", ")), body)
    }

    /// A lambda as an expression if its body is one line, and otherwise as a variable.
    fn inline_lambda(&mut self, header: &str, body: Vec<Line>) -> Code {
        if let [Line { text, origin, report: None, .. }] = &body[..] {
            // Making it has no effect, but its line must be one that can report the body's panics.
            return Code { panics: *origin, ..Code::constant(format!("{header} {{ {text} }}")) };
        }
        let name = self.namer.variable("closure");
        self.emit_block(&format!("auto {name} = {header}"), body, ";");
        Code::name(name)
    }

    /// The hole for a type.
    fn ty(&mut self, slot: Slot) -> String {
        let position = *self.type_numbers.entry(slot).or_insert_with(|| {
            self.types.push(slot);
            self.types.len() - 1
        });
        holes::value(&format!("T{position}"))
    }

    /// An `Accumulation`, which the linker turns into `Custom` if the assumption fails.
    fn operation(&mut self, which: Accumulation, assumption: Option<Assumption>) -> String {
        let Some(assumption) = assumption.filter(|_| which != Accumulation::Custom) else {
            return format!("Accumulation::{which:?}");
        };
        let placeholder = self.namer.placeholder(&format!("{which:?}"));
        self.operations.push(Operation { placeholder: placeholder.clone(), which, assumption });
        holes::value(&placeholder)
    }

    /// The name of a variant, as a template argument.
    fn variant(&self, variant: &Variant) -> String {
        match variant {
            Variant::Spelt(name) => quoted(name),
            Variant::Linked(id) => holes::value(&self.variants[*id]),
        }
    }

    fn declare(&mut self, local: LocalId) -> String {
        self.locals[local] = self.namer.variable(&self.unit.locals[local].name.unraw().to_string());
        self.variables.extend(self.unit.locals[local].mutable.then(|| self.locals[local].clone()));
        self.locals[local].clone()
    }

    fn emit(&mut self, text: impl Into<String>) {
        self.emit_at(text.into(), None);
    }

    fn emit_at(&mut self, text: String, origin: Option<Span>) {
        self.lines.push(Line { depth: 0, text, role: Role::Other, origin, report: None });
    }

    /// `header { body }after`
    fn emit_block(&mut self, header: &str, body: Vec<Line>, after: &str) {
        self.emit_block_at(header, None, body, after);
    }

    fn emit_block_at(&mut self, header: &str, origin: Option<Span>, body: Vec<Line>, after: &str) {
        self.emit_at(format!("{header} {{").trim_start().to_owned(), origin);
        self.lines.extend(body.into_iter().map(|line| Line { depth: line.depth + 1, ..line }));
        self.emit(format!("}}{after}"));
        self.lines.last_mut().expect("a line was just added").role = Role::ClosesBlock;
    }

    fn emit_if(&mut self, test: impl Display, origin: Option<Span>, body: Vec<Line>) {
        let start = self.lines.len();
        self.emit_block_at(&format!("if ({test})"), origin, body, "");
        self.lines[start].role = Role::OpensIf;
    }

    /// Collects the lines that `write` emits, for the same C++ scope.
    fn aside<T>(&mut self, write: impl FnOnce(&mut Self) -> Flow<T>) -> (Vec<Line>, Flow<T>) {
        let outer = std::mem::take(&mut self.lines);
        let result = write(self);
        (std::mem::replace(&mut self.lines, outer), result)
    }

    /// The same, for lines that may be skipped.
    fn sometimes<T>(&mut self, write: impl FnOnce(&mut Self) -> Flow<T>) -> (Vec<Line>, Flow<T>) {
        let had_left = self.followers_have_left;
        let written = self.aside(write);
        self.followers_have_left = had_left;
        written
    }

    /// Collects the lines that `write` emits, for a C++ scope of their own.
    fn scope<T>(&mut self, write: impl FnOnce(&mut Self) -> Flow<T>) -> (Vec<Line>, Flow<T>) {
        let (scope, variables) = (self.namer.open_scope(), self.variables.len());
        let written = self.sometimes(write);
        self.variables.truncate(variables);
        self.namer.close_scope(scope);
        written
    }
}
