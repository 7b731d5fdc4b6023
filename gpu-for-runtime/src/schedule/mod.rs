//! Turns a launch into a kernel: picks its schedule, writes its source, packs its parameters and
//! reads its reports. Nothing here calls the driver; a [`Queue`] does.
//!
//! A launch goes through [`Kernel::choose`] once. Then each of its parts goes through
//! [`Kernel::enqueue`], on any stream and thread, and [`Results::absorb`], in order.

mod choice;
mod claim;
mod entry;
mod grid;
mod parameters;
mod report;
mod results;
mod scratch;
mod source;
mod stencil;
mod tally;
mod usage;
mod variant;

use std::ffi::c_void;
use std::ops::Range;

pub use claim::Claim;
pub use results::Results;
pub use variant::{Variant, Variants};

use crate::args::Launch;
use crate::model::GridShape;
use crate::plan::Plan;
use choice::{Argument, Schedule};
use grid::Grids;
use parameters::Values;
use scratch::Scratch;

/// What a schedule needs to know of the device.
#[derive(Clone, Copy, Debug)]
pub struct Hardware {
    /// The number of multiprocessors.
    pub multiprocessors: u32,
}

/// One stream of one device, with the kernel's function loaded.
pub trait Queue {
    /// A failure of the driver.
    type Error;

    /// The address of `bytes` of device memory with any contents, aligned to 256. It is this part's
    /// alone until the part has finished and its [`Reply`] has been read. A part asks at most once.
    fn scratch(&mut self, bytes: usize) -> Result<u64, Self::Error>;

    /// Queues the zeroing of device memory.
    fn zero(&mut self, address: u64, bytes: usize) -> Result<(), Self::Error>;

    /// Queues an upload. The bytes may be gone once this returns.
    fn upload(&mut self, address: u64, bytes: &[u8]) -> Result<(), Self::Error>;

    /// Queues the kernel. A part that is too large for one grid does this several times.
    ///
    /// # Safety
    /// `parameters` must be the `kernelParams` of the function, and name memory that it may use.
    unsafe fn launch(&mut self, shape: GridShape, parameters: &mut [*mut c_void]) -> Result<(), Self::Error>;
}

/// The device memory that holds what a part has to say, once it has finished.
#[derive(Clone, Copy, Debug)]
pub struct Reply {
    /// Where it starts.
    pub address: u64,
    /// Its size: a few kilobytes, or more for a loop that prints.
    pub bytes: usize,
}

/// The schedule of one launch.
pub struct Kernel<'a> {
    launch: &'a Launch<'a>,
    plan: &'a Plan,
    hardware: Hardware,
    variant: &'static Variant,
}

// SAFETY: a shared kernel reads only the launch's lengths and values. `Results` follows its pointers
// to the accumulators and the total, but only when it is made and finished, which a launch does once.
unsafe impl Sync for Kernel<'_> {}

impl<'a> Kernel<'a> {
    /// Picks the schedule from the plan of the whole launch. Only a new variant allocates.
    pub fn choose(
        launch: &'a Launch<'a>,
        plan: &'a Plan,
        variants: &'static Variants,
        hardware: Hardware,
    ) -> Self {
        let schedule = Schedule::choose(launch, plan, variants, hardware);
        Self { launch, plan, hardware, variant: variants.find(launch, &schedule) }
    }

    /// What to compile.
    pub fn variant(&self) -> &'static Variant {
        self.variant
    }

    /// Whether a part may be queued only after every earlier one has been absorbed, because it
    /// starts from their total.
    pub fn is_ordered(&self) -> bool {
        self.variant.schedule.mapping.is_ordered()
    }

    /// Whether the kernel checks its plan, and so needs a [`Claim`] for each argument.
    pub fn is_audited(&self) -> bool {
        self.variant.claims.is_some()
    }

    /// Whether an audited kernel can mark the elements that it uses of this array.
    pub fn marks_uses(&self, argument: usize) -> bool {
        matches!(self.variant.schedule.arguments[argument], Argument::View { .. } | Argument::Lanes { .. })
    }

    /// Queues the part in which the first axis takes these positions. With no [`Reply`], there is
    /// nothing to wait for.
    ///
    /// `can_fail` says whether the variant's PTX has an `exit;`. `earlier` is needed only if the
    /// kernel [is ordered](Self::is_ordered), and `claims` only if it [is audited](Self::is_audited).
    ///
    /// # Safety
    /// `addresses` has an entry for each argument. That of an array is where its element 0 would be,
    /// wrapping, and all of the part's span must be there, in an allocation that starts and ends
    /// on a multiple of 16 bytes, and starts with an element. The queue's function must have been compiled from the variant.
    pub unsafe fn enqueue<Q: Queue>(
        &self,
        queue: &mut Q,
        positions: Range<u64>,
        addresses: &[u64],
        can_fail: bool,
        earlier: Option<&Results>,
        claims: &[Claim],
    ) -> Result<Option<Reply>, Q::Error> {
        let grids = Grids::new(self, positions, addresses);
        let replies = can_fail || self.variant.always_replies;
        let mut scratch = Scratch::new(self.variant, grids.blocks());
        if replies || self.variant.parameters.spills() {
            scratch.base = queue.scratch(scratch.bytes)?;
            queue.zero(scratch.base, scratch.zeroed)?;
        }
        if !claims.is_empty() {
            queue.upload(scratch.report() - size_of_val(claims) as u64, Claim::bytes(claims))?;
        }
        let seed = earlier.map_or(&[][..], Results::total);
        grids.try_for_each(|grid| {
            tracing::debug!(
                target: "gpu_for",
                kernel = self.launch.program.name,
                schedule = %self.variant.schedule,
                grid = ?grid.shape.grid,
                block = ?grid.shape.block,
                waits = replies,
                "launch",
            );
            let values = Values { kernel: self, grid, scratch: &scratch, addresses, seed };
            self.variant.parameters.pack(&values, |pointers, spilled| {
                if !spilled.is_empty() {
                    queue.upload(scratch.spill(), spilled)?;
                }
                // SAFETY: the entry was written from the same list of parameters, and the caller
                // answers for the arrays.
                unsafe { queue.launch(grid.shape, pointers) }
            })
        })?;
        Ok(replies.then(|| scratch.reply()))
    }
}
