//! The C++ overloads for the operators, comparisons and conversions of foreign types.

use super::request::{Answer, Operand};
use crate::cxx::writer::{Writer, call};
use crate::link::operators::SYMBOLS;
use crate::link::types::Comparison;
use crate::link::{Callee, Linker, Receiver};
use crate::model::{Primitive, Ty};

impl Linker {
    /// Defines the operator of the trait `name`, and says whether a binding has it.
    pub(crate) fn foreign_operator(&mut self, name: &str, [left, right]: [Operand; 2]) -> bool {
        if name == "Index" {
            return self.has_foreign_index(&left.ty, &right.ty);
        }
        let plain = name.trim_end_matches("Assign");
        let binary = SYMBOLS.iter().find(|(method, _)| plain.eq_ignore_ascii_case(method)).map(|it| it.1);
        let (symbol, operands) = match (binary, plain) {
            (Some(symbol), _) => (symbol, vec![left, right]),
            (None, "Neg") => ("-", vec![left]),
            (None, "Not") => ("!", vec![left]),
            (None, _) => return false,
        };
        let types = Vec::from_iter(operands.iter().map(|it| &it.ty));
        let parameters = types.iter().zip(["a", "b"]).map(|(ty, name)| format!("At<{ty}> {name}"));
        let declaration = call(format_args!("auto operator{symbol}"), parameters);
        let statements = match self.request(types.iter().copied(), plain, &operands) {
            Some(Answer::Function(callee)) => {
                Some(vec![format!("return {}", spell(&callee, &["a.value", "b.value"][..types.len()]))])
            }
            Some(Answer::Lanewise(result)) => self.by_lanes(symbol, &types, &result),
            None => None,
        };
        let Some(statements) = statements else { return false };
        self.definitions.overload(declaration, |out| statements.iter().for_each(|it| out.statement(it)));
        if let ([left, right], true) = (&types[..], plain != name) {
            let declaration = format!("void operator{symbol}=({left}& a, At<{right}> b)");
            self.definitions.overload(declaration, |out| out.statement(format_args!("a = a {symbol} b")));
        }
        true
    }

    /// Whether a foreign type takes this index, which it does by its struct's own `operator[]`.
    pub(crate) fn has_foreign_index(&self, indexed: &Ty, index: &Ty) -> bool {
        let number = Ty::Primitive(Primitive::Usize);
        let is_position = *index == number || *index == Ty::Tuple(vec![number.clone(), number]);
        is_position && self.outline(indexed).is_some_and(|it| it.index_error.is_some())
    }

    /// An operand that is a primitive serves every lane.
    fn by_lanes(&self, symbol: &str, operands: &[&Ty], result: &Ty) -> Option<Vec<String>> {
        let lanes: Vec<_> = operands.iter().map(|ty| self.lanes_of(ty)).collect::<Option<_>>()?;
        let mut statements = vec![format!("{result} made")];
        for (k, (target, _)) in self.lanes_of(result)?.iter().enumerate() {
            let [(a, _), (b, lane)] = [0, lanes.len() - 1].map(|side| &lanes[side][k % lanes[side].len()]);
            statements.push(match (operands.len(), symbol) {
                (1, "!") => format!("made{target} = !a.value{a}"),
                (1, _) => format!("made{target} = {symbol}At<{lane}>(a.value{a}, a.line)"),
                (_, "<<" | ">>") => format!("made{target} = a.value{a} {symbol} ShiftAt(b.value{b}, b.line)"),
                _ => format!("made{target} = a.value{a} {symbol} At<{lane}>(b.value{b}, b.line)"),
            });
        }
        statements.push("return made".into());
        Some(statements)
    }

    /// The function of a `From` that a binding has.
    pub(crate) fn foreign_conversion(&mut self, operands: [Operand; 2]) -> Option<String> {
        let [from, to] = [&operands[0].ty, &operands[1].ty];
        let statements = match self.request([from, to], "From", &operands)? {
            Answer::Function(callee) => vec![format!("{to} made = {}", spell(&callee, &["peel(given)"]))],
            Answer::Lanewise(_) => {
                let (sources, targets) = (self.lanes_of(from)?, self.lanes_of(to)?);
                let copy = |((source, _), (target, lane)): (&(String, Ty), &(String, Ty))| {
                    format!("made{target} = cast<{lane}>(peel(given){source})")
                };
                let copies =
                    (sources.len() == targets.len()).then(|| sources.iter().zip(&targets).map(copy))?;
                [format!("{to} made")].into_iter().chain(copies).collect()
            }
        };
        Some(self.maker(to, statements))
    }

    /// A function that makes each lane of a `ty` in turn, by calling what `of_lane` gives with its own argument.
    pub(crate) fn lanewise_maker(
        &mut self,
        ty: &Ty,
        mut of_lane: impl FnMut(&mut Self, Primitive) -> Option<Callee>,
    ) -> Option<String> {
        let mut statements = vec![format!("{ty} made")];
        for (path, lane) in self.lanes_of(ty)? {
            let callee = of_lane(self, lane.primitive()?)?;
            statements.push(format!("made{path} = cast<{lane}>({})", spell(&callee, &["given"])));
        }
        Some(self.maker(ty, statements))
    }

    fn maker(&mut self, result: &Ty, statements: Vec<String>) -> String {
        self.definitions.shared(format!("{result} {statements:?}"), "make", |out, name| {
            out.function(format_args!("GPU_FN {result} {name}"), ["auto given"], |out| {
                statements.iter().for_each(|it| out.statement(it));
                out.returns("made");
            });
        })
    }

    /// Defines a comparison of a foreign type. Unless its binding says otherwise, values are equal if their parts are.
    pub(crate) fn foreign_comparison(&mut self, operand: &Operand, how: Comparison) -> bool {
        let (ty, is_equality) = (&operand.ty, how == Comparison::PartialEq);
        let result = if is_equality { "bool equal" } else { "Order order" };
        let declaration = format!("{result}(const {ty}& a, const {ty}& b)");
        match (self.request([ty], &format!("{how:?}"), &[]), self.outline(ty)) {
            (Some(Answer::Function(callee)), _) => self.definitions.overload(declaration, |out| {
                out.statement(format_args!("auto found = {}", spell(&callee, &["a", "b"])));
                out.returns(if is_equality {
                    "found"
                } else {
                    "found.tag ? Order(found._0.tag) : unordered"
                });
            }),
            (_, Some(outline)) if is_equality => {
                self.definitions.overload(declaration, |out| equal_fields(out, &outline.fields));
            }
            _ => return false,
        }
        true
    }
}

fn equal_fields(out: &mut Writer, fields: &[String]) {
    fields.iter().for_each(|it| out.statement(format_args!("if (!equal(a.{it}, b.{it})) return false")));
    out.returns("true");
}

fn spell(callee: &Callee, arguments: &[&str]) -> String {
    let mut arguments = Vec::from_iter(arguments.iter().map(|&it| it.to_owned()));
    if let Receiver::Typed(ty) = &callee.receiver {
        arguments[0] = format!("receive<{ty}>({})", arguments[0]);
    }
    call(&callee.function, arguments)
}
