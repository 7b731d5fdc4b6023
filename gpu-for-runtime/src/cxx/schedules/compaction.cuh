// A `gpu_scan!` of integer sums whose body scatters, as a filter does. Neighbouring lanes take neighbouring
// iterations, so that what a warp writes at once lies together. A warp goes over its `laps` shares twice, first for
// their sum and then for the bodies, and works the values out again rather than keep them.

namespace schedule {

// The sum of the values of the earlier lanes. `sum` gains those of all. Values of 0 and 1 need only be counted.
template <bool AreFlags, class M, class V> GPU_FN V sum_before_lane(const M& monoid, V value, V& sum) {
    warp_barrier();
    V all;
    if constexpr (AreFlags) {
        unsigned flags = __ballot_sync(~0u, value.raw != 0);
        value = V(__popc(flags & ((1u << threadIdx.x % 32) - 1))), all = V(__popc(flags));
    } else {
        all = schedule::scan_warp(monoid, value);
    }
    V before = monoid.join(sum, value);
    return sum = monoid.join(sum, all), before;
}

template <class M, class V, class I, class Value, class Combine, class Body, class... L>
GPU_FN void compact(M monoid, Report* report, void* cells, const V& seed, V* total, Axis<I> axis, unsigned laps, Value value, Combine combine, Body body, L... arrays) {
    (arrays.prefetch((Position(blockIdx.x) + prefetch_distance) * tile_size * laps, tile_size * laps, axis.count), ...);
    unsigned tile = take_tile(report), lane = threadIdx.x % 32;
    Position begin = (Position(tile) * (threads / 32) + threadIdx.x / 32) * laps * warp_share;
    Position end = begin + laps * warp_share < axis.count ? begin + laps * warp_share : axis.count;

    V sum = monoid.none();
    typename V::Bits any_bits = 0;
    auto add = [&](unsigned, unsigned, I index, auto... partition) GPU_LAMBDA {
        V term = value(index, partition...);
        sum = monoid.join(sum, term), any_bits |= term.bits();
    };
#pragma unroll 1
    for (Position at = begin; at < end; at += warp_share) schedule::visit_share(axis, at + lane, add, arrays...);
    sum = schedule::before_warp(monoid, Tiles<M, V>{report, (U64*)cells}, tile, seed, schedule::fold_warp(monoid, sum));

    // The sums wrap, and this step is the user's own combine, so it panics just where a serial one would.
    Position at = begin;
    if (__all_sync(~0u, any_bits <= 1)) {
#pragma unroll 1
        for (; at + warp_share <= end; at += warp_share)
            schedule::visit_whole(axis, at + lane, [&](unsigned, unsigned, I index, auto... partition) GPU_LAMBDA {
                V term = value(index, partition...), before = schedule::sum_before_lane<true>(monoid, term, sum);
                body(index, before, combine(before, term), partition...);
            }, arrays...);
    }
#pragma unroll 1
    for (; at < end; at += 32) {
        bool exists = at + lane < end, unused_flags[widest_partition];
        I index = axis.at(at + lane);
        V term = exists ? value(index, arrays.in_memory(at + lane, index, unused_flags)...) : monoid.none();
        V before = schedule::sum_before_lane<false>(monoid, term, sum);
        if (exists) body(index, before, combine(before, term), arrays.in_memory(at + lane, index, unused_flags)...);
    }
    if (begin < end && end == axis.count && lane == 0) *total = sum;
}

}  // namespace schedule
