//! Patterns, as one test and then the bindings. The prelude's helpers look through references, so the
//! writer need not know where they are.

use super::code::{Code, Precedence, joined};
use super::{Writer, holes, names};
use crate::ir::*;

/// A part of the subject, and the places on the way to it, any of which may be a reference.
#[derive(Clone)]
struct Part {
    place: String,
    through: Vec<String>,
}

impl Part {
    fn whole(place: &str) -> Self {
        Self { place: place.into(), through: Vec::new() }
    }

    fn inside(&self, place: String) -> Self {
        Self { place, through: self.through.iter().chain([&self.place]).cloned().collect() }
    }

    /// The subpatterns of `pattern`, each with its place.
    fn split<'a>(&self, writer: &Writer<'_>, pattern: &'a PatternKind) -> Vec<(&'a PatternKind, Self)> {
        let place = &self.place;
        match pattern {
            PatternKind::Bind { inner: Some(inner), .. } => vec![(inner, self.clone())],
            PatternKind::Reference(inner) => vec![(inner, Self::whole(&format!("(*{place})")))],
            PatternKind::Fields { variant, fields } => {
                let owner = variant.as_ref().map_or(format!("{place}->"), |variant| {
                    format!("as<{}>({place}).", writer.variant(variant))
                });
                fields
                    .iter()
                    .map(|(member, field)| (field, self.inside(format!("{owner}{}", names::field(member)))))
                    .collect()
            }
            PatternKind::Slice { before, rest, after } => {
                let front = before.iter().enumerate().map(|(k, it)| (it, format!("item({place}, {k})")));
                let middle = rest
                    .iter()
                    .map(|it| (&**it, format!("middle<{}, {}>({place})", before.len(), after.len())));
                let back = after
                    .iter()
                    .enumerate()
                    .map(|(k, it)| (it, format!("item_from_end({place}, {})", after.len() - 1 - k)));
                front
                    .chain(middle)
                    .chain(back)
                    .map(|(pattern, place)| (pattern, self.inside(place)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

fn join(tests: Vec<Code>, operator: &str, precedence: Precedence) -> Option<Code> {
    if tests.len() <= 1 {
        return tests.into_iter().next();
    }
    let operands: Vec<_> = tests.iter().map(|test| test.within(Precedence::And)).collect();
    Some(joined(&operands, operator).binding(precedence))
}

impl Writer<'_> {
    /// The name for a value that arrives whole, such as a parameter. Any bindings inside it follow.
    pub(super) fn receive(&mut self, pattern: &Pattern) -> String {
        if let Some(local) = pattern.name().filter(|&it| !self.is_shared(it)) {
            return self.declare(local);
        }
        let name =
            self.namer.variable(if matches!(pattern.kind, PatternKind::Wild) { "unused" } else { "subject" });
        self.bind(&pattern.kind, &name);
        name
    }

    /// Whether the subject matches, unless it always does.
    pub(super) fn test(&mut self, pattern: &PatternKind, subject: &str) -> Option<Code> {
        let comparison = |text: String| Code::constant(text).binding(Precedence::Comparison);
        let mut tests = match pattern {
            PatternKind::Or(cases) => {
                let cases = cases.iter().map(|case| self.test(case, subject)).collect::<Option<_>>()?;
                return join(cases, " || ", Precedence::Or);
            }
            PatternKind::Equals(value @ Expr { kind: Kind::Constant(_), .. }) => {
                vec![Code::constant(format!("matches_constant({subject}, {})", self.bound(value, subject)))]
            }
            PatternKind::Equals(value) => {
                vec![comparison(format!("peel({subject}) == {}", self.bound(value, subject)))]
            }
            PatternKind::Range { start, end, inclusive } => {
                let bounds = start
                    .iter()
                    .map(|it| (">=", it))
                    .chain(end.iter().map(|it| (if *inclusive { "<=" } else { "<" }, it)));
                bounds
                    .map(|(op, bound)| {
                        comparison(format!("peel({subject}) {op} {}", self.bound(bound, subject)))
                    })
                    .collect()
            }
            PatternKind::Fields { variant: Some(variant), .. } => {
                vec![Code::constant(format!("is<{}>({subject})", self.variant(variant)))]
            }
            PatternKind::Slice { before, rest, after } => {
                let op = if rest.is_some() { ">=" } else { "==" };
                vec![comparison(format!("len_of({subject}) {op} usize({})", before.len() + after.len()))]
            }
            _ => Vec::new(),
        };
        tests.extend(
            Part::whole(subject)
                .split(self, pattern)
                .iter()
                .filter_map(|(pattern, part)| self.test(pattern, &part.place)),
        );
        join(tests, " && ", Precedence::And)
    }

    fn bound(&mut self, value: &Expr, subject: &str) -> Code {
        match &value.kind {
            Kind::Literal(literal) => self.literal(literal, subject),
            Kind::Constant(constant) => Code::name(holes::value(&self.constants[*constant])),
            _ => unreachable!("a pattern holds only literals and constants"),
        }
    }

    /// Declares the bindings of a pattern that has matched.
    pub(super) fn bind(&mut self, pattern: &PatternKind, subject: &str) {
        for (local, value) in self.bindings(pattern, &Part::whole(subject)) {
            if self.is_shared(local) {
                self.declare_shared(local, &value);
            } else {
                let name = self.declare(local);
                self.emit(format!("auto {name} = {value};"));
            }
        }
    }

    fn bindings(&mut self, pattern: &PatternKind, part: &Part) -> Vec<(LocalId, String)> {
        let Part { place, through } = part;
        let mut bindings = match pattern {
            PatternKind::Bind { local, mode: BindingMode::Reference, .. } => {
                vec![(*local, format!("borrow({place})"))]
            }
            PatternKind::Bind { local, mode: BindingMode::Default, .. } if !through.is_empty() => {
                vec![(*local, format!("bind_part({place}, {})", through.join(", ")))]
            }
            PatternKind::Bind { local, .. } => vec![(*local, place.clone())],
            PatternKind::Or(cases) => return self.alternative_bindings(cases, part),
            _ => Vec::new(),
        };
        for (inner, part) in part.split(self, pattern) {
            bindings.extend(self.bindings(inner, &part));
        }
        bindings
    }

    /// Each name takes its value from the first case that matches.
    fn alternative_bindings(&mut self, cases: &[PatternKind], part: &Part) -> Vec<(LocalId, String)> {
        let Some((case, others)) = cases.split_first() else { return Vec::new() };
        let (mut own, others) = (self.bindings(case, part), self.alternative_bindings(others, part));
        for (local, value) in &mut own {
            if let (Some(test), Some((_, other))) =
                (self.test(case, &part.place), others.iter().find(|(it, _)| it == local))
            {
                *value = format!("{test} ? {value} : {other}");
            }
        }
        own
    }
}
