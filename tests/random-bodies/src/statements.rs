//! Random statements, loop bodies and helper functions. The variable `trace` records what ran.

use crate::Writer;
use crate::types::{I32, Type, USIZE};
use crate::writer::{Function, Returns, Scope};

impl Writer {
    /// One body, for the input `input`. An inline one stores its result, and any other returns it.
    pub fn body(&mut self, is_inline: bool) -> String {
        self.scope =
            Scope { returns: Returns::FromIteration, writes_outputs: true, is_inline, ..Scope::default() };
        let mut text = String::from("let mut trace = 0u128;\n");
        for k in 0..4 {
            let ty = if k == 0 { self.number_type() } else { self.int_type() };
            let source = if k == 0 { "reals[input]".into() } else { format!("words[input * 3 + {}]", k - 1) };
            let mutable = self.random.bool();
            text += &format!("let {} = {source} as {ty};\n", self.bind(&ty, mutable));
        }
        let inputs = self.scope.variables.clone();
        for _ in 0..self.random.u32(2..5) {
            text += &self.statement();
        }
        // Calls take most of the time to compile, so the inputs that cannot have changed are left out.
        let results = self.scope.variables.iter().filter(|it| it.mutable || !inputs.contains(it));
        let all = results.fold("trace".to_owned(), |all, it| format!("mix({all}, {}.digest())", it.name));
        text + &self.finish(&all) + "\n"
    }

    fn finish(&self, result: &str) -> String {
        if self.scope.is_inline {
            format!("results[job] = {result}; return;")
        } else {
            format!("return {result};")
        }
    }

    /// One of this iteration's four elements of `rows`.
    pub fn row(&mut self) -> String {
        format!("rows[{}{}]", if self.scope.is_inline { "job * 4 + " } else { "" }, self.random.u32(0..4))
    }

    /// A `#[gpu_fn]`, which later code may call.
    pub fn helper(&mut self) -> String {
        self.scope = Scope::default();
        let parameters = vec![self.int_type(), self.fresh_type(1)];
        let (result, changes) = (self.fresh_type(1), self.one_in(2).then(|| self.int_type()));
        let mut list = self.list(&parameters, |w, ty| format!("{}: {ty}", w.bind_unique(ty)));
        if let Some(ty) = &changes {
            list += &format!(", changed: &mut {ty}");
            self.declare("(*changed)", ty, true);
        }
        self.scope.returns = Returns::Value(result.clone());
        let (name, body) = (self.unique("helper"), self.block(Some(&result)));
        let text = format!("#[gpu_fn]\nfn {name}({list}) -> {result} {{\nlet origin = ORIGIN;\n{body}\n}}\n");
        self.helpers.push(Function { name, parameters, changes, result });
        text
    }

    pub fn block(&mut self, result: Option<&Type>) -> String {
        self.nested(|w| {
            let count =
                if result.is_some() { u32::from(!w.is_deep() && w.one_in(2)) } else { w.random.u32(1..3) };
            let statements: String = (0..count).map(|_| w.statement()).collect();
            format!("{{\n{statements}{}}}", result.map(|ty| w.expression(ty)).unwrap_or_default())
        })
    }

    fn statement(&mut self) -> String {
        let ty = self.any_type();
        let text = match self.random.u32(0..if self.is_deep() { 10 } else { 22 }) {
            0..=4 => self.assignment(),
            5 | 6 => self.output(&ty),
            7 => match self.jump() {
                Some(jump) => format!("if {} {{ {jump} }}", self.test()),
                None => self.assignment(),
            },
            8..=12 => self.binding(&ty),
            13 => format!("if {} {} else {}", self.test(), self.block(None), self.block(None)),
            14 => self.matching(None),
            15..=17 => self.repetition(),
            18 => self.local_closure(&ty),
            19 if self.one_in(3) => self.assertion(),
            _ => {
                let functions: Vec<_> = self.helpers.iter().chain(&self.scope.closures).cloned().collect();
                let Some(function) = self.random.choice(functions) else { return self.statement() };
                let call = self.nested(|w| w.call(&function));
                format!("let {} = {call};", self.bind(&function.result, false))
            }
        };
        text + "\n"
    }

    fn binding(&mut self, ty: &Type) -> String {
        let value = self.expression(ty);
        let mutable = !self.one_in(3);
        match (self.random.u32(0..8), self.jump()) {
            (0, _) => format!("let {} = {value};", self.pattern(ty, false)),
            (1, Some(jump)) => format!("let {} = ({value}) else {{ {jump} }};", self.pattern(ty, true)),
            (2, _) if matches!(ty, Type::Int(_) | Type::Float(_)) => {
                format!("let {}: {ty} = {};", self.bind(ty, mutable), self.bare_literal(ty))
            }
            _ => format!("let {} = {value};", self.bind(ty, mutable)),
        }
    }

