// A `gpu_for!` or `gpu_scan!` inside the body, and the phases in which a group of threads shares one iteration: an
// inner loop, which all run, or code that only the group's leader runs. A barrier ends each.

namespace schedule {

// Under any other schedule an iteration has one thread.
constexpr unsigned team = has_phases ? group : 1;

GPU_FN unsigned team_rank() { return thread_rank() % team; }

// `spilled_locals` has the start and the size of each local in a block's device memory, and then the size of that.
constexpr unsigned measured_locals = sizeof spilled_locals / sizeof *spilled_locals - 1;

template <class Byte = unsigned char> GPU_FN Byte*& spill_memory() {
    __shared__ Byte* memory;
    return memory;
}

// Around a body that does not repeat, the compiler holds no indices in registers, and drops more of their checks.
template <bool Repeats, class S, class F> GPU_FN void for_phases(S space, void* workspace, F body) {
    constexpr U64 bytes = spilled_locals[measured_locals][1];
    if constexpr (bytes > 0) {
        if (threadIdx.x == 0) spill_memory() = (unsigned char*)workspace + blockIdx.x * bytes;
        __syncthreads();
    }
    Position position = Position(blockIdx.x) * (threads / group) + threadIdx.x / group;
    if constexpr (Repeats) schedule::for_groups(space, body);
    else if (position < space.count()) space.at(position, body);
}

// The group's own room for a `T`. Each `Site` has another.
template <int Local, class T, class Site> GPU_FN T* room_for() {
    constexpr U64 start = Local < 0 ? 0 : spilled_locals[Local < 0 ? 0 : Local][0], size = Local < 0 ? 0 : spilled_locals[Local < 0 ? 0 : Local][1];
    if constexpr (sizeof(T) <= size) return (T*)(spill_memory() + start);
    else {
        __shared__ __align__(alignof(T) < 16 && sizeof(T) >= 16 ? 16 : alignof(T)) unsigned char cells[threads / team * sizeof(T)];
        return (T*)cells + (team == threads ? 0 : threadIdx.x / team);
    }
}

// Room for a value that may have no default.
template <class T> union Unset {
    T value;
    GPU_FN Unset() {}
};

// Whether any item can be had by its number.
template <class I> constexpr bool is_indexed = I::pure && (I::counted || requires(I it) { it.exhausted; });

// The items of two axes, as pairs.
template <class A, class B> struct Pairs {
    using Item = Tuple2<typename A::Item, typename B::Item>;
    static constexpr bool counted = is_indexed<A> && is_indexed<B>, pure = A::pure && B::pure, visits = true;
    A slower;
    B faster;
    GPU_FN Count size() { return Count(slower.size()) * faster.size(); }
    GPU_FN Item at(Count k) { return {slower.at(k / faster.size()), faster.at(k % faster.size())}; }
    template <class F> GPU_FN bool each(F visit) {
        return visit_each(slower, [&](auto a) GPU_LAMBDA {
            B row = faster;
            return visit_each(row, [&](auto b) GPU_LAMBDA { return visit(Item{a, b}); });
        });
    }
};

}  // namespace schedule

template <class A, class B> GPU_FN schedule::Pairs<A, B> in_pairs(A slower, B faster) { return {slower, faster}; }

GPU_FN bool is_leader() { return schedule::team_rank() == 0; }

GPU_FN void end_phase() {
    if constexpr (schedule::team > 32) schedule::block_barrier();
    else if constexpr (schedule::team > 1) schedule::warp_barrier(), __syncwarp();
}

// Every thread gets what the leader computes.
template <class F> GPU_FN auto agreed(F compute) {
    using T = decltype(compute());
    if constexpr (schedule::team == 1) return compute();
    else {
        schedule::Words<T> words;
        if (is_leader()) words = schedule::Words<T>(compute());
        if constexpr (schedule::team > 32) words = schedule::broadcast(words, 0);
        else end_phase(), words = schedule::from_lane(words, 0);
        schedule::Unset<T> agreed;
        return words.copy_to(agreed.value), T(agreed.value);
    }
}

// The group's one copy of a local, which the leader makes.
template <int Local, class F> GPU_FN decltype(auto) shared_local(F make) {
    using T = decltype(make());
    if constexpr (schedule::team == 1) return make();
    else {
        T* place = schedule::room_for<Local, T, F>();
        if (is_leader()) ::new ((void*)place) T(make());
        return end_phase(), *place;
    }
}

// The same for `[item; N]`, which all threads fill.
template <int Local, class A> GPU_FN decltype(auto) shared_array(const typename A::Item& item) {
    if constexpr (schedule::team == 1) return repeat<A>(item);
    else {
        A* place = schedule::room_for<Local, A, Unit>();
        auto items = as_slice(*place);
#pragma unroll 8
        for (Count first = 0; first < items.len.raw; first += schedule::team)
            if (first + schedule::team_rank() < items.len.raw) items.data[first + schedule::team_rank()] = item;
        return end_phase(), *place;
    }
}

// An iterator that only the leader has. Every thread gets each item.
template <class I> struct LedItems {
    using Item = typename I::Item;
    static constexpr bool counted = false, pure = false;
    schedule::Words<I> words;
    GPU_FN Option<Item> pull() {
        return agreed([&]() GPU_LAMBDA {
            schedule::Unset<I> it;
            words.copy_to(it.value);
            Option<Item> next = next_of(it.value);
            return words = schedule::Words<I>(it.value), next;
        });
    }
};

template <class F> GPU_FN auto led_items(F make) {
    if constexpr (schedule::team == 1) return make();
    else {
        using I = decltype(as_iterator(make()));
        LedItems<I> items;
        if (is_leader()) items.words = schedule::Words<I>(as_iterator(make()));
        return items;
    }
}

