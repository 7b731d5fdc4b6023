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
/// The largest value that could fit in a thread's 255 registers. Larger ones are copied by loops, as are all but small
/// ones in a fold, whose trees hold many copies.
pub const VALUE_BYTES_IN_REGISTERS: usize = 255 * 4;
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
/// The operations for each multiprocessor from which it pays to find the interior, which takes the host microseconds.
pub const OPERATIONS_FOR_INTERIOR: u64 = 1 << 13;

// ---- Short inner loops

/// The operations for each multiprocessor from which a launch may get a kernel for its own trip counts.
pub const OPERATIONS_FOR_OWN_KERNEL: u64 = 1 << 16;
/// The kernels that one loop may get so. More would let a count that keeps changing keep NVRTC busy.
pub const SETS_OF_COUNTS: usize = 4;
/// The operations of all the rows of one thread, with their loops unrolled. NVRTC takes about half a second for them.
pub const UNROLLED_OPERATIONS: u32 = 8192;
/// With eight rows, a 7 x 7 stencil loads a quarter of its taps.
pub const ROWS_OF_UNROLLED_LOOPS: u32 = 8;
/// The iterations for each multiprocessor that leave it enough threads when each takes that many rows.
pub const ITERATIONS_FOR_UNROLLED_LOOPS: u64 = 4096;

// ---- Staged operands

/// The operations for each multiprocessor below which a kernel is over before staging could pay.
pub const OPERATIONS_FOR_STAGING: u64 = 1 << 14;
/// The shared memory that a block's staged operands and bins may take. Every GPU gives a block 48 KiB, and reports
/// and totals need a little of it.
pub const STAGING_BYTES: usize = 40 << 10;
/// The bytes that memory best moves in one piece.
pub const CACHE_LINE: u32 = 128;
/// Threads whose elements are closer than this already share their sectors of the cache.
pub const BYTES_OF_SHORTEST_ROW: u64 = 64;
/// A wider element fills a sector by itself.
pub const WIDEST_TILED_ELEMENT: u32 = 16;
/// The trips of a walk that are unrolled, so that their loads from the tile overlap.
pub const UNROLLED_TRIPS: u32 = 8;
/// From here a row that starts within a cache line is worth the one more piece that aligns all the others.
pub const TRIPS_FOR_SKEW: u64 = 256;
/// The walking threads that a multiprocessor must have registers for, which leaves each 64.
pub const RESIDENT_WALKING_THREADS: u32 = 1024;
/// A body that uses this many parts of a wide element gets all of it.
pub const FIELDS_OF_RECORD: usize = 4;

// ---- Products

/// The rows and columns of a thread where its state is one word. It then loads one vector for 16 trips of its cells.
pub const WIDE_CELLS: u32 = 8;
/// The same for any other state, and where wide tiles would leave multiprocessors idle.
pub const NARROW_CELLS: u32 = 4;
/// How fast narrow tiles run.
pub const PERCENT_OF_WIDE_RATE: u64 = 70;
/// Two blocks hide each other's barriers, and leave a thread 128 registers.
pub const RESIDENT_PRODUCT_BLOCKS: u32 = 2;
/// The 32-bit words that an iteration may carry from trip to trip: a complex number in double precision.
pub const STATE_WORDS: u32 = 4;
/// The iterations for each multiprocessor from which tiles are ahead, though they may occupy only a third of them.
pub const ITERATIONS_FOR_PRODUCT: u64 = 1400;
/// Fewer trips do not outweigh the first fetch.
pub const TRIPS_FOR_PRODUCT: u64 = 16;
/// The trips of wide tiles that are unrolled. Each more costs NVRTC a tenth of a second.
pub const UNROLLED_WIDE_TRIPS: u32 = 2;
/// The same for narrow tiles, whose trips are a quarter of the size.
pub const UNROLLED_NARROW_TRIPS: u32 = 4;
/// The operations of a trip that is unrolled. There are about 200 copies of it.
pub const LIGHT_TRIP: u32 = 20;
/// The operations of the whole body, of which there are three copies for each cell.
pub const BODY_OF_PRODUCT: u64 = 100;

// ---- Nested reductions

