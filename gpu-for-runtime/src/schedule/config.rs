//! All that a kernel's text depends on, besides its program. It holds no length, offset or address, so a loop
//! compiles again only when a size crosses a threshold or a proof changes.

use std::fmt;

use smallvec::SmallVec;

use super::arguments::{self, Argument, Use};
use super::kinds::Chosen;
use super::room::Room;
use super::staging::Staged;
use super::totals::Totals;
use super::{Work, tuning};
use crate::model::summary::TermId;
use crate::model::summary::Verdict;
use crate::model::{Primitive, Program};

/// A schedule with its settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Config {
    pub schedule: Chosen,
    /// The size of a block. Unless there is a single grid, a block may be smaller.
    pub threads: u32,
    /// The blocks that a multiprocessor must have registers for, if the compiler may not choose.
    pub resident_blocks: Option<u32>,
    /// The consecutive iterations that a thread takes.
    pub vector_width: u32,
    /// The vectors, or rows, that a thread takes at once.
    pub rounds: u32,
    /// The threads that share one iteration.
    pub group: u32,
    /// Whether a group that runs in phases may take several iterations in turn.
    pub groups_repeat: bool,
    /// What threads keep running totals of, if anything.
    pub totals: Option<Totals>,
    /// Whether one grid covers a part whatever its size, because its threads combine their results at the end.
    pub single_grid: bool,
    /// Whether the indices, and the captures in them, are in `0..2^31` and it pays to say so.
    pub narrow: bool,
    pub unit_steps: bool,
    /// Set if the threads cover the loop's one axis as rows and columns, with this many in a row.
    pub pitch: Option<TermId>,
    /// What each edge does in the interior. If there are none, the kernel has no interior.
    pub verdicts: SmallVec<[Verdict; 16]>,
    /// The arguments whose values or lengths are compiled in.
    pub counts: &'static [(usize, u32)],
    /// The operands that the body gets from copies.
    pub staged: Vec<Staged>,
    /// The shared memory that a warp has for those.
    pub tile_bytes: u32,
    /// Whether each row's copies start at a cache line, and so at a trip of its own.
    pub skewed: bool,
    /// The two coordinates that a block covers, where they may be any.
    pub square: [u8; 2],
    /// Whether a reference may lead to an element that iterations share, so that updates through one are atomic.
    pub shares_references: bool,
    pub arguments: SmallVec<[Argument; 12]>,
}

/// What one iteration moves of the partitioned arrays.
#[derive(Clone, Copy, Default)]
pub(super) struct Traffic {
    /// The iterations that fill a vector of the widest array, if vectors pay.
    pub vector_width: Option<u32>,
    pub loaded_bytes: u32,
    held_bytes: u32,
}

impl Config {
    pub fn choose(work: &Work<'_>) -> Self {
        let (launch, schedule) = (work.launch, Chosen::for_work(work));
        let features = schedule.features();
        let mut config = Self {
            schedule,
            threads: tuning::THREADS,
            resident_blocks: None,
            vector_width: 1,
            rounds: 1,
            group: 1,
            groups_repeat: false,
            totals: None,
            single_grid: launch.total.is_some(),
            narrow: false,
            unit_steps: launch.space.axes().iter().all(|axis| axis.step == 1),
            pitch: None,
            verdicts: SmallVec::new(),
            counts: work.counts.unwrap_or_default(),
            staged: Vec::new(),
            tile_bytes: 0,
            skewed: false,
            square: [1, 2],
            shares_references: false,
            arguments: SmallVec::new(),
        };
        // Only products and quotients are much dearer in 64 bits.
        let multiplies = launch.space.axes().len() > 1 || !launch.program.summary.divisors.is_empty();
        config.narrow = multiplies && arguments::are_narrow(work);

        config.shares_references = work.inner_updates_collide(features);
        let has_room = features.shares_inner_loops && !launch.program.shared_locals.is_empty();
        let mut bin_room = tuning::BIN_BYTES.saturating_sub(if has_room {
            4 * Room::of(launch.program).shared_bytes
        } else {
            0
        });
        for (n, (plan, usage)) in work.plan.arrays.iter().zip(work.usages).enumerate() {
            let argument = Argument::choose(work, n, features, config.narrow, &mut bin_room);
            config.single_grid |= matches!(argument, Argument::Tally(_) | Argument::Bins { .. });
            config.shares_references |= usage.lent && (usage.whole || !plan.owns_writes);
            config.arguments.push(argument);
        }
        schedule.tune(work, config.traffic(work), &mut config);
        config
    }

