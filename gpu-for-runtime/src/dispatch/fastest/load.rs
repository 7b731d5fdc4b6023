//! What a launch asks of either side, and first guesses at how long that takes. Times are in nanoseconds.
//!
//! The guesses favour the GPU a little, because only a side that is tried gets measured.

use crate::args::{Arg, Args, Home};
use crate::model::{Program, Space};
use crate::plan::Plan;

/// The trips that a loop is taken to have where only the data says.
const UNKNOWN_TRIPS: f64 = 16.0;
/// Operations and bytes in a nanosecond, on one core. Memory serves only so many cores at once.
const CORE_OPERATIONS: f64 = 8.0;
const CORE_BYTES: f64 = 10.0;
const MEMORY_BYTES: f64 = 80.0;
/// The operations that pay for waking another core.
const OPERATIONS_OF_CORE: f64 = 1e5;
/// The same rates on a whole GPU.
const GPU_OPERATIONS: f64 = 5000.0;
const GPU_BYTES: f64 = 1500.0;
/// How much longer one iteration takes on a GPU's thread than on a core.
const SLOWNESS_OF_THREAD: f64 = 10.0;
/// Bytes that cross the bus in a nanosecond, and that one core packs for it.
const BUS_BYTES: f64 = 25.0;
const PACKED_BYTES: f64 = 3.0;
/// A launch that replays in a graph.
pub const QUEUED_LAUNCH: f64 = 1500.0;
/// From the end of a kernel or copy until the host knows.
pub const WAIT: f64 = 9000.0;

/// The work and the data of one launch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    pub operations: f64,
    iterations: f64,
    threads: f64,
    /// The bytes of all its spans.
    touched: f64,
    /// Those that cross the bus at every launch, because their arrays cannot stay.
    passing: f64,
    waits: bool,
    /// The bytes that can stay and must first be uploaded.
    pub absent: f64,
    /// Those, and what must come home in the end.
    pub arriving: f64,
    /// The same, shared among as many further launches as each array has had.
    pub shared_out: f64,
    /// What only the GPU has.
    pub stale: f64,
    /// That, and what the CPU would make the GPU lose.
    pub leaving: f64,
}

impl Load {
    /// This counts as a launch for each array that can stay.
    pub fn of(program: &'static Program, space: &Space, args: &Args<'_>, plan: &Plan) -> Self {
        let (iterations, trips) =
            (space.count() as f64, if plan.cost.open_ended { UNKNOWN_TRIPS } else { 1.0 });
        let mut load = Self {
            operations: iterations * plan.cost.operations.max(1) as f64 * trips,
            iterations,
            threads: rayon::current_num_threads() as f64,
            waits: program.value_type.is_some(),
            ..Self::default()
        };
        for (position, (arg, facts)) in args.list().iter().zip(&plan.arrays).enumerate() {
            load.waits |= matches!(arg, Arg::Accumulator(_));
            let Arg::Array(array) = arg else { continue };
            let bytes = |elements: usize| elements as f64 * array.element.layout.size as f64;
            let needed = if facts.overwritten || array.unwritten { 0..0 } else { facts.span.clone() };
            load.touched += bytes(facts.span.len());
            let (mirror, launches) = match (array.home, args.keeper(program, position)) {
                (Home::Mirror(mirror), _) => (Some(mirror), mirror.count_launch()),
                (Home::Host(span), Some(keeper)) => (keeper.find(span), keeper.count_launch()),
                (Home::Host(_), None) => {
                    load.passing += bytes(needed.len() + facts.written.len());
                    continue;
                }
            };
            let [absent, unsaved, stale, lost] = match mirror {
                Some(mirror) => mirror.moves(needed, facts.written.clone()).map(|bytes| bytes as f64),
                None => [bytes(needed.len()), bytes(facts.written.len()), 0.0, 0.0],
            };
            load.absent += absent;
            load.arriving += absent + unsaved;
            load.shared_out += (absent + unsaved) / f64::from(launches);
            load.stale += stale;
            load.leaving += stale + lost;
        }
        load
    }

    pub fn cpu_guess(&self) -> f64 {
        let cores = (self.operations / OPERATIONS_OF_CORE).min(self.iterations).clamp(1.0, self.threads);
        (self.operations / (CORE_OPERATIONS * cores))
            .max(self.touched / (CORE_BYTES * cores).min(MEMORY_BYTES))
    }

    /// Without the bytes that are [`Self::arriving`]. `cpu` is its time there.
    pub fn gpu_guess(&self, cpu: f64) -> f64 {
        let one_iteration = cpu * self.threads.min(self.iterations) / self.iterations;
        let kernel = (self.operations / GPU_OPERATIONS)
            .max(self.touched / GPU_BYTES)
            .max(one_iteration * SLOWNESS_OF_THREAD);
        kernel.max(QUEUED_LAUNCH) + self.transfer(self.passing) + if self.waits { WAIT } else { 0.0 }
    }

    /// How long these bytes take over the bus.
    pub fn transfer(&self, bytes: f64) -> f64 {
        if bytes == 0.0 { 0.0 } else { WAIT + bytes / BUS_BYTES.min(PACKED_BYTES * self.threads) }
    }
}

#[cfg(test)]
impl Load {
    /// A light update of one array that can stay, on 16 cores.
    pub fn in_place(bytes: f64, is_on_gpu: bool, launches: u32) -> Self {
        let (absent, stale) = if is_on_gpu { (0.0, bytes) } else { (bytes, 0.0) };
        let (arriving, shared_out) = (2.0 * absent, 2.0 * absent / f64::from(launches));
        let work = Self {
            operations: bytes,
            iterations: bytes / 4.0,
            threads: 16.0,
            touched: bytes,
            ..Self::default()
        };
        Self { absent, arriving, shared_out, stale, leaving: stale, ..work }
    }
}
