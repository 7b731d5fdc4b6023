//! Makes the trips of short inner loops constants of a kernel, so that the compiler unrolls them.

use std::sync::OnceLock;

use super::{Work, tuning};

/// The first few sets of counts that a program has been launched with. Any other gets a kernel for all counts.
#[derive(Debug, Default)]
pub(super) struct Counts([OnceLock<Vec<(usize, u32)>>; tuning::SETS_OF_COUNTS]);

impl Counts {
    /// The arguments to compile in, with their values or lengths, unless the launch is not to have its own kernel.
    #[inline]
    pub fn admit(&self, work: &Work<'_>) -> Option<&[(usize, u32)]> {
        if work.launch.program.summary.loops.is_empty() || !work.is_large(tuning::OPERATIONS_FOR_OWN_KERNEL) {
            return None;
        }
        let wanted = &work.operands().small_counts;
        self.0.iter().map(|set| &set.get_or_init(|| wanted.clone())[..]).find(|set| set == wanted)
    }
}
