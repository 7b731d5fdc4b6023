// What applies to values of any type: comparisons, conversions and moves. Also `bool` and `Ordering`.

template <class T> GPU_FN T identity(T value) { return value; }

template <class T> GPU_FN Unit drop(T) { return {}; }

// A function that returns a value which the host computed.
template <class T> GPU_FN auto from_host(T value) {
    return [=] { return value; };
}

// `x.clone()` follows one reference, unless that leads to a slice.
template <class T> GPU_FN auto clone(T value) {
    if constexpr (!is_ref<T>) return value;
    else if constexpr (is_slice<Plain<decltype(*value)>>) return value;
    else return *value;
}

template <class T> GPU_FN Unit exchange(T& a, T& b) {
    T first = a;
    a = b;
    b = first;
    return {};
}

template <class T> GPU_FN Unit mem_swap(Ref<T> a, Ref<T> b) { return exchange(*a, *b); }

template <class T> GPU_FN T mem_replace(Ref<T> place, Plain<T> value) {
    exchange(*place, value);
    return value;
}

template <class T> GPU_FN auto mem_take(T fresh) {
    return [=](Ref<T> place) { return mem_replace(place, fresh); };
}

GPU_FN bool eq(auto&& a, auto b) { return peel(a) == peel(b); }
GPU_FN bool ne(auto&& a, auto b) { return peel(a) != peel(b); }
GPU_FN bool lt(auto&& a, auto b) { return peel(a) < peel(b); }
GPU_FN bool le(auto&& a, auto b) { return peel(a) <= peel(b); }
GPU_FN bool gt(auto&& a, auto b) { return peel(a) > peel(b); }
GPU_FN bool ge(auto&& a, auto b) { return peel(a) >= peel(b); }

GPU_FN Ordering cmp(auto&& a, auto b) { return {(signed char)order(peel(a), peel(b))}; }

GPU_FN Option<Ordering> partial_cmp(auto&& a, auto b) {
    Order found = order(peel(a), peel(b));
    return {found != unordered, {(signed char)(found == unordered ? same : found)}};
}

template <class T> requires(!is_float<T>) GPU_FN T min(T a, Plain<T> b) { return b < a ? b : a; }
template <class T> requires(!is_float<T>) GPU_FN T max(T a, Plain<T> b) { return b < a ? a : b; }

template <class T> GPU_FN T min_by(T a, Plain<T> b, auto&& compare) { return Ordering(compare(borrow(a), borrow(b))).tag > 0 ? b : a; }
template <class T> GPU_FN T max_by(T a, Plain<T> b, auto&& compare) { return Ordering(compare(borrow(a), borrow(b))).tag > 0 ? a : b; }

template <class T> GPU_FN T min_by_key(T a, Plain<T> b, auto key) {
    auto second = key(borrow(b));
    return second < key(borrow(a)) ? b : a;
}
template <class T> GPU_FN T max_by_key(T a, Plain<T> b, auto key) {
    auto second = key(borrow(b));
    return second < key(borrow(a)) ? a : b;
}

template <class T> [[noreturn]] GPU_FN void fail_to_clamp(T low, T high, int line) {
    if constexpr (same_type<T, f32>) fail(line, "min > max, or either was NaN. min = {f32}, max = {f32}", to_bits(low).raw, to_bits(high).raw);
    else if constexpr (same_type<T, f64>) fail(line, "min > max, or either was NaN. min = {f64}, max = {f64}", to_bits(low).raw, to_bits(high).raw);
    else if constexpr (is_int<T>) {
        // A report holds 64 bits of each value.
        if constexpr (T::is_signed) {
            if (T((long long)low.raw) == low && T((long long)high.raw) == high)
                fail(line, "min > max. min = {i}, max = {i}", (long long)low.raw, (long long)high.raw);
        } else if (T(Count(low.raw)) == low) fail(line, "min > max. min = {}, max = {}", Count(low.raw), Count(high.raw));
        fail(line, "min > max");
    } else if constexpr (same_type<T, Char>) fail(line, "min > max");
    else fail(line, "assertion failed: min <= max");
}

