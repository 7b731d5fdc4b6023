//! Large elements, tables, locals and totals. Tests run on threads with 2 MiB of stack.

use std::array::from_fn;
use std::sync::LazyLock;

use gpu_for::prelude::*;

use super::{assert_each, counting, loops};
use crate::harness::simulator::counter;
use crate::harness::{self, catch_panic, files_in};

const MEGA: usize = 1 << 20;

/// rustc reorders its fields, so it is converted.
#[derive(Clone, Copy, GpuType)]
struct Tile {
    gain: u8,
    pixels: [f32; MEGA / 2],
    dirty: bool,
}

#[derive(Clone, Copy, GpuType)]
#[expect(clippy::large_enum_variant)]
enum Chunk {
    Empty,
    Full(u8, [u16; MEGA]),
}

static TILE: Tile = Tile { gain: 2, pixels: [1.0; MEGA / 2], dirty: false };
static CHUNKS: [Chunk; 2] = [Chunk::Empty, Chunk::Full(1, [7; MEGA])];

#[gpu_fn]
impl Tile {
    fn bright(&self, p: usize) -> f32 {
        self.pixels[p] * f32::from(self.gain)
    }
}

#[test]
fn elements_that_need_conversion_may_exceed_the_stack() {
    let (mut tiles, mut chunks) = (std::slice::from_ref(&TILE).repeat(2), CHUNKS.to_vec());
    let boxed: Box<[Tile; 1]> = tiles[..1].to_vec().try_into().ok().unwrap();
    let [tile] = &*boxed;
    gpu_for!(0..2usize, |t| {
        tiles[t].pixels[t] += tile.bright(t);
        if let Chunk::Full(gain, cells) = &mut chunks[t] {
            cells[3] += u16::from(*gain);
        }
    });
    assert_eq!((&tiles[1].pixels[..3], tiles[1].gain, tiles[1].dirty), (&[1.0, 3.0, 1.0][..], 2, false));
    assert!(matches!(&chunks[..], [Chunk::Empty, Chunk::Full(1, cells)] if cells[2..5] == [7, 8, 7]));
}

static WEIGHTS: [u8; 4 * MEGA] = [3; 4 * MEGA];
static SQUARES: LazyLock<Vec<u64>> = LazyLock::new(|| (0..50_000).map(|k| k * k).collect());
#[expect(clippy::large_const_arrays)]
const STEPS: [u16; 20_000] = [5; 20_000];

#[gpu_fn]
fn looked_up(k: usize) -> u64 {
    u64::from(WEIGHTS[k * 83]) + SQUARES[k] + u64::from(STEPS[k / 3]) + TILE.bright(k) as u64
}

fn look_up_all() {
    let mut found = vec![0; 50_000];
    gpu_for!(0..found.len(), |i| found[i] = looked_up(i));
    assert_each(&found, |i| 10 + (i * i) as u64);
}

#[test]
fn tables_may_exceed_the_stack() {
    look_up_all();
}

#[test]
fn large_tables_travel_as_data() {
    let Some(program) = harness::simulated(look_up_all) else { return };
    let folder = harness::dump_folder().join("tables");
    program.env("GPU_FOR_DUMP", &folder).run();
    let sizes = Vec::from_iter(files_in(&folder, |_| true).iter().map(|it| it.metadata().unwrap().len()));
    assert!(matches!(sizes[..], [..100_000]), "{sizes:?}");
}

#[test]
fn one_source_serves_tables_with_other_values() {
    struct Filled<const VALUE: u8>;
    impl<const VALUE: u8> Filled<VALUE> {
        const TABLE: [u8; 20_000] = [VALUE; 20_000];
        fn sum() -> u32 {
            gpu_reduce!(0..20_000usize, 0, |i| u32::from(Self::TABLE[i]), |a, b| a + b)
        }
    }
    assert_eq!([Filled::<1>::sum(), Filled::<2>::sum()], [20_000, 40_000]);
}

#[derive(Clone, Copy, GpuType)]
struct Scratch {
    spare: u8,
    cells: [u32; 30_000],
}

#[gpu_fn]
fn marked(at: usize) -> Scratch {
    let mut scratch = Scratch { spare: 1, cells: [1; 30_000] };
    scratch.cells[at] = 2;
    scratch
}

#[gpu_fn]
fn tally(at: usize) -> u32 {
    let counts: [u32; 35_000] = from_fn(|k| u32::from(k < at));
    counts.iter().sum()
}

