//! Random expressions of a given type. Each can stand as an operand or a receiver, and has its type
//! without help from its context.

use crate::Writer;
use crate::types::{I32, POINT_FIELDS, Type, U32, USIZE};
use crate::writer::{Function, Returns};

impl Writer {
    pub fn expression(&mut self, ty: &Type) -> String {
        if self.is_deep() || self.one_in(5) {
            return self.leaf(ty);
        }
        self.nested(|w| match ty {
            _ if w.one_in(3) => w.of_any_type(ty),
            Type::Int(_) => w.integer(ty),
            Type::Float(_) => w.float(ty),
            Type::Bool => w.condition(),
            Type::Char => format!("({} as char)", w.expression(&Type::Int("u8"))),
            Type::Option(item) if !w.one_in(4) => w.option(item),
            Type::Array(item, len) if w.one_in(2) => {
                if w.one_in(2) {
                    return format!("std::array::from_fn::<{item}, {len}, _>({})", w.closure(&USIZE, item));
                }
                let from = w.number_type();
                format!(
                    "{}.map({})",
                    w.expression(&Type::Array(Box::new(from.clone()), *len)),
                    w.closure(&from, item)
                )
            }
            _ => w.construct(ty, Self::expression),
        })
    }

    /// A variable or a part of one, an input, or a literal.
    pub fn leaf(&mut self, ty: &Type) -> String {
        let number = matches!(ty, Type::Int(_) | Type::Float(_));
        match (self.any_variable(|v| v.ty == *ty), self.any_variable(|v| matches!(v.ty, Type::Int(_)))) {
            (Some(variable), _) if !self.one_in(5) => variable.name,
            (_, Some(variable)) if number && !self.one_in(3) => format!("({} as {ty})", variable.name),
            (_, Some(variable)) if *ty == Type::Bool => {
                format!("({} & {} == 0)", variable.name, self.pick(&[1, 2, 6]))
            }
            _ => self.literal(ty),
        }
    }

    pub fn closure(&mut self, parameter: &Type, result: &Type) -> String {
        self.in_closure(|w| format!("|{}| {}", w.pattern(parameter, false), w.expression(result)))
    }

    /// An index that is mostly in bounds. It changes nothing, because its array is borrowed.
    pub fn index(&mut self, len: usize) -> String {
        let modulus = len + usize::from(self.one_in(12));
        format!("{} % {modulus}", self.frozen(|w| w.expression(&USIZE)))
    }

    /// A variable or a part of one, and its type.
    pub fn place(&mut self, mutable: bool) -> Option<(String, Type)> {
        let variable = self.any_variable(|variable| variable.mutable || !mutable)?;
        let (mut text, mut ty) = (variable.name, variable.ty);
        while !self.one_in(4) {
            (text, ty) = match ty.clone() {
                Type::Array(item, len) => (format!("{text}[{}]", self.index(len)), *item),
                Type::Tuple(parts) => {
                    let k = self.random.usize(..parts.len());
                    (format!("{text}.{k}"), parts[k].clone())
                }
                Type::Point => {
                    let (field, ty) = self.pick(&POINT_FIELDS);
                    (format!("{text}.{field}"), ty)
                }
                _ => break,
            };
        }
        Some((text, ty))
    }

