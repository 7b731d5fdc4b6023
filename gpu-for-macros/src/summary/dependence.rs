//! Finds the loops whose iterations plainly depend on each other.

use super::Summary;
use super::accesses::{Elements, Use};
use crate::ir::Effect;

/// Up to this distance between a write and a read, a longer loop is taken to be dependent.
const NEAR: u128 = 8;

impl Summary<'_> {
    /// Rejects a unit-step loop that always reads an element that a neighbouring iteration always writes.
    /// If only the length of the loop can tell, the summary leaves that to the launch.
    pub fn check_independence(&mut self, iterations: Option<u128>) -> syn::Result<()> {
        let offset = |used: &Use| match used.elements {
            Elements::One(index) if used.context.always && used.context.loops.is_empty() => {
                self.walker.terms.offset_from_index(index)
            }
            _ => None,
        };
        for (write, _) in self.walker.uses.iter().filter(|(it, _)| it.effect.writes()) {
            for (read, span) in self
                .walker
                .uses
                .iter()
                .filter(|(it, _)| it.effect == Effect::Read && it.capture == write.capture)
            {
                let overlap = write.whole_element && read.whole_element
                    || !write.fields.is_empty() && write.fields == read.fields;
                let distance = offset(write).zip(offset(read)).map_or(0, |(a, b)| a.abs_diff(b));
                if overlap && iterations.is_none() && (2..=NEAR).contains(&distance) {
                    let found = (distance as u64, read.capture as u16);
                    self.dependence = Some(self.dependence.map_or(found, |known| known.min(found)));
                } else if overlap && distance > 0 && distance < iterations.unwrap_or(2) {
                    let name = &self.walker.unit.captures[read.capture].spelling;
                    let message = format!(
                        "this reads an element of `{name}` that another iteration writes, and iterations run at the same time; \
                         write to a second array, or use `gpu_scan!` for a running total"
                    );
                    return Err(syn::Error::new(*span, message));
                }
            }
        }
        Ok(())
    }
}
