// What the body sees of its indices and arrays.

namespace schedule {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GPU_IN_PLACE
constexpr bool has_atomic_double = __CUDA_ARCH__ >= 600;
GPU_FN void back_off(unsigned = 0) {}
#else
// Lets the body index a parameter where it lies, with no copy for each thread.
#define GPU_IN_PLACE __grid_constant__
constexpr bool has_atomic_double = true;
GPU_FN void back_off(unsigned nanoseconds = 40) { __nanosleep(nanoseconds); }
#endif

// The host cuts a launch so that positions fit in 31 bits, unless its threads stay to cover it all.
using Position = typename BitsOf<single_grid ? 8 : 4>::Type;

// An integer that the host has found to be in 0..2^31. The mask tells the compiler so, which makes
// a product one instruction and a division a 32-bit one.
// The claim does not cover a value that is only computed in case it is needed.
template <class I> GPU_FN I narrowed(I value, bool is_claimed = true) {
    GPU_AUDIT(audit_that(!is_claimed || value.bits() >> 31 == 0, "indices and the captures in them fit in 31 bits"));
    return I(unsigned(value.raw) & 0x7fffffffu);
}

// Takes the checks out of a division, so that the kernel may have no way left to fail.
template <class I> GPU_FN void assume_safe_divisor(I value) {
    __builtin_assume(value.raw != 0);
    if constexpr (I::is_signed) __builtin_assume(value.raw != -1);
}

template <class I> struct Axis {
    I start;
    Position count;
    I step = I(1);

    // A constant `offset` is added last, so that it can become part of an address.
    GPU_FN I at(Position position, unsigned offset = 0) const {
        using Bits = typename I::Bits;
        I first(start.bits() + Bits(position) * step.bits());
        if constexpr (narrow && sizeof(I) >= 8) first = schedule::narrowed(first, position < count);
        return I(first.bits() + Bits(offset) * step.bits());
    }
};

// Calls `visit` with the thread's position along one dimension of the grid, or with each of them.
template <class F> GPU_FN void along(Position count, Position first, Position stride, F&& visit) {
    if constexpr (single_grid) {
        for (Position position = first; position < count; position += stride) visit(position);
    } else if (first < count) {
        visit(first);
    }
}

// The index of a line at this row and column.
template <class I> GPU_FN I in_rows(U64 row, U64 column, I pitch) { return I(row * U64(pitch.raw) + column); }

// Calls `visit` with the indices at a position among all the iterations.
template <class A, class... Faster> struct Space {
    A slowest;
    Space<Faster...> rest;
    GPU_FN Position count() const { return slowest.count * rest.count(); }
    template <class F, class... I> GPU_FN auto at(Position position, F&& visit, I... indices) const {
        return rest.at(position % rest.count(), visit, indices..., slowest.at(position / rest.count()));
    }
};

template <class A> struct Space<A> {
    A slowest;
    GPU_FN Position count() const { return slowest.count; }
    template <class F, class... I> GPU_FN auto at(Position position, F&& visit, I... indices) const {
        return visit(indices..., slowest.at(position));
    }
};

template <class A, class... Faster> GPU_FN Space<A, Faster...> space(A slowest, Faster... rest) {
    if constexpr (sizeof...(rest) == 0) return {slowest};
    else return {slowest, schedule::space(rest...)};
}

// What the plan has proved of an array's indices, and of the elements that each iteration touches.
enum class Indices { checked, proven };
enum class Sharing { read_only, exclusive, owned_writes, unknown };

// `Id` tells the arrays of one loop apart.
template <class T, Indices How, Sharing Who, unsigned Id> struct View : Slice<T> {
    static constexpr bool owns_writes = Who == Sharing::exclusive || Who == Sharing::owned_writes;
    static constexpr bool is_proven = How == Indices::proven;
    static constexpr unsigned id = Id;

    GPU_FN T& operator[](At<usize> index) const {
        // Another iteration may change the element, so each use in the source must be one access,
        // which the compiler may neither merge with another nor put off and repeat.
        if constexpr (Who == Sharing::owned_writes || Who == Sharing::unknown) asm volatile("" ::: "memory");
        if constexpr (How == Indices::checked) check_index(index, this->len);
        GPU_AUDIT(audit_use(Id, index.value.raw, index.value.raw + 1, this->len.raw));
        return this->data[index.value.raw];
    }

    GPU_FN Slice<T> operator[](RangeAt range) const {
        Count end = range.to_the_end ? this->len.raw : range.asked.end + range.asked.inclusive;
        GPU_AUDIT(if constexpr (How == Indices::checked) range.within(this->len));
        GPU_AUDIT(range.to_the_end ? audit_tail(Id, range.asked.start, end) : audit_use(Id, range.asked.start, end, this->len.raw));
        if constexpr (How == Indices::checked) return Slice<T>::operator[](range);
        return {this->data + range.asked.start, usize(end - range.asked.start)};
    }
};

// A value that is compiled into the kernel, from its bytes.
template <class T, class... Words> GPU_FN T baked(Words... words) {
    const U64 bytes[] = {words...};
    T value;
    ::memcpy(&value, bytes, sizeof value);
    return value;
}

}  // namespace schedule
