// Folds over a warp, a block and the grid. Each keeps its operands in order, and gives the same
// bits on every run.

namespace schedule {

// Ends the thread, with no panic.
[[noreturn]] GPU_FN void leave() {
    asm volatile("exit;");
    __builtin_unreachable();
}

// A thread that has panicked is gone, and what its neighbours would read from it is garbage. So at these
// barriers they leave too.
GPU_FN void warp_barrier() {
    if (__ballot_sync(~0u, true) != ~0u) leave();
}

GPU_FN void block_barrier() {
    if (__syncthreads_count(true) != threads) leave();
}

// A value of any type as 32-bit words.
template <class T> struct Words {
    static constexpr unsigned count = (sizeof(T) + 3) / 4, align = alignof(T) < 4 ? alignof(T) : 4;
    unsigned at[count];
    GPU_FN Words() {}
    GPU_FN explicit Words(const T& value) { at[count - 1] = 0, copy_bytes<T, align>(at, &value); }
    GPU_FN void copy_to(T& value) const { copy_bytes<T, align>(&value, at); }
};

// Passes a value through a shuffle of words.
template <class T, class F> GPU_FN T shuffled(const T& value, F shuffle) {
    T result;
    fold_step<T>([&]() GPU_LAMBDA {
        Words<T> words(value);
#pragma unroll(Words<T>::count <= 64 ? Words<T>::count : 1)
        for (unsigned k = 0; k < words.count; k++) words.at[k] = shuffle(words.at[k]);
        words.copy_to(result);
    });
    return result;
}

template <class T> GPU_FN T from_lane(const T& value, unsigned lane) {
    return schedule::shuffled(value, [=](unsigned word) { return __shfl_sync(~0u, word, lane); });
}

// The first of each `lanes` neighbours gets the fold of their items. `lanes` is a power of two.
template <class M> GPU_FN auto fold_to_first_lane(const M& monoid, typename M::Item item, unsigned lanes = 32) {
#pragma unroll(sizeof item <= 32 ? 5 : 1)
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        if (distance >= lanes) break;
        // The user's combine may panic at any step.
        warp_barrier();
        fold_step<typename M::Item>([&]() GPU_LAMBDA {
            auto right = schedule::shuffled(item, [=](unsigned word) { return __shfl_down_sync(~0u, word, distance); });
            if (thread_rank() % (2 * distance) == 0) item = monoid.join(item, right);
        });
    }
    return item;
}

// Each of them gets that fold.
template <class M> GPU_FN auto fold_warp(const M& monoid, typename M::Item item, unsigned lanes = 32) {
    if constexpr (M::commutes) {
        warp_barrier();
#pragma unroll
        for (unsigned distance = 1; distance < 32; distance *= 2) {
            if (distance >= lanes) break;
            item = monoid.join(item, schedule::shuffled(item, [=](unsigned word) { return __shfl_xor_sync(~0u, word, distance); }));
        }
        return item;
    } else {
        item = schedule::fold_to_first_lane(monoid, item, lanes);
        warp_barrier();
        return schedule::from_lane(item, thread_rank() % 32 & -lanes);
    }
}

// Shared memory is scarce, and a kernel may fold values of any number of types. So types share their cells, and
// values that are larger than this pass through them in pieces.
constexpr unsigned cell_bytes = 128;

GPU_FN unsigned* thread_cells() {
    __shared__ unsigned cells[threads];
    return cells;
}

template <unsigned Bytes, unsigned Align> GPU_FN void* cells_of_size() {
    __shared__ __align__(Align) unsigned char cells[threads / 32 * Bytes];
    return cells;
}

// Room for one item of each warp.
template <class Item, unsigned Bytes = 4> GPU_FN Item* warp_cells() {
    if constexpr (sizeof(Item) > cell_bytes) return (Item*)cells_of_size<sizeof(Item), alignof(Item)>();
    else if constexpr (sizeof(Item) > Bytes) return warp_cells<Item, 2 * Bytes>();
    else return (Item*)cells_of_size<Bytes, Bytes>();
}

// Every thread of the block gets the value of the thread that it names.
template <class T> GPU_FN T from_thread(const T& value, unsigned rank) {
    return schedule::shuffled(value, [&](unsigned word) {
        thread_cells()[thread_rank()] = word;
        block_barrier();
        word = thread_cells()[rank];
        __syncthreads();
        return word;
    });
}

