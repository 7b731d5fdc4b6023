// The types that give C++ Rust's meaning. Every kernel gets this whole file.
// It comes after `checks_overflow`, `register_bytes` and `fail` have been defined.

// NVRTC inlines these unasked. To force it gives the same code, but takes up to ten times as long for deep calls.
#define GPU_INLINED __device__ inline
#define GPU_FN GPU_INLINED
// Each inlined copy of a function gets room of its own for its arrays, but calls share theirs.
#define GPU_OUTLINED __device__ __noinline__ inline
#define GPU_LAMBDA __attribute__((always_inline))

template <class T> struct Bare { using Type = T; };
template <class T> struct Bare<T&> : Bare<T> {};
template <class T> struct Bare<T&&> : Bare<T> {};
template <class T> struct Bare<const T> : Bare<T> {};
template <class T> using Plain = typename Bare<T>::Type;
template <class A, class B> constexpr bool same_type = false;
template <class A> constexpr bool same_type<A, A> = true;

struct Unit {};

// What a call that never returns gives. It converts to anything.
struct Never {
    template <class T> GPU_FN operator T() const { __builtin_unreachable(); }
};

// ---- References. `&T` and `&mut T` are both `Ref<T>`, and `->` follows any number of them.

template <class T> struct Ref;
template <class T> struct Slice;
template <class T, unsigned long long N> struct Array;
template <class T> constexpr bool is_ref = false;
template <class T> constexpr bool is_ref<Ref<T>> = true;

// An operand, with the line that it is on. An operator cannot take the line as an argument.
template <class T> struct At {
    T value;
    int line;
    GPU_FN At(T value, int line = __builtin_LINE()) : value(value), line(line) {}
    GPU_FN At(Ref<T> value, int line = __builtin_LINE()) : value(*value), line(line) {}
};

// ---- Integers. C++ promotes narrow ones and leaves signed overflow undefined, so all arithmetic
// is done on `Bits`, which is unsigned and at least as wide as `int`.

template <int Bytes> struct BitsOf { using Type = unsigned; };
template <> struct BitsOf<8> { using Type = unsigned long long; };
template <> struct BitsOf<16> { using Type = unsigned __int128; };

template <class R, bool PointerSized = false> struct Int;

// The right operand of a shift, which may have any integer type.
struct ShiftAt {
    unsigned amount;
    bool huge;
    int line;
    template <class R, bool P>
    GPU_FN ShiftAt(Int<R, P> by, int line = __builtin_LINE())
        : amount(unsigned(by.raw)), huge(by.bits() > 127), line(line) {}
    template <class T> GPU_FN ShiftAt(Ref<T> by, int line = __builtin_LINE()) : ShiftAt(*by, line) {}
};

#define GPU_FOR_ASSIGN(Self, op, Right) \
    friend GPU_FN void operator op##=(Self& a, Right b) { a = a op b; }

#define GPU_FOR_COMPARE_RAW(Self)                                             \
    friend GPU_FN bool operator==(Self a, Self b) { return a.raw == b.raw; }  \
    friend GPU_FN bool operator!=(Self a, Self b) { return a.raw != b.raw; }  \
    friend GPU_FN bool operator<(Self a, Self b) { return a.raw < b.raw; }    \
    friend GPU_FN bool operator<=(Self a, Self b) { return a.raw <= b.raw; }  \
    friend GPU_FN bool operator>(Self a, Self b) { return a.raw > b.raw; }    \
    friend GPU_FN bool operator>=(Self a, Self b) { return a.raw >= b.raw; }

