// A block takes a square of iterations. Neighbouring threads take neighbours along the coordinate `Across`, and the
// operands that are contiguous along `Down` turn in shared memory.

namespace schedule {

template <int Down, int Across, class F, class... O> GPU_FN void for_transposes(Box box, F body, O... given) {
    constexpr unsigned side = vector_width;
    Point sides = {1, 1, 1};
    sides.at[Down] = sides.at[Across] = side;
    Box square = box.of_block(sides);
    Operands<O...> operands(given...);

    // Calls `visit(down, across, point)` for this thread's places. Its neighbours have the next `down` if `turned`.
    auto each_place = [&]<unsigned Copies>(bool turned, auto visit) GPU_LAMBDA {
        auto one = [&](unsigned k, bool is_whole) GPU_LAMBDA {
            unsigned near = threadIdx.x % side, far = threadIdx.x / side + k * (threads / side);
            unsigned down = turned ? near : far, across = turned ? far : near;
            if (is_whole || (down < square.counts[Down] && across < square.counts[Across]))
                visit(down, across, square.first.moved<Down>(down).template moved<Across>(across));
        };
        if (Copies > 1 && square.counts[Down] == side && square.counts[Across] == side) {
#pragma unroll(Copies)
            for (unsigned k = 0; k < side * side / threads; k++) one(k, true);
        } else {
#pragma unroll 1
            for (unsigned k = 0; k < side * side / threads; k++) one(k, false);
        }
    };
    auto cell = []<class One>(One&, unsigned down, unsigned across) GPU_LAMBDA -> auto& {
        using T = typename One::Item;
        return shared_room<One, T, side * padded<T>(side) * sizeof(T)>()[across * padded<T>(side) + down];
    };

    if constexpr ((O::form.loads || ...)) {
        each_place.template operator()<side>(true, [&](unsigned down, unsigned across, Point point) GPU_LAMBDA {
            operands.each([&]<class One>(One& operand) GPU_LAMBDA {
                if constexpr (One::form.loads) cell(operand, down, across) = *operand.at(point);
            });
        });
        __syncthreads();
    }
    each_place.template operator()<rounds>(false, [&](unsigned down, unsigned across, Point point) GPU_LAMBDA {
        operands.each([&](auto& operand) GPU_LAMBDA { operand.serve(&cell(operand, down, across), point); });
        body(Hooks<Operands<O...>>{&operands}, point);
    });
    if constexpr ((O::form.stores || ...)) {
        block_barrier();
        each_place.template operator()<side>(true, [&](unsigned down, unsigned across, Point point) GPU_LAMBDA {
            operands.each([&]<class One>(One& operand) GPU_LAMBDA {
                if constexpr (One::form.stores) *operand.at(point) = cell(operand, down, across);
            });
        });
    }
}

}  // namespace schedule
