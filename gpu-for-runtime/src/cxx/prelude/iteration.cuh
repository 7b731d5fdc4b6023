// How iterators work. Each has an `Item`, and says whether it is `counted` and `pure`.
//
// A counted iterator knows its `size()`, gives its k-th remaining item with `at(k)`, and drops items
// unseen with `advance(n)` and `retreat(n)`. A loop over a chain of them has one counter and one test,
// like a loop written by hand. It is pure if `at` runs no closure, so that nobody can tell which items
// were skipped.
//
// Any other has `pull()`, and also `pull_back()` and `size()` where Rust's has `next_back` and `len`.
// A counted one that is not pure has `pull_back()` too, because reaching its end may run closures.
// One that `visits` has `each(visit)`, a faster form of `visit_each`.

template <class I> concept Iterator = requires { I::counted; };

template <class I> GPU_FN Option<typename I::Item> next_of(I& it) {
    if constexpr (I::counted) {
        if (it.size() == 0) return {};
        auto value = it.at(0);
        it.advance(1);
        return {true, value};
    } else return it.pull();
}

template <class I> GPU_FN Option<typename I::Item> next_back_of(I& it) {
    if constexpr (I::counted && I::pure) {
        if (it.size() == 0) return {};
        auto value = it.at(it.size() - 1);
        it.retreat(1);
        return {true, value};
    } else return it.pull_back();
}

// Drops `n` items, and says whether there were that many.
template <class I> GPU_FN bool skip_front(I& it, Count n) {
    if constexpr (I::counted && I::pure) {
        bool enough = n <= it.size();
        it.advance(enough ? n : it.size());
        return enough;
    } else if constexpr (requires { it.jump(n); }) return it.jump(n);
    else {
        for (; n > 0; n--)
            if (!next_of(it).tag) return false;
        return true;
    }
}

template <class I> GPU_FN bool skip_back(I& it, Count n) {
    if constexpr (I::counted && I::pure) {
        bool enough = n <= it.size();
        it.retreat(enough ? n : it.size());
        return enough;
    } else if constexpr (requires { it.jump_back(n); }) return it.jump_back(n);
    else {
        for (; n > 0; n--)
            if (!next_back_of(it).tag) return false;
        return true;
    }
}

template <class I> GPU_FN Option<typename I::Item> nth_of(I& it, Count n) {
    if (!skip_front(it, n)) return {};
    return next_of(it);
}

template <class I> GPU_FN Option<typename I::Item> nth_back_of(I& it, Count n) {
    if (!skip_back(it, n)) return {};
    return next_back_of(it);
}

// Gives items to `visit` for as long as it returns true, and says whether it took them all.
template <class I, class F> GPU_FN bool visit_each(I& it, F visit) {
    if constexpr (requires { I::visits; }) return it.each(visit);
    else if constexpr (I::counted) {
        auto size = it.size();
        for (decltype(size) k = 0; k < size; k++) {
            if (!visit(it.at(k))) {
                it.advance(k + 1);
                return false;
            }
        }
        it.advance(size);
        return true;
    } else {
        for (;;) {
            auto next = it.pull();
            if (!next.tag) return true;
            if (!visit(next._0)) return false;
        }
    }
}

struct LoopEnd {};

template <class I> struct CountedLoop {
    I it;
    decltype(it.size()) k, size;
    GPU_FN CountedLoop begin() const { return *this; }
    GPU_FN LoopEnd end() const { return {}; }
    GPU_FN bool operator!=(LoopEnd) const { return k < size; }
    GPU_FN auto operator*() { return it.at(k); }
    GPU_FN void operator++() { k++; }
};

template <class I> struct PullingLoop {
    I it;
    Option<typename I::Item> current;
    GPU_FN PullingLoop begin() const { return *this; }
    GPU_FN LoopEnd end() const { return {}; }
    GPU_FN bool operator!=(LoopEnd) { return (current = it.pull()).tag; }
    GPU_FN auto operator*() const { return current._0; }
    GPU_FN void operator++() {}
};

// What `&mut iterator` is as an iterator.
template <class I> struct ByRef {
    using Item = typename I::Item;
    static constexpr bool counted = false, pure = false;
    I* it;
    GPU_FN Count size() { return it->size(); }
    GPU_FN Option<Item> pull() { return next_of(*it); }
    GPU_FN Option<Item> pull_back() { return next_back_of(*it); }
};

// Gives `&mut iterator` the members of an iterator.
template <class I> GPU_FN auto as_iterator(I it) {
    if constexpr (is_ref<I>) return ByRef<Plain<decltype(peel(it))>>{&peel(it)};
    else return it;
}

// Lets a C++ `for` run over an iterator.
template <class Given> GPU_FN auto iterate(Given given) {
    auto it = as_iterator(given);
    using I = decltype(it);
    if constexpr (requires { it.as_loop(); }) return it.as_loop();
    else if constexpr (I::counted) return CountedLoop<I>{it, 0, it.size()};
    else return PullingLoop<I>{it, {}};
}
