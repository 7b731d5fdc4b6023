//! The schedules. Each is one way to deal iterations to threads, and has one file here and one line in [`ALL`].

mod compaction;
mod groups;
mod hidden_rows;
mod line;
mod phases;
mod products;
mod records;
mod reduce;
mod rows;
mod running_totals;
mod scan;
mod shared_loops;
mod sorts;
mod split_groups;
mod transposes;
mod uneven_groups;
mod walks;

use std::ops::Deref;

use super::config::{Config, Traffic};
use super::entry::Entry;
use super::grid::{Cover, Part};
use super::{Scheduled, Work, tuning};
use crate::cxx::headers::Header;

/// A launch gets the first that applies.
static ALL: &[&dyn Schedule] = &[
    &sorts::RadixSort,
    &sorts::MergeSort,
    &compaction::Compaction,
    &scan::Scan,
    &reduce::Reduce,
    &phases::Phases,
    &uneven_groups::UnevenGroups,
    &split_groups::SplitGroups::Columns,
    &shared_loops::SharedLoops,
    &split_groups::SplitGroups::Rows,
    &groups::Groups,
    &running_totals::RunningTotals,
    &products::Products,
    &walks::Walks,
    &transposes::Transposes,
    &records::Records,
    &rows::Rows,
    &hidden_rows::HiddenRows,
    &line::Line,
];

/// One way to deal iterations to threads. No schedule changes the order of an iteration's own operations.
pub(super) trait Schedule: Sync {
    /// Whether it takes this launch, which every earlier schedule has declined.
    fn applies(&self, work: &Work<'_>) -> bool;

    /// If it would suit this launch but does not apply: the fact in its way.
    fn obstacle(&self, _: &Work<'_>) -> Option<&'static str> {
        None
    }

    /// What the code that all schedules share must know of it.
    fn features(&self) -> Features;

    /// Sets the sizes of the config, whose arguments are already chosen.
    fn tune(&self, work: &Work<'_>, traffic: Traffic, config: &mut Config);

    /// A few words for people who inspect a kernel.
    fn describe(&self, config: &Config) -> String;

    /// The C++ that has its function.
    fn header(&self) -> &'static Header;

    /// Declares the closures that its function takes, and returns the call.
    fn call(&self, entry: &mut Entry<'_>) -> String;

    /// The blocks that cover one part of a launch.
    fn cover(&self, part: &Part<'_>) -> Cover;

    /// The most blocks of a single grid. Their threads loop until the part is done.
    fn most_blocks(&self, scheduled: &Scheduled<'_>) -> u64 {
        few_waves(&scheduled.work)
    }

    /// If it runs its kernel several times in turn: the blocks of each grid, whose position is its first number.
    fn steps(&self, _work: &Work<'_>, _blocks: u32) -> Vec<u32> {
        Vec::new()
    }

    /// The device memory in which the blocks exchange values.
    fn workspace(&self, _work: &Work<'_>, _blocks: usize) -> Workspace {
        Workspace::default()
    }
}

/// The fixed facts about a schedule.
#[derive(Clone, Copy)]
pub(super) struct Features {
    /// Whether it combines the values of a reduction or scan in order. It then has the parameters `workspace`,
    /// `total` and `seed`.
    pub ordered: bool,
    /// Whether it has the parameter `workspace` though it is not ordered.
    pub has_workspace: bool,
    /// Whether its blocks have one dimension.
    pub flat_blocks: bool,
    /// Whether it can keep the partitions of an array in registers.
    pub holds_partitions: bool,
    /// Whether it goes over those twice, and only reads them the first time.
    pub visits_twice: bool,
    /// Whether its blocks can spare the time and the shared memory for private bins.
    pub has_private_bins: bool,
    /// Whether a thread may store an element that another thread of the iteration, or of its warp, reads later.
    pub writes_for_others: bool,
    /// Whether the iterations of an inner `gpu_for!` run on different threads.
    pub shares_inner_loops: bool,
    /// Whether several threads may begin one iteration, of which one stores its results.
    pub repeats_iterations: bool,
    /// The names of its own `unsigned` parameters, whose values are [`Cover::numbers`].
    pub numbers: &'static [&'static str],
    /// The names and values of the constants that its header uses.
    pub constants: &'static [(&'static str, u32)],
}

impl Features {
    const PLAIN: Self = Self {
        ordered: false,
        has_workspace: false,
        flat_blocks: true,
        holds_partitions: false,
        visits_twice: false,
        has_private_bins: true,
        writes_for_others: false,
        shares_inner_loops: false,
        repeats_iterations: false,
        numbers: &[],
        constants: &[],
    };
}

/// Device memory that a schedule has to itself during one part.
#[derive(Clone, Copy, Default)]
pub(super) struct Workspace {
    pub bytes: usize,
    /// How many of those, at its end, must start as zeros.
    pub zeroed: usize,
}

impl Workspace {
    fn of_zeros(bytes: usize) -> Self {
        Self { bytes, zeroed: bytes }
    }
}

/// One of the schedules, as a value that can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Chosen(usize);

impl Chosen {
    pub fn for_work(work: &Work<'_>) -> Self {
        Self(
            ALL.iter()
                .position(|schedule| schedule.applies(work))
                .expect("the last schedule takes any launch"),
        )
    }

    /// What kept a launch from the first schedule before this one that would have suited it.
    pub fn obstacle_before(self, work: &Work<'_>) -> Option<&'static str> {
        ALL[..self.0].iter().find_map(|schedule| schedule.obstacle(work))
    }
}

impl Deref for Chosen {
    type Target = dyn Schedule;

    fn deref(&self) -> &Self::Target {
        ALL[self.0]
    }
}

/// Enough blocks to even out the work, and few enough for one block to fold their partial results.
fn few_waves(work: &Work<'_>) -> u64 {
    let each =
        if work.is_long() { tuning::BLOCKS_OF_LONG_SINGLE_GRID } else { tuning::BLOCKS_OF_SINGLE_GRID };
    work.multiprocessors() * each
}
