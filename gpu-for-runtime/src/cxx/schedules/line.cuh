// One axis. A warp takes `rounds` stretches of `32 * run` iterations, and each of its threads takes
// `run` consecutive iterations of every stretch.

namespace schedule {

constexpr unsigned stretch = 32 * run, warp_share = stretch * rounds;

GPU_FN Position first_position(Position block) {
    if constexpr (rounds == 1) return (block * blockDim.x + threadIdx.x) * run;
    else return (block * (blockDim.x / 32) + threadIdx.x / 32) * warp_share + threadIdx.x % 32 * run;
}

// Whether all of the thread's iterations exist. A position before the start has wrapped round.
GPU_FN bool is_whole(Position first, Position count) {
    return first < count && first + (warp_share - stretch + run) <= count;
}

// Calls `visit(round, k, index, lanes...)`. Every load comes first, so that they are in flight together.
template <class A, class F, class... L> GPU_FN void visit_whole(A axis, Position first, F&& visit, L... lanes) {
    [&](auto... held) GPU_LAMBDA {
        (held.load(), ...);
#pragma unroll
        for (unsigned n = 0; n < rounds * run; n++) {
            auto index = axis.at(first, n / run * stretch + n % run);
            visit(n / run, n % run, index, held.lane(n / run, n % run, index)...);
        }
        (held.store(), ...);
    }(lanes.template held<rounds, run>(first)...);
}

// The same at either end of the axis, one iteration at a time and straight from memory.
template <class A, class F, class... L> GPU_FN void visit_edge(A axis, Position first, F&& visit, L... lanes) {
#pragma unroll 1
    for (unsigned n = 0; n < rounds * run; n++) {
        Position position = first + n / run * stretch + n % run;
        if (position >= axis.count) continue;
        auto index = axis.at(position);
        bool unused_flags[32];
        visit(n / run, n % run, index, lanes.in_memory(position, index, unused_flags)...);
    }
}

// `inside` says that the body's guards hold throughout, so that it has no branches between its loads.
template <class A, class F, class... L> GPU_FN void visit_share(A axis, Position first, bool inside, F&& visit, L... lanes) {
    if constexpr (rounds * run == 1) {
        if (first < axis.count) schedule::visit_whole(axis, first, visit, lanes...);
    } else if (inside && is_whole(first, axis.count)) {
        schedule::visit_whole(axis, first, visit, lanes...);
    } else {
        schedule::visit_edge(axis, first, visit, lanes...);
    }
}

// The first thread starts `lead` positions early, so that every run is aligned in memory.
template <class A, class P, class F, class... L> GPU_FN void for_line(A axis, unsigned lead, P interior, F body, L... lanes) {
    auto visit = [&](unsigned, unsigned, auto index, auto... lane) GPU_LAMBDA { body(index, lane...); };
    auto take_share = [&](Position first) GPU_LAMBDA {
        bool inside = true;
#pragma unroll
        for (unsigned n = 0; n < rounds * run; n++) inside = inside && interior(axis.at(first, n / run * stretch + n % run));
        schedule::visit_share(axis, first, inside, visit, lanes...);
    };
    if constexpr (whole_launch) {
        Position stride = Position(gridDim.x) * (threads / 32 * warp_share);
        for (Position first = first_position(blockIdx.x); first < axis.count; first += stride) take_share(first);
    } else {
        take_share(first_position(blockIdx.x) - (run > 1 ? lead : 0));
    }
}

}  // namespace schedule
