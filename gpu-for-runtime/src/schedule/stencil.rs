//! Loops that read an array at several places near their index.
//!
//! They gain most from several rows a thread, but only if the rows' loads are not kept apart by a
//! guard each. So the kernel tests the guards of all its rows first, and the compiler then finds them
//! true in the body. That test only picks between two correct paths.

use super::choice::{Argument, Mapping, Schedule};
use super::usage::follows_index;
use crate::args::{Arg, Launch};
use crate::model::summary::{Access, Elements, Guard, Operator, Relation, Term, TermId};
use crate::model::{Primitive, Program};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Stencil {
    /// What holds away from the edges.
    guards: &'static [Guard],
    /// The length of a row, if the loop has one axis and steps through rows by itself.
    pitch: Option<TermId>,
}

impl Stencil {
    pub fn of(program: &Program) -> Option<Self> {
        let summary = program.summary;
        let index_of = |access: &Access| match access.elements {
            Elements::One(index)
                if !access.effect.writes() && follows_index(summary, index) == Some(true) =>
            {
                Some(index)
            }
            _ => None,
        };
        // The read that has the most neighbours under the same guards.
        let neighbours = |read: &Access| {
            let alike = summary
                .accesses
                .iter()
                .filter(|other| other.capture == read.capture && other.guards == read.guards);
            let mut indices: Vec<TermId> = alike.filter_map(index_of).collect();
            indices.sort_unstable();
            indices.dedup();
            indices.len()
        };
        let centre = summary
            .accesses
            .iter()
            .max_by_key(|read| neighbours(read))
            .filter(|read| neighbours(read) >= 3)?;

        let right_of = |operators: &[Operator]| {
            summary.terms.iter().find_map(|term| match *term {
                Term::Binary(operator, left, right) if operators.contains(&operator) => {
                    let (left_term, right_term) =
                        (summary.terms[usize::from(left)], summary.terms[usize::from(right)]);
                    (left_term == Term::Index(0) && matches!(right_term, Term::Capture(_) | Term::Constant))
                        .then_some(right)
                }
                _ => None,
            })
        };
        let pitch = right_of(&[Operator::Div, Operator::Rem]).or_else(|| right_of(&[Operator::Sub]));
        (!program.heavy).then_some(Self {
            guards: centre.guards,
            pitch: pitch.filter(|_| program.index_types.len() == 1),
        })
    }

    /// The length of a row in this launch.
    pub fn pitch(&self, launch: &Launch<'_>) -> Option<u64> {
        i32::try_from(value_of(launch, self.pitch?)?).ok()?.try_into().ok()
    }

    /// The length of a row, in C++.
    pub fn pitch_text(&self, launch: &Launch<'_>, schedule: &Schedule) -> Option<String> {
        Some(text_of(launch, schedule, self.pitch?)?.0)
    }

    /// Those guards that can be tested ahead with no risk of a panic, in C++.
    pub fn interior_text(&self, launch: &Launch<'_>, schedule: &Schedule) -> Option<String> {
        let tests = self.guards.iter().filter(|_| !launch.program.checks_overflow).filter_map(|guard| {
            let (left, right) =
                (text_of(launch, schedule, guard.left)?, text_of(launch, schedule, guard.right)?);
            let relation = match guard.relation {
                Relation::Less => "<",
                Relation::LessOrEqual => "<=",
                Relation::NotEqual => "!=",
                Relation::Equal => return None,
            };
            (left.1 == right.1).then(|| format!("{} {relation} {}", left.0, right.0))
        });
        tests.reduce(|all, test| format!("{all} && {test}"))
    }
}

fn value_of(launch: &Launch<'_>, term: TermId) -> Option<i128> {
    match launch.program.summary.terms[usize::from(term)] {
        Term::Literal(value) => Some(value),
        Term::Constant => launch.program.term_values[usize::from(term)],
        Term::Capture(capture) => match &launch.args.list()[usize::from(capture)] {
            Arg::Value(value) => value.element.layout.primitive?.integer_value(launch.args.bytes(value)),
            _ => None,
        },
        _ => None,
    }
}

/// An integer term in C++, and its type. The loop's indices are `i0`, `i1` and `i2`, and a line
/// that is cut into rows also has `row` and `column`.
fn text_of(launch: &Launch<'_>, schedule: &Schedule, term: TermId) -> Option<(String, Primitive)> {
    let program = launch.program;
    let own_type = program.term_types[usize::from(term)];
    let (text, primitive) = match program.summary.terms[usize::from(term)] {
        Term::Index(axis) => (format!("i{axis}"), program.index_types[usize::from(axis)]),
        Term::Literal(_) | Term::Constant => (
            format!("{}({})", own_type?.cuda_name(), i32::try_from(value_of(launch, term)?).ok()?),
            own_type?,
        ),
        Term::Capture(capture) => {
            let Arg::Value(value) = &launch.args.list()[usize::from(capture)] else { return None };
            (format!("arg{capture}"), value.element.layout.primitive?)
        }
        Term::Len(capture) if matches!(launch.args.list()[usize::from(capture)], Arg::Array(_)) => {
            (format!("arg{capture}.len"), Primitive::Usize)
        }
        Term::Cast(inner) => {
            (format!("cast<{}>({})", own_type?.cuda_name(), text_of(launch, schedule, inner)?.0), own_type?)
        }
        Term::Binary(operator @ (Operator::Div | Operator::Rem), left, right)
            if schedule.mapping == Mapping::HiddenRows
                && program.summary.terms[usize::from(left)] == Term::Index(0)
                && schedule.stencil?.pitch == Some(right) =>
        {
            (if operator == Operator::Div { "row" } else { "column" }.into(), program.index_types[0])
        }
        Term::Binary(operator, left, right) => {
            let symbol = match operator {
                Operator::Add => "+",
                Operator::Sub => "-",
                Operator::Mul => "*",
                Operator::And => "&",
                Operator::Div if is_safe_divisor(launch, schedule, right) => "/",
                Operator::Rem if is_safe_divisor(launch, schedule, right) => "%",
                _ => return None,
            };
            let (left, right) = (text_of(launch, schedule, left)?, text_of(launch, schedule, right)?);
            (left.1 == right.1).then(|| (format!("({} {symbol} {})", left.0, right.0), left.1))?
        }
        _ => return None,
    };
    primitive.is_integer().then_some((text, primitive))
}

/// Whether a division by this term is safe in every launch of the schedule.
fn is_safe_divisor(launch: &Launch<'_>, schedule: &Schedule, term: TermId) -> bool {
    if let Term::Capture(capture) = launch.program.summary.terms[usize::from(term)]
        && let Argument::Value { safe_divisor, .. } = schedule.arguments[usize::from(capture)]
    {
        return safe_divisor;
    }
    value_of(launch, term).is_some_and(|value| value > 0)
}