template <class R, bool PointerSized> struct Int {
    using Raw = R;
    using Bits = typename BitsOf<sizeof(R)>::Type;
    static constexpr bool is_signed = R(-1) < R(0);
    static constexpr unsigned width = 8 * sizeof(R);
    static constexpr R min_raw = is_signed ? R(Bits(1) << (width - 1)) : R(0);
    static constexpr R max_raw = R(~Bits(min_raw));

    R raw;

    Int() = default;
    template <class N> GPU_FN constexpr explicit Int(N number) : raw(R(number)) {}
    // NVRTC narrows a 16-bit negation to `neg.s16`, and the GPU then makes +32768 of -32768. Hiding
    // where the result of an operation came from keeps it in 32 bits.
    GPU_FN explicit Int(unsigned bits) requires(sizeof(R) == 2) {
        asm("" : "+r"(bits));
        raw = R(bits);
    }
    GPU_FN Int(Never) : raw(0) {}
    // Sign-extended, where the type is narrower than `Bits`.
    GPU_FN constexpr Bits bits() const { return Bits(raw); }

    // NVRTC 12 and 13 take a loop that leaves on `x + k < x`, with `k` counting from zero, to leave at
    // once. So neither unsigned test may come down to that comparison alone.
    static GPU_FN bool add_overflows(Int a, Int b) {
        R sum = R(a.bits() + b.bits());
        if constexpr (is_signed) return ((a.raw ^ sum) & (b.raw ^ sum)) < 0;
        else return b.raw > R(max_raw - a.raw);
    }
    static GPU_FN bool sub_overflows(Int a, Int b) {
        Bits difference = a.bits() - b.bits(), borrows = (~a.bits() & b.bits()) | (~(a.bits() ^ b.bits()) & difference);
        if constexpr (is_signed) return ((a.raw ^ b.raw) & (a.raw ^ R(difference))) < 0;
        else return (a.raw < b.raw) & bool(borrows >> (width - 1) & 1);
    }
    static GPU_FN bool mul_overflows(Int a, Int b) {
        if constexpr (sizeof(R) <= 4 && is_signed) return (long long)a.raw * b.raw != R(a.bits() * b.bits());
        else if constexpr (sizeof(R) <= 4) return (unsigned long long)a.raw * b.raw > max_raw;
        else if constexpr (sizeof(R) == 8 && is_signed) return (__int128)a.raw * b.raw != R(a.bits() * b.bits());
        else if constexpr (sizeof(R) == 8) return (unsigned __int128)a.raw * b.raw > max_raw;
        else return (a.raw != 0 && (div_overflows(Int(a.bits() * b.bits()), a) || R(a.bits() * b.bits()) / a.raw != b.raw));
    }
    static GPU_FN bool div_overflows(Int a, Int b) { return is_signed && a.raw == min_raw && b.raw == R(-1); }

    friend GPU_FN Int operator+(At<Int> a, At<Int> b) {
        if (checks_overflow && add_overflows(a.value, b.value)) fail(b.line, "attempt to add with overflow");
        return Int(a.value.bits() + b.value.bits());
    }
    friend GPU_FN Int operator-(At<Int> a, At<Int> b) {
        if (checks_overflow && sub_overflows(a.value, b.value)) fail(b.line, "attempt to subtract with overflow");
        return Int(a.value.bits() - b.value.bits());
    }
    friend GPU_FN Int operator*(At<Int> a, At<Int> b) {
        if (checks_overflow && mul_overflows(a.value, b.value)) fail(b.line, "attempt to multiply with overflow");
        return Int(a.value.bits() * b.value.bits());
    }
    // Rust checks division in every build.
    friend GPU_FN Int operator/(At<Int> a, At<Int> b) {
        if (b.value.raw == 0) fail(b.line, "attempt to divide by zero");
        if (div_overflows(a.value, b.value)) fail(b.line, "attempt to divide with overflow");
        return Int(a.value.raw / b.value.raw);
    }
    friend GPU_FN Int operator%(At<Int> a, At<Int> b) {
        if (b.value.raw == 0) fail(b.line, "attempt to calculate the remainder with a divisor of zero");
        if (div_overflows(a.value, b.value)) fail(b.line, "attempt to calculate the remainder with overflow");
        return Int(a.value.raw % b.value.raw);
    }
    // Where C++ leaves an oversized shift undefined, Rust panics or masks the amount.
    friend GPU_FN Int operator<<(At<Int> a, ShiftAt by) {
        if (checks_overflow && (by.huge || by.amount >= width)) fail(by.line, "attempt to shift left with overflow");
        return Int(a.value.bits() << (by.amount & (width - 1)));
    }
    friend GPU_FN Int operator>>(At<Int> a, ShiftAt by) {
        if (checks_overflow && (by.huge || by.amount >= width)) fail(by.line, "attempt to shift right with overflow");
        return Int(a.value.raw >> (by.amount & (width - 1)));
    }
    friend GPU_FN Int operator-(At<Int> a) {
        if (checks_overflow && a.value.raw == min_raw) fail(a.line, "attempt to negate with overflow");
        return Int(Bits(0) - a.value.bits());
    }
    friend GPU_FN Int operator!(At<Int> a) { return Int(~a.value.bits()); }
    friend GPU_FN Int operator&(At<Int> a, At<Int> b) { return Int(a.value.raw & b.value.raw); }
    friend GPU_FN Int operator|(At<Int> a, At<Int> b) { return Int(a.value.raw | b.value.raw); }
    friend GPU_FN Int operator^(At<Int> a, At<Int> b) { return Int(a.value.raw ^ b.value.raw); }
    GPU_FOR_ASSIGN(Int, +, At<Int>) GPU_FOR_ASSIGN(Int, -, At<Int>) GPU_FOR_ASSIGN(Int, *, At<Int>)
    GPU_FOR_ASSIGN(Int, /, At<Int>) GPU_FOR_ASSIGN(Int, %, At<Int>) GPU_FOR_ASSIGN(Int, &, At<Int>)
    GPU_FOR_ASSIGN(Int, |, At<Int>) GPU_FOR_ASSIGN(Int, ^, At<Int>)
    GPU_FOR_ASSIGN(Int, <<, ShiftAt) GPU_FOR_ASSIGN(Int, >>, ShiftAt)
    GPU_FOR_COMPARE_RAW(Int)
};

