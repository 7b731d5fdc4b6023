//! Streams a launch that does not fit on the device.
//!
//! Batches run one after another, and each starts from what the last one stored. So they may share
//! halos and bins, and scans stay in order. One that touches pieces of an array that lie far apart, as at the ends
//! of a periodic stencil, leaves out the holes between them.

use std::sync::atomic::Ordering;

use super::operand::{self, Operand, Operands};
use super::{Job, Progress, part};
use crate::args::Home;
use crate::base::error::{Cause, DeviceError, Result};
use crate::memory::Session;
use crate::model::{Portion, round_down};

/// A hole is worth a kernel of its own if it saves one of this many bytes of the room.
const ROOM_FOR_EACH_OF_HOLE: usize = 64;

#[cold]
pub fn run<'a>(
    job: &Job<'a>,
    session: &mut Session<'_>,
    progress: &mut Progress,
    mut operands: Operands<'a>,
) -> Result<()> {
    progress.streams = true;
    let mut room = 0;
    // Mirrors that already have values on the device stay there, unless that leaves too little room.
    for evict_all in [false, true] {
        for operand in operands.iter_mut().filter(|operand| !operand.keeps_gaps) {
            if let Some(mirror) =
                operand.mirror().filter(|mirror| evict_all || !mirror.has_values_on(job.gpu))
            {
                operand.home = Home::Host(mirror.evict(session, operand.writes())?);
            }
        }
        match run_one(job, session, progress, &operands, &job.whole()) {
            Err(error) if job.only_lacked_room(&error) => {}
            outcome => return outcome,
        }
        room = job.gpu.pool.make_room(job.compiled.local_reserve)?;
        if let Some(len) = batch_len(job, &operands, room) {
            return run_each(job, session, progress, &operands, len, room);
        }
    }
    let needed = operand::host_bytes(&operands).saturating_add(part::scratch_bytes(job, job.positions()));
    let locals = match job.compiled.local_reserve {
        0 => String::new(),
        bytes => format!(" beside {} for its threads' local variables", size(bytes)),
    };
    let message = format!(
        "the loop needs {} on {}, which has {} to spare{locals}, and its indices do not let it run in smaller pieces: \
         free some GpuVecs, or raise GPU_FOR_MEMORY_LIMIT if it is set",
        size(needed),
        job.gpu,
        size(room)
    );
    Err(DeviceError::new(Cause::OutOfMemory, message))
}

fn run_each<'a>(
    job: &Job<'a>,
    session: &mut Session<'_>,
    progress: &mut Progress,
    operands: &[Operand<'a>],
    mut len: u64,
    room: usize,
) -> Result<()> {
    tracing::debug!(target: "gpu_for", kernel = job.launch.program.name, batches = job.positions().div_ceil(len), "streaming");
    let mut start = 0;
    while start < job.positions() && !progress.results.failed() {
        let portion = batch(job, start, len);
        let spans = operand::carve(job.launch, operands, &portion, room / ROOM_FOR_EACH_OF_HOLE);
        match run_one(job, session, progress, &spans, &portion) {
            Ok(()) => start = portion.positions.end,
            // Free memory is an estimate, and other programs want it too.
            Err(error) if job.only_lacked_room(&error) && len > 1 => len = round_down(len / 2),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Runs a batch with the kernel for its holes.
fn run_one<'a>(
    job: &Job<'a>,
    session: &mut Session<'_>,
    progress: &mut Progress,
    operands: &[Operand<'a>],
    portion: &Portion,
) -> Result<()> {
    let mut holes = vec![&[][..]; job.launch.args.list().len()];
    operands.iter().for_each(|operand| holes[operand.arg] = &operand.holes);
    let scheduled = job.scheduled.for_batch(&holes);
    job.launched.store(false, Ordering::Relaxed);
    let compiled = job.gpu.compiled(scheduled.kernel())?;
    Job { scheduled: &scheduled, compiled, ..*job }.batch(session, progress, operands, portion)
}

/// A length at which every batch fits.
fn batch_len<'a>(job: &Job<'a>, operands: &[Operand<'a>], room: usize) -> Option<u64> {
    if job.is_sort() || operands.iter().any(|operand| operand.keeps_gaps && operand.on_host()) {
        return None;
    }
    let (mut len, least_hole) = (job.positions(), room / ROOM_FOR_EACH_OF_HOLE);
    while len > 1 {
        len = round_down(len / 2);
        let Some(room) = (room - room / 16).checked_sub(part::scratch_bytes(job, len)) else { continue };
        let fits = |k| {
            operand::host_bytes(&operand::carve(job.launch, operands, &batch(job, k * len, len), least_hole))
                <= room
        };
        // Spans that grow with the index are largest at one end, so try the ends first.
        let count = job.positions().div_ceil(len);
        if fits(count - 1) && (0..count).all(fits) {
            return Some(len);
        }
    }
    None
}

fn batch(job: &Job<'_>, start: u64, len: u64) -> Portion {
    job.launch.space.portion(start..job.positions().min(start.saturating_add(len)))
}

fn size(bytes: usize) -> String {
    format!("{bytes} bytes ({:.1} MiB)", bytes as f64 / f64::from(1 << 20))
}