    fn of_any_type(&mut self, ty: &Type) -> String {
        let optional = ty.optional();
        match self.random.u32(0..16) {
            0 | 1 => format!("(if {} {} else {})", self.test(), self.block(Some(ty)), self.block(Some(ty))),
            2 | 3 => format!("({})", self.matching(Some(ty))),
            4..=6 => format!("({})", self.block(Some(ty))),
            7 => format!("{}.unwrap_or({})", self.expression(&optional), self.expression(ty)),
            8 => {
                let other = self.number_type();
                let (option, default) = (self.expression(&other.optional()), self.expression(ty));
                format!("{option}.map_or({default}, {})", self.closure(&other, ty))
            }
            9 if matches!(self.scope.returns, Returns::Value(Type::Option(_))) => {
                format!("{}?", self.expression(&optional))
            }
            9 if self.one_in(4) => format!("{}.unwrap()", self.expression(&optional)),
            10 => {
                let label = self.unique("'block");
                let (test, early) = (self.expression(&Type::Bool), self.expression(ty));
                // An unlabelled jump could not cross this block, so all jumps have labels.
                format!("({label}: {{ if {test} {{ break {label} {early}; }} {} }})", self.expression(ty))
            }
            11 => self.fold(ty),
            12 => format!("(*&{})", self.expression(ty)),
            13 if ty.is_ordered() => {
                format!("{}.{}({})", self.expression(ty), self.pick(&["min", "max"]), self.expression(ty))
            }
            _ => {
                let functions = self.helpers.iter().chain(&self.scope.closures);
                let suitable: Vec<_> = functions.filter(|function| function.result == *ty).cloned().collect();
                match self.random.choice(suitable) {
                    Some(function) => self.call(&function),
                    None => format!(
                        "either({}, {}, {})",
                        self.expression(&Type::Bool),
                        self.expression(ty),
                        self.expression(ty)
                    ),
                }
            }
        }
    }

    pub fn call(&mut self, function: &Function) -> String {
        let mut arguments = self.list(&function.parameters, Self::expression);
        if let Some(ty) = &function.changes {
            let target = self.any_variable(|variable| variable.mutable && variable.ty == *ty);
            arguments += &format!(
                ", &mut {}",
                target.map_or_else(|| format!("{{ {} }}", self.leaf(ty)), |it| it.name)
            );
        }
        format!("{}({arguments})", function.name)
    }

    /// An operand whose type the other one decides.
    pub fn right_operand(&mut self, ty: &Type) -> String {
        if self.one_in(4) { self.bare_literal(ty) } else { self.expression(ty) }
    }

    /// An operator and its right operand, which seldom panics for a divisor or a shift.
    pub fn integer_operation(&mut self, ty: &Type) -> (&'static str, String) {
        let operator = self.pick(&["+", "-", "*", "&", "|", "^", "^", "/", "%", "<<", ">>"]);
        let careful = !self.one_in(8);
        let operand = match operator {
            "<<" | ">>" => {
                let count = self.int_type();
                let mask = if careful { ty.bits() - 1 } else { 127 };
                format!("({} & {mask})", self.expression(&count))
            }
            "/" | "%" if careful => format!("({} | 1)", self.expression(ty)),
            "+" | "-" | "*" if careful => format!("({} & 3)", self.expression(ty)),
            _ => self.right_operand(ty),
        };
        (operator, operand)
    }

    fn integer(&mut self, ty: &Type) -> String {
        match self.random.u32(0..20) {
            0..=4 => {
                let (left, (operator, right)) = (self.expression(ty), self.integer_operation(ty));
                // Borrowed arithmetic on two literals must not overflow, which rustc too rejects by default.
                let is_literal = |text: &str| {
                    text.trim_start_matches(['(', '-']).starts_with(|c: char| c.is_ascii_digit())
                };
                if is_literal(&left) && is_literal(&right) {
                    return format!("(({{ {left} }}) {operator} {right})");
                }
                format!("({left} {operator} {right})")
            }
            // Without parentheses, where C++ has other precedences.
            5 => {
                let [a, b, c] = [(); 3].map(|()| self.expression(ty));
                format!("({a} {} {b} {} {c} >> 1)", self.pick(&["&", "|", "^"]), self.pick(&["&", "|", "^"]))
            }
            6..=8 => {
                let method = format!(
                    "{}_{}",
                    self.pick(&["wrapping", "saturating"]),
                    self.pick(&["add", "sub", "mul"])
                );
                format!("{}.{method}({})", self.expression(ty), self.right_operand(ty))
            }
            9 => {
                let method = self.pick(&[
                    "rotate_left",
                    "rotate_right",
                    "wrapping_shl",
                    "wrapping_shr",
                    "wrapping_pow",
                ]);
                format!("{}.{method}({})", self.expression(ty), self.expression(&U32))
            }
            10 => format!(
                "({}{})",
                if ty.is_signed() { self.pick(&["-", "!", "- -"]) } else { "!" },
                self.expression(ty)
            ),
            11 => {
                let (from, method) = (
                    self.int_type(),
                    self.pick(&["count_ones", "leading_zeros", "trailing_zeros", "swap_bytes"]),
                );
                format!("({}.{method}() as {ty})", self.expression(&from))
            }
            12 => format!("({} as {ty})", self.count()),
            13 if self.scope.writes_outputs => format!("({} as {ty})", self.row()),
            13 => format!("(TABLE[{}] as {ty})", self.index(5)),
            14 => {
                let from = self.pick(&[Type::Bool, Type::Char]);
                format!("({} as {ty})", self.expression(&from))
            }
            15 | 16 => match self.place(false) {
                Some((place, Type::Int(_) | Type::Float(_))) => format!("({place} as {ty})"),
                _ => format!("({} as {ty})", self.bare_literal(ty)),
            },
            _ => self.cast(ty),
        }
    }

