//! Atomics are shared, so several arguments, and the copies that earlier launches left on a device, may be the same ones.

use std::ops::Range;

use super::{Arg, Args, Home};
use crate::base::error::{DeviceError, Result};
use crate::memory::show_atomics_within;
use crate::model::Program;

impl Args<'_> {
    /// Brings home whatever a device has of these atomics under other names. It fails if a GPU would get two copies of one.
    #[track_caller]
    pub(crate) fn separate_atomics(&self, program: &Program) -> Result<()> {
        let mut runs: Vec<(Range<usize>, usize)> = Vec::new();
        for (position, arg) in self.list().iter().enumerate() {
            let (addresses, is_kept) = match arg {
                Arg::Array(array) if array.element.has_atomics => match array.home {
                    Home::Host(span) => (span.atomics(), false),
                    Home::Mirror(mirror) => (Vec::from([mirror.addresses(); 1]), true),
                },
                _ => continue,
            };
            for run in addresses.into_iter().filter(|it| !it.is_empty()) {
                show_atomics_within(&run, is_kept);
                runs.push((run, position));
            }
        }
        runs.sort_unstable_by_key(|(run, _)| run.start);
        match runs.windows(2).find(|pair| program.changes_atomics && pair[0].0.end > pair[1].0.start) {
            Some(pair) => {
                let [first, second] = [0, 1].map(|k| program.name_of(pair[k].1));
                Err(DeviceError::other(format!(
                    "`{first}` and `{second}` lead to the same atomic, of which a GPU would get two copies; reach it one way"
                )))
            }
            None => Ok(()),
        }
    }
}