    fn assignment(&mut self) -> String {
        let Some((place, ty)) = self.place(true) else {
            let ty = self.int_type();
            return self.binding(&ty);
        };
        match (self.random.u32(0..6), &ty) {
            (0..=2, Type::Int(_)) => {
                let (operator, operand) = self.integer_operation(&ty);
                format!("{place} {operator}= {operand};")
            }
            (0..=2, Type::Float(_)) => {
                format!("{place} {}= {};", self.pick(&["+", "-", "*", "/"]), self.right_operand(&ty))
            }
            (0, Type::Array(_, len)) => {
                self.detached(|w| format!("{place}.swap({}, {});", w.index(*len), w.index(*len)))
            }
            (1, Type::Array(_, len)) => self.detached(|w| format!("{place}[{}..].reverse();", w.index(*len))),
            (2, Type::Array(item, _)) => self.detached(|w| {
                w.declare("(*slot)", item, true);
                format!("for slot in &mut {place} {}", w.in_closure(|w| w.block(None)))
            }),
            (3, _) => self
                .detached(|w| format!("{{ let target = &mut {place}; *target = {}; }}", w.expression(&ty))),
            (4, _) => match self.place(true) {
                Some((other, other_ty)) => format!(
                    "({place}, {other}) = ({}, {});",
                    self.expression(&ty),
                    self.expression(&other_ty)
                ),
                None => unreachable!("there is a mutable variable"),
            },
            _ => format!("{place} = {};", self.expression(&ty)),
        }
    }

    fn output(&mut self, ty: &Type) -> String {
        if !self.scope.writes_outputs {
            return self.assignment();
        }
        let row = self.row();
        match self.random.u32(0..6) {
            0 => format!("{row} = {};", self.expression(&I32)),
            1 => format!("{row} {}= {};", self.pick(&["^", "|"]), self.expression(&I32)),
            2 if self.scope.is_inline => format!("checksum ^= {};", self.expression(&Type::Int("u64"))),
            _ => format!("trace = mix(({{ {} }}).digest(), trace);", self.expression(ty)),
        }
    }

    /// A statement that leaves this place, if any can.
    fn jump(&mut self) -> Option<String> {
        match (self.random.choice(self.scope.loops.clone()), self.scope.returns.clone()) {
            (Some(label), _) => Some(format!("{} {label};", self.pick(&["break", "continue"]))),
            (_, Returns::FromIteration) if self.one_in(3) && self.scope.writes_outputs => {
                Some(self.finish("mix(trace, 7)"))
            }
            (_, Returns::Value(ty)) => Some(format!("return {};", self.leaf(&ty))),
            _ => None,
        }
    }

    fn repetition(&mut self) -> String {
        let (label, counter, item) = (self.unique("'loop"), self.unique("n"), self.any_type());
        let kind = self.random.u32(0..4);
        let (chain, limit, test) =
            (self.chain(&item), self.leaf(&USIZE), self.nested(|w| w.expression(&Type::Bool)));
        let scope = self.scope.clone();
        let pattern = if kind < 2 { self.pattern(&item, false) } else { String::new() };
        self.scope.loops.push(label.clone());
        let body = self.block(None);
        self.scope = scope;
        match kind {
            0 | 1 => format!("{label}: for {pattern} in {chain} {body}"),
            2 => format!(
                "let mut {counter} = 0;\n{label}: while {{ {counter} += 1; {counter} < 5 }} && {test} {body}"
            ),
            _ => format!(
                "let mut {counter} = {limit} % 4;\n{label}: loop {{ if {counter} == 0 {{ break; }} {counter} -= 1; {body} }}"
            ),
        }
    }

    /// It copies what it captures, so later changes to those variables must not reach it.
    fn local_closure(&mut self, result: &Type) -> String {
        let (name, parameter) = (self.unique("closure"), self.int_type());
        let text = self.frozen(|w| {
            w.scope.variables.retain(|variable| !variable.name.starts_with("(*"));
            w.scope.loops.clear();
            w.scope.returns = Returns::Value(result.clone());
            format!(
                "let {name} = move |{}: {parameter}| -> {result} {};",
                w.bind(&parameter, true),
                w.block(Some(result))
            )
        });
        self.scope.closures.push(Function {
            name,
            parameters: vec![parameter],
            changes: None,
            result: result.clone(),
        });
        text
    }

    fn assertion(&mut self) -> String {
        let ty = self.number_type();
        self.frozen(|w| {
            let (test, value) = (w.expression(&Type::Bool), w.leaf(&ty));
            match w.random.u32(0..4) {
                0 => format!("assert!({test}, \"100% of {{}}\", {value});"),
                1 => format!("assert_ne!({value}, {});", w.literal(&ty)),
                2 => format!("debug_assert!({test}, \"debug\");"),
                _ => format!("if {test} {{ panic!(\"at {{:?}}\", {value}); }}"),
            }
        })
    }
}
