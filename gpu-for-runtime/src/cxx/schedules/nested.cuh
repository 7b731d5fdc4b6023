// A `gpu_reduce!` inside the body. Where `group` is more than one, several threads run each
// iteration together as far as the reduction, share its terms, and leave the rest to their leader.

namespace schedule {

// The `group` of a schedule that forms its groups at run time. Its header defines the function below, which gives
// every thread of a group the fold of `item(0)` to `item(count - 1)`, and it runs iterations by `join_group`.
constexpr unsigned any_group = ~0u;
template <class M, class F> GPU_FN typename M::Item fold_in_any_group(const M& monoid, U64 count, F item);

// Whether the thread carries on after the shared reductions, in such a schedule.
template <class Flag = bool> GPU_FN Flag& leads_group() {
    __shared__ Flag cells[threads];
    return cells[thread_rank()];
}

template <class S, class F> GPU_FN void join_group(S space, Position position, bool leads, F&& body) {
    leads_group() = leads;
    GPU_AUDIT(audited_iteration() = position);
    space.at(position, body);
}

template <class S, class F> GPU_FN void for_groups(S space, F body) {
    Position groups = threads / group, position = blockIdx.x * groups + threadIdx.x / group;
    for (; position < space.count(); position += gridDim.x * groups) space.at(position, body);
}

// One thread folds the items `k`, `k + step` and so on up to `end`, with the loads of `Together` in flight at once.
template <unsigned Together, class M, class F> GPU_FN auto fold_alone(const M& monoid, U64 k, U64 step, U64 end, F&& item) {
    auto sum = monoid.none();
    if constexpr (Together > 1 && sizeof sum <= sizeof(Total)) {
        for (; k + (Together - 1) * step < end; k += Together * step) {
            typename M::Item items[Together];
#pragma unroll
            for (unsigned n = 0; n < Together; n++) items[n] = item(k + n * step);
#pragma unroll
            for (unsigned n = 0; n < Together; n++) sum = monoid.join(sum, items[n]);
        }
    }
#pragma unroll 1
    for (; k < end; k += step) sum = monoid.join(sum, item(k));
    return sum;
}

// A group of `size` neighbouring threads folds the items. It is the block, or a power of two of a warp's lanes.
template <unsigned Together = 4, class M, class F> GPU_FN auto fold_among_neighbours(const M& monoid, unsigned size, U64 count, F&& item) {
    unsigned rank = thread_rank() & (size - 1), lanes = size < 32 ? size : 32;
    auto sum = monoid.none();
    if constexpr (M::commutes) {
        sum = schedule::fold_warp(monoid, schedule::fold_alone<Together>(monoid, rank, size, count, item), lanes);
    } else {
        // Each warp folds one contiguous piece, four consecutive items a thread at a time.
        U64 each = size > 32 ? (count / (threads / 32) / 128 + 1) * 128 : count, begin = rank / 32 * each;
        U64 end = begin + each < count ? begin + each : count;
        for (U64 at = begin + rank % 32 * 4; __any_sync(~0u, at < end); at += lanes * 4) {
            auto own = monoid.none();
            for (U64 k = at; k < at + 4 && k < end; k++) own = monoid.join(own, item(k));
            sum = monoid.join(sum, schedule::fold_warp(monoid, own, lanes));
        }
        // No thread may get ahead of its group, even if there was nothing to fold.
        warp_barrier();
    }
    if constexpr (group > 32)
        if (size > 32) sum = schedule::fold_warps(monoid, sum);
    return sum;
}

template <class M, class V, class F> GPU_FN auto fold_terms(const M& monoid, U64 count, const V& identity, F term) {
    auto item = [&](U64 k) GPU_LAMBDA { return monoid.of(term(k)); };
    if constexpr (group == any_group) return monoid.join(monoid.of(identity), schedule::fold_in_any_group(monoid, count, item));
    else return monoid.join(monoid.of(identity), schedule::fold_among_neighbours(monoid, group, count, item));
}

template <class R> GPU_FN auto unreversed(R range) {
    if constexpr (requires { range.it; }) return range.it;
    else return range;
}

// The length of a range that may be inclusive or reversed, and its values.
template <class R> GPU_FN Count count_of(R range) {
    auto bounds = schedule::unreversed(range);
    return bounds.is_empty() ? 0 : Count(bounds.end.bits() - bounds.start.bits()) + requires { bounds.exhausted; };
}

template <class R> GPU_FN auto index_at(R range, Count k) {
    using I = typename R::Item;
    return I(schedule::unreversed(range).start.bits() + typename I::Bits(requires { range.it; } ? schedule::count_of(range) - 1 - k : k));
}

}  // namespace schedule

GPU_FN bool is_follower() {
    if constexpr (schedule::group == schedule::any_group) return !schedule::leads_group();
    else return schedule::thread_rank() % schedule::group != 0;
}

template <bool Shared, Accumulation How, class R, class V, class Value, class Combine>
GPU_FN V nested_reduce(R range, V identity, Value value, Combine combine, int line) {
    if constexpr (!Shared || schedule::group == 1) {
        visit_each(range, [&](auto index) GPU_LAMBDA { return identity = combine(identity, value(index)), true; });
        return identity;
    } else {
        Count count = schedule::count_of(range);
        auto term = [&](Count k) GPU_LAMBDA -> V { return value(schedule::index_at(range, k)); };
        auto join = [&](const V& a, const V& b) GPU_LAMBDA -> V { return combine(a, b); };
        if constexpr (!is_primitive<V> || How == Accumulation::Custom || How == Accumulation::Sub) {
            schedule::fold_step<V>([&]() GPU_LAMBDA { identity = schedule::fold_terms(schedule::in_order<V>(join), count, identity, term).value; });
            return identity;
        } else if constexpr (schedule::Tally<V, How>::watched) {
            auto tally = schedule::fold_terms(schedule::Tallies<V, How>{line}, count, identity, term);
            if (tally.overflowed()) fail(line, How == Accumulation::Add ? "attempt to add with overflow" : "attempt to multiply with overflow");
            return tally.value;
        } else {
            return schedule::fold_terms(schedule::Wrapping<V, How>(), count, identity, term);
        }
    }
}
