//! Loops that read an array at several places near their index.
//!
//! They gain most from several rows a thread, whose loads the compiler shares. It can do so only where no clamp or
//! guard keeps those loads apart, so the kernel has a second copy of the body for the plan's interior.

use super::config::Config;
use super::usage::follows_index;
use super::{Work, tuning};
use crate::args::Arg;
use crate::model::Program;
use crate::model::summary::{Access, Elements, Operator, Term, TermId};
use crate::plan::Interior;

#[derive(Debug)]
pub(super) struct Stencil {
    /// The length of a row, if the loop has one axis and steps through rows by itself.
    pub pitch: Option<TermId>,
}

impl Stencil {
    pub fn of(program: &Program) -> Option<Self> {
        let summary = program.summary;
        let follows = |access: &Access| match access.elements {
            Elements::One(index) | Elements::Within { index, .. } if !access.effect.writes() => {
                follows_index(summary, index)
            }
            _ => Some(false),
        };
        let neighbours = |read: &Access| {
            let alike =
                summary.accesses.iter().filter(|it| it.capture == read.capture && follows(it) == Some(true));
            let indices = Vec::from_iter(alike.map(|it| it.elements));
            (0..indices.len()).filter(|&k| !indices[..k].contains(&indices[k])).count()
        };
        let is_centre = |read: &Access| match follows(read) {
            Some(true) => {
                neighbours(read) >= tuning::STENCIL_READS
                    || !read.loops.is_empty() && !summary.edges.is_empty()
            }
            // Its indices are chosen by tests, which the summary does not follow.
            None => summary.edges.len() >= tuning::STENCIL_READS,
            Some(false) => false,
        };
        summary.accesses.iter().any(is_centre).then_some(())?;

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
        // With an inner loop, what is taken from the index is more often a radius.
        let pitch = right_of(&[Operator::Div, Operator::Rem])
            .or_else(|| right_of(&[Operator::Sub]).filter(|_| summary.loops.is_empty()));
        Some(Self { pitch: pitch.filter(|_| program.index_types.len() == 1) })
    }

    /// The length of a row in this launch.
    pub fn row_length(&self, work: &Work<'_>) -> Option<u64> {
        i32::try_from(value_of(work, self.pitch?)?).ok()?.try_into().ok()
    }
}

/// The interior of a launch, as the threads of this config cover it, if that is worth a second copy of the body.
pub(super) fn interior<'a>(work: &Work<'a>, config: &Config) -> Option<&'a Interior> {
    let (program, stencil) = (work.launch.program, work.stencil?);
    let is_worthwhile = !program.summary.edges.is_empty()
        && work.plan.cost.code_size < tuning::MEDIUM_BODY
        && work.is_large(tuning::OPERATIONS_FOR_INTERIOR)
        && program.index_types.iter().all(|index| index.size() <= 8);
    is_worthwhile.then(|| {
        work.geometry().interior(work.inputs(), config.pitch.and_then(|_| stencil.row_length(work)))
    })?
}

/// Gives the kernel an interior, if the launch has one.
pub(super) fn find_interior(work: &Work<'_>, config: &mut Config) {
    if let Some(interior) = interior(work, config) {
        config.verdicts.extend_from_slice(&interior.verdicts);
    }
}

/// The value of a term that is a literal, a constant or a capture.
pub(super) fn value_of(work: &Work<'_>, term: TermId) -> Option<i128> {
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
