// Each thread walks along a row of its own, in order. The warp moves `vector_width` columns of all its rows at a time
// through shared memory, so that it reads and writes whole cache lines.

namespace schedule {

// Where rows start in the middle of cache lines, each is staged this many trips early, so that its pieces do not.
struct Skew {
    unsigned first = 0, step = 0;
    GPU_FN unsigned of(unsigned row) const { return skewed ? (first + row * step) % vector_width : 0; }
};

template <class... O> struct Walk : Operands<O...> {
    using Operands<O...>::Operands;
    // The warp's first iteration, and how many it has.
    Point first;
    unsigned lanes;

    static constexpr bool owns(int loop) { return ((O::form.loop == loop) || ...); }

    template <class One, class T = typename One::Item> static GPU_FN T& cell(unsigned row, unsigned column) {
        auto* tile = (T*)(shared_room<Walk, char, threads / 32 * tile_bytes>() + threadIdx.x / 32 * tile_bytes + One::form.offset);
        return tile[row * padded<T>(vector_width) + column];
    }

    // It suits an operand that the loop stores, if there is one, because a part of a line costs most to store.
    template <int Loop, bool Stores> GPU_FN Skew find_skew() {
        Skew skew;
        this->each([&]<class One>(One& operand) GPU_LAMBDA {
            if constexpr (skewed && One::form.loop == Loop && One::form.stores == Stores) {
                unsigned position = U64(operand.at(first)) / sizeof(typename One::Item), step = operand.template stride<2>();
                skew = One::form.strides[3] > 0 ? Skew{position, step} : Skew{~position, 0 - step};
            }
        });
        return skew;
    }

    // Calls `move(cell, element)` for this thread's share of the piece of each row that starts at the trip `done`.
    template <class One, class F> GPU_FN void share(const One& operand, Skew skew, unsigned done, unsigned trips, F move) const {
        unsigned lane = threadIdx.x % 32;
        if (lanes == 32 && done + vector_width <= trips && (!skewed || done > 0)) {
            constexpr unsigned rows = 32 / vector_width;
            auto* element = operand.at(first.moved<2>(lane / vector_width), done + lane % vector_width);
#pragma unroll
            for (unsigned row = 0; row < 32; row += rows) {
                int early = int(skew.of(row + lane / vector_width)) * operand.template stride<3>();
                move(cell<One>(row + lane / vector_width, lane % vector_width), element[(long long)row * operand.template stride<2>() - early]);
            }
        } else {
#pragma unroll 4
            for (unsigned n = 0; n < vector_width; n++) {
                unsigned row = (n * lanes + lane) / vector_width, column = (n * lanes + lane) % vector_width;
                unsigned trip = done + column - skew.of(row);
                if (trip < trips) move(cell<One>(row, column), *operand.at(first.moved<2>(row), trip));
            }
        }
    }

    template <int Loop, class F, class... V> GPU_FN void run(unsigned trips, F& trip, V&...) {
        unsigned lane = threadIdx.x % 32;
        Point own = first.moved<2>(lane);
        if constexpr (!(is_data<V> && ...)) return this->template run_in_memory<Loop>(own, trips, trip);
        constexpr bool stores = ((O::form.loop == Loop && O::form.stores) || ...);
        Skew skew = find_skew<Loop, stores>();
        unsigned early = skew.of(lane);
        for (unsigned done = 0; done < trips + (skewed ? vector_width - 1 : 0); done += vector_width) {
            unsigned begin = done == 0 ? early : 0, end = ::min(done + vector_width, ::max(trips + early, done)) - done;
            meet(lanes);
            this->each([&]<class One>(One& operand) GPU_LAMBDA {
                if constexpr (One::form.loop == Loop && One::form.loads)
                    share(operand, skew, done, trips, [](auto& cell, auto& element) GPU_LAMBDA { cell = element; });
            });
            meet(lanes);
#pragma unroll(rounds)
            for (unsigned k = begin; k < end; k++) {
                Copies<O...> copies;
                this->each([&]<class One>(One& operand) GPU_LAMBDA {
                    if constexpr (One::form.loop == Loop && One::form.loads) copies.of(operand) = cell<One>(lane, k);
                    if constexpr (One::form.loop == Loop) operand.serve(&copies.of(operand), own, done + k - early);
                });
                trip(done + k - early);
                this->each([&]<class One>(One& operand) GPU_LAMBDA {
                    if constexpr (One::form.loop == Loop && One::form.stores) cell<One>(lane, k) = copies.of(operand);
                });
            }
            if constexpr (stores) meet(lanes);
            this->each([&]<class One>(One& operand) GPU_LAMBDA {
                if constexpr (One::form.loop == Loop && One::form.stores)
                    share(operand, skew, done, trips, [](auto& cell, auto& element) GPU_LAMBDA { element = cell; });
            });
        }
        // The body may read what other lanes have stored for it.
        if constexpr (stores) meet(lanes);
    }
};

template <class F, class... O> GPU_FN void for_walks(Box box, F body, O... operands) {
    schedule::for_warps(box, [&](Point first, unsigned lanes) GPU_LAMBDA {
        Walk<O...> walk(operands...);
        walk.first = first, walk.lanes = lanes;
        if (threadIdx.x % 32 < lanes) body(Hooks<Walk<O...>>{&walk}, first.moved<2>(threadIdx.x % 32));
        if constexpr (single_grid) meet(32);
    });
}

}  // namespace schedule
