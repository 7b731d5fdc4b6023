//! The race checker: runs a loop one iteration at a time, and panics if two of them conflict.
//!
//! It judges by values, as the contract does, so storing what is already there conflicts with nothing.
//!
//! An indexed access goes through the runtime, and `uses` judges it at once. A reference goes anywhere,
//! into std and other crates too, so what happens through it is known only by its effects. `journal`
//! records those, and `replay` looks for an iteration whose effects depend on the others.

#[expect(unsafe_code)]
mod hooks;
#[expect(unsafe_code)]
mod inner;
#[expect(unsafe_code)]
mod journal;
mod replay;
mod uses;

use std::ptr;
use std::rc::Rc;

pub use hooks::{CompoundAssignment, Operation, Reassignment, printed};
pub(super) use hooks::{change, lend, produce, watch};
pub use inner::{Variable, Watched, levels, nested_for};
pub(super) use journal::Shadow;
pub(super) use uses::Use;

use self::journal::Recorder;
use super::queue::ChunkQueue;
use super::rows::{Job, by_axis};
use super::schedule::{Role, written_captures};
use super::team::{Chunk, Team};
use super::view::Target;
use crate::args::{Arg, Args};
use crate::model::{Element, Program, Space};
use crate::plan::Plan;

/// A capture that the loop writes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Subject {
    name: &'static str,
    element: &'static Element,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Accumulator,
    /// An array in which the plan proves that no iteration touches what another writes.
    Exclusive,
    /// Any other array that the body only indexes.
    Indexed,
    /// Any other array.
    Borrowed,
    /// An outer local with this many elements, in the check of an inner loop.
    Local(usize),
}

/// What two iterations did to one element.
#[derive(Clone, Copy)]
struct Conflict {
    array: usize,
    element: usize,
    /// Each iteration's position and verb, in any order.
    actions: [(u64, &'static str); 2],
}

/// A team of one, which watches all that the loop writes.
pub(super) fn team(program: &Program, space: &Space, args: &Args<'_>, plan: &Plan) -> Team {
    let mut team = Team::new(program, space, plan.cost, 1);
    for written in written_captures(program, args, plan) {
        let (element, kind) = match *written.arg {
            Arg::Accumulator(variable) => (variable.element, Kind::Accumulator),
            Arg::Array(array) if written.plan.exclusive => (array.element, Kind::Exclusive),
            Arg::Array(array) if written.plan.uses.borrowed => (array.element, Kind::Borrowed),
            Arg::Array(array) => (array.element, Kind::Indexed),
            _ => unreachable!("a loop writes only arrays and accumulators"),
        };
        team.roles.push(Role::Watched(Subject { name: written.name(), element, kind }));
    }
    team
}

/// Runs each iteration as a chunk of its own. `work` must let a chunk run again without changing any total.
#[track_caller]
pub(super) fn run(team: &Team, mut targets: Vec<Target>, queue: &ChunkQueue, work: &dyn Fn(&Chunk<'_>)) {
    let subjects = Vec::from_iter(team.roles.iter().map(|role| match role {
        Role::Watched(subject) => *subject,
        _ => unreachable!("`team` gives no other role"),
    }));
    // A second run would change an atomic again.
    let replays = !team.changes_atomics && subjects.iter().any(|subject| subject.kind == Kind::Borrowed);
    let shadows: Rc<[Shadow]> = (subjects.into_iter().zip(&targets).enumerate())
        .map(|(number, (subject, target))| Shadow::new(number, subject, target.base))
        .collect();
    for (target, shadow) in targets.iter_mut().zip(&*shadows) {
        if replays || team.has_inner_loops || shadow.subject.kind == Kind::Indexed {
            target.sharing.shadow = ptr::from_ref(shadow);
        }
    }
    let iteration = |position: u64| {
        let job = Job::new(&team.space, position..position + 1, &targets, team.checks_overflow);
        work(&Chunk { job, number: position as usize, queue });
    };

    let mut journal = Vec::new();
    let conflict = (0..team.space.count()).find_map(|position| {
        let mut recorder = Recorder::new(&shadows, position, replays);
        recorder.checks_inner_loops = !team.changes_atomics;
        let recorded = recorder.record(|| iteration(position));
        let conflict = recorded.conflict;
        if replays {
            journal.push(recorded.effects());
        }
        conflict
    });
    let conflict = conflict.or_else(|| replay::check(&shadows, &journal, &iteration).err());
    if let Some(conflict) = conflict {
        conflict.raise("this loop's", &shadows, &|position| spell(&team.space, position));
    }
}

impl Conflict {
    /// `spell` gives the loop variables at a position.
    #[track_caller]
    fn raise(mut self, whose: &str, shadows: &[Shadow], spell: &dyn Fn(u64) -> String) -> ! {
        self.actions.sort_unstable();
        let ([(earlier, earlier_did), (later, later_did)], subject) =
            (self.actions, shadows[self.array].subject);
        let index =
            if subject.kind == Kind::Local(1) { String::new() } else { format!("[{}]", self.element) };
        panic!(
            "gpu-for: {whose} iterations are not independent: iteration {} {earlier_did} `{}{index}`, and iteration {} {later_did} it",
            spell(earlier),
            subject.name,
            spell(later),
        );
    }
}

/// The loop variables at a position.
fn spell(space: &Space, position: u64) -> String {
    let axes = space.axes();
    let values = axes.iter().zip(by_axis(axes, position)).map(|(axis, position)| axis.value(position));
    let values: Vec<String> = values.map(|value| value.to_string()).collect();
    if values.len() == 1 { values.concat() } else { format!("({})", values.join(", ")) }
}
