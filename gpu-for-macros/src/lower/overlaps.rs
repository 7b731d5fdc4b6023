//! Captures that lie inside others, as `self.next` does in `self`.

use crate::ir::{Capture, Role, Within};
use crate::syntax::places::Place;

/// Says of each capture which is the outermost one around it. `places` are theirs.
pub fn find(captures: &mut [Capture], places: &[Place]) {
    let depth = |id: usize| places[id].fields().count();
    for inner in 0..captures.len() {
        let is_around = |&outer: &usize| {
            let is_copy = captures[inner].flattened && depth(outer) == depth(inner);
            places[inner].lies_in(&places[outer])
                && captures[outer].scope == captures[inner].scope
                && (outer == inner || !captures[outer].flattened && !is_copy)
        };
        // Of two spellings of one place, the one that may write is the whole.
        let rank = |&id: &usize| {
            (depth(id), captures[id].role != Role::WrittenArray, captures[id].methods.is_empty(), id)
        };
        let whole = (0..captures.len()).filter(is_around).min_by_key(rank).filter(|&whole| whole != inner);
        captures[inner].within = whole.map(|whole| Within {
            whole,
            fields: places[inner].fields().skip(depth(whole)).map(String::from).collect(),
        });
    }
}
