// A nested `gpu_reduce!` whose length comes from the data. Each thread runs one iteration as far as the reduction,
// only to measure it. Then a group that suits the length runs it again: a few lanes, a warp or the block.

namespace schedule {

// The size of the thread's group. While it measures this is zero, and the reduction leaves the size that it needs.
GPU_FN unsigned& group_size() {
    __shared__ unsigned cells[threads];
    return cells[threadIdx.x];
}

template <class M, class F> GPU_FN typename M::Item fold_in_any_group(const M& monoid, U64 count, F item) {
    if (unsigned size = group_size()) return schedule::fold_among_neighbours(monoid, size, count, item);
    if (count >= terms_for_block) group_size() = threads;
    else if (count <= terms_of_lane) group_size() = 1;
    else group_size() = ::min(32u, 2u << (31 - __clz((unsigned(count) - 1) / terms_of_lane)));
    leads_group() = false;
    return monoid.none();
}

// The position of the set bit that has `n` others below it.
GPU_FN unsigned nth_set_bit(unsigned bits, unsigned n) {
    unsigned position = 0;
#pragma unroll
    for (unsigned step = 16; step > 0; step /= 2)
        if (__popc(bits << (32 - position - step)) <= n) position += step;
    return position;
}

// Runs the iterations that need a warp or less, as many at once as need the same size and fit.
// `run(owner, size, leads)` runs the one that this thread of the block has measured.
template <class F> GPU_FN void run_in_warp(unsigned needed, F&& run) {
    unsigned lane = threadIdx.x % 32;
    for (bool pending = needed != 0 && needed <= 32;;) {
        warp_barrier();
        unsigned waiting = __ballot_sync(~0u, pending);
        if (!waiting) return;
        unsigned size = __shfl_sync(~0u, needed, __ffs(waiting) - 1), alike = __ballot_sync(~0u, pending && needed == size);
        if (needed == size && __popc(alike & ((1u << lane) - 1)) * size < 32) pending = false;
        // Shuffles need the whole warp, so a group with no iteration repeats the first, and has no leader.
        unsigned n = lane >> (__ffs(size) - 1);
        bool is_spare = n >= __popc(alike);
        __builtin_assume(size != 0 && size <= 32);
        run(threadIdx.x - lane + nth_set_bit(alike, is_spare ? 0 : n), size, !is_spare && (lane & (size - 1)) == 0);
    }
}

// Runs those that need the block, one after another.
template <class F> GPU_FN void run_in_block(unsigned needed, F&& run) {
    __shared__ unsigned owners[threads / 32];
    unsigned own = __ballot_sync(~0u, needed > 32);
    if (!__syncthreads_or(own != 0)) return;
    if (threadIdx.x % 32 == 0) owners[threadIdx.x / 32] = own;
    block_barrier();
#pragma unroll 1
    for (unsigned warp = 0; warp < threads / 32; warp++)
        for (unsigned left = owners[warp]; left; left &= left - 1) run(32 * warp + __ffs(left) - 1, threads, threadIdx.x == 0);
}

// The iterations are dealt into `hands`, a few neighbours at a time, so that a stretch of long ones goes to many
// blocks. A block takes one hand, and each of its warps `of_warp` iterations of that.
template <class S, class F> GPU_FN void for_uneven_groups(S space, unsigned hands, unsigned of_warp, F body) {
    for (unsigned hand = blockIdx.x; hand < hands; hand += gridDim.x) {
        auto position_of = [&](unsigned owner) GPU_LAMBDA {
            unsigned k = owner / 32 * of_warp + owner % 32;
            return (Position(k / dealt_together) * hands + hand) * dealt_together + k % dealt_together;
        };
        auto run = [&](unsigned owner, unsigned size, bool leads) GPU_LAMBDA {
            group_size() = size;
            schedule::join_group(space, position_of(owner), leads, body);
        };
        unsigned needed = 0;
        if (threadIdx.x % 32 < of_warp && position_of(threadIdx.x) < space.count()) run(threadIdx.x, 0, true), needed = group_size();
        schedule::run_in_warp(needed, run);
        schedule::run_in_block(needed, run);
    }
}

}  // namespace schedule