/// Fewer terms would leave over half of a warp idle, so one thread folds them.
pub const TERMS_FOR_WARP: u64 = 16;
/// From here a block shares the terms if the iterations are too few to fill the device with warps.
pub const TERMS_FOR_SPARE_BLOCK: u64 = 512;
/// From here each thread of a block has enough terms to outweigh its barriers.
pub const TERMS_FOR_BLOCK: u64 = 4096;
/// The warps that keep a multiprocessor busy: half of those that it can hold.
pub const BUSY_WARPS: u64 = 32;
/// Where lengths come from the data, a reduction gets a lane for this many terms, up to a warp.
pub const TERMS_OF_UNEVEN_LANE: u32 = 4;
/// From here it gets a block. One warp would still be at it when the rest of the device had finished.
pub const TERMS_FOR_UNEVEN_BLOCK: u32 = 2048;
/// The warps for each multiprocessor that such a launch must have before a warp takes several iterations.
pub const UNEVEN_WARPS: u64 = 256;
/// The most columns that a block folds side by side, while there are too few to give each thread its own.
pub const COLUMNS_OF_BLOCK: u64 = 64;
/// The blocks for each multiprocessor that few long reductions are split among. One block folds their results.
pub const BLOCKS_OF_SPLIT_REDUCTIONS: u64 = 4;

// ---- Phases

/// The iterations of an inner loop that each thread takes, so that it has several loads in flight between barriers.
pub const TRIPS_OF_PHASE_THREAD: u64 = 8;
/// The shared memory that a multiprocessor has for each thread of a full load. A group with more gets more threads.
pub const SHARED_BYTES_OF_THREAD: u64 = 64;
/// A larger block would leave a thread too few registers.
pub const MOST_THREADS_OF_GROUP: u64 = 512;
/// The device memory for all the locals that do not fit in shared memory, unless one group needs more.
pub const SPILLED_BYTES: u64 = 256 << 20;
/// The blocks for each multiprocessor that have such locals.
pub const SPILLING_BLOCKS: u64 = 4;

// ---- Totals along an axis

/// The terms that a thread needs to outweigh joining its total to those of others.
pub const TERMS_OF_THREAD: u64 = 16;
/// The terms whose loads a thread has in flight together.
pub const TERMS_IN_FLIGHT: u32 = 8;
/// Left to itself, the compiler would save registers by waiting for each of those loads in turn.
pub const RESIDENT_FOLDING_BLOCKS: u32 = 4;

/// The trips of a loop after the reductions that each thread takes, where a block is small enough for that.
pub const TRIPS_OF_SHARING_THREAD: u64 = 16;

// ---- Ordered reductions and scans

/// The consecutive terms that a thread folds alone, so that a warp's shuffles are spread over them.
pub const TERMS_BETWEEN_SHUFFLES: u32 = 8;
/// The most such terms, where they are loaded in vectors and the launch is large.
pub const MOST_TERMS_BETWEEN_SHUFFLES: u32 = 32;
/// The code for those terms grows with the size of their values.
pub const VALUE_BYTES_BETWEEN_SHUFFLES: u32 = 512;
/// A scan's blocks spend much of their time waiting, so it pays to hold more of them than their registers would allow.
pub const RESIDENT_SCAN_BLOCKS: u32 = 4;
/// How many tiles ahead a scan prefetches: about one for each multiprocessor.
pub const PREFETCH_DISTANCE: u32 = 128;
/// A scan of larger values runs in blocks of one warp, which need no shared memory for them.
pub const SHARED_VALUE_BYTES: u32 = 1024;

// ---- Compaction

/// Large blocks mean few look-backs, though each thread reads little.
pub const THREADS_OF_COMPACTION: u32 = 512;
/// The iterations that a thread of a compaction takes at once.
pub const ROUNDS_OF_COMPACTION: u32 = 8;
/// The bytes that it reads in all. They should still be cached when it comes back to them.
pub const BYTES_OF_COMPACTION: u32 = 64;

// ---- Sorts

/// Fewer elements take a merge sort, which has fewer grids.
pub const ELEMENTS_FOR_RADIX_SORT: u64 = 4096;
/// A block sorts larger elements where they lie, and moves each just once.
pub const HELD_ELEMENT_BYTES: u32 = 16;
/// At least one for each digit.
pub const THREADS_OF_RADIX_SORT: u32 = 512;
/// One block can rank its tile while the other waits for memory.
pub const RESIDENT_RADIX_SORT_BLOCKS: u32 = 2;
/// What each of those threads holds. The block's share must fit in shared memory.
pub const BYTES_OF_RADIX_SORT: u32 = 80;
/// The elements that it has registers for.
pub const MOST_ELEMENTS_OF_RADIX_SORT: u32 = 22;
/// The elements that it takes if they are too large to hold.
pub const WIDE_ELEMENTS_OF_RADIX_SORT: u32 = 4;
/// What a thread of a merge sort takes of elements up to 8 bytes, and of others. Odd numbers keep a warp's threads in
/// different banks.
pub const ELEMENTS_OF_MERGE_SORT: [u32; 2] = [11, 7];
/// For each multiprocessor, in a step that counts digits or copies the array.
pub const LOOPING_BLOCKS_OF_SORT: u32 = 4;
