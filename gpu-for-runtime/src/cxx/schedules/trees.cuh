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

// Passes a value of any type through a shuffle of 32-bit words.
template <class T, class F> GPU_FN T shuffled(T value, F shuffle) {
    constexpr unsigned count = (sizeof(T) + 3) / 4;
    unsigned words[count] = {};
    ::memcpy(words, &value, sizeof value);
#pragma unroll(count <= 64 ? count : 1)
    for (unsigned k = 0; k < count; k++) words[k] = shuffle(words[k]);
    ::memcpy(&value, words, sizeof value);
    return value;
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
        auto right = schedule::shuffled(item, [=](unsigned word) { return __shfl_down_sync(~0u, word, distance); });
        if (thread_rank() % (2 * distance) == 0) item = monoid.join(item, right);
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

// Every thread of the block gets the value of the thread that it names. Shared memory cannot be sure of room
// for values of any type, so they pass through it a word at a time.
template <class T> GPU_FN T from_thread(const T& value, unsigned rank) {
    __shared__ unsigned cells[threads];
    return schedule::shuffled(value, [&](unsigned word) {
        cells[thread_rank()] = word;
        block_barrier();
        word = cells[rank];
        __syncthreads();
        return word;
    });
}

// Room for one item of each warp.
template <class Item> GPU_FN Item* warp_cells() {
    __shared__ __align__(alignof(Item)) unsigned char cells[threads / 32 * sizeof(Item)];
    return (Item*)cells;
}

// Every thread gets the fold of its block's warps, whose first lanes have their items.
template <class M> GPU_FN auto fold_warps(const M& monoid, typename M::Item item) {
    if constexpr (threads > 32 && sizeof item > 1024) {
        auto sum = monoid.none();
        for (unsigned leader = 0; leader < threads; leader += 32) sum = monoid.join(sum, schedule::from_thread(item, leader));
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
    return schedule::fold_warps(monoid, schedule::fold_warp(monoid, item));
}

GPU_FN unsigned block_count() { return gridDim.x * gridDim.y * gridDim.z; }

GPU_FN unsigned block_rank() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

// Whether every other block has been here, so that what their first threads stored can be read.
GPU_FN bool is_last_block(unsigned* finished, unsigned blocks = block_count()) {
    bool last = false;
    if (thread_rank() == 0) {
        __threadfence();
        last = atomicAdd(finished, 1u) == blocks - 1;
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
    if (!is_last_block(&report->finished_blocks)) return;
    n = 0;
    (schedule::leave_total(tallies, partials, totals, n++), ...);
}

}  // namespace schedule
