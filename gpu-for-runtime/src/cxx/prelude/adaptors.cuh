// The adaptors that keep a counted iterator counted. Each runs its closures when Rust's does.

template <class I, class F, class R, bool Pure> struct Mapped {
    using Item = R;
    static constexpr bool counted = I::counted, pure = Pure && I::pure, visits = true;
    I it;
    F f;
    GPU_FN auto size() { return it.size(); }
    GPU_FN R at(Count k) { return f(it.at(k)); }
    GPU_FN void advance(Count n) { it.advance(n); }
    GPU_FN void retreat(Count n) { it.retreat(n); }
    GPU_FN Option<R> apply(Option<typename I::Item> x) { return x.tag ? Option<R>{true, f(x._0)} : Option<R>{}; }
    GPU_FN Option<R> pull() { return apply(next_of(it)); }
    GPU_FN Option<R> pull_back() { return apply(next_back_of(it)); }
    GPU_FN bool each(auto visit) {
        return visit_each(it, [&](auto x) { return visit(f(x)); });
    }
};

template <class F> GPU_FN auto iter_map(auto given, F f) {
    auto it = as_iterator(given);
    return Mapped<decltype(it), F, decltype(f(next_of(it)._0)), false>{it, f};
}

GPU_FN auto iter_inspect(auto given, auto f) {
    return iter_map(given, [f](auto x) mutable { return f(borrow(x)), x; });
}

struct Dereference {
    template <class T> GPU_FN T operator()(Ref<T> x) const { return *x; }
};

// How an adaptor holds the iterator that it is given.
template <class Given> using Inner = decltype(as_iterator(*(Given*)nullptr));

template <class Given> using Copied = Mapped<Inner<Given>, Dereference, decltype(Dereference()(typename Inner<Given>::Item())), true>;

template <class Given> GPU_FN Copied<Given> iter_copied(Given given) { return {as_iterator(given), {}}; }

template <class Given> struct Enumerate {
    using I = Inner<Given>;
    using Item = Tuple2<usize, typename I::Item>;
    static constexpr bool counted = I::counted, pure = I::pure, visits = true;
    I it;
    Count index;
    GPU_FN auto size() { return it.size(); }
    GPU_FN Item at(Count k) { return {usize(index + k), it.at(k)}; }
    GPU_FN void advance(Count n) { it.advance(n), index += n; }
    GPU_FN void retreat(Count n) { it.retreat(n); }
    GPU_FN Option<Item> pull() {
        auto x = next_of(it);
        return {x.tag, {usize(x.tag ? index++ : 0), x._0}};
    }
    GPU_FN Option<Item> pull_back() {
        auto x = next_back_of(it);
        return {x.tag, {usize(index + it.size()), x._0}};
    }
    GPU_FN bool each(auto visit) {
        return visit_each(it, [&](auto x) { return visit(Item{usize(index++), x}); });
    }
};

template <class Given> GPU_FN Enumerate<Given> iter_enumerate(Given given) { return {as_iterator(given), 0}; }

template <class Given> struct Rev {
    using I = Inner<Given>;
    using Item = typename I::Item;
    static constexpr bool counted = I::counted && I::pure, pure = I::pure;
    I it;
    GPU_FN auto size() { return it.size(); }
    GPU_FN Item at(Count k) { return it.at(it.size() - 1 - k); }
    GPU_FN void advance(Count n) { it.retreat(n); }
    GPU_FN void retreat(Count n) { it.advance(n); }
    GPU_FN Option<Item> pull() { return next_back_of(it); }
    GPU_FN Option<Item> pull_back() { return next_of(it); }
    GPU_FN bool jump(Count n) { return skip_back(it, n); }
    GPU_FN bool jump_back(Count n) { return skip_front(it, n); }
};

template <class Given> GPU_FN Rev<Given> iter_rev(Given given) { return {as_iterator(given)}; }

template <class Left, class Right> struct Zip {
    using A = Inner<Left>;
    using B = Inner<Right>;
    using Item = Tuple2<typename A::Item, typename B::Item>;
    static constexpr bool counted = A::counted && B::counted, pure = A::pure && B::pure;
    A a;
    B b;
    GPU_FN auto size() { return a.size() < b.size() ? a.size() : b.size(); }
    GPU_FN Item at(Count k) { return {a.at(k), b.at(k)}; }
    GPU_FN void advance(Count n) { a.advance(n), b.advance(n); }
    GPU_FN void retreat(Count n) {
        Count kept = size() - n;
        a.retreat(a.size() - kept), b.retreat(b.size() - kept);
    }
    GPU_FN Option<Item> pull() {
        auto x = next_of(a);
        if (!x.tag) return {};
        auto y = next_of(b);
        return {y.tag, {x._0, y._0}};
    }
    GPU_FN Option<Item> pull_back() {
        Count kept = size();
        skip_back(a, a.size() - kept), skip_back(b, b.size() - kept);
        auto x = next_back_of(a);
        auto y = next_back_of(b);
        return {x.tag, {x._0, y._0}};
    }
};

