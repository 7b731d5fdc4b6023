// One axis. A warp takes `rounds` stretches of `32 * vector_width` iterations, and each of its threads takes
// `vector_width` consecutive iterations of every stretch.

namespace schedule {

constexpr unsigned stretch = 32 * vector_width, warp_share = stretch * rounds;

GPU_FN Position first_position(Position block) {
    if constexpr (rounds == 1) return (block * blockDim.x + threadIdx.x) * vector_width;
    else return (block * (blockDim.x / 32) + threadIdx.x / 32) * warp_share + threadIdx.x % 32 * vector_width;
}

// Whether all of the thread's iterations exist. A position before the start has wrapped round.
GPU_FN bool is_whole(Position first, Position count) {
    return first < count && first + (warp_share - stretch + vector_width) <= count;
}

// Calls `visit(round, k, index, partitions...)`. Every load comes first, so that they are in flight together.
template <class A, class F, class... L> GPU_FN void visit_whole(A axis, Position first, F&& visit, L... arrays) {
    [&](auto... held) GPU_LAMBDA {
        (held.load(), ...);
#pragma unroll
        for (unsigned n = 0; n < rounds * vector_width; n++) {
            auto index = axis.at(first, n / vector_width * stretch + n % vector_width);
            visit(n / vector_width, n % vector_width, index, held.partition(n / vector_width, n % vector_width, index)...);
        }
        (held.store(), ...);
    }(arrays.template held<rounds, vector_width>(first)...);
}

// The same at either end of the axis, one iteration at a time and straight from memory.
template <class A, class F, class... L> GPU_FN void visit_edge(A axis, Position first, F&& visit, L... arrays) {
#pragma unroll 1
    for (unsigned n = 0; n < rounds * vector_width; n++) {
        Position position = first + n / vector_width * stretch + n % vector_width;
        if (position >= axis.count) continue;
        auto index = axis.at(position);
        bool unused_flags[widest_partition];
        visit(n / vector_width, n % vector_width, index, arrays.in_memory(position, index, unused_flags)...);
    }
}

template <class A, class F, class... L> GPU_FN void visit_share(A axis, Position first, F&& visit, L... arrays) {
    if constexpr (rounds * vector_width == 1) {
        if (first < axis.count) schedule::visit_whole(axis, first, visit, arrays...);
    } else if (is_whole(first, axis.count)) {
        schedule::visit_whole(axis, first, visit, arrays...);
    } else {
        schedule::visit_edge(axis, first, visit, arrays...);
    }
}

// The first thread starts `lead` positions early, so that every vector is aligned in memory. A thread whose
// iterations are all in the `interior` runs `inner`, which is the body with no branches between its loads.
template <class A, class P, class G, class F, class... L> GPU_FN void for_line(A axis, unsigned lead, P interior, G inner, F body, L... arrays) {
    auto by = [](auto& f) GPU_LAMBDA { return [&](unsigned, unsigned, auto index, auto... partition) GPU_LAMBDA { f(index, partition...); }; };
    auto take_share = [&](Position first) GPU_LAMBDA {
        if constexpr (same_type<G, F>) schedule::visit_share(axis, first, by(body), arrays...);
        else if (is_whole(first, axis.count) && interior(axis.at(first)) && interior(axis.at(first, warp_share - stretch + vector_width - 1)))
            schedule::visit_whole(axis, first, by(inner), arrays...);
        else schedule::visit_edge(axis, first, by(body), arrays...);
    };
    if constexpr (single_grid) {
        Position stride = Position(gridDim.x) * (threads / 32 * warp_share);
        for (Position first = first_position(blockIdx.x); first < axis.count; first += stride) take_share(first);
    } else {
        take_share(first_position(blockIdx.x) - (vector_width > 1 ? lead : 0));
    }
}

}  // namespace schedule
