// The methods of slices and arrays. A `_mut` method shares the code of the one without.

template <class T> GPU_FN Ref<Slice<T>> slice_ref(T* data, Count len) { return Ref<Slice<T>>(Slice<T>{data, usize(len)}); }

GPU_FN bool slice_is_empty(auto&& place) { return len_of(place).raw == 0; }
GPU_FN auto slice_as_slice(auto&& place) { return borrow(elements_of(place)); }

template <class I> GPU_FN auto slice_get(auto&& place, I index) {
    auto all = elements_of(place);
    if constexpr (is_int<I>) return index < all.len ? some(borrow(all.data[index.raw])) : none<decltype(borrow(*all.data))>();
    else {
        Bounds part = index.bounds(all.len);
        return part.fit(all.len) ? some(slice_ref(all.data + part.start, part.size().raw)) : none<decltype(borrow(all))>();
    }
}
GPU_FN auto slice_first(auto&& place) { return slice_get(place, usize(0)); }
GPU_FN auto slice_last(auto&& place) { return slice_get(place, usize(len_of(place).raw - 1)); }

GPU_FN auto slice_split_first(auto&& place) {
    return option_zip(slice_first(place), slice_get(place, range_from(usize(1))));
}
GPU_FN auto slice_split_last(auto&& place) {
    return option_zip(slice_last(place), slice_get(place, range_to(usize(len_of(place).raw - 1))));
}
GPU_FN auto slice_split_at_checked(auto&& place, usize mid) {
    return option_zip(slice_get(place, range_to(mid)), slice_get(place, range_from(mid)));
}
GPU_FN auto slice_split_at(auto&& place, usize mid, int line) {
    auto all = elements_of(place);
    if (mid > all.len) fail(line, "mid > len");
    return tuple2(slice_ref(all.data, mid.raw), slice_ref(all.data + mid.raw, all.len.raw - mid.raw));
}

template <Count N, class T> GPU_FN Option<Ref<Array<T, N>>> chunk_at(Slice<T> all, Count start) {
    if (all.len.raw < N) return {};
    return some(Ref<Array<T, N>>(reinterpret_cast<Array<T, N>*>(all.data + start)));
}
template <Count N> GPU_FN auto slice_first_chunk(auto&& place) { return chunk_at<N>(elements_of(place), 0); }
template <Count N> GPU_FN auto slice_last_chunk(auto&& place) { return chunk_at<N>(elements_of(place), len_of(place).raw - N); }

template <Count N> GPU_FN auto slice_as_chunks(auto&& place, int line) {
    auto all = elements_of(place);
    if (N == 0) fail(line, "chunk size must be non-zero");
    Count whole = all.len.raw / (N > 0 ? N : 1);
    auto chunks = reinterpret_cast<Array<typename decltype(all)::Item, N>*>(all.data);
    return tuple2(slice_ref(chunks, whole), slice_ref(all.data + whole * N, all.len.raw - whole * N));
}

template <class T, Count N> GPU_FN auto flattened(Slice<Array<T, N>> rows) { return slice_ref(reinterpret_cast<T*>(rows.data), rows.len.raw * N); }
GPU_FN auto slice_as_flattened(auto&& place) { return flattened(elements_of(place)); }

GPU_FN Unit slice_swap(auto&& place, usize a, usize b, int line) {
    auto all = elements_of(place);
    auto& first = all[At<usize>(a, line)];
    return exchange(first, all[At<usize>(b, line)]);
}

GPU_FN Unit reverse_items(auto* data, Count len) {
    for (Count k = 0; k < len / 2; k++) exchange(data[k], data[len - 1 - k]);
    return {};
}
GPU_FN Unit slice_reverse(auto&& place) { return reverse_items(elements_of(place).data, len_of(place).raw); }

GPU_FN Unit slice_rotate_left(auto&& place, usize mid, int line) {
    auto all = elements_of(place);
    if (mid > all.len) fail(line, "assertion failed: mid <= self.len()");
    reverse_items(all.data, mid.raw);
    reverse_items(all.data + mid.raw, all.len.raw - mid.raw);
    return reverse_items(all.data, all.len.raw);
}
GPU_FN Unit slice_rotate_right(auto&& place, usize k, int line) {
    if (k > len_of(place)) fail(line, "assertion failed: k <= self.len()");
    return slice_rotate_left(place, usize(len_of(place).raw - k.raw), line);
}

GPU_FN Unit slice_fill_with(auto&& place, auto make) {
    auto all = elements_of(place);
    for (Count k = 0; k < all.len.raw; k++) all.data[k] = make();
    return {};
}
GPU_FN Unit slice_fill(auto&& place, auto value) { return slice_fill_with(place, [&] { return value; }); }