using i8 = Int<signed char>;
using i16 = Int<short>;
using i32 = Int<int>;
using i64 = Int<long long>;
using i128 = Int<__int128>;
using isize = Int<long long, true>;
using u8 = Int<unsigned char>;
using u16 = Int<unsigned short>;
using u32 = Int<unsigned>;
using u64 = Int<unsigned long long>;
using u128 = Int<unsigned __int128>;
using usize = Int<unsigned long long, true>;

// ---- Floats. The kernel is compiled without contraction, so each operation rounds once.

template <class R> struct Float {
    using Raw = R;
    R raw;

    Float() = default;
    template <class N> GPU_FN constexpr explicit Float(N number) : raw(R(number)) {}
    // For a literal that would round twice on its way through `double`.
    GPU_FN constexpr Float(double wide, float narrow) : raw(sizeof(R) == 4 ? narrow : wide) {}
    GPU_FN Float(Never) : raw(0) {}

    friend GPU_FN Float operator+(At<Float> a, At<Float> b) { return Float(a.value.raw + b.value.raw); }
    friend GPU_FN Float operator-(At<Float> a, At<Float> b) { return Float(a.value.raw - b.value.raw); }
    friend GPU_FN Float operator*(At<Float> a, At<Float> b) { return Float(a.value.raw * b.value.raw); }
    friend GPU_FN Float operator/(At<Float> a, At<Float> b) { return Float(a.value.raw / b.value.raw); }
    friend GPU_FN Float operator%(At<Float> a, At<Float> b) {
        if constexpr (sizeof(R) == 4) return Float(::fmodf(a.value.raw, b.value.raw));
        else return Float(::fmod(a.value.raw, b.value.raw));
    }
    friend GPU_FN Float operator-(At<Float> a) { return Float(-a.value.raw); }
    GPU_FOR_ASSIGN(Float, +, At<Float>) GPU_FOR_ASSIGN(Float, -, At<Float>) GPU_FOR_ASSIGN(Float, *, At<Float>)
    GPU_FOR_ASSIGN(Float, /, At<Float>) GPU_FOR_ASSIGN(Float, %, At<Float>)
    GPU_FOR_COMPARE_RAW(Float)
};

using f32 = Float<float>;
using f64 = Float<double>;

struct Char {
    unsigned raw;
    GPU_FOR_COMPARE_RAW(Char)
};

template <class T> constexpr bool is_int = false;
template <class R, bool P> constexpr bool is_int<Int<R, P>> = true;
template <class T> constexpr bool is_float = false;
template <class R> constexpr bool is_float<Float<R>> = true;
template <class T> constexpr bool is_primitive = is_int<T> || is_float<T> || same_type<T, bool> || same_type<T, Char>;

// ---- Slices and arrays. A `Slice` stands for the place `[T]`, and travels by value.

GPU_FN void check_index(At<usize> index, usize len) {
    if (index.value >= len)
        fail(index.line, "index out of bounds: the len is {} but the index is {}", len.raw, index.value.raw);
}

using Count = unsigned long long;

// The part of a slice that a range asks for.
struct Bounds {
    Count start, end;
    bool inclusive;
    GPU_FN bool fit(usize len) const { return (inclusive ? end < len.raw : end <= len.raw) && start <= end + inclusive; }
    GPU_FN usize size() const { return usize(end + inclusive - start); }
};

