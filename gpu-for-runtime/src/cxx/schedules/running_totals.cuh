// Loops in which whole lines of iterations accumulate into the same element. A thread goes along such a line with
// its total in a register, and updates the shared element once at the end.

namespace schedule {

template <Op How, class T> struct RunningTotal {
    T value = neutral<How, T>();
    // Null until an iteration has accumulated.
    T* place = nullptr;
};

// What the body sees of such an array. `A` is the view that it would otherwise have.
template <Op How, class A, class T> struct Diverted : A {
    static constexpr bool is_private = true;
    RunningTotal<How, T>* total;

    template <Op Now> GPU_FN void take(T& place, T operand, int) const {
        total->value = schedule::apply<Now>(total->value, operand);
        total->place = &place;
    }
};

template <Op How, class A> struct Target {
    using T = Plain<decltype(*A().data)>;
    A array;
    RunningTotal<How, T> total;

    GPU_FN Diverted<How, A, T> view() { return {array, &total}; }
    GPU_FN void finish() const {
        if (total.place) schedule::update_shared<How>(array, *total.place, total.value, Unit{}, 0);
    }
};

template <Op How, class A> GPU_FN Target<How, A> target(A array) { return {array}; }

// The indices that stay the same along axis number `At`.
template <unsigned At, class First = Unit, class Second = Unit> struct OtherIndices {
    First first;
    Second second;

    template <class F, class I, class... V> GPU_FN void run(F& body, I index, V... views) const {
        if constexpr (same_type<First, Unit>) body(index, views...);
        else if constexpr (same_type<Second, Unit> && At == 0) body(index, first, views...);
        else if constexpr (same_type<Second, Unit>) body(first, index, views...);
        else if constexpr (At == 0) body(index, first, second, views...);
        else if constexpr (At == 1) body(first, index, second, views...);
        else body(first, second, index, views...);
    }
};

// Runs the positions `at`, `at + step` and so on of an axis, up to `end`.
template <class A, class O, class F, class... T>
GPU_FN void run_with_totals(A axis, Position at, Position step, Position end, O others, F& body, T... targets) {
    if constexpr (rounds > 1) {
        for (; at + (rounds - 1) * step < end; at += rounds * step) {
#pragma unroll
            for (unsigned k = 0; k < rounds; k++) others.run(body, axis.at(at + k * step), targets.view()...);
        }
    }
#pragma unroll 1
    for (; at < end; at += step) others.run(body, axis.at(at), targets.view()...);
    (targets.finish(), ...);
}

// Each line gets an equal share of the grid's threads, which is a multiple of `team`. They are neighbours if the
// lines are contiguous. Calls `visit(line, rank, share)`.
template <bool IsContiguous, class F> GPU_FN void share_lines(Position lines, unsigned team, F visit) {
    Position all = Position(gridDim.x) * threads, share = all / lines < team ? team : all / lines / team * team;
    for (Position thread = Position(blockIdx.x) * threads + threadIdx.x; thread < lines * share; thread += all) {
        if constexpr (IsContiguous) visit(thread / share, thread % share, share);
        else visit(thread % lines, thread / lines, share);
    }
}

// The lines follow `axis`, which is number `At` of the loop. `others` has the rest.
template <unsigned At, bool IsContiguous, class A, class S, class F, class... T>
GPU_FN void for_totals_along_axis(A axis, S others, unsigned team, F body, T... targets) {
    auto fix = [](auto... index) GPU_LAMBDA { return OtherIndices<At, decltype(index)...>{index...}; };
    schedule::share_lines<IsContiguous>(others.count(), team, [&](Position line, Position rank, Position share) GPU_LAMBDA {
        schedule::run_with_totals(axis, rank, share, axis.count, others.at(line, fix), body, targets...);
    });
}

// One axis that is a flattened table, whose rows start at the multiples of `pitch`. The lines are its rows or columns.
template <bool AreRows, class A, class F, class... T> GPU_FN void for_totals_of_table(A axis, unsigned pitch, unsigned team, F body, T... targets) {
    Position skipped = Position(axis.start.raw) % pitch, lines = AreRows ? (skipped + axis.count - 1) / pitch + 1 : pitch;
    schedule::share_lines<AreRows>(lines, team, [&](Position line, Position rank, Position share) GPU_LAMBDA {
        Position first = rank * pitch + line, step = share * pitch, end = axis.count;
        if constexpr (AreRows) first = (line ? line * pitch - skipped : 0) + rank, step = share, end = (line + 1) * pitch - skipped;
        schedule::run_with_totals(axis, first, step, end < axis.count ? end : axis.count, OtherIndices<0>(), body, targets...);
    });
}

}  // namespace schedule