template <class T> GPU_FN T clamp(T x, Plain<T> low, Plain<T> high, int line) {
    if (!(low <= high)) fail_to_clamp(low, high, line);
    return x < low ? low : x > high ? high : x;
}

GPU_FN bool is_eq(Ordering x) { return x.tag == 0; }
GPU_FN bool is_ne(Ordering x) { return x.tag != 0; }
GPU_FN bool is_lt(Ordering x) { return x.tag < 0; }
GPU_FN bool is_le(Ordering x) { return x.tag <= 0; }
GPU_FN bool is_gt(Ordering x) { return x.tag > 0; }
GPU_FN bool is_ge(Ordering x) { return x.tag >= 0; }
GPU_FN Ordering reverse(Ordering x) { return {(signed char)-x.tag}; }
GPU_FN Ordering then(Ordering x, Ordering next) { return x.tag != 0 ? x : next; }
GPU_FN Ordering then_with(Ordering x, auto next) { return x.tag != 0 ? x : Ordering(next()); }

GPU_FN auto bool_then(bool x, auto make) { return x ? some(make()) : none<decltype(make())>(); }
template <class T> GPU_FN Option<T> bool_then_some(bool x, T value) { return {x, value}; }

// The errors of `TryFrom`. They hold nothing.
template <int Kind> struct ConversionError {
    static GPU_FN const char* debug() {
        return Kind == 0 ? "TryFromIntError(())" : Kind == 1 ? "TryFromSliceError(())" : Kind == 2 ? "CharTryFromError(())" : "TryFromCharError(())";
    }
    friend GPU_FN bool equal(ConversionError, ConversionError) { return true; }
    friend GPU_FN Order order(ConversionError, ConversionError) { return same; }
};
using TryFromIntError = ConversionError<0>;
using TryFromSliceError = ConversionError<1>;
using CharTryFromError = ConversionError<2>;
using TryFromCharError = ConversionError<3>;
using Infallible = ConversionError<4>;

// Every `From` that std has between types of the device.
template <class To, class From> GPU_FN To convert(From x) {
    if constexpr (same_type<To, From>) return x;
    else if constexpr (is_primitive<To>) return cast<To>(x);
    else if constexpr (same_type<To, Option<From>>) return {true, x};
    else if constexpr (is_ref<From>) return {x.pointer->tag, borrow(x.pointer->_0)};
    else {
        // An array and a tuple of the same items lie alike in memory.
        static_assert(sizeof(To) == sizeof(From));
        To regrouped;
        memcpy(&regrouped, &x, sizeof(To));
        return regrouped;
    }
}

GPU_FN Option<Char> from_u32(u32 code) { return {code.raw < 0xD800 || (code.raw > 0xDFFF && code.raw <= 0x10FFFF), Char{code.raw}}; }

template <class To, class Error, class From> GPU_FN Result<To, Error> try_convert(From x) {
    if constexpr (same_type<Error, Infallible>) return {false, {convert<To>(x)}};
    else if constexpr (same_type<To, Char>) return {!from_u32(x).tag, {Char{x.raw}}};
    else if constexpr (same_type<To, bool>) return {x.bits() > 1, {x.raw != 0}};
    else if constexpr (same_type<From, Char>) return {Count(To(x.raw).raw) != x.raw, {To(x.raw)}};
    else if constexpr (is_int<To>) return {From(To(x.raw).raw) != x || (To(x.raw) < To(0)) != (x < From(0)), {To(x.raw)}};
    else {
        using Whole = Plain<decltype(peel(To()))>;
        if (len_of(x) != len_of(Whole())) return {true};
        Whole& whole = *reinterpret_cast<Whole*>(elements_of(x).data);
        if constexpr (is_ref<To>) return {false, {To(&whole)}};
        else return {false, {len_of(x).raw > 0 ? whole : Whole()}};
    }
}
