//! Keeps each program's latest plan, since most launches repeat the one before.

use std::sync::Mutex;

use super::{Geometry, Plan};
use crate::args::{Arg, Args, Home};
use crate::model::summary::Term;
use crate::model::{Program, Space};

/// The plan of a program's latest launch, and everything that it was made from.
#[derive(Debug, Default)]
pub struct LatestPlan(Mutex<Option<Entry>>);

#[derive(Debug)]
struct Entry {
    space: Space,
    numbers: Vec<u128>,
    plan: Plan,
}

impl LatestPlan {
    /// The same as [`Plan::new`], and much faster if the previous call had the same
    /// ranges, lengths and integers.
    #[inline]
    pub fn get(&self, program: &Program, space: &Space, args: &Args<'_>) -> Plan {
        let fresh = |mut geometry: Geometry| {
            geometry.forget();
            Plan { geometry: Some(geometry), ..Plan::new(program, space, args) }
        };
        let Ok(mut latest) = self.0.try_lock() else { return fresh(Geometry::default()) };
        let entry = match &mut *latest {
            Some(entry) if entry.space == *space && entry.has_numbers(program, args) => entry,
            stale => {
                let (mut numbers, geometry) =
                    stale.take().map(|entry| (entry.numbers, entry.plan.geometry)).unwrap_or_default();
                numbers.clear();
                for_each_number(program, args, |number| numbers.push(number));
                stale.insert(Entry { space: *space, numbers, plan: fresh(geometry.unwrap_or_default()) })
            }
        };
        entry.plan.clone()
    }
}

impl Entry {
    fn has_numbers(&self, program: &Program, args: &Args<'_>) -> bool {
        let (mut kept, mut same) = (self.numbers.iter(), true);
        for_each_number(program, args, |number| same &= kept.next() == Some(&number));
        same && kept.len() == 0
    }
}

/// Visits all that a plan reads from the arguments, other than their types, which the program fixes.
#[inline]
fn for_each_number(program: &Program, args: &Args<'_>, mut visit: impl FnMut(u128)) {
    for (position, arg) in args.list().iter().enumerate() {
        if let Arg::Array(array) = arg {
            let image = if array.is_nested { array.home.len() } else { 0 };
            visit(
                (image as u128) << 65
                    | (array.len as u128) << 1
                    | u128::from(matches!(array.home, Home::Mirror(_))),
            );
            args.shape(position).iter().flat_map(|shape| shape.words()).for_each(|word| visit(word as u128));
        }
    }
    for term in program.summary.terms {
        if let Term::Capture(capture) = *term
            && let Some(Arg::Value(value)) = args.list().get(usize::from(capture))
            && value.element.layout.primitive.is_some_and(|primitive| primitive.is_integer())
        {
            visit(args.bytes(value).iter().fold(0, |bits, &byte| bits << 8 | u128::from(byte)));
        }
    }
}
