//! How each capture reaches the body. A kernel hands the same body other views of its arrays, by what the plan has proved.

use super::kinds::Features;
use super::{Work, tuning};
use crate::args::{Arg, Value};
use crate::model::summary::Accumulation;

/// How one capture reaches the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Argument {
    /// A function value, which is part of the text, or a struct, whose leaves are arguments of their own.
    Absent,
    /// A parameter. If `narrow` it is in `0..2^31`, and if a `safe_divisor` it is neither 0 nor -1.
    Value { narrow: bool, safe_divisor: bool },
    /// A value that is compiled into the kernel.
    Baked,
    /// An accumulator, of which each thread keeps a partial total.
    Tally(Accumulation),
    /// An array of which nothing is known.
    Slice,
    /// An array in memory, whose indices are checked unless `proven`. If it is `aligned`, the compiler may merge the
    /// loads of an unrolled loop into vectors. Its indices skip up to this many `holes`.
    View { proven: bool, sharing: Sharing, aligned: bool, holes: u8 },
    /// An array of which each iteration has `width` elements to itself, which its thread holds in registers.
    Partitioned { width: u8, usage: Use },
    /// An array that is only accumulated into, of which each block keeps copies in shared memory.
    Bins { proven: bool, operation: Accumulation },
}

/// What other iterations may do to the elements that one iteration uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sharing {
    ReadOnly,
    Exclusive,
    OwnedWrites,
    Unknown,
}

/// What an iteration does with its partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
    Update,
}

impl Argument {
    /// Chooses for argument `n`. Bins take their room from `bin_room`.
    #[inline]
    pub fn choose(work: &Work<'_>, n: usize, features: Features, narrow: bool, bin_room: &mut usize) -> Self {
        match &work.launch.args.list()[n] {
            Arg::Function | Arg::Struct(_) => Self::Absent,
            Arg::Accumulator(..) => Self::Tally(work.usages[n].accumulation.unwrap_or(Accumulation::Add)),
            Arg::Value(value) => Self::value(work, n, value, narrow),
            Arg::Array(_) if !work.holes(n).is_empty() => Self::view(work, n, features),
            Arg::Array(_) if work.usages[n].whole => Self::Slice,
            Arg::Array(_) => (Self::partitioned(work, n).filter(|_| features.holds_partitions))
                .or_else(|| features.has_private_bins.then(|| Self::bins(work, n, bin_room))?)
                .unwrap_or_else(|| Self::view(work, n, features)),
        }
    }

    /// Whether the kernel checks this array's indices.
    pub fn is_checked(self) -> bool {
        matches!(self, Self::Slice | Self::View { proven: false, .. } | Self::Bins { proven: false, .. })
    }

    fn value(work: &Work<'_>, n: usize, value: &Value, narrow: bool) -> Self {
        let (usage, bytes) = (&work.usages[n], work.launch.args.bytes(value));
        if usage.constant.as_ref().is_some_and(|constant| constant.holds(bytes)) {
            return Self::Baked;
        }
        let primitive = value.element.layout.primitive.filter(|_| usage.divides);
        let divisor = primitive.and_then(|primitive| primitive.integer_value(bytes));
        Self::Value {
            narrow: narrow && wide_integer(work, n).is_some(),
            safe_divisor: divisor.is_some_and(|divisor| divisor != 0 && divisor != -1),
        }
    }

    #[inline]
    fn partitioned(work: &Work<'_>, n: usize) -> Option<Self> {
        let (usage, partition) = (&work.usages[n], work.plan.arrays[n].partition?);
        let bytes = partition.width.saturating_mul(work.array(n).element.layout.size);
        let nests = work.launch.program.summary.nested_reduction.is_some();
        if usage.sliced || work.is_long() || nests || bytes > tuning::PARTITION_BYTES {
            return None;
        }
        // The kernel finds an element among several by its distance from `width * i`.
        let start = || work.launch.space.axes()[0].start.checked_mul(partition.width as i128);
        if partition.width != 1 && start() != Some(partition.first as i128) {
            return None;
        }
        let usage = match (usage.reads, usage.writes) {
            (_, false) => Use::Read,
            (false, true) => Use::Write,
            (true, true) => Use::Update,
        };
        Some(Self::Partitioned { width: partition.width as u8, usage })
    }

    fn bins(work: &Work<'_>, n: usize, room: &mut usize) -> Option<Self> {
        let plan = &work.plan.arrays[n];
        let operation = plan.bins?;
        // Shared memory has no wider atomics.
        if work.usages[n].sliced || work.array(n).element.layout.leaf?.size() > 8 {
            return None;
        }
        *room = room.checked_sub(work.bin_bytes(n))?;
        Some(Self::Bins { proven: plan.in_bounds, operation })
    }

    fn view(work: &Work<'_>, n: usize, features: Features) -> Self {
        let plan = &work.plan.arrays[n];
        let owns_writes = plan.owns_writes && !work.inner_updates_collide(features);
        let sharing = match (work.usages[n].writes, owns_writes, plan.exclusive) {
            (false, ..) => Sharing::ReadOnly,
            (true, true, true) => Sharing::Exclusive,
            (true, true, false) => Sharing::OwnedWrites,
            (true, false, _) => Sharing::Unknown,
        };
        // Batches with about as many holes share a kernel.
        let holes = match work.holes(n).len() {
            0 => 0,
            count => count.next_power_of_two().try_into().expect("an array has few pieces"),
        };
        Self::View { proven: plan.in_bounds, sharing, aligned: false, holes }
    }
}

/// Whether the indices, and the captures in them, are all in `0..2^31`.
pub(super) fn are_narrow(work: &Work<'_>) -> bool {
    let fits = |value: i128| (0..1 << 31).contains(&value);
    work.launch.space.axes().iter().all(|axis| fits(axis.start) && fits(axis.value(axis.count - 1)))
        && (0..work.usages.len()).all(|n| wide_integer(work, n).is_none_or(fits))
}

/// The value of a 64-bit integer that is a divisor or part of an index.
fn wide_integer(work: &Work<'_>, n: usize) -> Option<i128> {
    let (args, usage) = (work.launch.args, &work.usages[n]);
    let Arg::Value(value) = &args.list()[n] else { return None };
    let primitive = value.element.layout.primitive.filter(|primitive| primitive.size() == 8)?;
    if usage.divides || usage.in_terms { primitive.integer_value(args.bytes(value)) } else { None }
}
