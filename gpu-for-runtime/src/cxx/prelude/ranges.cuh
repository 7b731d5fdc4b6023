// The six ranges. They hold any type, iterate over integers and `char`, and index with `usize`.

// Where a value lies in its type, counted so that neighbours differ by one. `char` has a gap.
template <class T> GPU_FN auto rank_of(T value) {
    if constexpr (same_type<T, Char>) return value.raw < 0xD800 ? value.raw : value.raw - 0x800;
    else return value.bits();
}

template <class T, class N> GPU_FN T of_rank(N rank) {
    if constexpr (same_type<T, Char>) return Char{unsigned(rank < 0xD800 ? rank : rank + 0x800)};
    else return T(rank);
}

template <class T> GPU_FN T stepped_up(T value, Count n) { return of_rank<T>(rank_of(value) + decltype(rank_of(value))(n)); }

template <class T> GPU_FN T stepped_down(T value, Count n) { return of_rank<T>(rank_of(value) - decltype(rank_of(value))(n)); }

// The successor of a value that is less than another. A signed sum lets the optimiser widen the counter.
template <class T> GPU_FN T successor(T value) {
    if constexpr (same_type<T, Char>) return stepped_up(value, 1);
    else return T(value.raw + 1);
}

template <class T> struct RangeLoop {
    T at, limit;
    GPU_FN RangeLoop begin() const { return *this; }
    GPU_FN LoopEnd end() const { return {}; }
    GPU_FN bool operator!=(LoopEnd) const { return at < limit; }
    GPU_FN T operator*() const { return at; }
    GPU_FN void operator++() { at = successor(at); }
};

template <class T> struct Range {
    using Item = T;
    static constexpr bool counted = sizeof(T) <= 8, pure = true, visits = true;
    T start, end;
    GPU_FN Range* operator->() const { return const_cast<Range*>(this); }
    friend GPU_FN bool equal(const Range& a, const Range& b) { return equal(a.start, b.start) && equal(a.end, b.end); }
    GPU_FN Bounds bounds(usize) const { return {start.raw, end.raw, false}; }
    template <class U> GPU_FN bool holds(const U& value) const { return peel(start) <= value && value < peel(end); }
    GPU_FN bool is_empty() const { return !(start < end); }

    GPU_FN auto size() const { return start < end ? rank_of(end) - rank_of(start) : 0; }
    GPU_FN T at(Count k) const { return stepped_up(start, k); }
    GPU_FN void advance(Count n) { start = stepped_up(start, n); }
    GPU_FN void retreat(Count n) { end = stepped_down(end, n); }
    GPU_FN bool jump(Count n) {
        bool enough = n <= size();
        advance(enough ? n : Count(size()));
        return enough;
    }
    GPU_FN bool jump_back(Count n) {
        bool enough = n <= size();
        retreat(enough ? n : Count(size()));
        return enough;
    }
    GPU_FN Option<T> pull() {
        if (is_empty()) return {};
        advance(1);
        return {true, stepped_down(start, 1)};
    }
    GPU_FN Option<T> pull_back() {
        if (is_empty()) return {};
        retreat(1);
        return {true, end};
    }
    template <class F> GPU_FN bool each(F visit) {
        while (start < end) {
            T value = start;
            start = successor(start);
            if (!visit(value)) return false;
        }
        return true;
    }
    GPU_FN RangeLoop<T> as_loop() const { return {start, end}; }
};

template <class T> GPU_FN Range<T> range(T start, T end) { return {start, end}; }

template <class T> struct InclusiveLoop {
    T at, limit;
    bool more;
    GPU_FN InclusiveLoop begin() const { return *this; }
    GPU_FN LoopEnd end() const { return {}; }
    GPU_FN bool operator!=(LoopEnd) const { return more; }
    GPU_FN T operator*() const { return at; }
    GPU_FN void operator++() {
        more = at != limit;
        at = stepped_up(at, 1);
    }
};