    fn cast(&mut self, ty: &Type) -> String {
        let from = self.number_type();
        format!("({} as {ty})", self.expression(&from))
    }

    /// Nothing here shows a NaN's sign, or which zero `min` and `max` give.
    fn float(&mut self, ty: &Type) -> String {
        let left = self.expression(ty);
        match self.random.u32(0..12) {
            0..=3 => format!("({left} {} {})", self.pick(&["+", "-", "*", "/", "%"]), self.right_operand(ty)),
            4 => format!("({left} * {} + {})", self.expression(ty), self.right_operand(ty)),
            5 => format!("{left}.mul_add({}, {})", self.expression(ty), self.right_operand(ty)),
            6 => format!(
                "{left}.{}()",
                self.pick(&["abs", "sqrt", "floor", "ceil", "round", "fract", "signum", "recip"])
            ),
            7 => format!("(-{left}.{}({}) + 0.0)", self.pick(&["min", "max"]), self.right_operand(ty)),
            8 => format!("{}.sum::<{ty}>()", self.chain(ty)),
            _ => self.cast(ty),
        }
    }

    fn condition(&mut self) -> String {
        let ty = self.any_type();
        match self.random.u32(0..12) {
            0..=4 => {
                let operator = self.pick(&["==", "!=", "<", "<=", ">", ">="]);
                let left = self.expression(&ty);
                // Comparing compound values borrows them, so the left one is copied first.
                let left = if matches!(ty, Type::Int(_) | Type::Float(_)) {
                    left
                } else {
                    format!("({{ {left} }})")
                };
                format!("({left} {operator} {})", self.expression(&ty))
            }
            5..=7 => {
                let operator = self.pick(&["&&", "||", "&&", "||", "&", "|", "^"]);
                format!("({} {operator} {})", self.expression(&Type::Bool), self.expression(&Type::Bool))
            }
            8 => format!("(!{})", self.expression(&Type::Bool)),
            9 => format!("matches!({}, {})", self.expression(&ty), self.nested(|w| w.pattern(&ty, true))),
            10 => format!("(-3..=9).contains(&{})", self.expression(&I32)),
            _ => format!(
                "{}.{}({})",
                self.chain(&ty),
                self.pick(&["any", "all"]),
                self.closure(&ty, &Type::Bool)
            ),
        }
    }

    fn option(&mut self, item: &Type) -> String {
        let (ty, other) = (item.optional(), self.number_type());
        match (self.random.u32(0..9), item) {
            (0 | 1, Type::Int(_)) => {
                let method = self.pick(&["add", "sub", "mul", "div", "rem", "rem_euclid"]);
                format!("{}.checked_{method}({})", self.expression(item), self.right_operand(item))
            }
            (2, Type::Int(_)) => {
                let from = self.int_type();
                format!("{item}::try_from({}).ok()", self.expression(&from))
            }
            (3, _) => format!("{}.map({})", self.expression(&other.optional()), self.closure(&other, item)),
            (4, _) => {
                format!("{}.and_then({})", self.expression(&other.optional()), self.closure(&other, &ty))
            }
            (5, _) => {
                format!("{}.{}({})", self.expression(&ty), self.pick(&["or", "xor"]), self.expression(&ty))
            }
            (6, _) => format!(
                "{}.then(|| {})",
                self.expression(&Type::Bool),
                self.in_closure(|w| w.expression(item))
            ),
            _ => self.search(item),
        }
    }
}
