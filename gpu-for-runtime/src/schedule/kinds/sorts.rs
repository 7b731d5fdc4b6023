//! The sorts. Each moves the elements between their array and a spare one, in several grids of one kernel.

use super::{Features, Schedule, Workspace};
use crate::cxx::headers::{Header, TREES, header};
use crate::cxx::writer::template;
use crate::model::RadixKey;
use crate::model::summary::Form;
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part};
use crate::schedule::{Scheduled, Work, tuning};

header!(SORT = "sort.cuh" after TREES);
header!(RADIX_SORT = "radix_sort.cuh" after SORT);
header!(MERGE_SORT = "merge_sort.cuh" after SORT);

/// The values of one byte of a key.
const DIGITS: usize = 256;

const FEATURES: Features = Features {
    has_workspace: true,
    has_private_bins: false,
    writes_for_others: true,
    repeats_iterations: true,
    numbers: &["step"],
    constants: &[("held_element_bytes", tuning::HELD_ELEMENT_BYTES)],
    ..Features::PLAIN
};

/// By the bytes of a key, from the lowest up.
pub struct RadixSort;

/// By any comparison.
pub struct MergeSort;

impl Schedule for RadixSort {
    fn applies(&self, work: &Work<'_>) -> bool {
        work.launch.program.radix_key.is_some()
            && self.obstacle(work).is_none()
            && work.launch.space.count() >= tuning::ELEMENTS_FOR_RADIX_SORT
    }

    fn obstacle(&self, work: &Work<'_>) -> Option<&'static str> {
        let program = work.launch.program;
        match program.radix_key {
            _ if !program.summary.form.is_sort() => None,
            None => Some("it does not sort by one primitive key"),
            // Each pass computes the keys again, and counts on the same bits.
            Some(_) if program.has_hidden_effects() || program.summary.fast_math => {
                Some("its key may differ from call to call")
            }
            Some(_) => None,
        }
    }

    fn features(&self) -> Features {
        FEATURES
    }

    fn tune(&self, work: &Work<'_>, _: Traffic, config: &mut Config) {
        (config.threads, config.single_grid) = (tuning::THREADS_OF_RADIX_SORT, true);
        config.resident_blocks = Some(tuning::RESIDENT_RADIX_SORT_BLOCKS);
        config.rounds = match element_bytes(work) {
            bytes @ ..=tuning::HELD_ELEMENT_BYTES => {
                (tuning::BYTES_OF_RADIX_SORT / bytes).min(tuning::MOST_ELEMENTS_OF_RADIX_SORT)
            }
            _ => tuning::WIDE_ELEMENTS_OF_RADIX_SORT,
        };
    }

    fn describe(&self, config: &Config) -> String {
        format!("a radix sort, {} elements a thread", config.rounds)
    }

    fn header(&self) -> &'static Header {
        &RADIX_SORT
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        let (RadixKey { is_descending, is_partial, .. }, compares) = (key(entry.work), compares(entry.work));
        let elements = if compares { &["a", "a"][..] } else { &["a"] };
        entry.declare_on_elements("key", if compares { "loop_key" } else { "loop_value" }, elements);
        entry.declare_on_elements("check", "loop_value", elements);
        let function = template("radix_sort", [is_descending, is_partial]);
        entry.call(&function, ["report", "workspace", "step", "data0", "axis0", "key", "check"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        cover(part)
    }

    fn most_blocks(&self, _: &Scheduled<'_>) -> u64 {
        u64::MAX
    }

    fn steps(&self, work: &Work<'_>, tiles: u32) -> Vec<u32> {
        let (few, passes) = (few_blocks(work, tiles), key(work).bytes);
        [&[few][..], &vec![tiles; passes], &[few]].concat()
    }

    /// After the spare array: a count of each digit for each pass and each tile, and the progress.
    fn workspace(&self, work: &Work<'_>, tiles: usize) -> Workspace {
        let zeroed = (key(work).bytes + tiles + 1) * DIGITS * size_of::<u64>();
        Workspace { bytes: spare_bytes(work) + zeroed, zeroed }
    }
}

impl Schedule for MergeSort {
    fn applies(&self, work: &Work<'_>) -> bool {
        work.launch.program.summary.form.is_sort()
    }

    fn features(&self) -> Features {
        FEATURES
    }

    fn tune(&self, work: &Work<'_>, _: Traffic, config: &mut Config) {
        let [of_small, of_large] = tuning::ELEMENTS_OF_MERGE_SORT;
        (config.rounds, config.single_grid) =
            (if element_bytes(work) <= 8 { of_small } else { of_large }, true);
    }

    fn describe(&self, config: &Config) -> String {
        format!("a merge sort, {} elements a thread", config.rounds)
    }

    fn header(&self) -> &'static Header {
        &MERGE_SORT
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.declare_on_elements(
            "closure",
            "loop_value",
            if compares(entry.work) { &["a", "b"] } else { &["a"] },
        );
        let function = template("merge_sort", [compares(entry.work)]);
        entry.call(&function, ["report", "workspace", "step", "data0", "axis0", "closure"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        cover(part)
    }

    fn most_blocks(&self, _: &Scheduled<'_>) -> u64 {
        u64::MAX
    }

    fn steps(&self, work: &Work<'_>, tiles: u32) -> Vec<u32> {
        let merges =
            [tiles.div_ceil(tuning::THREADS), tiles].repeat(tiles.next_power_of_two().ilog2() as usize);
        [&[tiles][..], &merges, &[few_blocks(work, tiles)]].concat()
    }

    /// After the spare array: where the latest pass took its elements from, and a split for each tile.
    fn workspace(&self, work: &Work<'_>, tiles: usize) -> Workspace {
        Workspace { bytes: spare_bytes(work) + (1 + tiles) * size_of::<u64>(), zeroed: 0 }
    }
}

fn key(work: &Work<'_>) -> RadixKey {
    work.launch.program.radix_key.expect("a radix sort has a key")
}

fn compares(work: &Work<'_>) -> bool {
    work.launch.program.summary.form == Form::Sort { compares: true }
}

fn element_bytes(work: &Work<'_>) -> u32 {
    work.array(0).element.layout.size.clamp(1, u32::MAX as usize) as u32
}

fn spare_bytes(work: &Work<'_>) -> usize {
    (work.launch.space.count() as usize * element_bytes(work) as usize).next_multiple_of(16)
}

fn cover(part: &Part<'_>) -> Cover {
    let threads = part.config.threads.into();
    Cover::line(part, threads, threads * part.config.share())
}

/// The blocks of a step whose threads loop over the elements.
fn few_blocks(work: &Work<'_>, tiles: u32) -> u32 {
    tiles.min(work.hardware.multiprocessors * tuning::LOOPING_BLOCKS_OF_SORT)
}