GPU_FN Unit slice_copy_from_slice(auto&& place, auto source, int line) {
    auto to = elements_of(place), from = elements_of(source);
    if (to.len != from.len)
        fail(line, "copy_from_slice: source slice length ({}) does not match destination slice length ({})", from.len.raw, to.len.raw);
    for (Count k = 0; k < from.len.raw; k++) to.data[k] = from.data[k];
    return {};
}
GPU_FN Unit slice_swap_with_slice(auto&& place, auto other, int line) {
    auto a = elements_of(place), b = elements_of(other);
    if (a.len != b.len) fail(line, "destination and source slices have different lengths");
    for (Count k = 0; k < a.len.raw; k++) exchange(a.data[k], b.data[k]);
    return {};
}
GPU_FN Unit slice_copy_within(auto&& place, auto source, usize destination, int line) {
    auto all = elements_of(place);
    // Unlike indexing, this looks at the end first.
    Bounds part = source.bounds(all.len);
    if (part.inclusive ? part.end >= all.len.raw : part.end > all.len.raw)
        fail(line, "range end index {} out of range for slice of length {}", part.end, all.len.raw);
    Count len = all[RangeAt(source, line)].len.raw, to = destination.raw;
    if (to > all.len.raw - len) fail(line, "dest is out of bounds");
    for (Count done = 0; done < len; done++) {
        Count k = to <= part.start ? done : len - 1 - done;
        all.data[to + k] = all.data[part.start + k];
    }
    return {};
}

GPU_FN bool slice_contains(auto&& place, auto value) {
    auto all = elements_of(place);
    for (Count k = 0; k < all.len.raw; k++)
        if (peel(all.data[k]) == peel(value)) return true;
    return false;
}
GPU_FN bool slice_starts_with(auto&& place, auto part) {
    auto start = slice_get(place, range_to(len_of(part)));
    return start.tag && equal(*start._0, elements_of(part));
}
GPU_FN bool slice_ends_with(auto&& place, auto part) {
    auto finish = slice_get(place, range_from(usize(len_of(place).raw - len_of(part).raw)));
    return finish.tag && equal(*finish._0, elements_of(part));
}

// Probes the elements that std's does, so that both pick the same one among equals.
GPU_FN Result<usize, usize> slice_binary_search_by(auto&& place, auto compare) {
    auto all = elements_of(place);
    if (all.len.raw == 0) return {true, {}, {usize(0)}};
    Count base = 0;
    for (Count size = all.len.raw; size > 1; size -= size / 2)
        if (compare(borrow(all.data[base + size / 2])).tag <= 0) base += size / 2;
    Ordering last = compare(borrow(all.data[base]));
    return {last.tag != 0, {usize(base)}, {usize(base + (last.tag < 0))}};
}
GPU_FN auto slice_binary_search(auto&& place, auto wanted) {
    return slice_binary_search_by(place, [&](auto x) { return cmp(x, wanted); });
}
GPU_FN auto slice_binary_search_by_key(auto&& place, auto wanted, auto key) {
    return slice_binary_search_by(place, [&](auto x) { return cmp(key(x), wanted); });
}
GPU_FN usize slice_partition_point(auto&& place, auto test) {
    return slice_binary_search_by(place, [&](auto x) { return Ordering{(signed char)(test(x) ? -1 : 1)}; }).err._0;
}

GPU_FN bool slice_is_sorted(auto&& place) {
    auto all = elements_of(place);
    for (Count k = 1; k < all.len.raw; k++)
        if (!(all.data[k - 1] <= all.data[k])) return false;
    return true;
}

template <class T> GPU_FN void sift_down(T* heap, Count len, Count parent, auto& precedes) {
    for (Count child; (child = 2 * parent + 1) < len; parent = child) {
        if (child + 1 < len && precedes(heap[child], heap[child + 1])) child++;
        if (!precedes(heap[parent], heap[child])) return;
        exchange(heap[parent], heap[child]);
    }
}

// Up to 20 elements go by insertion, as in std. More go through a heap, which needs no stack.
template <class T> GPU_FN Unit sort_items(Slice<T> all, auto precedes) {
    Count len = all.len.raw;
    if (len <= 20) {
        // The inner loop has a fixed count, so that a short local array can stay in registers.
        for (Count next = 1; next < len; next++) {
            bool moving = true;
            for (Count k = next; k > 0; k--)
                if ((moving = moving && precedes(all.data[k], all.data[k - 1]))) exchange(all.data[k], all.data[k - 1]);
        }
    } else {
        for (Count k = len + len / 2; k-- > 0;) {
            if (k < len) exchange(all.data[0], all.data[k]);
            sift_down(all.data, k < len ? k : len, k < len ? 0 : k - len, precedes);
        }
    }
    return {};
}
GPU_FN Unit slice_sort_unstable(auto&& place) {
    return sort_items(elements_of(place), [](auto& a, auto& b) { return a < b; });
}
GPU_FN Unit slice_sort_unstable_by(auto&& place, auto compare) {
    return sort_items(elements_of(place), [&](auto& a, auto& b) { return compare(borrow(a), borrow(b)).tag < 0; });
}
GPU_FN Unit slice_sort_unstable_by_key(auto&& place, auto key) {
    return sort_items(elements_of(place), [&](auto& a, auto& b) {
        auto first = key(borrow(a));
        return first < key(borrow(b));
    });
}

template <class T, Count N> GPU_FN auto array_map(Array<T, N> from, auto f) {
    return array_from_fn<Array<decltype(f(from.items[0])), N>>([&](usize k) { return f(from.items[k.raw]); });
}
