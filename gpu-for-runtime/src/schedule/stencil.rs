//! Loops that read an array at several places near their index.
//!
//! They gain most from several rows a thread, but only if the rows' loads are not kept apart by a
//! guard each. So the kernel tests the guards of all its rows first, and the compiler then finds them
//! true in the body. That test only picks between two correct paths.

use super::arguments::Argument;
use super::config::Config;
use super::usage::follows_index;
use super::{Work, tuning};
use crate::args::Arg;
use crate::cxx::writer::{call, template};
use crate::model::summary::{Access, Elements, Guard, Operator, Relation, Term, TermId};
use crate::model::{Primitive, Program};

#[derive(Debug)]
pub(super) struct Stencil {
    /// What holds away from the edges.
    guards: &'static [Guard],
    /// The length of a row, if the loop has one axis and steps through rows by itself.
    pub pitch: Option<TermId>,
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
            .filter(|read| neighbours(read) >= tuning::STENCIL_READS)?;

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
        Some(Self { guards: centre.guards, pitch: pitch.filter(|_| program.index_types.len() == 1) })
    }

    /// The length of a row in this launch.
    pub fn row_length(&self, work: &Work<'_>) -> Option<u64> {
        i32::try_from(value_of(work, self.pitch?)?).ok()?.try_into().ok()
    }

    /// Those guards that can be tested ahead with no risk of a panic, in C++.
    pub fn interior(&self, terms: &Terms<'_>) -> Option<String> {
        let tests =
            self.guards.iter().filter(|_| !terms.work.launch.program.checks_overflow).filter_map(|guard| {
                let (left, right) = (terms.spell(guard.left)?, terms.spell(guard.right)?);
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

fn value_of(work: &Work<'_>, term: TermId) -> Option<i128> {
    let (program, args) = (work.launch.program, work.launch.args);
    match program.summary.terms[usize::from(term)] {
        Term::Literal(value) => Some(value),
        Term::Constant => program.term_values[usize::from(term)],
        Term::Capture(capture) => match &args.list()[usize::from(capture)] {
            Arg::Value(value) => value.element.layout.primitive?.integer_value(args.bytes(value)),
            _ => None,
        },
        _ => None,
    }
}

/// Spells terms in C++, inside an entry function. The loop's indices are `i0`, `i1` and `i2`.
pub(super) struct Terms<'a> {
    pub work: &'a Work<'a>,
    pub config: &'a Config,
    /// Set if the line is cut into rows of this length, so that `row` and `column` exist too.
    pub pitch: Option<TermId>,
}

impl Terms<'_> {
    /// The text and the type of an integer term, unless it is unknown or may divide by zero.
    pub fn spell(&self, term: TermId) -> Option<(String, Primitive)> {
        let (program, args) = (self.work.launch.program, self.work.launch.args.list());
        let own_type = program.term_types[usize::from(term)];
        let (text, primitive) = match program.summary.terms[usize::from(term)] {
            Term::Index(axis) => (format!("i{axis}"), program.index_types[usize::from(axis)]),
            Term::Literal(_) | Term::Constant => {
                let value = i32::try_from(value_of(self.work, term)?).ok()?;
                (call(own_type?.cuda_name(), [value]), own_type?)
            }
            Term::Capture(capture) => {
                let Arg::Value(value) = &args[usize::from(capture)] else { return None };
                (format!("arg{capture}"), value.element.layout.primitive?)
            }
            Term::Len(capture) if matches!(args[usize::from(capture)], Arg::Array(_)) => {
                (format!("arg{capture}.len"), Primitive::Usize)
            }
            Term::Cast(inner) => {
                (call(template("cast", [own_type?.cuda_name()]), [self.spell(inner)?.0]), own_type?)
            }
            Term::Binary(operator @ (Operator::Div | Operator::Rem), left, right)
                if self.pitch == Some(right)
                    && program.summary.terms[usize::from(left)] == Term::Index(0) =>
            {
                (if operator == Operator::Div { "row" } else { "column" }.into(), program.index_types[0])
            }
            Term::Binary(operator, left, right) => {
                let symbol = match operator {
                    Operator::Add => "+",
                    Operator::Sub => "-",
                    Operator::Mul => "*",
                    Operator::And => "&",
                    Operator::Div if self.is_safe_divisor(right) => "/",
                    Operator::Rem if self.is_safe_divisor(right) => "%",
                    _ => return None,
                };
                let (left, right) = (self.spell(left)?, self.spell(right)?);
                (left.1 == right.1).then(|| (format!("({} {symbol} {})", left.0, right.0), left.1))?
            }
            _ => return None,
        };
        primitive.is_integer().then_some((text, primitive))
    }

    /// Whether a division by this term is safe in every launch of the kernel.
    fn is_safe_divisor(&self, term: TermId) -> bool {
        if let Term::Capture(capture) = self.work.launch.program.summary.terms[usize::from(term)]
            && let Argument::Value { safe_divisor, .. } = self.config.arguments[usize::from(capture)]
        {
            return safe_divisor;
        }
        value_of(self.work, term).is_some_and(|value| value > 0)
    }
}
