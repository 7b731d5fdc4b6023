// A block takes a square of iterations whose inner loops read the same rows and columns. It stages those in shared
// memory, and each thread takes its iterations through every trip together.
//
// The body is not cut. It runs once as far as the loop, again for each trip, and again from the loop's end. All that
// it writes before then is in registers, so the compiler drops what is repeated.

namespace schedule {

// A thread has `cells` rows and as many columns, 16 apart.
constexpr unsigned cells = vector_width, side = 16 * cells, depth = 8;
static_assert(threads == 16 * 16 && cells % 4 == 0);

// What one iteration carries from trip to trip.
struct State {
    unsigned words[state_words];
};

enum class Pass { begin, trip, end };

template <Pass Which, class... O> struct Replay : Operands<O...> {
    using Operands<O...>::Operands;
    Point point;
    State state;
    Copies<O...>* copies;
    // In the first pass this is set to the number of trips.
    unsigned trip;
    bool paused = false;

    template <class T> static constexpr unsigned words_of = same_type<T, Unit> ? 0 : (sizeof(T) + 3) / 4;
    template <class One> static constexpr bool is_carried = One::form.loop >= 0 && One::form.strides[3] == 0;
    static constexpr bool owns(int loop) { return loop >= 0 && ((O::form.loop == loop) || ...); }

    template <bool Saves, class... V> GPU_FN void transfer(V&... variables) {
        unsigned used = 0;
        auto one = [&]<class T>(T& value) GPU_LAMBDA {
            if constexpr (words_of<T> > 0 && Saves) ::memcpy(state.words + used, &value, sizeof value);
            else if constexpr (words_of<T> > 0) ::memcpy(&value, state.words + used, sizeof value);
            used += words_of<T>;
        };
        (one(variables), ...);
        this->each([&]<class One>(One& operand) GPU_LAMBDA {
            if constexpr (is_carried<One>) one(copies->of(operand));
        });
    }

    template <int Loop, class F, class... V> GPU_FN void run(unsigned trips, F& run_trip, V&... variables) {
        constexpr unsigned words = (words_of<V> + ...) + ((is_carried<O> ? words_of<typename O::Item> : 0) + ...);
        if constexpr (!(is_data<V> && ...) || words > state_words) {
            // The state cannot be kept, so the last pass runs every trip.
            if constexpr (Which == Pass::end) this->template run_in_memory<Loop>(point, trips, run_trip);
            else paused = true;
        } else {
            if constexpr (Which == Pass::begin) trip = trips;
            else transfer<false>(variables...);
            if constexpr (Which == Pass::trip) run_trip(trip);
            if constexpr (Which != Pass::end) transfer<true>(variables...), paused = true;
        }
    }
};

// An element that is the iteration's own needs no staging.
template <class O, bool Moves = O::form.strides[3] != 0> struct Stage {
    GPU_FN Stage(O, Box) {}
    GPU_FN void fetch(unsigned) {}
    GPU_FN void store(unsigned) {}
    GPU_FN void read(unsigned, unsigned) {}
    GPU_FN void give(Copy<O>&, unsigned, unsigned) const {}
};

// An operand that is the same along a row or a column of the square. While the block works on `depth` trips of it in
// shared memory, the next ones are on their way to registers.
template <class O> struct Stage<O, true> {
    using T = typename O::Item;
    static constexpr int coordinate = O::form.strides[2] == 0 ? 1 : 2;
    static constexpr bool is_contiguous_across = O::form.strides[coordinate] == 1 || O::form.strides[coordinate] == -1;
    static constexpr unsigned share = side * depth / threads, pitch = side + 4;
    struct alignas((4 * sizeof(T) | 16) & -(4 * sizeof(T) | 16)) Four {
        T items[4];
    };

    const T* next;
    // A thread whose elements are of one place needs one offset. Past 128 registers, their banks start to collide.
    static constexpr unsigned places = is_contiguous_across ? 1 : share, trips_apart = is_contiguous_across ? threads / side : 0;
    int step, offsets[places];
    T fetched[share];
    Four current[cells / 4], coming[cells / 4];

    // In shared memory a thread's places lie together in fours, so that it reads them as vectors.
    static GPU_FN unsigned slot_of(unsigned place) { return place / 64 * 64 + place % 16 * 4 + place / 16 % 4; }
    static GPU_FN unsigned place_of(unsigned slot) { return slot / 64 * 64 + slot % 4 * 16 + slot % 64 / 4; }
    static GPU_FN T* line(unsigned buffer, unsigned trip) { return shared_room<O, T, 2 * (depth + 1) * pitch * sizeof(T)>() + (buffer * (depth + 1) + trip) * pitch; }

    // The trip and the slot of this thread's nth element. Neighbouring threads fetch neighbours in memory.
    static GPU_FN unsigned own_trip(unsigned n) { return (is_contiguous_across ? threadIdx.x / side : threadIdx.x % depth) + n * trips_apart; }
    static GPU_FN unsigned own_slot(unsigned n) { return is_contiguous_across ? slot_of(threadIdx.x % side) : threadIdx.x / depth + n * (threads / depth); }

    GPU_FN Stage(O operand, Box square) : next(operand.at(square.first)), step(operand.template stride<3>()) {
#pragma unroll
        for (unsigned n = 0; n < places; n++) {
            unsigned place = is_contiguous_across ? threadIdx.x % side : place_of(own_slot(n));
            offsets[n] = int(::min(place, square.counts[coordinate] - 1)) * operand.template stride<coordinate>() + int(own_trip(n)) * step;
            // Hiding where it came from keeps the compiler from working it out again for each fetch.
            asm("" : "+r"(offsets[n]));
        }
    }
    GPU_FN void fetch(unsigned count) {
#pragma unroll
        for (unsigned n = 0; n < share; n++)
            if (count >= depth || int(own_trip(0)) < int(count - n * trips_apart))
                fetched[n] = (next + int(n * trips_apart) * step)[offsets[n % places]];
        next += int(depth) * step;
    }
    GPU_FN void store(unsigned buffer) {
#pragma unroll
        for (unsigned n = 0; n < share; n++) line(buffer, own_trip(n))[own_slot(n)] = fetched[n];
    }
    // A trip's elements are read while the one before runs. The last trip reads a spare line, which nothing uses.
    GPU_FN void read(unsigned buffer, unsigned trip) {
#pragma unroll
        for (unsigned n = 0; n < cells / 4; n++) {
            current[n] = coming[n];
            coming[n] = ((Four*)line(buffer, trip))[16 * n + (coordinate == 1 ? threadIdx.x / 16 : threadIdx.x % 16)];
        }
    }
    GPU_FN void give(Copy<O>& copy, unsigned row, unsigned column) const {
        unsigned n = coordinate == 1 ? row : column;
        copy.value = current[n / 4].items[n % 4];
    }
};

// One pass of one iteration. It is not forced inline, so the compiler simplifies it before making hundreds of copies.
template <Pass Which, class F, class... O>
__device__ inline State run_cell(Box square, unsigned row, unsigned column, unsigned trip, unsigned& trips, State state, Copies<O...> copies, F& body, O... operands) {
    // A cell past the edge repeats the last iteration, and stores nothing.
    unsigned y = threadIdx.x / 16 + 16 * row, x = threadIdx.x % 16 + 16 * column;
    if (Which == Pass::end && (y >= square.counts[1] || x >= square.counts[2])) return state;
    Replay<Which, O...> replay(operands...);
    Point point = square.first.moved<1>(::min(y, square.counts[1] - 1)).moved<2>(::min(x, square.counts[2] - 1));
    replay.point = point, replay.state = state, replay.copies = &copies, replay.trip = trip;
    replay.each([&]<class One>(One& operand) GPU_LAMBDA {
        if constexpr (One::form.strides[3] == 0 && One::form.loads) copies.of(operand) = *operand.at(point);
        operand.serve(&copies.of(operand), point, trip);
    });
    body(Hooks<Replay<Which, O...>>{&replay}, point);
    replay.each([&]<class One>(One& operand) GPU_LAMBDA {
        if constexpr (Which == Pass::end && One::form.stores) *operand.at(point) = copies.of(operand);
    });
    if constexpr (Which == Pass::begin) trips = replay.trip;
    return replay.state;
}

template <class F, class... O> GPU_FN void for_products(Box box, F body, O... operands) {
    Box square = box.of_block({1, side, side});
    [&](Stage<O>... stages) GPU_LAMBDA {
        State states[cells][cells];
        unsigned trips = 0;
        auto run_row = [&]<Pass Which>(unsigned row, State* kept, unsigned trip) GPU_LAMBDA {
#pragma unroll
            for (unsigned column = 0; column < cells; column++) {
                Copies<O...> copies;
                if constexpr (Which == Pass::trip) (stages.give(copies, row, column), ...);
                kept[column] = schedule::run_cell<Which>(square, row, column, trip, trips, Which == Pass::begin ? State() : kept[column], copies, body, operands...);
            }
        };
        auto run_rows = [&]<Pass Which>(unsigned trip) GPU_LAMBDA {
#pragma unroll
            for (unsigned row = 0; row < cells; row++) run_row.template operator()<Which>(row, states[row], trip);
        };
        auto run_trips = [&]<unsigned Copies>(unsigned done, unsigned count) GPU_LAMBDA {
            unsigned buffer = done / depth % 2;
            (stages.store(buffer), ...);
            block_barrier();
            (stages.read(buffer, 0), ...);
            // The branch also keeps these loads ahead of the arithmetic.
            if (done + 2 * depth <= trips) (stages.fetch(depth), ...);
            else if (done + depth < trips) (stages.fetch(trips - done - depth), ...);
#pragma unroll(Copies)
            for (unsigned k = 0; k < count; k++) {
                (stages.read(buffer, k + 1), ...);
                run_rows.template operator()<Pass::trip>(done + k);
            }
        };

        run_rows.template operator()<Pass::begin>(0);
        (stages.fetch(trips), ...);
        unsigned done = 0;
        // A constant count is worth a second copy of the trip.
        if constexpr (rounds > 1)
            for (; done + depth <= trips; done += depth) run_trips.template operator()<rounds>(done, depth);
        for (; done < trips; done += depth) {
            run_trips.template operator()<1>(done, ::min(depth, trips - done));
            if (rounds > 1) break;
        }
        // A repeat must be done with an element before its owner stores it.
        if constexpr (((O::form.loads && O::form.stores) || ...)) __syncthreads();
        // One copy of a row's code serves them all, as each row's states move up in turn.
#pragma unroll 1
        for (unsigned row = 0; row < cells; row++) {
            run_row.template operator()<Pass::end>(row, states[0], 0);
#pragma unroll
            for (unsigned n = 0; n < (cells - 1) * cells; n++) states[n / cells][n % cells] = states[n / cells + 1][n % cells];
        }
    }(Stage<O>(operands, square)...);
}

}  // namespace schedule
