//! An inner loop that reads one operand for each row of iterations and one for each column, as in a matrix product.

use super::{Features, Schedule};
use crate::cxx::headers::{Header, OPERANDS, header};
use crate::model::summary::Effect;
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part};
use crate::schedule::staging::{self, Answer, Candidate, Candidates, Staged, require};
use crate::schedule::{Work, tuning};

header!(PRODUCTS = "products.cuh" after OPERANDS);

/// The threads along each side of a block, and the trips that it stages at once. The header has the same.
const THREADS_A_SIDE: u32 = 16;
const DEPTH: u32 = 8;

pub struct Products;

impl Schedule for Products {
    fn applies(&self, work: &Work<'_>) -> bool {
        select(work).is_ok()
    }

    fn obstacle(&self, work: &Work<'_>) -> Option<&'static str> {
        select(work).err()?
    }

    fn features(&self) -> Features {
        Features {
            repeats_iterations: true,
            constants: &[("state_words", tuning::STATE_WORDS)],
            ..Features::PLAIN
        }
    }

    fn tune(&self, work: &Work<'_>, _: Traffic, config: &mut Config) {
        let staged = select(work).expect("the schedule applies");
        let (program, [planes, rows, columns]) = (work.launch.program, work.operands().counts);
        let squares = |cells: u32| {
            let side = u64::from(cells * THREADS_A_SIDE);
            planes * rows.div_ceil(side) * columns.div_ceil(side)
        };
        // Each wave of blocks takes as long as one, and a wide block does four times the work at a better rate.
        let time = |cells: u32, rate: u64| {
            squares(cells).div_ceil(work.multiprocessors()) * u64::from(cells * cells) * 100 / rate
        };
        let inner = program.summary.loops[0];
        config.staged = staged.iter().map(|it| with_carrying_loop(work, it)).collect();
        let is_carried = |it: &&Staged| it.stores && it.inner.is_some();
        let carried = inner.handover.map_or(0, |it| usize::from(it.carried))
            + config.staged.iter().filter(is_carried).count();
        let is_light = inner.operations <= tuning::LIGHT_TRIP
            && program.summary.loops.len() == 1
            && !program.checks_overflow;
        let is_wide = is_light
            && carried <= 1
            && staged.iter().all(|it| it.size <= 4)
            && staged.iter().filter(|it| it.operand.moves()).count() == 2
            && time(tuning::WIDE_CELLS, 100) <= time(tuning::NARROW_CELLS, tuning::PERCENT_OF_WIDE_RATE);
        config.threads = THREADS_A_SIDE * THREADS_A_SIDE;
        config.vector_width = if is_wide { tuning::WIDE_CELLS } else { tuning::NARROW_CELLS };
        config.rounds = match (is_light, is_wide) {
            (false, _) => 1,
            (true, true) => tuning::UNROLLED_WIDE_TRIPS,
            (true, false) => tuning::UNROLLED_NARROW_TRIPS,
        };
        config.resident_blocks = is_light.then_some(tuning::RESIDENT_PRODUCT_BLOCKS);
        staging::cut_into_rows(work, config);
    }

    fn describe(&self, config: &Config) -> String {
        format!("a tiled product, {0} x {0} iterations a thread", config.vector_width)
    }

    fn header(&self) -> &'static Header {
        &PRODUCTS
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.call_with_operands("for_products")
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        let side = part.config.vector_width * THREADS_A_SIDE;
        staging::cover(part, [1, side, side])
    }
}

/// An element that the body borrows mutably may change in any trip, wherever the borrow stands.
fn with_carrying_loop(work: &Work<'_>, candidate: &Candidate<'_>) -> Staged {
    let (accesses, staged) = (work.launch.program.summary.accesses, candidate.staged());
    let is_lent = staged.accesses.iter().any(|&k| accesses[usize::from(k)].effect == Effect::BorrowMut);
    Staged { inner: staged.inner.or(is_lent.then_some(0)), ..staged }
}

/// The operands that the block shares, and then the elements that each iteration writes.
fn select<'a>(work: &Work<'a>) -> Answer<Candidates<'a>> {
    let summary = work.launch.program.summary;
    if summary.loops.is_empty()
        || work.launch.space.axes().len() == 1 && summary.divisors.is_empty() && summary.edges.is_empty()
    {
        return Err(None);
    }
    let all = staging::candidates(work)?;
    let varies_along = |it: &Candidate<'_>, coordinate: usize| {
        it.operand.moves()
            && !it.operand.stores
            && it.operand.strides[coordinate] != 0
            && it.operand.strides[3 - coordinate] == 0
    };
    let [by_row, by_column] =
        [1, 2].map(|coordinate| Candidates::from_iter(all.clone().filter(|it| varies_along(it, coordinate))));
    if by_row.is_empty() || by_column.is_empty() {
        return Err(None);
    }
    let mut staged = staging::servable(by_row)?;
    staged.extend(staging::servable(by_column)?);

    let (operands, side) = (work.operands(), u64::from(tuning::NARROW_CELLS * THREADS_A_SIDE));
    let [_, rows, columns] = operands.counts;
    let fills_device = work.launch.space.count() >= tuning::ITERATIONS_FOR_PRODUCT * work.multiprocessors();
    require(summary.loops[1..].iter().all(|it| it.parent.is_some()), "it has several inner loops")?;
    require(
        operands.trips[0].is_some_and(|trips| trips >= tuning::TRIPS_FOR_PRODUCT),
        "its inner loop is short",
    )?;
    require(
        2 * rows.min(columns) >= side && fills_device,
        "it has too few rows or columns to fill the device with tiles",
    )?;
    require(!work.launch.program.prints, "it prints")?;
    require(!work.launch.program.changes_atomics, "it changes atomics")?;
    require(work.plan.cost.code_size < tuning::BODY_OF_PRODUCT, "its body is too large to repeat")?;
    staging::require_no_totals(work)?;
    // A thread keeps each offset into a square's operands in 32 bits.
    let is_near = |it: &Candidate<'_>| {
        it.operand.strides[1..].iter().chain([&it.operand.trip_stride]).all(|it| it.abs() < 1 << 23)
    };
    let bytes: u32 = staged.iter().map(|it| 2 * (DEPTH + 1) * (side as u32 + 4) * it.size.min(1 << 16)).sum();
    require(
        staged.iter().all(is_near) && bytes as usize <= tuning::STAGING_BYTES,
        "its operands are too large to stage",
    )?;

    for array in (0..work.usages.len()).filter(|&array| work.usages[array].writes) {
        let own = all
            .clone()
            .find(|it| it.operand.array == array && !it.operand.moves() && it.operand.obstacle.is_none());
        staged.push(
            own.filter(|it| it.size <= 4 * tuning::STATE_WORDS)
                .ok_or("an iteration writes more than one small element of an array")?,
        );
    }
    Ok(staged)
}
