//! What a mention demands of a lease.

use super::Context;
use super::leases::Lease;
use super::mentions::Action;
use super::variables::Resolved;
use crate::syntax::std_methods::{self, Fact};

/// What must be true of an array for one mention of it to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// The host reads the length or an element, which it can do through the lease.
    Peek,
    /// The host changes an element, which it can do through the lease.
    Poke,
    /// A loop captures the array.
    Loop { written: bool },
    /// The host needs its copy, under a shared borrow.
    Read,
    /// The host needs the array to itself.
    Change,
}

/// `None` if the mention is of something else.
pub fn on(lease: &Lease, place: &Resolved, action: &Action, context: &Context) -> Option<Demand> {
    let exact = place.is(&lease.array);
    place.overlaps(&lease.array).then(|| match action {
        Action::Capture { written, .. } if exact => Demand::Loop { written: *written },
        Action::Measure | Action::Peek if exact => Demand::Peek,
        Action::Poke if exact => Demand::Poke,
        Action::Measure
        | Action::MeasureItem
        | Action::Peek
        | Action::Read
        | Action::Capture { written: false, .. } => Demand::Read,
        _ if place.hints.frozen => Demand::Read,
        Action::Method(name) if only_reads(name, (exact || lease.has_residents) && lease.indexed) => {
            Demand::Read
        }
        Action::Method(name)
            if place.place.is_root() && place.place.name == "self" && context.readers.contains(name) =>
        {
            Demand::Read
        }
        _ => Demand::Change,
    })
}

/// Whether a method of this name takes `&self`. If the name misleads, the borrow checker objects.
fn only_reads(method: &str, on_array: bool) -> bool {
    std_methods::has(method, Fact::Reads) || (on_array && std_methods::has(method, Fact::ReadsArrays))
}
