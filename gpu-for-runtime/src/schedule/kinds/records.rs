//! Each iteration has an element of its own that is too wide for its thread to move alone.

use super::{Features, Schedule};
use crate::cxx::headers::{Header, OPERANDS, PARTITIONS, header};
use crate::schedule::config::{Config, Traffic, fitting};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part, WARP};
use crate::schedule::staging::{self, Answer, Candidate, Candidates, require};
use crate::schedule::{Work, tuning};

header!(RECORDS = "records.cuh" after OPERANDS, PARTITIONS);

pub struct Records;

impl Schedule for Records {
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
        let records = select(work).expect("the schedule applies");
        config.threads =
            tuning::THREADS_OF_LONG_ITERATIONS.min(fitting(staging::room(work), bytes_of_thread(&records)));
        config.staged = records.iter().map(Candidate::staged).collect();
    }

    fn describe(&self, _: &Config) -> String {
        "wide elements, moved by the warp".into()
    }

    fn header(&self) -> &'static Header {
        &RECORDS
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.call_with_operands("for_records")
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        staging::cover(part, [1, 1, part.config.threads])
    }
}

fn select<'a>(work: &Work<'a>) -> Answer<Candidates<'a>> {
    if !work.usages.iter().any(|usage| usage.is_wide) || work.is_long() {
        return Err(None);
    }
    let is_record = |it: &Candidate<'_>| {
        let accesses =
            || it.operand.accesses.iter().map(|&k| &work.launch.program.summary.accesses[usize::from(k)]);
        // To move all of an element pays only if most iterations use much of it.
        let is_used_whole = accesses().any(|it| it.always && it.whole_element)
            || accesses().count() >= tuning::FIELDS_OF_RECORD;
        work.usages[it.operand.array].is_wide
            && (it.operand.strides[2], it.operand.moves()) == (1, false)
            && staging::ignores_rows(work, it.operand)
            && is_used_whole
            && (!it.operand.stores || accesses().any(|it| it.always && it.effect.writes()))
    };
    let records = staging::servable(staging::candidates(work)?.filter(is_record).collect())?;
    require(staging::line_length(work) >= WARP.into(), "it has too few columns for a warp")?;
    require(
        bytes_of_thread(&records).saturating_mul(WARP) <= staging::room(work),
        "its elements are too wide to stage",
    )?;
    Ok(records)
}

/// Each record is padded by a word at most.
fn bytes_of_thread(records: &[Candidate<'_>]) -> u32 {
    records.iter().fold(0, |bytes, it| it.size.saturating_add(tuning::VECTOR_BYTES).saturating_add(bytes))
}
