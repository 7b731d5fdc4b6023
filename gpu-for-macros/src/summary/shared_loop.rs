//! Whether the threads that have shared an iteration's reductions may stay for the `for` that follows.

use super::accesses::Elements;
use super::loops::LoopId;
use super::walker::{Event, Walker};

/// The first loop that is handed over after the reductions, if all before it is harmless to repeat. The launch
/// must still prove its trips independent.
pub fn after_reductions(walker: &Walker<'_>) -> Option<LoopId> {
    let is_skipped = |event: &Event| matches!(event, Event::Reduced { always: false, .. } | Event::LoopEnded);
    let last = walker.events.iter().rposition(|event| matches!(event, Event::Reduced { .. }))?;
    let (at, inner, of_iterator) =
        walker.events.iter().enumerate().skip(last).find_map(|(at, event)| match *event {
            Event::Handed { inner, of_iterator } => Some((at, inner, of_iterator)),
            _ => None,
        })?;
    let count = |events: &[Event], is_element: bool| {
        let has_effect = |event: &&Event| match **event {
            Event::Use { at, .. } => {
                let used = &walker.uses[at].0;
                used.effect.writes() && matches!(used.elements, Elements::Within { .. }) == is_element
            }
            Event::Print => !is_element,
            _ => false,
        };
        events.iter().filter(has_effect).count()
    };
    let (between, iterator) = walker.events[last..at].split_at(at - of_iterator - last);
    // The iterator may only borrow the slices whose elements it yields.
    let is_harmless = count(between, false) == 0 && count(iterator, false) == count(iterator, true);
    (is_harmless && !walker.events.iter().any(is_skipped)).then_some(inner)
}