// A range of any kind as an index, with its line. Only `start..` and `..` depend on the length.
struct RangeAt {
    Bounds asked;
    bool to_the_end, is_proven;
    int line;
    template <class R> requires requires(R range) { range.bounds(usize(0)); }
    GPU_FN RangeAt(R range, int line = __builtin_LINE())
        : asked(range.bounds(usize(0))), to_the_end(!requires { range.end; }), is_proven(requires { R::is_proven; }), line(line) {}
    GPU_FN Bounds within(usize len) const {
        Bounds part = {asked.start, to_the_end ? len.raw : asked.end, asked.inclusive};
        if (is_proven || part.fit(len)) return part;
        Count start = part.start, end = part.end + (part.inclusive && part.end < len.raw);
        if (start > len.raw) fail(line, "range start index {} out of range for slice of length {}", start, len.raw);
        if (start > end && end <= len.raw) fail(line, "slice index starts at {} but ends at {}", start, end);
        fail(line, "range end index {} out of range for slice of length {}", end, len.raw);
    }
};

template <class T> struct Slice {
    using Item = T;
    T* data;
    usize len;
    GPU_FN T& operator[](At<usize> index) const {
        check_index(index, len);
        return data[index.value.raw];
    }
    GPU_FN Slice operator[](RangeAt range) const {
        Bounds part = range.within(len);
        if constexpr (requires { T::check_cut(data, 0, 0, 0); }) {
            T::check_cut(data, len.raw, part.start, range.line);
            T::check_cut(data, len.raw, part.end + part.inclusive, range.line);
        }
        return {data + part.start, part.size()};
    }
    // A `Vec` is its slice too.
    GPU_FN Slice operator*() const { return *this; }
};

// A value that stays in memory. NVRTC would unroll each copy of it, and take minutes over that.
template <class T> constexpr bool is_large = sizeof(T) > register_bytes;

// Copies the bytes of a `T` between places that have at least this alignment.
template <class T, unsigned Align = alignof(T)> GPU_FN void copy_bytes(void* to, const void* from) {
    if constexpr (is_large<T>) {
        struct alignas(Align < 16 ? Align : 16) Piece { unsigned char bytes[16]; };
        constexpr Count pieces = sizeof(T) / 16, rest = sizeof(T) % 16;
#pragma unroll 1
        for (Count k = 0; k < pieces; k++) ((Piece*)to)[k] = ((const Piece*)from)[k];
        if constexpr (rest > 0) ::memcpy((Piece*)to + pieces, (const Piece*)from + pieces, rest);
    } else ::memcpy(to, from, sizeof(T));
}

// The members of a large type. With a copy constructor of its own it is also built in place, where it is returned to.
#define GPU_FOR_LARGE(Self)                                            \
    GPU_FN Self() {}                                                   \
    GPU_FN Self(const Self& other) { copy_bytes<Self>(this, &other); } \
    GPU_FN Self& operator=(const Self& other) { return copy_bytes<Self>(this, &other), *this; }

// Initialises a place with no temporary.
#define GPU_FOR_BUILD(place, ...) ::new ((void*)&place) Plain<decltype(place)>(__VA_ARGS__)

template <class T, Count N> struct LargeItems {
    T values[N];
    GPU_FOR_LARGE(LargeItems)
    template <class... Rest> requires(sizeof...(Rest) + 1 == N)
    GPU_FN LargeItems(const T& first, const Rest&... rest) : values{first, rest...} {}
    GPU_FN operator T*() const { return const_cast<T*>(values); }
};

template <class T, Count N, bool = is_large<T[N]>> struct ItemsOf { using Type = T[N]; };
template <class T, Count N> struct ItemsOf<T, N, true> { using Type = LargeItems<T, N>; };

template <class T, unsigned long long N> struct Array {
    using Item = T;
    typename ItemsOf<T, (N > 0 ? N : 1)>::Type items;
    GPU_FN T& operator[](At<usize> index) const {
        check_index(index, usize(N));
        return const_cast<T&>(items[index.value.raw]);
    }
    GPU_FN Slice<T> operator[](RangeAt range) const { return Slice<T>{(T*)items, usize(N)}[range]; }
};

template <class T> GPU_FN Slice<T> as_slice(Slice<T> slice) { return slice; }
template <class T, unsigned long long N> GPU_FN Slice<T> as_slice(const Array<T, N>& array) {
    return {(T*)array.items, usize(N)};
}

// The views that a kernel gives its body derive from `Slice`.
template <class T> constexpr bool is_slice = requires(T place) { place.data, place.len, as_slice(place); };
// A kernel gives its body a view only if every function that gets it takes it by `receive`.
template <class T> constexpr bool is_view = is_slice<T> && !requires { requires same_type<T, Slice<typename T::Item>>; };

