// Arrays with several axes.

// The layout of `StrideShape::words`.
struct ShapeWords {
    Count origin;
    Count lens[6], strides[6], spread;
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

// The elements in the order of their indices.
template <class T, int N> struct StridedIter {
    using Item = Ref<T>;
    static constexpr bool counted = true, pure = true;
    T* zero;
    Count lens[N], strides[N], front, back;
    GPU_FN Count size() const { return back - front; }
    GPU_FN Item at(Count k) const {
        Count rest = front + k, offset = 0;
#pragma unroll
        for (int axis = N - 1; axis > 0; axis--) offset += rest % lens[axis] * strides[axis], rest /= lens[axis];
        return Item(zero + (long long)(offset + rest * strides[0]));
    }
    GPU_FN void advance(Count n) { front += n; }
    GPU_FN void retreat(Count n) { back -= n; }
};

// `V` is the kernel's view of the flat array.
template <class V, int N> struct Strided {
    using Index = StridedAt<N>;
    V flat;
    ShapeWords words;

    static __device__ __noinline__ void explain(StridedAt<N> index, ShapeWords words) {
        AxesText point(index.axes, N, index.brackets), shape(words.lens, N, '[');
        fail(index.line, "ndarray: index {s} is out of bounds for array of shape {s}", +point.text, +shape.text);
    }

    static __device__ __noinline__ void explain_lane(Count position, int axis, ShapeWords words, int line) {
        AxesText shape(words.lens, N, '[');
        fail(line, "collapse_axis: Index {} must be less than axis length {} for array with shape {s}", position, words.lens[axis], +shape.text);
    }

    GPU_FN auto& operator[](StridedAt<N> index) const {
        Count number = words.origin;
        bool inside = true;
#pragma unroll
        for (int k = 0; k < N; k++) {
            inside &= index.axes[k] < words.lens[k];
            number += index.axes[k] * words.strides[k];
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

    GPU_FN auto elements() const {
        StridedIter<typename V::Item, N> it{flat.data + words.origin, {}, {}, 0, 1};
#pragma unroll
        for (int k = 0; k < N; k++) it.lens[k] = words.lens[k], it.strides[k] = words.strides[k], it.back *= words.lens[k];
        return it;
    }

    // An array derefs to its `ArrayRef`.
    GPU_FN Strided& operator*() const { return const_cast<Strided&>(*this); }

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
    for (int k = 0; k < N; k++) count *= array.words.lens[k];
    return usize(count);
}

template <class G> GPU_FN bool strided_is_empty(const G& array) { return strided_len(array).raw == 0; }

template <class G> GPU_FN usize strided_nrows(const G& array) { return usize(array.words.lens[0]); }

template <class G> GPU_FN usize strided_ncols(const G& array) { return usize(array.words.lens[1]); }

template <class V, int N> GPU_FN auto strided_dim(const Strided<V, N>& array) {
    auto of = [&](int axis) { return usize(array.words.lens[axis]); };
    if constexpr (N == 1) return of(0);
    else if constexpr (N == 2) return tuple2(of(0), of(1));
    else if constexpr (N == 3) return tuple3(of(0), of(1), of(2));
    else if constexpr (N == 4) return tuple4(of(0), of(1), of(2), of(3));
    else if constexpr (N == 5) return tuple5(of(0), of(1), of(2), of(3), of(4));
    else return tuple6(of(0), of(1), of(2), of(3), of(4), of(5));
}

template <class V, int N> GPU_FN Ref<Slice<usize>> strided_shape(const Strided<V, N>& array) { return slice_ref((usize*)array.words.lens, N); }
template <class T, int N> GPU_FN auto strided_view(const Strided<Slice<T>, N>& array) { return array; }
GPU_FN auto strided_iter(const auto& array) { return array.elements(); }

template <class V, int N> GPU_FN auto strided_get(const Strided<V, N>& array, auto given) {
    StridedAt<N> index(given);
    Count number = array.words.origin;
    bool inside = true;
#pragma unroll
    for (int k = 0; k < N; k++) inside &= index.axes[k] < array.words.lens[k], number += index.axes[k] * array.words.strides[k];
    return inside ? some(borrow(array.flat.data[number])) : none<Ref<typename V::Item>>();
}

// The view along one axis of a matrix, at a position on the other.
template <class T> GPU_FN Strided<Slice<T>, 1> strided_lane(const Strided<Slice<T>, 2>& matrix, int along, Count position) {
    const ShapeWords& all = matrix.words;
    Count spread = all.spread >> along & 1;
    return {matrix.flat, {all.origin + position * all.strides[1 - along], {all.lens[along]}, {all.strides[along]}, spread | spread << 6}};
}

template <class G> GPU_FN auto checked_lane(const G& matrix, int along, usize position, int line) {
    const Count* lens = matrix.words.lens;
    if (position.raw >= lens[1 - along]) {
        if constexpr (checks_overflow) G::explain_lane(position.raw, 1 - along, matrix.words, line);
        fail(line, "assertion failed: index < dim");
    }
    return strided_lane(matrix, along, position.raw);
}

GPU_FN auto strided_row(const auto& matrix, usize index, int line) { return checked_lane(matrix, 1, index, line); }
GPU_FN auto strided_column(const auto& matrix, usize index, int line) { return checked_lane(matrix, 0, index, line); }

template <class T> struct Lanes {
    using Item = Strided<Slice<T>, 1>;
    static constexpr bool counted = true, pure = true;
    Strided<Slice<T>, 2> matrix;
    int along;
    Count front, back;
    GPU_FN Count size() const { return back - front; }
    GPU_FN Item at(Count k) const { return strided_lane(matrix, along, front + k); }
    GPU_FN void advance(Count n) { front += n; }
    GPU_FN void retreat(Count n) { back -= n; }
};

template <class T> GPU_FN Lanes<T> strided_rows(const Strided<Slice<T>, 2>& matrix) { return {matrix, 1, 0, matrix.words.lens[0]}; }
template <class T> GPU_FN Lanes<T> strided_columns(const Strided<Slice<T>, 2>& matrix) { return {matrix, 0, 0, matrix.words.lens[1]}; }

// ndarray adds adjacent elements in eight lanes, and any others one by one.
template <class T> GPU_FN T strided_total(Count len, bool is_adjacent, auto term, int line) {
    auto add = [&](T a, T b) {
        if constexpr (is_int<T>) return At<T>(a, line) + At<T>(b, line);
        else return a + b;
    };
    T lanes[8] = {}, total{};
    Count k = 0;
    if (is_adjacent) {
        for (; k + 8 <= len; k += 8) {
#pragma unroll
            for (int lane = 0; lane < 8; lane++) lanes[lane] = add(lanes[lane], term(k + lane));
        }
#pragma unroll
        for (int lane = 0; lane < 4; lane++) total = add(total, add(lanes[lane], lanes[lane + 4]));
    }
    for (; k < len; k++) total = add(total, term(k));
    return total;
}

// Whether the host has the elements along an axis one after another.
GPU_FN bool is_adjacent_along(const ShapeWords& words, int axis) {
    return words.lens[axis] <= 1 || (words.strides[axis] == 1 && !(words.spread >> axis & 1));
}

template <class T, int N> GPU_FN T strided_sum(const Strided<Slice<T>, N>& array, int line) {
    const ShapeWords& words = array.words;
    Count count = strided_len(array).raw, lowest = words.origin, block = 1;
#pragma unroll
    for (int k = 0; k < N; k++) {
        long long stride = words.strides[k];
        block += (words.lens[k] - 1) * (stride < 0 ? -stride : stride);
        if (stride < 0) lowest += (words.lens[k] - 1) * words.strides[k];
    }
    if (count <= 1 || (block == count && !(words.spread >> 6)))
        return strided_total<T>(count, true, [&](Count k) { return array.flat.data[lowest + k]; }, line);
    auto all = array.elements();
    Count width = words.lens[N - 1];
    auto row = [&](Count y) {
        T* first = all.at(y * width).pointer;
        return strided_total<T>(width, is_adjacent_along(words, N - 1), [&](Count x) { return first[(long long)(x * words.strides[N - 1])]; }, line);
    };
    return strided_total<T>(count / width, false, row, line);
}

template <class T> GPU_FN T strided_dot(const Strided<Slice<T>, 1>& a, auto other, int line) {
    const auto& b = peel(other);
    Count len = a.words.lens[0];
    if (len != b.words.lens[0]) {
        if (checks_overflow) fail(line, "assertion `left == right` failed\n  left: {}\n right: {}", len, b.words.lens[0]);
        fail(line, "assertion failed: self.len() == rhs.len()");
    }
    auto left = a.elements();
    auto right = b.elements();
    auto product = [&](Count k) {
        if constexpr (is_int<T>) return At<T>(*left.at(k), line) * At<T>(*right.at(k), line);
        else return *left.at(k) * *right.at(k);
    };
    return strided_total<T>(len, is_adjacent_along(a.words, 0) && is_adjacent_along(b.words, 0), product, line);
}