template <class T> struct RangeInclusive {
    using Item = T;
    // A range of every 64-bit number has a size that 64 bits cannot hold.
    static constexpr bool counted = sizeof(T) <= 4, pure = true, visits = true;
    T start, end;
    bool exhausted;
    GPU_FN RangeInclusive* operator->() const { return const_cast<RangeInclusive*>(this); }
    friend GPU_FN bool equal(const RangeInclusive& a, const RangeInclusive& b) {
        return equal(a.start, b.start) && equal(a.end, b.end) && a.exhausted == b.exhausted;
    }
    GPU_FN Bounds bounds(usize) const { return {exhausted ? end.raw + 1 : start.raw, end.raw, true}; }
    template <class U> GPU_FN bool holds(const U& value) const {
        return peel(start) <= value && (exhausted ? value < peel(end) : value <= peel(end));
    }
    GPU_FN bool is_empty() const { return exhausted || !(start <= end); }

    GPU_FN Count size() const { return is_empty() ? 0 : Count(rank_of(end) - rank_of(start)) + 1; }
    GPU_FN T at(Count k) const { return stepped_up(start, k); }
    GPU_FN void advance(Count n) { jump(n); }
    GPU_FN void retreat(Count n) { jump_back(n); }
    GPU_FN bool jump(Count n) {
        if (n == 0 || is_empty()) return n == 0;
        auto gap = rank_of(end) - rank_of(start);
        exhausted = n > gap;
        start = exhausted ? end : stepped_up(start, n);
        return n - 1 <= gap;
    }
    GPU_FN bool jump_back(Count n) {
        if (n == 0 || is_empty()) return n == 0;
        auto gap = rank_of(end) - rank_of(start);
        exhausted = n > gap;
        end = exhausted ? start : stepped_down(end, n);
        return n - 1 <= gap;
    }
    GPU_FN Option<T> pull() {
        T value = start;
        return {jump(1), value};
    }
    GPU_FN Option<T> pull_back() {
        T value = end;
        return {jump_back(1), value};
    }
    template <class F> GPU_FN bool each(F visit) {
        for (auto loop = as_loop(); loop.more; ++loop) {
            start = loop.at;
            if (!visit(loop.at)) {
                jump(1);
                return false;
            }
        }
        jump(1);
        return true;
    }
    GPU_FN InclusiveLoop<T> as_loop() const { return {start, end, !is_empty()}; }
};

template <class T> GPU_FN RangeInclusive<T> range_inclusive(T start, T end) { return {start, end, false}; }

template <class T> struct RangeFrom {
    using Item = T;
    static constexpr bool counted = false, pure = true;
    T start;
    int line;
    GPU_FN RangeFrom* operator->() const { return const_cast<RangeFrom*>(this); }
    friend GPU_FN bool equal(const RangeFrom& a, const RangeFrom& b) { return equal(a.start, b.start); }
    GPU_FN Bounds bounds(usize len) const { return {start.raw, len.raw, false}; }
    template <class U> GPU_FN bool holds(const U& value) const { return peel(start) <= value; }

    GPU_FN bool jump(Count n) {
        if constexpr (same_type<T, Char>) {
            if (n > rank_of(Char{0x10FFFF}) - rank_of(start)) fail(line, "overflow in `Step::forward`");
        } else if (checks_overflow && n > rank_of(T(T::max_raw)) - rank_of(start)) fail(line, "attempt to add with overflow");
        start = stepped_up(start, n);
        return true;
    }
    GPU_FN Option<T> pull() {
        T value = start;
        return {jump(1), value};
    }
};

template <class T> GPU_FN RangeFrom<T> range_from(T start, int line = __builtin_LINE()) { return {start, line}; }

template <class T> struct RangeTo {
    T end;
    GPU_FN RangeTo* operator->() const { return const_cast<RangeTo*>(this); }
    friend GPU_FN bool equal(const RangeTo& a, const RangeTo& b) { return equal(a.end, b.end); }
    GPU_FN Bounds bounds(usize) const { return {0, end.raw, false}; }
    template <class U> GPU_FN bool holds(const U& value) const { return value < peel(end); }
};

template <class T> GPU_FN RangeTo<T> range_to(T end) { return {end}; }

struct ProvenPrefix : RangeTo<usize> {
    static constexpr bool is_proven = true;
};

// The second index of `array[start..][..len]`, which needs no check if the array's view has none.
template <class A, class R> GPU_FN auto prefix_of(const A& array, R prefix) {
    if constexpr (requires { requires Plain<decltype(*array)>::is_proven; }) return prefix_of(*array, prefix);
    else if constexpr (requires { requires A::is_proven && is_view<A> GPU_AUDIT(&& false); }) return ProvenPrefix{prefix};
    else return prefix;
}

template <class T> struct RangeToInclusive {
    T end;
    GPU_FN RangeToInclusive* operator->() const { return const_cast<RangeToInclusive*>(this); }
    friend GPU_FN bool equal(const RangeToInclusive& a, const RangeToInclusive& b) { return equal(a.end, b.end); }
    GPU_FN Bounds bounds(usize) const { return {0, end.raw, true}; }
    template <class U> GPU_FN bool holds(const U& value) const { return value <= peel(end); }
};

template <class T> GPU_FN RangeToInclusive<T> range_to_inclusive(T end) { return {end}; }

struct RangeFull {
    friend GPU_FN bool equal(RangeFull, RangeFull) { return true; }
    GPU_FN Bounds bounds(usize len) const { return {0, len.raw, false}; }
};

GPU_FN RangeFull range_full() { return {}; }

GPU_FN bool range_contains(const auto& span, auto value) { return span.holds(peel(value)); }
GPU_FN bool range_is_empty(const auto& span) { return span.is_empty(); }
GPU_FN auto range_start(auto&& span) { return borrow(span.start); }
GPU_FN auto range_end(auto&& span) { return borrow(span.end); }