// Picks one overload of `user_deref` and its kin, which the linker defines, with no conversion.
template <class T> struct Exactly {};
template <class T> concept Dereferences = requires(Ref<T> pointer) { user_deref(Exactly<T>(), pointer); };
template <class T> GPU_FN auto target_of(Ref<T> pointer) -> decltype(user_deref(Exactly<T>(), pointer)) { return user_deref(Exactly<T>(), pointer); }

template <class T> struct Ref {
    T* pointer;
    Ref() = default;
    GPU_FN explicit Ref(T* pointer) : pointer(pointer) {}
    // Deref coercion.
    template <class U> requires(!same_type<Ref<U>, T>) GPU_FN Ref(Ref<Ref<U>> outer) : Ref(*outer) {}
    template <class U> requires(!same_type<U, T> && Dereferences<U> && requires(Ref<U> outer, void (*take)(Ref)) { take(target_of(outer)); })
    GPU_FN Ref(Ref<U> outer) : Ref(target_of(outer)) {}
    GPU_FN T& operator*() const { return *pointer; }
    GPU_FN T& operator->() const { return *pointer; }
    GPU_FN decltype(auto) operator[](At<usize> index) const { return (*pointer)[index]; }
    GPU_FN auto operator[](RangeAt range) const { return (*pointer)[range]; }
    // An array with axes.
    template <class U = T> GPU_FN auto& operator[](typename U::Index index) const { return (*pointer)[index]; }
    // A borrowed closure.
    template <class... A> GPU_FN auto operator()(A... arguments) const { return (*pointer)(arguments...); }
};

template <class T> struct Ref<Slice<T>> {
    Slice<T> slice;
    Ref() = default;
    GPU_FN explicit Ref(Slice<T> slice) : slice(slice) {}
    GPU_FN explicit Ref(Slice<T>* row) : slice(*row) {}
    // Unsizing, and deref coercion.
    template <unsigned long long N> GPU_FN Ref(Ref<Array<T, N>> array) : slice(as_slice(*array)) {}
    template <class U> GPU_FN Ref(Ref<Ref<U>> outer) : Ref(*outer) {}
    template <Dereferences U> GPU_FN Ref(Ref<U> outer) : Ref(target_of(outer)) {}
    GPU_FN Slice<T> operator*() const { return slice; }
    GPU_FN T& operator[](At<usize> index) const { return slice[index]; }
    GPU_FN Slice<T> operator[](RangeAt range) const { return slice[range]; }
};

// `&place` and `&mut place`.
template <class P> GPU_FN auto borrow(P&& place) {
    using T = Plain<P>;
    if constexpr (is_slice<T> && !is_view<T>) return Ref<Slice<typename T::Item>>(as_slice(place));
    else return Ref<T>(const_cast<T*>(&place));
}

// The text passes elements, inner loops, edges and calls through hooks, with their numbers in its summary.
// A schedule that steps in has overloads of its own.
struct NoHooks {};
template <int Access, class P> GPU_FN P at(NoHooks, P&& element) { return static_cast<P&&>(element); }
template <int Access, class I> GPU_FN I each_item(NoHooks, I iterator) { return iterator; }
template <int Loop, class I, class... Variables> GPU_FN I inner_loop(NoHooks, I iterator, Variables&...) { return iterator; }
template <int Edge, class P> GPU_FN P edge(NoHooks, P&& operand) { return static_cast<P&&>(operand); }
template <int Call> GPU_FN NoHooks in_call(NoHooks) { return {}; }
GPU_FN constexpr bool is_paused(NoHooks) { return false; }
GPU_FN constexpr bool shares_loop(NoHooks) { return false; }

// Whether a value holds no address, so that it means the same anywhere.
template <class T> constexpr bool is_data = is_primitive<T> || same_type<T, Unit> || requires { requires T::IsData; };
template <class T, Count N> constexpr bool is_data<Array<T, N>> = is_data<T>;

// The place behind any number of references.
template <class P> GPU_FN decltype(auto) peel(P&& place) {
    using T = Plain<P>;
    if constexpr (is_ref<T>) return peel(*place);
    else if constexpr (is_slice<T>) return as_slice(place);
    else return const_cast<T&>(static_cast<const T&>(place));
}

// ---- Comparisons. Other types add overloads of `equal` and `order`, which these operators find.