// The same with fewer barriers, where all name one thread.
template <class T> GPU_FN T broadcast(T value, unsigned rank) {
    Words<T> words(value);
#pragma unroll 1
    for (unsigned first = 0; first < words.count; first += threads) {
        unsigned count = ::min(words.count - first, threads);
        if (thread_rank() == rank) {
#pragma unroll 1
            for (unsigned k = 0; k < count; k++) thread_cells()[k] = words.at[first + k];
        }
        block_barrier();
#pragma unroll 1
        for (unsigned k = 0; k < count; k++) words.at[first + k] = thread_cells()[k];
        __syncthreads();
    }
    words.copy_to(value);
    return value;
}

// Every thread gets the fold of its block's warps, whose first lanes have their items.
template <class M> GPU_FN auto fold_warps(const M& monoid, typename M::Item item) {
    if constexpr (threads > 32 && sizeof item > cell_bytes) {
        auto sum = monoid.none();
#pragma unroll 1
        for (unsigned leader = 0; leader < threads; leader += 32)
            fold_step<typename M::Item>([&]() GPU_LAMBDA { sum = monoid.join(sum, schedule::broadcast(item, leader)); });
        return sum;
    } else if constexpr (threads > 32) {
        auto* cells = warp_cells<typename M::Item>();
        if (thread_rank() % 32 == 0) cells[thread_rank() / 32] = item;
        block_barrier();
        // NVRTC 12.0 hangs on an assignment here, if the item has a 128-bit field and padding.
        ::memcpy(&item, cells, sizeof item);
#pragma unroll(M::commutes ? threads / 32 : 1)
        for (unsigned warp = 1; warp < threads / 32; warp++) item = monoid.join(item, cells[warp]);
        __syncthreads();
    }
    return item;
}

template <class M> GPU_FN auto fold_block(const M& monoid, const typename M::Item& item) {
    typename M::Item sum;
    fold_step<typename M::Item>([&]() GPU_LAMBDA { sum = schedule::fold_warp(monoid, item); });
    fold_step<typename M::Item>([&]() GPU_LAMBDA { sum = schedule::fold_warps(monoid, sum); });
    return sum;
}

GPU_FN unsigned block_count() { return gridDim.x * gridDim.y * gridDim.z; }

GPU_FN unsigned block_rank() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

// The count of a grid that has no report. Such grids never overlap.
static __device__ unsigned finished_blocks;

// Whether every other block has been here, so that what their first threads stored can be read. The count ends at zero.
GPU_FN bool is_last_block(unsigned* finished, unsigned blocks = block_count()) {
    bool last = false;
    if (thread_rank() == 0) {
        __threadfence();
        last = atomicInc(finished, blocks - 1) == blocks - 1;
        __threadfence();
    }
    return __syncthreads_or(last);
}

// The fold of one item for each block of the grid.
template <class M> GPU_FN auto fold_partials(const M& monoid, const typename M::Item* partials) {
    unsigned share = (block_count() + threads - 1) / threads;
    auto item = monoid.none();
#pragma unroll(M::commutes ? 8 : 1)
    for (unsigned k = 0; k < share; k++) {
        unsigned block = M::commutes ? k * threads + thread_rank() : thread_rank() * share + k;
        if (block < block_count()) item = monoid.join(item, partials[block]);
    }
    return schedule::fold_block(monoid, item);
}

template <class T, Op How> GPU_FN void leave_partial(const Tally<T, How>& tally, void* partials, unsigned n) {
    Tally<T, How> sum = tally;
    if constexpr (sum.watched) sum = schedule::fold_block(Tallies<T, How>(), tally);
    else sum.value = schedule::fold_block(Wrapping<T, How>(), tally.value);
    if (thread_rank() == 0) ((Tally<T, How>*)partials)[U64(n) * block_count() + block_rank()] = sum;
}

template <class T, Op How> GPU_FN void leave_total(const Tally<T, How>&, void* partials, void* totals, unsigned n) {
    auto sum = schedule::fold_partials(Tallies<T, How>(), (Tally<T, How>*)partials + U64(n) * block_count());
    if (thread_rank() == 0) ((Tally<T, How>*)totals)[n] = sum;
}

// Folds every thread's tallies into `totals`, in the same pass as the loop.
template <class... T> GPU_FN void finish_tallies(Report* report, void* partials, void* totals, const T&... tallies) {
    unsigned n = 0;
    (schedule::leave_partial(tallies, partials, n++), ...);
    if (!is_last_block(report ? &report->finished_blocks : &finished_blocks)) return;
    n = 0;
    (schedule::leave_total(tallies, partials, totals, n++), ...);
}

}  // namespace schedule
