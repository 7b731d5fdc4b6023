//! Every number that steers a schedule, with its reason. None can change a result, other than the rounding of a
//! float total. They suit Hopper, where `benches/speed` measures them.

// ---- Blocks

/// Eight warps hide each other's latency, and a multiprocessor holds several such blocks.
pub const THREADS: u32 = 256;
/// Small blocks of long iterations leave less of the device idle at the end.
pub const THREADS_OF_LONG_ITERATIONS: u32 = 128;
/// A bounds check keeps an inner loop from being unrolled, so each thread's cache lines must last from one turn to the
/// next. In large blocks more of the resident threads are neighbours, and share lines.
pub const THREADS_OF_CHECKED_WALKS: u32 = 512;
/// A launch of few long iterations shrinks its blocks until each multiprocessor gets this many.
pub const BLOCKS_OF_FEW_ITERATIONS: u64 = 2;
/// The blocks for each multiprocessor, in a single grid. Two waves even out the work, and the last block still folds
/// their partial results quickly.
pub const BLOCKS_OF_SINGLE_GRID: u64 = 16;
/// The same for long iterations, whose times differ more.
pub const BLOCKS_OF_LONG_SINGLE_GRID: u64 = 32;
/// A row's last block may leave one thread in this many columns idle. Past that, blocks get narrower.
pub const COLUMNS_FOR_EACH_IDLE_THREAD: u64 = 8;

// ---- Iterations for each thread

/// The widest load or store that a thread can make.
pub const VECTOR_BYTES: u32 = 16;
/// The loads that a thread of a map has in flight, which comes to the power of two nearest to one vector: this is
/// 16·√2. More brings no bandwidth, and makes fewer blocks to fill the device with.
pub const BYTES_IN_FLIGHT_OF_MAP: u32 = 23;
/// The same for a reduction, whose single grid has fewer threads to keep memory busy.
pub const BYTES_IN_FLIGHT_OF_REDUCTION: u32 = 64;
/// The same for a scan. Large tiles mean few look-backs.
pub const BYTES_IN_FLIGHT_OF_SCAN: u32 = 128;
/// The iterations that a thread takes where no array moves in vectors: enough loads to overlap, and in a stencil
/// enough rows to share some.
pub const SCALAR_ITERATIONS: u32 = 4;
/// The most bytes of all arrays that a thread holds. That is 64 registers, past which they spill.
pub const REGISTER_BYTES: u32 = 256;
/// The most bytes of one array that an iteration holds in registers. It is one sector of the cache, so a wider
/// partition would not be coalesced anyway.
pub const PARTITION_BYTES: usize = 32;

// ---- Unrolling

/// The operations of a few dozen statements.
pub const SMALL_BODY: u64 = 300;
/// The operations past which copies cost more time in NVRTC than they can save.
pub const MEDIUM_BODY: u64 = 900;
/// As many as any schedule asks for.
pub const COPIES_OF_SMALL_BODY: u32 = 32;
/// Enough for one vector of 32-bit elements.
pub const COPIES_OF_MEDIUM_BODY: u32 = 4;

// ---- Private bins

/// The shared memory that a block's bins may take. More would cost resident blocks.
pub const BIN_BYTES: usize = 32 << 10;
/// One copy for each lane, after which no two threads of a warp collide.
pub const BIN_COPIES: u64 = 32;
/// The most blocks with bins for each multiprocessor. Each must clear and merge its own.
pub const BLOCKS_WITH_BINS: u64 = 24;

// ---- Stencils

/// The reads of one array near an iteration's index that make a loop a stencil.
pub const STENCIL_READS: usize = 3;

// ---- Nested reductions

/// Fewer terms would leave over half of a warp idle, so one thread folds them.
pub const TERMS_FOR_WARP: u64 = 16;
/// From here a block shares the terms if the iterations are too few to fill the device with warps.
pub const TERMS_FOR_SPARE_BLOCK: u64 = 512;
/// From here each thread of a block has enough terms to outweigh its barriers.
pub const TERMS_FOR_BLOCK: u64 = 4096;
/// The warps that keep a multiprocessor busy: half of those that it can hold.
pub const BUSY_WARPS: u64 = 32;

// ---- Ordered reductions and scans

/// The consecutive terms that a thread folds alone, so that a warp's shuffles are spread over them.
pub const TERMS_BETWEEN_SHUFFLES: u32 = 8;
/// A scan's blocks spend much of their time waiting, so it pays to hold more of them than their registers would allow.
pub const RESIDENT_SCAN_BLOCKS: u32 = 4;
/// How many tiles ahead a scan prefetches: about one for each multiprocessor.
pub const PREFETCH_DISTANCE: u32 = 128;
/// A scan of larger values runs in blocks of one warp, which need no shared memory for them.
pub const SHARED_VALUE_BYTES: u32 = 1024;
