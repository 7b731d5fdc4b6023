//! Decides how to cut a batch so that its uploads, kernels and downloads overlap.

use std::ops::Range;

use super::operand::{self, Operand, Operands};
use super::{Job, part};
use crate::memory::staging::{BUFFER_BYTES, SMALL_BYTES, piece_bytes};
use crate::model::{Portion, round_down};

/// A kernel with long iterations needs about this many of them to occupy its share of the device.
const LEAST_HEAVY_ITERATIONS: u64 = 1 << 15;

/// Equal runs of positions, and the host arrays that travel with them. Two runs share none of the
/// elements of one that is written.
pub struct Chunks<'a> {
    pub carried: Operands<'a>,
    positions: Range<u64>,
    /// The positions in one chunk.
    pub len: u64,
    /// The most device memory that a chunk needs for its spans.
    pub copied_bytes: usize,
}

impl<'a> Chunks<'a> {
    /// `None` if chunks would gain nothing. A launch that `streams` has no room to upload arrays once, so
    /// its chunks each bring their own halos.
    pub fn choose(
        job: &Job<'a>,
        operands: &[Operand<'a>],
        positions: Range<u64>,
        streams: bool,
    ) -> Option<Self> {
        // The kernel knows the holes of the batch, and none of a chunk.
        let mut carried: Operands<'a> = operands
            .iter()
            .filter(|operand| operand.on_host() && operand.holes.is_empty())
            .cloned()
            .collect();
        let count = positions.end - positions.start;
        let iterations_each = job.launch.space.count() / job.positions();
        let least =
            if job.plan.cost.is_long() { LEAST_HEAVY_ITERATIONS.div_ceil(iterations_each) } else { 1 };
        let mut most = count;
        loop {
            let bytes = operand::host_bytes(&carried);
            let aim = piece_bytes(bytes);
            let even = (u128::from(count) * aim as u128 / bytes.max(1) as u128).min(most.into()) as u64;
            let len = round_down(even.max(least));
            if bytes <= SMALL_BYTES || len >= count {
                return None;
            }
            let mut chunks = Self { carried, positions: positions.clone(), len, copied_bytes: 0 };
            match chunks.survey(job, streams) {
                Survey::Fits => return Some(chunks),
                Survey::Shared(arg) => chunks.carried.retain(|operand| operand.arg != arg),
                Survey::TooLarge if len > least && most == count => most = len / 2,
                Survey::TooLarge => return None,
            }
            carried = chunks.carried;
        }
    }

    pub fn count(&self) -> usize {
        (self.positions.end - self.positions.start).div_ceil(self.len) as usize
    }

    pub fn portion(&self, job: &Job<'_>, chunk: usize) -> Portion {
        let start = self.positions.start + chunk as u64 * self.len;
        job.launch.space.portion(start..self.positions.end.min(start.saturating_add(self.len)))
    }

    pub fn carries(&self, operand: &Operand<'_>) -> bool {
        self.carried.iter().any(|carried| carried.arg == operand.arg)
    }

    /// Checks every chunk, and measures the largest.
    fn survey(&mut self, job: &Job<'a>, streams: bool) -> Survey {
        // Partitions never overlap, and no chunk has more of them than the first.
        let count = if self.carried.iter().all(Operand::is_partitioned) { 1 } else { self.count() };
        let mut covered: Vec<Option<Range<usize>>> = vec![None; self.carried.len()];
        let mut fits = true;
        for chunk in 0..count {
            let spans = operand::narrow(job.launch, &self.carried, &self.portion(job, chunk));
            for (operand, covered) in spans.iter().zip(&mut covered).filter(|(it, _)| !it.span.is_empty()) {
                let Range { start, end } = operand.span;
                let halo = if streams && !operand.writes() { operand.span.len() / 4 } else { 0 };
                *covered = match covered.take() {
                    Some(earlier) if end.min(earlier.end).saturating_sub(start.max(earlier.start)) > halo => {
                        return Survey::Shared(operand.arg);
                    }
                    Some(earlier) => Some(earlier.start.min(start)..earlier.end.max(end)),
                    None => Some(start..end),
                };
            }
            fits &= operand::host_bytes(&spans) <= BUFFER_BYTES;
            let copied =
                spans.iter().map(|operand| part::copied_bytes(job, operand)).fold(0, usize::saturating_add);
            self.copied_bytes = self.copied_bytes.max(copied);
        }
        if fits { Survey::Fits } else { Survey::TooLarge }
    }
}

enum Survey {
    Fits,
    /// Two chunks need the same elements of this argument, which had better go up once.
    Shared(usize),
    TooLarge,
}