GPU_FN auto iter_zip(auto left, auto right) {
    auto a = into_iter(left);
    auto b = into_iter(right);
    return Zip<decltype(a), decltype(b)>{as_iterator(a), as_iterator(b)};
}

template <class Given> struct Take {
    using I = Inner<Given>;
    using Item = typename I::Item;
    static constexpr bool counted = I::counted, pure = I::pure;
    I it;
    Count left;
    GPU_FN auto size() {
        // Rust lets `take` give a length to `repeat`.
        if constexpr (requires { I::endless; }) return left;
        else return left < it.size() ? decltype(it.size())(left) : it.size();
    }
    GPU_FN Item at(Count k) { return it.at(k); }
    GPU_FN void advance(Count n) { it.advance(n), left -= n; }
    GPU_FN void retreat(Count n) { left = size() - n; }
    GPU_FN Option<Item> pull() {
        if (left == 0) return {};
        left--;
        return next_of(it);
    }
    GPU_FN Option<Item> pull_back() {
        if constexpr (requires { I::endless; }) return pull();
        else {
            if (left == 0) return {};
            Count unwanted = it.size() - size();
            left--;
            return nth_back_of(it, unwanted);
        }
    }
};

template <class Given> GPU_FN Take<Given> iter_take(Given given, usize n) { return {as_iterator(given), n.raw}; }

template <class Given> struct Skip {
    using I = Inner<Given>;
    using Item = typename I::Item;
    static constexpr bool counted = I::counted && I::pure, pure = I::pure;
    I it;
    // A counted one skips at once, and leaves this zero.
    Count owed;
    GPU_FN auto size() { return it.size() > owed ? decltype(it.size())(it.size() - owed) : 0; }
    GPU_FN Item at(Count k) { return it.at(k); }
    GPU_FN void advance(Count n) { it.advance(n); }
    GPU_FN void retreat(Count n) { it.retreat(n); }
    GPU_FN Option<Item> pull() {
        Count n = owed;
        owed = 0;
        return nth_of(it, n);
    }
    GPU_FN Option<Item> pull_back() { return size() > 0 ? next_back_of(it) : Option<Item>{}; }
};

template <class Given> GPU_FN Skip<Given> iter_skip(Given given, usize n) {
    Skip<Given> rest = {as_iterator(given), n.raw};
    if constexpr (Skip<Given>::counted) skip_front(rest.it, n.raw), rest.owed = 0;
    return rest;
}

template <class Given> struct StepBy {
    using I = Inner<Given>;
    using Item = typename I::Item;
    static constexpr bool counted = I::counted && I::pure, pure = I::pure;
    I it;
    // How many items of `it` come before the next one: zero, until an uncounted one has started.
    Count stride, gap;
    // A counted one divides once, and keeps its size here.
    Count left;
    GPU_FN auto measure() { return it.size() > gap ? decltype(it.size())((it.size() - gap - 1) / stride + 1) : 0; }
    GPU_FN auto size() { return counted ? decltype(it.size())(left) : measure(); }
    GPU_FN Item at(Count k) { return it.at(k * stride); }
    GPU_FN void advance(Count n) {
        left -= n;
        if (left > 0) it.advance(n * stride);
    }
    GPU_FN void retreat(Count n) { left -= n; }
    GPU_FN Option<Item> pull() {
        Count n = gap;
        gap = stride - 1;
        return nth_of(it, n);
    }
    GPU_FN Option<Item> pull_back() {
        Count rest = it.size() % stride;
        return nth_back_of(it, gap > 0 ? rest : rest == 0 ? stride - 1 : rest - 1);
    }
};

template <class Given> GPU_FN StepBy<Given> iter_step_by(Given given, usize stride, int line) {
    if (stride.raw == 0) fail(line, "assertion failed: step != 0");
    StepBy<Given> steps = {as_iterator(given), stride.raw, 0, 0};
    if constexpr (StepBy<Given>::counted) steps.left = steps.measure();
    return steps;
}