// The value of `Ordering as i8`, or "no order", as with a NaN.
// As narrow as an `Ordering`, so that a test of one folds to a single comparison.
enum Order : signed char { less = -1, same = 0, greater = 1, unordered = 2 };

template <class T> requires is_primitive<T> GPU_FN bool equal(T a, T b) { return a == b; }
template <class T> requires is_primitive<T> GPU_FN Order order(T a, T b) {
    // Nested conditions would compile to branches, on which a warp diverges.
    Order found = a == a && b == b ? same : unordered;
    if (a < b) found = less;
    if (b < a) found = greater;
    return found;
}
GPU_FN bool equal(Unit, Unit) { return true; }
GPU_FN Order order(Unit, Unit) { return same; }
// rustc takes references off the right operand until it has the type of the left.
template <class A, class B> GPU_FN bool equal(Ref<A> a, Ref<B> b) {
    if constexpr (is_ref<B> && is_primitive<A>) return equal(a, *b);
    else return equal(*a, *b);
}
template <class A, class B> GPU_FN Order order(Ref<A> a, Ref<B> b) {
    if constexpr (is_ref<B> && is_primitive<A>) return order(a, *b);
    else return order(*a, *b);
}

template <class T> concept Sequence = requires(T place) { as_slice(peel(place)); };
template <class T> concept HasAxes = requires { typename T::Index; };

template <Sequence A, Sequence B> requires(!is_ref<A> || !is_ref<B>) GPU_FN bool equal(const A& left, const B& right) {
    auto a = as_slice(peel(left));
    auto b = as_slice(peel(right));
    if (a.len != b.len) return false;
    for (unsigned long long k = 0; k < a.len.raw; k++)
        if (!equal(a.data[k], b.data[k])) return false;
    return true;
}
template <Sequence A, Sequence B> requires(!is_ref<A> || !is_ref<B>) GPU_FN Order order(const A& left, const B& right) {
    auto a = as_slice(peel(left));
    auto b = as_slice(peel(right));
    for (unsigned long long k = 0; k < a.len.raw && k < b.len.raw; k++)
        if (Order first = order(a.data[k], b.data[k])) return first;
    return order(a.len, b.len);
}

template <class A, class B> concept Compound = __is_class(A) && __is_class(B) && !(is_primitive<A> && is_primitive<B>);
template <class A, class B> requires Compound<A, B> GPU_FN bool operator==(const A& a, const B& b) { return equal(a, b); }
template <class A, class B> requires Compound<A, B> GPU_FN bool operator!=(const A& a, const B& b) { return !equal(a, b); }
template <class A, class B> requires Compound<A, B> GPU_FN bool operator<(const A& a, const B& b) { return order(a, b) == less; }
template <class A, class B> requires Compound<A, B> GPU_FN bool operator<=(const A& a, const B& b) { return order(a, b) <= same; }
template <class A, class B> requires Compound<A, B> GPU_FN bool operator>(const A& a, const B& b) { return order(a, b) == greater; }
template <class A, class B> requires Compound<A, B> GPU_FN bool operator>=(const A& a, const B& b) {
    Order first = order(a, b);
    return first == same || first == greater;
}

// ---- `bool` is C++'s own, so only its references need operators.

GPU_FN bool operator!(Ref<bool> a) { return !*a; }
#define GPU_FOR_LOGIC(op)                                                   \
    GPU_FN bool operator op(At<bool> a, At<bool> b) { return a.value op b.value; } \
    GPU_FN void operator op##=(bool& a, Ref<bool> b) { a = a op *b; }
GPU_FOR_LOGIC(&) GPU_FOR_LOGIC(|) GPU_FOR_LOGIC(^)

// ---- The members of a derived type.

#define GPU_FOR_USER_TYPE(Self)          \
    static constexpr bool IsData = true; \
    GPU_FN Self* operator->() const { return const_cast<Self*>(this); }

// A field that device code does not reach.
struct OnHost {};

// A captured struct whose fields are the kernel's own views of its arrays. The linker specialises it.
template <class Whole, class... Fields> struct Apart;
template <class T> constexpr bool is_apart = false;
template <class Whole, class... Fields> constexpr bool is_apart<Apart<Whole, Fields...>> = true;
template <class Whole, class... Fields> GPU_FN Apart<Whole, Plain<Fields>...> apart(Fields&&... fields) { return {fields...}; }

#define GPU_FOR_VIEW_TYPE(Self)          \
    static constexpr bool IsView = true; \
    GPU_FN Self* operator->() const { return const_cast<Self*>(this); }
