// Rust's `as`.

// Rounds a number that fits in 128 bits towards zero. Every step is exact. The built-in conversion crashes
// NVRTC 12.0 to 13.5 if its operand folds to NaN, even where it is never reached.
template <class R> GPU_FN auto truncate_wide(R x) {
    R size = x < 0 ? -x : x;
    Count high = Count(size * R(0x1p-64)), low = Count(size - R(high) * R(0x1p64));
    auto bits = (unsigned __int128)high << 64 | low;
    return x < 0 ? 0 - bits : bits;
}

// Rust saturates and sends NaN to zero. C++ leaves both undefined, and the hardware wraps narrow
// types and turns some NaNs into the sign bit.
template <class To, class R> GPU_FN To saturate(R x) {
    constexpr R half_of_limit = R(typename To::Bits(1) << (To::width - 1 - To::is_signed));
    if (x != x) return To(0);
    if (x * R(0.5) >= half_of_limit) return To(To::max_raw);
    if (x <= R(To::min_raw)) return To(To::min_raw);
    if constexpr (To::width == 128) return To(truncate_wide(x));
    else return To(x);
}

template <class To, class From> GPU_FN To cast(From x) {
    if constexpr (same_type<To, From>) return x;
    else if constexpr (same_type<From, bool>) return To(x ? 1 : 0);
    else if constexpr (same_type<To, Char>) return Char{x.raw};
    else if constexpr (is_float<From> && is_int<To>) return saturate<To>(x.raw);
    else if constexpr (is_primitive<From>) return To(x.raw);
    else if constexpr (is_primitive<To>) return To(x.discriminant().raw);
    else return To(x);
}

// A literal with no suffix takes the type that it is cast to, where it can have that type.
template <class To, class N> GPU_FN auto int_literal_for(N number) {
    if constexpr (is_int<To>) return To(number);
    else if constexpr (same_type<To, Char>) return u8(number);
    else return i32(number);
}

template <class To> GPU_FN auto float_literal_for(double wide, float narrow) {
    if constexpr (is_float<To>) return To(wide, narrow);
    else return f64(wide);
}

// C++ has no 128-bit literals.
GPU_FN constexpr unsigned __int128 wide_literal(unsigned long long high, unsigned long long low) {
    return (unsigned __int128)high << 64 | low;
}

// C++ turns `bool & bool` into an `int`, which no Rust value ever is.
template <class T> GPU_FN auto unpromote(T value) {
    if constexpr (same_type<T, int>) return bool(value);
    else return value;
}
