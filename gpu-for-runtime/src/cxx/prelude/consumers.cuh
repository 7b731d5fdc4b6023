// The methods that take items out of an iterator. Those with `&mut self` get the iterator's place.

GPU_FN auto iter_next(auto&& it) { return next_of(it); }
GPU_FN auto iter_next_back(auto&& it) { return next_back_of(it); }
GPU_FN auto iter_nth(auto&& it, usize n) { return nth_of(it, n.raw); }
GPU_FN auto iter_nth_back(auto&& it, usize n) { return nth_back_of(it, n.raw); }
GPU_FN usize iter_len(auto&& it) { return usize(it.size()); }

// A loop that a schedule has been handed runs itself.
template <class B, class I> GPU_FN B iter_fold(I given, B total, auto f) {
    if constexpr (requires { I::is_handed_over; }) return given.fold(total, f);
    else {
        auto it = as_iterator(given);
        visit_each(it, [&](auto x) GPU_LAMBDA { return total = f(total, x), true; });
        return total;
    }
}

GPU_FN Unit iter_for_each(auto given, auto f) {
    return iter_fold(given, Unit(), [&](Unit, auto x) GPU_LAMBDA { return f(x), Unit(); });
}

GPU_FN auto iter_rfold(auto given, auto total, auto f) { return iter_fold(iter_rev(given), total, f); }

GPU_FN auto iter_reduce(auto given, auto f) {
    auto it = as_iterator(given);
    using T = typename decltype(it)::Item;
    if constexpr (decltype(it)::counted) {
        Option<T> first = next_of(it);
        return first.tag ? some(iter_fold(it, first._0, f)) : first;
    } else return iter_fold(it, none<T>(), [&](Option<T> total, T x) { return some<T>(total.tag ? T(f(total._0, x)) : x); });
}

// A sum of floats starts from -0.0, which unlike 0.0 changes nothing that is added to it.
template <class T> GPU_FN T iter_sum(auto given, int line) {
    return iter_fold(given, T(-0.0), [=](T total, auto x) { return total + At<T>(x, line); });
}
template <class T> GPU_FN T iter_product(auto given, int line) {
    return iter_fold(given, T(1), [=](T total, auto x) { return total * At<T>(x, line); });
}

template <class I> GPU_FN usize iter_count(I given) {
    if constexpr (Inner<I>::counted && Inner<I>::pure) return usize(given.size());
    else return iter_fold(given, usize(0), [](usize n, auto) { return usize(n.raw + 1); });
}
template <class I> GPU_FN auto iter_last(I given) {
    if constexpr (Inner<I>::counted && Inner<I>::pure) return next_back_of(given);
    else return iter_fold(given, none<typename Inner<I>::Item>(), [](auto, auto x) { return some(x); });
}

// Among equals, the minimum is the first and the maximum is the last.
GPU_FN auto iter_min(auto given) { return iter_reduce(given, [](auto a, auto b) { return b < a ? b : a; }); }
GPU_FN auto iter_max(auto given) { return iter_reduce(given, [](auto a, auto b) { return b < a ? a : b; }); }
GPU_FN auto iter_min_by(auto given, auto compare) { return iter_reduce(given, [&](auto a, auto b) { return min_by(a, b, compare); }); }
GPU_FN auto iter_max_by(auto given, auto compare) { return iter_reduce(given, [&](auto a, auto b) { return max_by(a, b, compare); }); }

template <bool Greatest> GPU_FN auto extreme_by_key(auto given, auto key) {
    auto keyed = iter_map(given, [&](auto x) { return tuple2(key(borrow(x)), x); });
    auto best = iter_reduce(keyed, [](auto a, auto b) { return (b._0 < a._0) == Greatest ? a : b; });
    return Option<decltype(best._0._1)>{best.tag, best._0._1};
}
GPU_FN auto iter_min_by_key(auto given, auto key) { return extreme_by_key<false>(given, key); }
GPU_FN auto iter_max_by_key(auto given, auto key) { return extreme_by_key<true>(given, key); }

GPU_FN bool iter_all(auto&& it, auto test) { return visit_each(it, [&](auto x) -> bool { return test(x); }); }
GPU_FN bool iter_any(auto&& it, auto test) { return !visit_each(it, [&](auto x) { return !test(x); }); }

GPU_FN auto iter_find_map(auto&& it, auto f) {
    decltype(f(next_of(it)._0)) found{};
    visit_each(it, [&](auto x) { return !(found = f(x)).tag; });
    return found;
}
GPU_FN auto iter_find(auto&& it, auto test) {
    return iter_find_map(it, [&](auto x) { return Option<decltype(x)>{test(borrow(x)), x}; });
}
GPU_FN auto iter_rfind(auto&& it, auto test) { return iter_find(iter_rev(borrow(it)), test); }

GPU_FN Option<usize> iter_position(auto&& it, auto test) {
    Count passed = 0;
    bool found = !visit_each(it, [&](auto x) { return !test(x) && (passed++, true); });
    return {found, usize(passed)};
}
GPU_FN Option<usize> iter_rposition(auto&& it, auto test) {
    bool found = iter_any(iter_rev(borrow(it)), test);
    return {found, usize(it.size())};
}

// Compares item by item, with `compare` giving an `Order`.
GPU_FN Order order_of_items(auto left, auto right, auto compare) {
    auto a = as_iterator(left);
    auto b = as_iterator(into_iter(right));
    Order first = same;
    visit_each(a, [&](auto x) {
        auto y = next_of(b);
        return (first = y.tag ? compare(x, y._0) : greater) == same;
    });
    return first == same && next_of(b).tag ? less : first;
}
GPU_FN bool iter_eq(auto left, auto right) {
    return order_of_items(left, right, [](auto x, auto y) { return x == y ? same : unordered; }) == same;
}
GPU_FN bool iter_ne(auto left, auto right) { return !iter_eq(left, right); }
GPU_FN Ordering iter_cmp(auto left, auto right) {
    return {(signed char)order_of_items(left, right, [](auto x, auto y) { return order(x, y); })};
}

GPU_FN bool iter_is_sorted(auto given) {
    auto it = as_iterator(given);
    auto last = next_of(it);
    return !last.tag || visit_each(it, [&](auto x) { return last._0 <= x && (last._0 = x, true); });
}
