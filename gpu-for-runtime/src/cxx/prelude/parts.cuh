// Other crates' types. Each is a struct of `Parts` fields, which all have the type `Part`.

template <class V> GPU_FN auto& part_at(const V& whole, usize position) { return ((typename V::Part*)&whole)[position.raw]; }

template <class V> GPU_FN auto copy_part(const V& whole, usize position) { return part_at(whole, position); }

template <class V> GPU_FN auto borrow_part(const V& whole, usize position) { return borrow(part_at(whole, position)); }

template <class V> GPU_FN auto borrow_parts(const V& whole) { return borrow(Slice<typename V::Part>{&part_at(whole, usize(0)), usize(V::Parts)}); }

template <class V> GPU_FN auto only_part(const V& whole) { return part_at(whole, usize(0)); }

template <class V> GPU_FN V around_part(typename V::Part part) { return {part}; }

template <class V> GPU_FN usize count_rows() { return usize(V::Rows); }

template <class V> GPU_FN V from_parts(auto part) {
    V made;
#pragma unroll
    for (Count k = 0; k < V::Parts; k++) part_at(made, usize(k)) = part(usize(k));
    return made;
}

// A position among the parts, or a row and a column.
struct PartIndex {
    Count first, column;
    bool is_pair;
    int line;
    GPU_FN PartIndex(usize position, int line = __builtin_LINE()) : first(position.raw), column(0), is_pair(false), line(line) {}
    GPU_FN PartIndex(At<usize> position) : PartIndex(position.value, position.line) {}
    GPU_FN PartIndex(Tuple2<usize, usize> pair, int line = __builtin_LINE())
        : first(pair._0.raw), column(pair._1.raw), is_pair(true), line(line) {}
};

// The parts of a type that derefs to its first part are those of that.
template <class V> GPU_FN auto& indexed_part(const V& whole, PartIndex index, const char* message) {
    if constexpr (requires { typename V::Fields; }) return indexed_part(part_at(whole, usize(0)), index, message);
    else {
        if (index.first >= (index.is_pair ? V::Rows : V::Parts) || index.column >= V::Parts / V::Rows) fail(index.line, "{s}", message);
        return part_at(whole, usize(index.first + index.column * V::Rows));
    }
}

// NVRTC 12.0 would compile both branches inside a lambda.
template <char Symbol, class V> GPU_FN auto total_with(V total, At<V> item) {
    if constexpr (Symbol == '+') return total + item;
    else return total * item;
}

// `sum` or `product`, from the total of no items.
template <char Symbol, class V> GPU_FN auto total_from(V none) {
    return [=](auto given, int line) {
        return iter_fold(given, none, [=](V total, auto item) { return total_with<Symbol>(total, At<V>(item, line)); });
    };
}

// A test against a constant.
template <class V> GPU_FN auto equal_to(V constant) {
    return [=](V value) { return equal(value, constant); };
}
