// `gpu_reduce!` with a combine that need not commute. Each warp folds one contiguous piece.

namespace schedule {

// `fold_vector(first)` is the fold of the thread's vector from that position.
template <class M, class V, class F>
GPU_FN void reduce_in_order(const M& monoid, Report* report, void* partials, const V& seed, V* total, Position count, F fold_vector) {
    Position warps = Position(gridDim.x) * (threads / 32), warp = blockIdx.x * (threads / 32) + threadIdx.x / 32;
    Position stretches = (count - 1) / stretch + 1, each = stretches / warps, longer = stretches % warps;
    Position begin = warp * each + (warp < longer ? warp : longer), end = begin + each + (warp < longer);
    auto sum = monoid.none();
    for (Position n = begin; n < end; n++)
        sum = monoid.join(sum, schedule::fold_warp(monoid, fold_vector(n * stretch + threadIdx.x % 32 * vector_width)));

    sum = schedule::fold_warps(monoid, sum);
    auto* items = (typename M::Item*)partials;
    if (threadIdx.x == 0) items[blockIdx.x] = sum;
    if (!is_last_block(&report->next_tile)) return;
    sum = schedule::fold_partials(monoid, items);
    if (threadIdx.x == 0) *total = monoid.value(monoid.join(monoid.of(seed), sum));
}

template <class M, class V, class A, class F, class... L>
GPU_FN void reduce(M monoid, Report* report, void* partials, const V& seed, V* total, A axis, F value, L... arrays) {
    schedule::reduce_in_order(monoid, report, partials, seed, total, axis.count, [&](Position first) GPU_LAMBDA {
        auto sum = monoid.none();
        auto visit = [&](unsigned, unsigned, auto index, auto... partition) GPU_LAMBDA { sum = monoid.join(sum, monoid.of(value(index, partition...))); };
        schedule::visit_share(axis, first, true, visit, arrays...);
        return sum;
    });
}

// Several axes as one. It is no `Axis`, because its positions may pass 31 bits though every index is narrow.
struct Positions {
    Position count;
    GPU_FN u64 at(Position position, unsigned offset = 0) const { return u64(position + offset); }
};

template <class M, class V, class F, class... A>
GPU_FN void reduce(M monoid, Report* report, void* partials, const V& seed, V* total, Space<A...> space, F value) {
    Positions positions{space.count()};
    schedule::reduce(monoid, report, partials, seed, total, positions, [&](u64 position) GPU_LAMBDA { return space.at(position.raw, value); });
}

}  // namespace schedule
