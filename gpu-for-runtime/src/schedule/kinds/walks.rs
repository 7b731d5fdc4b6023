//! An inner loop that goes along a row of the iteration's own. Each thread keeps its row, and the warp moves them all.

use super::{Features, Schedule};
use crate::cxx::headers::{Header, OPERANDS, header};
use crate::schedule::config::{Config, Traffic, fitting};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part, WARP};
use crate::schedule::staging::{self, Answer, Candidate, Candidates, Staged, require};
use crate::schedule::{Work, tuning};

header!(WALKS = "walks.cuh" after OPERANDS);

pub struct Walks;

impl Schedule for Walks {
    fn applies(&self, work: &Work<'_>) -> bool {
        select(work).is_ok()
    }

    fn obstacle(&self, work: &Work<'_>) -> Option<&'static str> {
        select(work).err()?
    }

    fn features(&self) -> Features {
        Features { writes_for_others: true, ..Features::PLAIN }
    }

    fn tune(&self, work: &Work<'_>, _: Traffic, config: &mut Config) {
        let walked = select(work).expect("the schedule applies");
        config.vector_width = columns(work, &walked);
        (config.staged, config.tile_bytes) = place_tiles(&walked, config.vector_width);
        config.skewed = walked.iter().any(|it| {
            let piece = u64::from(config.vector_width * it.size);
            it.bytes_apart(2) % piece != 0 && trips(work, it) >= Some(tuning::TRIPS_FOR_SKEW)
        });
        let room = staging::room(work);
        let for_all = work.launch.space.count() / (tuning::BLOCKS_OF_FEW_ITERATIONS * work.multiprocessors());
        let is_wide = for_all.min(staging::line_length(work)) >= tuning::THREADS_OF_LONG_ITERATIONS.into();
        let warps = if is_wide { tuning::THREADS_OF_LONG_ITERATIONS / WARP } else { 1 };
        config.threads = WARP * warps.min(fitting(room, config.tile_bytes));
        if work.is_small() {
            config.rounds = tuning::UNROLLED_TRIPS;
            config.resident_blocks =
                Some(tuning::RESIDENT_WALKING_THREADS / config.threads).filter(|_| is_wide);
        }
    }

    fn describe(&self, config: &Config) -> String {
        format!("a walk along each row, staged {} columns at a time", config.vector_width)
    }

    fn header(&self) -> &'static Header {
        &WALKS
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.call_with_operands("for_walks")
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        staging::cover(part, [1, 1, part.config.threads])
    }
}

fn select<'a>(work: &Work<'a>) -> Answer<Candidates<'a>> {
    if work.launch.program.summary.loops.is_empty() {
        return Err(None);
    }
    let is_walked = |it: &Candidate<'_>| {
        it.operand.trip_stride.abs() == 1
            && it.size <= tuning::WIDEST_TILED_ELEMENT
            && it.bytes_apart(2).min(trips(work, it).unwrap_or(u32::MAX.into()) * u64::from(it.size))
                >= tuning::BYTES_OF_SHORTEST_ROW
            && staging::ignores_rows(work, it.operand)
    };
    let all = Candidates::from_iter(staging::candidates(work)?.filter(is_walked));
    // A short row that another loop reads from memory is in the cache anyway.
    let is_cached = |it: &Candidate<'_>| {
        let is_read_anyway = |other: &Candidate<'_>| {
            other.operand.array == it.operand.array && other.operand.obstacle.is_some()
        };
        it.bytes_apart(2) <= tuning::CACHE_LINE.into() && all.iter().any(is_read_anyway)
    };
    let walked = staging::servable(all.iter().copied().filter(|it| !is_cached(it)).collect())?;
    require(staging::line_length(work) >= WARP.into(), "it has too few rows for a warp")?;
    let room = staging::room(work);
    require(place_tiles(&walked, columns(work, &walked)).1 <= room, "it walks too many rows at once")?;
    Ok(walked)
}

fn trips(work: &Work<'_>, walked: &Candidate<'_>) -> Option<u64> {
    work.operands().trips[usize::from(walked.operand.inner?)]
}

/// The trips that a warp stages at once: a cache line of the widest element, or all that there are.
fn columns(work: &Work<'_>, walked: &[Candidate<'_>]) -> u32 {
    let longest = walked.iter().filter_map(|it| trips(work, it)).max().map_or(1, u64::next_power_of_two);
    let widest = walked.iter().map(|it| it.size).max().unwrap_or(1);
    fitting(tuning::CACHE_LINE, widest).min(longest.min(WARP.into()) as u32)
}

/// Gives each operand a tile, and returns the bytes that a warp needs. Loops run one at a time, so they use the same
/// room. A trip takes its operands out before it puts any back, so one that is only stored can share a tile.
fn place_tiles(walked: &[Candidate<'_>], columns: u32) -> (Vec<Staged>, u32) {
    let (mut placed, mut most) = (Vec::<(Staged, u32, u32)>::new(), 0);
    for it in walked {
        let mut staged = it.staged();
        let same_loop = || placed.iter().filter(|(other, ..)| other.inner == staged.inner);
        let is_free = |offset: u32| {
            same_loop().filter(|(other, ..)| other.offset == offset).all(|(other, size, _)| {
                *size == it.size && !(other.loads && staged.loads) && !(other.stores && staged.stores)
            })
        };
        let shared = same_loop().map(|(other, ..)| other.offset).find(|&offset| is_free(offset));
        let offset = shared.unwrap_or_else(|| same_loop().map(|&(.., end)| end).max().unwrap_or(0));
        let end = offset + WARP * (columns + (4 / it.size).max(1)) * it.size;
        (staged.offset, most) = (offset, most.max(end));
        placed.push((staged, it.size, end));
    }
    (placed.into_iter().map(|(staged, ..)| staged).collect(), most)
}
