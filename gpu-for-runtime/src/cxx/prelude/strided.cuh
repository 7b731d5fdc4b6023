// Arrays with several axes.

// The layout of `StrideShape::words`.
struct ShapeWords {
    Count origin;
    struct { Count len, stride; } axes[6];
};

// Any spelling of an index, with its line.
template <int N> struct StridedAt {
    Count axes[N];
    int line;
    // ndarray's message shows the index as it was written.
    char brackets;
    GPU_FN StridedAt(usize index, int line = __builtin_LINE()) : axes{index.raw}, line(line), brackets(0) {}
    GPU_FN StridedAt(At<usize> index) : StridedAt(index.value, index.line) {}
    GPU_FN StridedAt(Array<usize, N> index, int line = __builtin_LINE()) : line(line), brackets('[') {
        for (int k = 0; k < N; k++) axes[k] = index.items[k].raw;
    }
    template <class T> requires requires(T index) { index._0; }
    GPU_FN StridedAt(T index, int line = __builtin_LINE()) : line(line), brackets('(') {
        ::memcpy(axes, &index, sizeof axes);
    }
};

struct AxesText {
    char text[140];
    GPU_FN AxesText(const Count* numbers, int count, char brackets) {
        char* to = text;
        if (brackets) *to++ = brackets;
        for (int k = 0; k < count; k++) {
            if (k > 0) *to++ = ',', *to++ = ' ';
            Count unit = 1;
            while (numbers[k] / unit >= 10) unit *= 10;
            for (; unit > 0; unit /= 10) *to++ = char('0' + numbers[k] / unit % 10);
        }
        if (brackets == '(' && count == 1) *to++ = ',';
        if (brackets) *to++ = brackets == '(' ? ')' : ']';
        *to = 0;
    }
};

// `V` is the kernel's view of the flat array.
template <class V, int N> struct Strided {
    using Index = StridedAt<N>;
    V flat;
    ShapeWords words;

    static __device__ __noinline__ void explain(StridedAt<N> index, ShapeWords words) {
        Count lens[N];
        for (int k = 0; k < N; k++) lens[k] = words.axes[k].len;
        AxesText point(index.axes, N, index.brackets), shape(lens, N, '[');
        fail(index.line, "ndarray: index {s} is out of bounds for array of shape {s}", +point.text, +shape.text);
    }

    GPU_FN auto& operator[](StridedAt<N> index) const {
        Count number = words.origin;
        bool inside = true;
#pragma unroll
        for (int k = 0; k < N; k++) {
            inside &= index.axes[k] < words.axes[k].len;
            number += index.axes[k] * words.axes[k].stride;
        }
        if constexpr (!requires { requires V::is_proven; }) {
            if (!inside) {
                if constexpr (checks_overflow) explain(index, words);
                fail(index.line, "ndarray: index out of bounds");
            }
            __builtin_assume(number < flat.len.raw);
        }
        GPU_AUDIT(schedule::audit_that(inside, "an index is within each axis of its array"));
        return flat[usize(number)];
    }

    friend GPU_FN void swap_elements(const Strided& array, Index a, Index b) {
        auto &first = array[a], &second = array[b];
        auto held = first;
        first = second;
        second = held;
    }
};

template <int N, class V> GPU_FN Strided<V, N> with_axes(const V& flat, const ShapeWords& words) { return {flat, words}; }

template <class V, int N> GPU_FN usize strided_len(const Strided<V, N>& array) {
    Count count = 1;
    for (int k = 0; k < N; k++) count *= array.words.axes[k].len;
    return usize(count);
}

template <class G> GPU_FN bool strided_is_empty(const G& array) { return strided_len(array).raw == 0; }

template <class G> GPU_FN usize strided_nrows(const G& array) { return usize(array.words.axes[0].len); }

template <class G> GPU_FN usize strided_ncols(const G& array) { return usize(array.words.axes[1].len); }

template <class V, int N> GPU_FN auto strided_dim(const Strided<V, N>& array) {
    auto of = [&](int axis) { return usize(array.words.axes[axis].len); };
    if constexpr (N == 1) return of(0);
    else if constexpr (N == 2) return tuple2(of(0), of(1));
    else if constexpr (N == 3) return tuple3(of(0), of(1), of(2));
    else if constexpr (N == 4) return tuple4(of(0), of(1), of(2), of(3));
    else if constexpr (N == 5) return tuple5(of(0), of(1), of(2), of(3), of(4));
    else return tuple6(of(0), of(1), of(2), of(3), of(4), of(5));
}