/// Twice its locals would pass the limit.
fn use_260_kilobytes() {
    let mut sums = vec![0; 40];
    gpu_for!(0..sums.len(), |i| {
        let scratch = marked(i);
        sums[i] = scratch.cells.iter().sum::<u32>() + u32::from(scratch.spare) + tally(i) + tally(2 * i);
    });
    assert_each(&sums, |i| 30_002 + 3 * i as u32);
}

#[test]
fn a_local_array_takes_one_frame() {
    use_260_kilobytes();
}

#[test]
fn a_local_past_the_gpus_limit_runs_on_the_cpu_or_names_the_limit() {
    let run = || {
        let mut sums = vec![0; 64];
        gpu_for!(0..sums.len(), |i| {
            let mut scratch = [1u64; 240_000];
            scratch[i] = 2;
            sums[i] = scratch[..100].iter().sum::<u64>() + scratch[i * i];
        });
        assert_each(&sums[2..], |_| 102);
    };
    Device::cpu().install(run);
    if Device::current().is_gpu() {
        let message = catch_panic(|| Device::current().install(run)).message;
        assert!(message.contains("take 192") && message.contains("at most 512 KiB"), "{message}");
    }
}

#[test]
fn locals_must_fit_for_every_thread_and_their_memory_comes_back() {
    let Some(program) = harness::simulated(|| {
        use_260_kilobytes();
        let mut values = GpuVec::from(counting(16 * MEGA));
        loops::bump_resident(&mut values, 0..1);
        assert!(counter("device_bytes") >= 64 << 20);
    }) else {
        return;
    };
    // The simulator runs 2,048 threads a multiprocessor, and counts only the largest frame.
    let program = program.env("GPU_SIM_MULTIPROCESSORS", "1");
    program.env("GPU_SIM_MEMORY", "320000000").run();
    let stderr = program.env("GPU_SIM_MEMORY", "200000000").try_run().stderr;
    assert!(stderr.contains("memory has 95 KiB for each of its 2048 threads"), "{stderr}");
}

#[test]
fn large_totals_reduce_and_scan() {
    #[gpu_fn]
    fn one(i: usize) -> [u16; 300] {
        let mut bins = [0; 300];
        bins[i * 7 % 300] = 1;
        bins
    }
    #[gpu_fn]
    fn add(a: [u16; 300], b: [u16; 300]) -> [u16; 300] {
        from_fn(|k| a[k] + b[k])
    }
    assert_eq!(gpu_reduce!(0..900usize, [0; 300], |i| one(i), |a, b| add(a, b)), [3; 300]);
    let mut ranks = vec![0; 900];
    gpu_scan!(0..900usize, [0; 300], |i| one(i), |a, b| add(a, b), |i, before, _| ranks[i] =
        before[i * 7 % 300]);
    assert_each(&ranks, |i| (i / 300) as u16);
}

#[test]
fn large_values_copy_inside_enums_and_iterators() {
    #[derive(Clone, Copy, GpuType)]
    #[expect(clippy::large_enum_variant)]
    enum Row {
        Absent,
        Present([u8; 1031]),
    }
    let rows = [Row::Absent, Row::Present(from_fn(|k| k as u8))];
    let mut sums = vec![0; 2];
    gpu_for!(0..2usize, |i| {
        let mut row = rows[1 - i];
        let old = std::mem::replace(&mut row, rows[i]);
        for copy in [row, old, row] {
            let Row::Present(bytes) = copy else { continue };
            let twice = (0..2).flat_map(|_| bytes);
            sums[i] += twice.map(u32::from).sum::<u32>();
        }
    });
    let once = (0..1031).map(|k| k % 256).sum::<u32>();
    assert_eq!(sums, [2 * once, 4 * once]);
}

#[test]
fn totals_of_many_types_fit_in_shared_memory_beside_bins() {
    let (mut bins, mut totals) = (vec![0u32; 8192], vec![0; 2]);
    gpu_for!(0..2usize, |row| {
        let a = gpu_reduce!(0..4096, [0u64; 120], |_| [1; 120], |p, q| from_fn(|k| p[k] + q[k]));
        let b = gpu_reduce!(0..4096, [0f64; 120], |_| [2.0; 120], |p, q| from_fn(|k| p[k] + q[k]));
        let c = gpu_reduce!(0..4096, [0u8; 3], |k| [k as u8; 3], |p, q| from_fn(|k| p[k].max(q[k])));
        let d = gpu_reduce!(0..4096, [0i64; 120], |_| [3; 120], |p, q| from_fn(|k| p[k] + q[k]));
        totals[row] = a[row] as usize + b[row] as usize + usize::from(c[row]) + d[row] as usize;
        bins[totals[row] % 8192] += 1;
    });
    assert_eq!((totals, bins[255]), (vec![6 * 4096 + 255; 2], 2));
}