    /// The type of each axis that the threads cover.
    pub fn axis_types(&self, program: &Program) -> &'static [Primitive] {
        if self.pitch.is_some() { &[Primitive::U64; 2] } else { program.index_types }
    }

    /// Gives each thread this many iterations in vectors of this width, or as many as registers and code size allow.
    pub fn unroll(&mut self, work: &Work<'_>, traffic: Traffic, vector_width: u32, iterations: u32) {
        let most = fitting(tuning::REGISTER_BYTES, traffic.held_bytes).min(work.copies_of_body());
        let iterations = iterations.min(most);
        self.vector_width = vector_width.min(iterations);
        self.rounds = iterations / self.vector_width;
    }

    /// The iterations that a thread takes at once.
    pub fn share(&self) -> u64 {
        (self.vector_width * self.rounds).into()
    }

    /// The positions of some of the arguments.
    pub fn positions(&self, wanted: fn(&Argument) -> bool) -> impl Iterator<Item = usize> {
        (0..self.arguments.len()).filter(move |&n| wanted(&self.arguments[n]))
    }

    fn traffic(&self, work: &Work<'_>) -> Traffic {
        let (mut traffic, mut is_scattered) = (Traffic::default(), false);
        for (n, &argument) in self.arguments.iter().enumerate() {
            let Some((argument, size)) = work.shaping(n, argument) else { continue };
            if let Argument::Partitioned { width, usage } = argument {
                let bytes = u32::from(width) * size.min(tuning::PARTITION_BYTES) as u32;
                // More than one vector of any array would leave gaps between a warp's accesses.
                let width = fitting(tuning::VECTOR_BYTES, bytes);
                traffic.vector_width = Some(traffic.vector_width.map_or(width, |other| other.min(width)));
                traffic.held_bytes += bytes;
                traffic.loaded_bytes += if usage == Use::Write { 0 } else { bytes };
            } else {
                // Vectors would spread a warp's accesses to such an array over more cache lines.
                is_scattered |= work.usages[n].follows_index;
            }
        }
        traffic.vector_width.take_if(|_| is_scattered);
        traffic
    }
}

/// The largest power of two of items that fit in some bytes, and at least one.
pub(super) fn fitting(bytes: u32, each: u32) -> u32 {
    1 << (bytes / each.max(1)).max(1).ilog2()
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.schedule.describe(self))?;
        if !self.verdicts.is_empty() {
            write!(f, "; an interior with no edges")?;
        }
        if self.shares_references {
            write!(f, "; atomic updates through references")?;
        }
        let count = |wanted| self.positions(wanted).count();
        let kinds = [
            ("counts compiled in", self.counts.len()),
            ("arrays in registers", count(|argument| matches!(argument, Argument::Partitioned { .. }))),
            ("arrays with private bins", count(|argument| matches!(argument, Argument::Bins { .. }))),
            ("arrays with holes", count(|argument| matches!(argument, Argument::View { holes: 1.., .. }))),
            ("arrays with bounds checks", count(|argument| argument.is_checked())),
        ];
        let mut present = kinds.iter().filter(|(_, count)| *count > 0);
        present.try_for_each(|(kind, count)| write!(f, "; {kind}: {count}"))
    }
}
