// `gpu_reduce!` with a combine that need not commute. Each warp folds one contiguous piece.

namespace schedule {

// Like `finished_blocks`, which counts for any accumulators.
static __device__ unsigned folded_blocks;

// `fold_vector(first, is_whole)` is the fold of the thread's vector from that position.
template <class V, class C, class F>
GPU_FN void reduce_in_order(const InOrder<V, C>& monoid, Report* report, void* partials, const V& seed, V* total, Position count, F fold_vector) {
    Position warps = Position(gridDim.x) * (threads / 32), warp = blockIdx.x * (threads / 32) + threadIdx.x / 32;
    Position stretches = (count - 1) / stretch + 1, each = stretches / warps, longer = stretches % warps;
    Position begin = warp * each + (warp < longer ? warp : longer), end = begin + each + (warp < longer);
    unsigned lane = threadIdx.x % 32;
    auto sum = monoid.none();
    for (Position n = begin; n < end; n++) {
        // Short vectors are for small launches and large bodies, where a second copy of the tree would not pay.
        bool is_whole = vector_width > 4 && n < count / stretch;
        fold_step<V>([&]() GPU_LAMBDA {
            auto item = fold_vector(n * stretch + lane * vector_width, is_whole);
            fold_step<V>([&]() GPU_LAMBDA {
                if (is_whole) item = monoid.of(schedule::fold_to_first_lane(Combining<V, C>{monoid.combine}, item.value));
                else item = schedule::fold_to_first_lane(monoid, item);
            });
            if (lane == 0) sum = monoid.join(sum, item);
        });
    }

    fold_step<V>([&]() GPU_LAMBDA { sum = schedule::fold_warps(monoid, sum); });
    auto* items = (typename InOrder<V, C>::Item*)partials;
    if (threadIdx.x == 0) items[blockIdx.x] = sum;
    if (!is_last_block(report ? &report->next_tile : &folded_blocks)) return;
    fold_step<V>([&]() GPU_LAMBDA { sum = schedule::fold_partials(monoid, items); });
    if (threadIdx.x == 0) fold_step<V>([&]() GPU_LAMBDA { *total = monoid.value(monoid.join(monoid.of(seed), sum)); });
}

// Folds `term(index, partitions...)` over a thread's vector.
template <class M, class A, class F, class... L>
GPU_FN auto fold_vector(const M& monoid, A axis, Position first, bool is_whole, F&& term, L... arrays) {
    auto sum = monoid.none();
    auto visit = [&](unsigned, unsigned, auto index, auto... partition) GPU_LAMBDA { sum = monoid.join(sum, monoid.of(term(index, partition...))); };
    if constexpr (vector_width <= 4) schedule::visit_share(axis, first, visit, arrays...);
    else if (is_whole) schedule::visit_whole(axis, first, visit, arrays...);
    else schedule::visit_edge(axis, first, visit, arrays...);
    return sum;
}

template <class M, class V, class A, class F, class... L>
GPU_FN void reduce(M monoid, Report* report, void* partials, const V& seed, V* total, A axis, F value, L... arrays) {
    schedule::reduce_in_order(monoid, report, partials, seed, total, axis.count, [&](Position first, bool is_whole) GPU_LAMBDA {
        return schedule::fold_vector(monoid, axis, first, is_whole, value, arrays...);
    });
}

// Several axes as one. It is no `Axis`, because its positions may pass 31 bits though every index is narrow.
struct Positions {
    Position count;
    GPU_FN u64 at(Position position, unsigned offset = 0) const { return u64(position + offset); }
};

// A place in a space, which moves on to the next iteration with no division.
template <class... A> struct Cursor;

template <class A> struct Cursor<A> {
    A axis;
    Position position;
    GPU_FN Cursor(Space<A> space, Position start) : axis(space.slowest), position(start) {}
    template <class F, class... I> GPU_FN auto at(F&& visit, I... indices) const { return visit(indices..., axis.at(position)); }

    // Says whether it has come round to the start.
    GPU_FN bool advance(bool moves = true) {
        bool wraps = (position += moves) == axis.count;
        return position = wraps ? 0 : position, wraps;
    }
};

template <class A, class B, class... Faster> struct Cursor<A, B, Faster...> {
    Cursor<A> slowest;
    Cursor<B, Faster...> rest;
    GPU_FN Cursor(Space<A, B, Faster...> space, Position start)
        : slowest({space.slowest}, start / space.rest.count()), rest(space.rest, start % space.rest.count()) {}
    template <class F, class... I> GPU_FN auto at(F&& visit, I... indices) const { return rest.at(visit, indices..., slowest.axis.at(slowest.position)); }
    GPU_FN bool advance() { return slowest.advance(rest.advance()); }
};

template <class M, class V, class F, class... A>
GPU_FN void reduce(M monoid, Report* report, void* partials, const V& seed, V* total, Space<A...> space, F value) {
    Positions positions{space.count()};
    schedule::reduce_in_order(monoid, report, partials, seed, total, positions.count, [&](Position first, bool is_whole) GPU_LAMBDA {
        Cursor<A...> cursor(space, first);
        return schedule::fold_vector(monoid, positions, first, is_whole, [&](u64) GPU_LAMBDA {
            V term = cursor.at(value);
            return cursor.advance(), term;
        });
    });
}

}  // namespace schedule
