// A `gpu_reduce!` inside the body. Where `group` is more than one, that many threads run each
// iteration together as far as the reduction, share its terms, and leave the rest to their leader.

GPU_FN bool is_follower() { return schedule::thread_rank() % schedule::group != 0; }

namespace schedule {

template <class S, class F> GPU_FN void for_groups(S space, F body) {
    Position groups = threads / group, position = blockIdx.x * groups + threadIdx.x / group;
    for (; position < space.count(); position += gridDim.x * groups) space.at(position, body);
}

template <class M> GPU_FN auto fold_group(const M& monoid, const typename M::Item& item) {
    if constexpr (group == 32) return schedule::fold_warp(monoid, item);
    else return schedule::fold_block(monoid, item);
}

template <Op How, class V, class F> GPU_FN V fold_terms(U64 count, V identity, F term, int line) {
    Tally<V, How> tally;
    U64 k = thread_rank() % group;
    for (; k + 3 * group < count; k += 4 * group) {
        V terms[] = {term(k), term(k + group), term(k + 2 * group), term(k + 3 * group)};
#pragma unroll
        for (V value : terms) tally.template take<How>(value, line);
    }
#pragma unroll 1
    for (; k < count; k += group) tally.template take<How>(term(k), line);

    if constexpr (tally.watched) tally = schedule::fold_group(Tallies<V, How>(), tally);
    else tally.value = schedule::fold_group(Wrapping<V, How>(), tally.value);
    tally.template take<How>(identity, line);
    if (tally.overflowed()) fail(line, How == Op::Add ? "attempt to add with overflow" : "attempt to multiply with overflow");
    return tally.value;
}

// Each warp folds one contiguous piece, four consecutive terms a thread at a time.
template <class M, class V, class F> GPU_FN V fold_terms_in_order(const M& monoid, U64 count, const V& identity, F term) {
    constexpr unsigned warps = group / 32;
    U64 each = (count / warps / 128 + 1) * 128, begin = thread_rank() % group / 32 * each;
    auto sum = monoid.none();
    for (U64 at = begin; at < begin + each && at < count; at += 128) {
        auto own = monoid.none();
        for (U64 k = at + thread_rank() % 32 * 4, end = k + 4; k < end && k < count; k++) own = monoid.join(own, monoid.of(term(k)));
        sum = monoid.join(sum, schedule::fold_warp(monoid, own));
    }
    if constexpr (warps > 1) sum = schedule::fold_warps(monoid, sum);
    return monoid.value(monoid.join(monoid.of(identity), sum));
}

template <class R> GPU_FN auto unreversed(R range) {
    if constexpr (requires { range.it; }) return range.it;
    else return range;
}

}  // namespace schedule

template <bool Shared, Accumulation How, class R, class V, class Value, class Combine>
GPU_FN V nested_reduce(R range, V identity, Value value, Combine combine, int line) {
    if constexpr (!Shared || schedule::group == 1) {
        visit_each(range, [&](auto index) GPU_LAMBDA { return identity = combine(identity, value(index)), true; });
        return identity;
    } else {
        using I = typename R::Item;
        constexpr bool reversed = requires { range.it; };
        auto bounds = schedule::unreversed(range);
        Count count = bounds.is_empty() ? 0 : Count(bounds.end.bits() - bounds.start.bits()) + requires { bounds.exhausted; };
        auto term = [&](Count k) GPU_LAMBDA -> V { return value(I(bounds.start.bits() + typename I::Bits(reversed ? count - 1 - k : k))); };
        auto join = [&](const V& a, const V& b) GPU_LAMBDA -> V { return combine(a, b); };
        if constexpr (is_primitive<V> && How != Accumulation::Custom && How != Accumulation::Sub)
            return schedule::fold_terms<How>(count, identity, term, line);
        else return schedule::fold_terms_in_order(schedule::in_order<V>(join), count, identity, term);
    }
}