template <bool Shared, class Given, class F> GPU_FN void nested_for(Given given, F body) {
    using namespace schedule;
    auto it = as_iterator(given);
    using I = decltype(it);
    if constexpr (Shared && team > 1 && is_indexed<I>) {
        Count count = it.size();
#pragma unroll 8
        for (Count first = 0; first < count; first += team)
            if (first + team_rank() < count) body(it.at(first + team_rank()));
    } else {
        // Each thread passes over the items of others, unless that would run a closure.
        Count k = 0;
        if (!Shared || I::pure || is_leader())
            visit_each(it, [&](auto item) GPU_LAMBDA {
                if (!Shared || !I::pure || k++ % team == team_rank()) body(item);
                return true;
            });
    }
}

namespace schedule {

// Each thread gives one item, and gets the totals before and through it. `total` goes from one round to the next.
template <class M, class Item> GPU_FN void scan_round(const M& monoid, Item item, Item& before, Item& through, Item& total) {
    unsigned lane = thread_rank() % 32;
    auto from_below = [](const Item& own, unsigned distance) GPU_LAMBDA {
        warp_barrier();
        return schedule::shuffled(own, [=](unsigned word) { return __shfl_up_sync(~0u, word, distance); });
    };
#pragma unroll(sizeof item <= 32 ? 5 : 1)
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        Item left = from_below(item, distance);
        if (lane >= distance) item = monoid.join(left, item);
    }
    before = total;
    if constexpr (team > 32 && sizeof item <= cell_bytes) {
        Item* cells = warp_cells<Item>();
        if (lane == 31) cells[thread_rank() / 32] = item;
        block_barrier();
#pragma unroll 1
        for (unsigned warp = 0; warp < team / 32; warp++) {
            if (warp == thread_rank() / 32) before = total;
            total = monoid.join(total, cells[warp]);
        }
        block_barrier();
    } else {
#pragma unroll 1
        for (unsigned warp = 0; warp < team / 32; warp++) {
            if (warp == team_rank() / 32) before = total;
            if constexpr (team > 32) total = monoid.join(total, schedule::broadcast(item, 32 * warp + 31));
            else warp_barrier(), total = monoid.join(total, schedule::from_lane(item, 31));
        }
    }
    through = monoid.join(before, item);
    Item left = from_below(through, 1);
    if (lane > 0) before = left;
}

}  // namespace schedule

template <bool Shared, Accumulation How, class R, class V, class Value, class Combine, class F>
GPU_FN V nested_scan(R range, V identity, Value value, Combine combine, F body, int) {
    using namespace schedule;
    if constexpr (!Shared || team == 1) {
        visit_each(range, [&](auto index) GPU_LAMBDA {
            V before = identity;
            return identity = combine(before, value(index)), body(index, before, identity), true;
        });
        return identity;
    } else {
        constexpr bool is_plain = is_primitive<V> && How != Accumulation::Custom && How != Accumulation::Sub;
        auto join = [&](const V& a, const V& b) GPU_LAMBDA -> V { return combine(a, b); };
        auto monoid = [&]() GPU_LAMBDA {
            if constexpr (is_plain) return Wrapping<V, How>();
            else return in_order<V>(join);
        }();
        auto total = monoid.of(identity), before = total, through = total;
        Count count = count_of(range);
        for (Count first = 0; first < count; first += team) {
            bool exists = first + team_rank() < count;
            auto index = index_at(range, exists ? first + team_rank() : 0);
            auto item = exists ? monoid.of(value(index)) : monoid.none();
            schedule::scan_round(monoid, item, before, through, total);
            if (!exists) continue;
            // The partial totals have wrapped, so only this can tell whether the true one overflows.
            if constexpr (is_plain && is_int<V> && checks_overflow) combine(before, item);
            body(index, monoid.value(before), monoid.value(through));
        }
        return monoid.value(total);
    }
}

// What a thread adds to a shared local in an inner loop. A type that has no tally is updated atomically.
template <Accumulation How, class T> constexpr bool has_partials = schedule::team > 1 && is_primitive<T> && !(How == Accumulation::Mul && is_int<T> && checks_overflow);
template <Accumulation How, class T, bool = has_partials<How, T>> struct PartialTotal {};
template <Accumulation How, class T> struct PartialTotal<How, T, true> : schedule::Tally<T, How> {};

template <Accumulation How, class T> GPU_FN PartialTotal<How, T> partial_total(T&) { return {}; }

template <Accumulation Now, Accumulation How, class T, bool Tallies, class V, class F>
GPU_FN void accumulate(PartialTotal<How, T, Tallies>& partial, T& total, V value, F update, int line) {
    if constexpr (schedule::team == 1) update(total, value);
    else if constexpr (Tallies && Now != Accumulation::Custom && same_type<T, Plain<decltype(peel(value))>>) partial.template take<Now>(peel(value), line);
    else schedule::update_shared<Now>(anywhere, total, value, update, line);
}

template <Accumulation How, class T, bool Tallies> GPU_FN void gather_partial(const PartialTotal<How, T, Tallies>& partial, T& total) {
    if constexpr (Tallies) {
        schedule::Tallies<T, How> monoid;
        schedule::Tally<T, How> sum = schedule::fold_warp(monoid, schedule::Tally<T, How>(partial));
        if constexpr (schedule::team > 32) sum = schedule::fold_warps(monoid, sum);
        else __syncwarp();
        if (!is_leader()) return;
        sum = monoid.join(monoid.of(total), sum);
        if (sum.overflowed() && sum.overflow.line) fail(sum.overflow.line, "attempt to add with overflow");
        if (sum.overflowed()) fail(sum.overflow.subtracting_line, "attempt to subtract with overflow");
        total = sum.value;
    }
}
