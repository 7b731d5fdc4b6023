//! Several axes, where some arrays are contiguous along another than the last. Those turn in shared memory.

use super::{Features, Schedule};
use crate::cxx::headers::{Header, OPERANDS, header};
use crate::cxx::writer::template;
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part, WARP};
use crate::schedule::staging::{self, Answer, Candidate, Candidates, require};
use crate::schedule::{Work, tuning};

header!(TRANSPOSES = "transposes.cuh" after OPERANDS);

pub struct Transposes;

impl Schedule for Transposes {
    fn applies(&self, work: &Work<'_>) -> bool {
        select(work).is_ok()
    }

    fn obstacle(&self, work: &Work<'_>) -> Option<&'static str> {
        select(work).err()?
    }

    fn features(&self) -> Features {
        Features::PLAIN
    }

    fn tune(&self, work: &Work<'_>, _: Traffic, config: &mut Config) {
        let (turned, square) = select(work).expect("the schedule applies");
        let (counts, wide) = (work.operands().counts, 2 * WARP);
        let is_wide = square.iter().all(|&it| counts[usize::from(it)] >= wide.into())
            && work.launch.space.count()
                >= u64::from(wide * wide) * tuning::BLOCKS_OF_FEW_ITERATIONS * work.multiprocessors()
            && bytes(&turned, wide) <= tuning::STAGING_BYTES / 2;
        (config.vector_width, config.square) = (if is_wide { wide } else { WARP }, square);
        config.rounds = work.copies_of_body().min(config.vector_width.pow(2) / config.threads);
        config.staged = turned.iter().map(Candidate::staged).collect();
        staging::cut_into_rows(work, config);
    }

    fn describe(&self, config: &Config) -> String {
        format!("a tiled transpose, {0} x {0} iterations a block", config.vector_width)
    }

    fn header(&self) -> &'static Header {
        &TRANSPOSES
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.call_with_operands(&template("for_transposes", entry.config.square))
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        let mut sides = [1; 3];
        part.config.square.iter().for_each(|&it| sides[usize::from(it)] = part.config.vector_width);
        staging::cover(part, sides)
    }
}

/// The operands that turn, with the coordinate along which they are contiguous and the one that the threads take.
fn select<'a>(work: &Work<'a>) -> Answer<(Candidates<'a>, [u8; 2])> {
    let summary = work.launch.program.summary;
    if work.is_long()
        || work.launch.space.axes().len() == 1 && summary.divisors.is_empty() && summary.edges.is_empty()
    {
        return Err(None);
    }
    let is_spread = |it: &Candidate<'_>| {
        !it.operand.moves() && it.operand.strides.iter().filter(|&&it| it != 0).count() > 1
    };
    let all = staging::candidates(work)?.filter(is_spread);
    let contiguous =
        |coordinate: usize| all.clone().filter(move |it| it.operand.strides[coordinate].abs() == 1);
    // The last of equals wins, which is the one that other schedules give the threads.
    let across =
        (0..3).max_by_key(|&coordinate| contiguous(coordinate).count()).expect("there are coordinates");
    let is_far = |it: &Candidate<'_>| {
        it.bytes_apart(across) >= tuning::BYTES_OF_SHORTEST_ROW && it.size <= tuning::WIDEST_TILED_ELEMENT
    };
    let others = (0..3).filter(|&coordinate| coordinate != across);
    let down = others
        .max_by_key(|&coordinate| contiguous(coordinate).filter(is_far).count())
        .expect("there are others");
    let mut turned = Candidates::from_iter(contiguous(down).filter(is_far));
    // With nothing to turn, it still pays to give the threads the contiguous axis.
    if !turned.is_empty() || across == 2 {
        turned = staging::servable(turned)?;
    }
    let counts = work.operands().counts;
    require(counts[down].min(counts[across]) >= (WARP / 2).into(), "an axis is too short for a tile")?;
    require(bytes(&turned, WARP) <= tuning::STAGING_BYTES, "it transposes too many arrays at once")?;
    staging::require_no_totals(work)?;
    Ok((turned, [down as u8, across as u8]))
}

fn bytes(turned: &[Candidate<'_>], side: u32) -> usize {
    turned.iter().map(|it| (side * (side * it.size + it.size.max(4))) as usize).sum()
}
