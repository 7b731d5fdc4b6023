// The adaptors whose number of items is not known beforehand.

// `F` gives an `Option`. A `None` is passed over, or ends the iteration if `Stops`.
template <class I, class F, class R, bool Stops> struct Sifted {
    using Item = R;
    static constexpr bool counted = false, pure = false, visits = true;
    I it;
    F f;
    GPU_FN Option<R> pull() {
        Option<R> found{};
        visit_each(it, [&](auto x) { return !(found = f(x)).tag && !Stops; });
        return found;
    }
    GPU_FN Option<R> pull_back() {
        for (;;) {
            auto x = next_back_of(it);
            if (!x.tag) return {};
            if (Option<R> found = f(x._0); found.tag) return found;
        }
    }
    GPU_FN bool each(auto visit) {
        bool wants_more = true;
        visit_each(it, [&](auto x) {
            Option<R> found = f(x);
            return found.tag ? (wants_more = visit(found._0)) : !Stops;
        });
        return wants_more;
    }
};

template <bool Stops, class F> GPU_FN auto sift(auto given, F f) {
    auto it = as_iterator(given);
    return Sifted<decltype(it), F, decltype(f(next_of(it)._0)._0), Stops>{it, f};
}

GPU_FN auto iter_filter_map(auto given, auto f) { return sift<false>(given, f); }
GPU_FN auto iter_map_while(auto given, auto f) { return sift<true>(given, f); }

GPU_FN auto iter_filter(auto given, auto test) {
    return sift<false>(given, [test](auto x) mutable { return Option<decltype(x)>{test(borrow(x)), x}; });
}
GPU_FN auto iter_skip_while(auto given, auto test) {
    return sift<false>(given, [test, started = false](auto x) mutable {
        started = started || !test(borrow(x));
        return Option<decltype(x)>{started, x};
    });
}
GPU_FN auto iter_scan(auto given, auto state, auto f) {
    return sift<true>(given, [state, f](auto x) mutable { return f(borrow(state), x); });
}

// Never asks `it` again once it has ended.
template <class I> struct Fused {
    using Item = typename I::Item;
    static constexpr bool counted = false, pure = false, visits = true;
    I it;
    bool ended;
    GPU_FN Option<Item> note(Option<Item> x) { return ended = !x.tag, x; }
    GPU_FN Option<Item> pull() { return ended ? Option<Item>{} : note(next_of(it)); }
    GPU_FN Option<Item> pull_back() { return ended ? Option<Item>{} : note(next_back_of(it)); }
    GPU_FN bool each(auto visit) { return ended = ended || visit_each(it, visit); }
};

GPU_FN auto fuse(auto given) { return Fused<decltype(as_iterator(given))>{as_iterator(given), false}; }

GPU_FN auto iter_take_while(auto given, auto test) {
    return fuse(sift<true>(given, [test](auto x) mutable { return Option<decltype(x)>{test(borrow(x)), x}; }));
}

template <class First, class Second> struct Chain {
    using Item = typename Inner<First>::Item;
    static constexpr bool counted = false, pure = false, visits = true;
    Fused<Inner<First>> a;
    Inner<Second> b;
    GPU_FN Option<Item> pull() {
        auto x = a.pull();
        return x.tag ? x : next_of(b);
    }
    GPU_FN Option<Item> pull_back() {
        auto x = next_back_of(b);
        return x.tag ? x : a.pull_back();
    }
    GPU_FN bool each(auto visit) { return a.each(visit) && visit_each(b, visit); }
};

template <class First> GPU_FN auto iter_chain(First first, auto second) {
    auto b = into_iter(second);
    return Chain<First, decltype(b)>{fuse(first), as_iterator(b)};
}

template <class I, bool = is_large<I>> struct Room {
    union { Unit nothing; I it; };
    GPU_FN Room() : nothing() {}
};

// A union cannot copy a large array by itself.
template <class I> struct Room<I, true> {
    union { Unit nothing; I it; };
    GPU_FOR_LARGE(Room)
};

// An optional iterator. One that holds a closure can be neither made from nothing nor assigned.
template <class I> struct Vacancy : Room<I> {
    using Room<I>::it;
    bool filled;
    GPU_FN Vacancy() : filled(false) {}
    GPU_FN void put(const I& other) {
        copy_bytes<I>((void*)&it, &other);
        filled = true;
    }
    GPU_FN Option<typename I::Item> note(Option<typename I::Item> x) { return filled = x.tag, x; }
    GPU_FN Option<typename I::Item> pull() { return filled ? note(next_of(it)) : Option<typename I::Item>{}; }
    GPU_FN Option<typename I::Item> pull_back() { return filled ? note(next_back_of(it)) : Option<typename I::Item>{}; }
    GPU_FN bool each(auto visit) { return !(filled = filled && !visit_each(it, visit)); }
};

template <class I, class F, class Part> struct FlatMap {
    using Item = typename Part::Item;
    static constexpr bool counted = false, pure = false, visits = true;
    Fused<I> it;
    F f;
    Vacancy<Part> front, back;
    GPU_FN Part open(typename I::Item x) { return as_iterator(into_iter(f(x))); }
    GPU_FN Option<Item> pull() {
        for (;;) {
            if (auto x = front.pull(); x.tag) return x;
            auto outer = it.pull();
            if (!outer.tag) return back.pull();
            front.put(open(outer._0));
        }
    }
    GPU_FN Option<Item> pull_back() {
        for (;;) {
            if (auto x = back.pull_back(); x.tag) return x;
            auto outer = it.pull_back();
            if (!outer.tag) return front.pull_back();
            back.put(open(outer._0));
        }
    }
    GPU_FN bool each(auto visit) {
        auto visit_part = [&](auto x) {
            Part part = open(x);
            if (visit_each(part, visit)) return true;
            front.put(part);
            return false;
        };
        return front.each(visit) && it.each(visit_part) && back.each(visit);
    }
};

template <class F> GPU_FN auto iter_flat_map(auto given, F f) {
    auto it = as_iterator(given);
    return FlatMap<decltype(it), F, decltype(as_iterator(into_iter(f(next_of(it)._0))))>{fuse(it), f};
}
GPU_FN auto iter_flatten(auto given) {
    return iter_flat_map(given, [](auto x) { return x; });
}

template <class I> struct Cycle {
    using Item = typename I::Item;
    static constexpr bool counted = false, pure = false;
    I whole;
    Vacancy<I> round;
    GPU_FN Option<Item> pull() {
        if (auto x = round.pull(); x.tag) return x;
        round.put(whole);
        return round.pull();
    }
};

template <class I> GPU_FN Cycle<I> iter_cycle(I it) { return {it}; }
