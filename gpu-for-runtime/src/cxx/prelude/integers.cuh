// The other arithmetic methods of integers.

template <Integer T> GPU_FN T abs(T x, int line) { return is_negative(x) ? -At<T>(x, line) : x; }
template <class T> GPU_FN auto unsigned_abs(T x) { return cast_unsigned(wrapping_abs(x)); }
template <class T> GPU_FN auto abs_diff(T a, T b) { return cast_unsigned(a < b ? wrapping_sub(b, a) : wrapping_sub(a, b)); }
template <class T> GPU_FN bool is_positive(T x) { return x.raw > 0; }
template <Integer T> GPU_FN T signum(T x) { return T(is_negative(x) ? -1 : x.raw != 0); }

template <class T> GPU_FN auto checked_signed_diff(T a, T b) {
    auto difference = cast_signed(wrapping_sub(a, b));
    return Option<decltype(difference)>{(a < b) == is_negative(difference), difference};
}

template <class T> GPU_FN T pow(T base, u32 exponent, int line) {
    return checks_overflow ? strict_pow(base, exponent, line) : wrapping_pow(base, exponent);
}

// Rounds towards zero.
template <Integer T> GPU_FN T midpoint(T a, T b) {
    T rounded_down(((a.raw ^ b.raw) >> 1) + (a.raw & b.raw));
    return is_negative(rounded_down) ? T(rounded_down.raw + ((a.raw ^ b.raw) & 1)) : rounded_down;
}

template <class T> GPU_FN T div_ceil(T a, T b, int line) {
    T quotient = a / At<T>(b, line);
    return T(quotient.raw + (a.raw % b.raw != 0));
}

template <class T> GPU_FN bool is_multiple_of(T a, T b) { return b.raw == 0 ? a.raw == 0 : a.raw % b.raw == 0; }

template <class T> GPU_FN T next_multiple_of(T a, T b, int line) {
    T remainder = a % At<T>(b, line);
    return remainder.raw == 0 ? a : a + At<T>(wrapping_sub(b, remainder), line);
}
template <class T> GPU_FN Option<T> checked_next_multiple_of(T a, T b) {
    if (b.raw == 0) return {};
    T remainder(a.raw % b.raw);
    return remainder.raw == 0 ? some(a) : checked_add(a, wrapping_sub(b, remainder));
}

template <class T> GPU_FN bool is_power_of_two(T x) { return count_ones(x).raw == 1; }

template <class T> GPU_FN T below_next_power_of_two(T x) { return x.raw <= 1 ? T(0) : T(T::max_raw >> leading_zeros(T(x.raw - 1)).raw); }
template <class T> GPU_FN T next_power_of_two(T x, int line) { return below_next_power_of_two(x) + At<T>(T(1), line); }
template <class T> GPU_FN Option<T> checked_next_power_of_two(T x) { return checked_add(below_next_power_of_two(x), T(1)); }

template <class T> GPU_FN Option<u32> checked_ilog2(T x) { return {x.raw > 0, u32(T::width - 1 - leading_zeros(x).raw)}; }
template <class T> GPU_FN Option<u32> checked_ilog(T x, T base) {
    if (x.raw <= 0 || base.raw < 2) return {};
    unsigned exponent = 0;
    for (T power(1), most(x.raw / base.raw); power <= most; power = wrapping_mul(power, base)) exponent++;
    return some(u32(exponent));
}
template <class T> GPU_FN Option<u32> checked_ilog10(T x) { return checked_ilog(x, T(10)); }

GPU_FN u32 logarithm_or_fail(Option<u32> exponent, int line) {
    if (!exponent.tag) fail(line, "argument of integer logarithm must be positive");
    return exponent._0;
}
template <class T> GPU_FN u32 ilog2(T x, int line) { return logarithm_or_fail(checked_ilog2(x), line); }
template <class T> GPU_FN u32 ilog10(T x, int line) { return logarithm_or_fail(checked_ilog10(x), line); }
template <class T> GPU_FN u32 ilog(T x, T base, int line) {
    if (base.raw < 2) fail(line, "base of integer logarithm must be at least 2");
    return logarithm_or_fail(checked_ilog(x, base), line);
}

// Finds one bit of the root at a time, from the top.
template <class T> GPU_FN Option<T> checked_isqrt(T x) {
    if (x.raw <= 0) return {x.raw == 0, x};
    typename T::Bits rest = x.bits(), root = 0;
    for (auto bit = decltype(root)(1) << (checked_ilog2(x)._0.raw & ~1u); bit != 0; bit >>= 2) {
        bool fits = rest >= root + bit;
        if (fits) rest -= root + bit;
        root = (root >> 1) + (fits ? bit : 0);
    }
    return some(T(root));
}
template <class T> GPU_FN T isqrt(T x, int line) {
    if (is_negative(x)) fail(line, "argument of integer square root cannot be negative");
    return checked_isqrt(x)._0;
}
