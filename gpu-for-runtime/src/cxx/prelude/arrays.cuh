// Array expressions, and what slice patterns need.

template <class T, class... Rest> GPU_FN Array<T, 1 + sizeof...(Rest)> array(T first, Rest... rest) {
    return {{first, T(rest)...}};
}

template <class A> GPU_FN A array_from_fn(auto make) {
    A made{};
    Count len = as_slice(made).len.raw;
    if constexpr (is_large<A>) {
#pragma unroll 1
        for (Count k = 0; k < len; k++) GPU_FOR_BUILD(made.items[k], make(usize(k)));
    } else {
        for (Count k = 0; k < len; k++) made.items[k] = make(usize(k));
    }
    return made;
}

// `[value; N]`.
template <class A> GPU_FN A repeat(const typename A::Item& value) {
    return array_from_fn<A>([&](usize) GPU_LAMBDA -> const typename A::Item& { return value; });
}

// The slice must have at least `N` elements.
template <Count N, class T> GPU_FN Array<T, N>& as_array(Slice<T> slice) {
    return *reinterpret_cast<Array<T, N>*>(slice.data);
}

// The slice behind any number of references to a slice or array.
template <class P> GPU_FN auto elements_of(P&& place) {
    if constexpr (Dereferences<Plain<decltype(peel(place))>>) return elements_of(target_of(borrow(peel(place))));
    else return as_slice(peel(place));
}

template <class P> GPU_FN usize len_of(P&& place) { return elements_of(place).len; }

// Unchecked, because a pattern tests the length first.
template <class P> GPU_FN auto& item(P&& place, Count k) { return elements_of(place).data[k]; }

// Unchecked. The last element is number 0.
template <class P> GPU_FN auto& item_from_end(P&& place, Count k) {
    auto slice = elements_of(place);
    return slice.data[slice.len.raw - 1 - k];
}

template <Count Before, Count After, class T> GPU_FN Slice<T> middle_of(Slice<T> slice) {
    return {slice.data + Before, usize(slice.len.raw - Before - After)};
}
template <Count Before, Count After, class T, Count N> GPU_FN auto& middle_of(Array<T, N>& whole) {
    return *reinterpret_cast<Array<T, N - Before - After>*>(whole.items + (Before < N ? Before : 0));
}

// What `rest @ ..` names.
template <Count Before, Count After, class P> GPU_FN decltype(auto) middle(P&& place) {
    return middle_of<Before, After>(peel(place));
}
