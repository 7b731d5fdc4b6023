// The iterators that a chain can start from, other than ranges.

template <class T> struct SliceIter {
    using Item = Ref<T>;
    static constexpr bool counted = true, pure = true;
    T* first;
    Count left;
    GPU_FN Count size() const { return left; }
    GPU_FN Item at(Count k) const { return Item(first + k); }
    GPU_FN void advance(Count n) { first += n, left -= n; }
    GPU_FN void retreat(Count n) { left -= n; }
};

GPU_FN auto slice_iter(auto&& place) {
    auto all = elements_of(place);
    return SliceIter<typename decltype(all)::Item>{all.data, all.len.raw};
}

template <class T, Count N> struct ArrayIter {
    using Item = T;
    static constexpr bool counted = true, pure = true;
    Array<T, N> all;
    unsigned front, back;
    GPU_FN unsigned size() const { return back - front; }
    GPU_FN T at(Count k) const {
        if constexpr (N > 9 || sizeof(T) > 16) return all.items[front + unsigned(k)];
        else return select<0>(front + unsigned(k));
    }
    // An index, or a load under a test, would keep the array in local memory even once the loop is unrolled.
    template <unsigned From> GPU_FN T select(unsigned position) const {
        T first = all.items[From];
        if constexpr (From + 1 < N) {
            T later = select<From + 1>(position);
            if (position != From) return later;
        }
        return first;
    }
    GPU_FN void advance(Count n) { front += n; }
    GPU_FN void retreat(Count n) { back -= n; }
};

template <class T> using OptionIter = ArrayIter<T, 1>;

template <class T> GPU_FN OptionIter<T> iter_once(T value) { return {{{value}}, 0, 1}; }

template <class T> GPU_FN OptionIter<T> option_into_iter(Option<T> x) { return {{{x._0}}, 0, x.tag}; }
GPU_FN auto option_iter(auto&& x) { return option_into_iter(Option<decltype(borrow(x._0))>{x.tag, borrow(x._0)}); }

// Pieces of a slice, each `stride` after the one before. Only the last piece of `chunks` can be short.
template <class T, bool Exact> struct Pieces {
    using Item = Ref<Slice<T>>;
    static constexpr bool counted = true, pure = true;
    Slice<T> all;
    Count width, stride, front, back;
    GPU_FN Count size() const { return back - front; }
    GPU_FN Item at(Count k) const {
        Count offset = (front + k) * stride, rest = all.len.raw - offset;
        return Item(Slice<T>{all.data + offset, usize(Exact || width < rest ? width : rest)});
    }
    GPU_FN void advance(Count n) { front += n; }
    GPU_FN void retreat(Count n) { back -= n; }
};

template <bool Exact, class T> GPU_FN Pieces<T, Exact> chunks_of(Slice<T> all, Count width, int line) {
    if (width == 0) fail(line, "chunk size must be non-zero");
    return {all, width, width, 0, all.len.raw / width + (!Exact && all.len.raw % width != 0)};
}
GPU_FN auto slice_chunks(auto&& place, usize width, int line) { return chunks_of<false>(elements_of(place), width.raw, line); }
GPU_FN auto slice_chunks_exact(auto&& place, usize width, int line) { return chunks_of<true>(elements_of(place), width.raw, line); }

GPU_FN auto chunks_remainder(const auto& chunks) {
    Count rest = chunks.all.len.raw % chunks.width;
    return slice_ref(chunks.all.data + (chunks.all.len.raw - rest), rest);
}

GPU_FN auto slice_windows(auto&& place, usize width, int line) {
    auto all = elements_of(place);
    if (width.raw == 0) fail(line, "window size must be non-zero");
    return Pieces<typename decltype(all)::Item, true>{all, width.raw, 1, 0, width <= all.len ? all.len.raw - width.raw + 1 : 0};
}

template <class T> struct Repeat {
    using Item = T;
    static constexpr bool counted = false, pure = true, endless = true;
    T value;
    GPU_FN Option<T> pull() const { return {true, value}; }
    GPU_FN Option<T> pull_back() const { return pull(); }
    GPU_FN bool jump(Count) const { return true; }
};

template <class T> GPU_FN Repeat<T> iter_repeat(T value) { return {value}; }

template <class T> struct RepeatN {
    using Item = T;
    static constexpr bool counted = true, pure = true;
    T value;
    Count left;
    GPU_FN Count size() const { return left; }
    GPU_FN T at(Count) const { return value; }
    GPU_FN void advance(Count n) { left -= n; }
    GPU_FN void retreat(Count n) { left -= n; }
};

template <class T> GPU_FN RepeatN<T> iter_repeat_n(T value, usize count) { return {value, count.raw}; }

template <class T, class F> struct Successors {
    using Item = T;
    static constexpr bool counted = false, pure = false;
    Option<T> coming;
    F f;
    GPU_FN Option<T> pull() {
        Option<T> current = coming;
        if (current.tag) coming = f(borrow(current._0));
        return current;
    }
};

template <class T, class F> GPU_FN Successors<T, F> iter_successors(Option<T> first, F f) { return {first, f}; }

template <class T, Count N> GPU_FN ArrayIter<T, N> array_into_iter(const Array<T, N>& all) { return {all, 0, N}; }

// A slice stands for a reference to itself, which Rust takes for a receiver.
template <class P> GPU_FN auto into_iter(P&& given) {
    using T = Plain<P>;
    using Target = Plain<decltype(peel(given))>;
    if constexpr (Iterator<Target>) return given;
    else if constexpr (HasAxes<Target>) return peel(given).elements();
    else if constexpr (!Sequence<Target>) {
        if constexpr (is_ref<T>) return option_iter(peel(given));
        else return option_into_iter(given);
    } else if constexpr (is_ref<T> || is_slice<T>) return slice_iter(given);
    else return array_into_iter(given);
}
