// half's `f16` and `bf16`. As there, arithmetic is done in `f32` and rounded to the nearest even.

// `M` is the number of stored mantissa bits.
template <int M> struct Half {
    static constexpr bool is_half = true, IsData = true;
    static constexpr int bias = (1 << (14 - M)) - 1;
    static constexpr unsigned infinity = 0x7fff >> M << M;
    unsigned short bits;

    // Rounds the bits of a wider float that has `Stored` mantissa bits.
    template <int Stored, class W> static GPU_FN Half rounding(W wide) {
        constexpr int width = 8 * sizeof(W), wide_bias = (1 << (width - Stored - 2)) - 1;
        unsigned sign = unsigned(wide >> (width - 16)) & 0x8000;
        W magnitude = wide << 1 >> 1, mantissa = magnitude & ((W(1) << Stored) - 1);
        if (magnitude > W(2 * wide_bias + 1) << Stored)
            return {(unsigned short)(sign | infinity | 1 << (M - 1) | unsigned(mantissa >> (Stored - M)))};
        int exponent = int(magnitude >> Stored);
        if (exponent > 0) mantissa |= W(1) << Stored;
        // The mantissa's leading one adds the last step of the exponent, and a carry adds another.
        int steps = (exponent > 0 ? exponent : 1) - wide_bias + bias - 1;
        int shift = Stored - M + (steps >= 0 ? 0 : -steps < M + 2 ? -steps : M + 2);
        W rounded = (mantissa + (W(1) << (shift - 1)) - 1 + (mantissa >> shift & 1)) >> shift;
        unsigned result = (steps > 0 ? unsigned(steps) << M : 0) + unsigned(rounded);
        return {(unsigned short)(sign | (result < infinity ? result : infinity))};
    }
    static GPU_FN Half of(f32 x) { return rounding<23>(to_bits(x).raw); }

    GPU_FN unsigned magnitude() const { return bits & 0x7fffu; }
    GPU_FN f32 wide() const {
        unsigned word = magnitude() << (23 - M);
        if (magnitude() >= infinity) word |= magnitude() > infinity ? 0x7fc00000u : 0x7f800000u;
        else if (M == 10 && magnitude() >> M == 0) word = to_bits(f32(float(magnitude()) * 0x1p-24f)).raw;
        else word += unsigned(127 - bias) << 23;
        return from_bits(u32((bits & 0x8000u) << 16 | word));
    }

    friend GPU_FN Half operator+(At<Half> a, At<Half> b) { return of(a.value.wide() + b.value.wide()); }
    friend GPU_FN Half operator-(At<Half> a, At<Half> b) { return of(a.value.wide() - b.value.wide()); }
    friend GPU_FN Half operator*(At<Half> a, At<Half> b) { return of(a.value.wide() * b.value.wide()); }
    friend GPU_FN Half operator/(At<Half> a, At<Half> b) { return of(a.value.wide() / b.value.wide()); }
    friend GPU_FN Half operator%(At<Half> a, At<Half> b) { return of(a.value.wide() % b.value.wide()); }
    friend GPU_FN Half operator-(At<Half> a) { return {(unsigned short)(a.value.bits ^ 0x8000)}; }
    GPU_FOR_ASSIGN(Half, +, At<Half>) GPU_FOR_ASSIGN(Half, -, At<Half>) GPU_FOR_ASSIGN(Half, *, At<Half>)
    GPU_FOR_ASSIGN(Half, /, At<Half>) GPU_FOR_ASSIGN(Half, %, At<Half>)
    friend GPU_FN bool equal(Half a, Half b) { return a.wide() == b.wide(); }
    friend GPU_FN Order order(Half a, Half b) { return order(a.wide(), b.wide()); }
};

struct HalfRoute { static constexpr int direct = 0, through_f32 = 1, high_word = 2; };

template <class H, int Route> GPU_FN H half_from_f64(f64 x) {
    if constexpr (Route == HalfRoute::through_f32) return H::of(f32(x.raw));
    Count word = to_bits(x).raw;
    return H::template rounding<52>(Route == HalfRoute::high_word && x == x ? word >> 32 << 32 : word);
}

template <class To, class From> GPU_FN To half_convert(From x) {
    if constexpr (is_float<To>) return To(x.wide().raw);
    else return To::of(f32(x.raw));
}

template <class H> GPU_FN H half_from_f32(f32 x) { return H::of(x); }
template <class H> GPU_FN H half_from_bits(u16 bits) { return {bits.raw}; }
template <class H> GPU_FN f32 half_to_f32(H x) { return x.wide(); }
template <class H> GPU_FN f64 half_to_f64(H x) { return f64(x.wide().raw); }
template <class H> GPU_FN u16 half_to_bits(H x) { return u16(x.bits); }
template <class H> GPU_FN bool half_is_nan(H x) { return x.magnitude() > H::infinity; }
template <class H> GPU_FN bool half_is_infinite(H x) { return x.magnitude() == H::infinity; }
template <class H> GPU_FN bool half_is_finite(H x) { return x.magnitude() < H::infinity; }
template <class H> GPU_FN bool half_is_normal(H x) { return half_is_finite(x) && (x.bits & H::infinity) != 0; }
template <class H> GPU_FN bool half_is_sign_positive(H x) { return x.bits < 0x8000; }
template <class H> GPU_FN bool half_is_sign_negative(H x) { return x.bits >= 0x8000; }
template <class H> GPU_FN H half_copysign(H x, H sign) { return {(unsigned short)(x.magnitude() | (sign.bits & 0x8000))}; }
template <class H> GPU_FN H half_signum(H x) { return half_is_nan(x) ? x : half_copysign(H::of(f32(1)), x); }
template <class H> GPU_FN H half_min(H x, H y) { return half_is_nan(x) || y < x ? y : x; }
template <class H> GPU_FN H half_max(H x, H y) { return half_is_nan(x) || y > x ? y : x; }

template <class H> GPU_FN H half_clamp(H x, H least, H most, int line) {
    if (!(least <= most)) fail(line, "assertion failed: min <= max");
    return x < least ? least : x > most ? most : x;
}

template <class H> GPU_FN Ordering half_total_cmp(H x, auto y) {
    auto rank = [](H it) { return i32(half_is_sign_negative(it) ? -1 - int(it.magnitude()) : int(it.bits)); };
    return {(signed char)order(rank(x), rank(peel(y)))};
}

template <class H> GPU_FN H half_sum(auto given, int line) {
    return H::of(iter_sum<f32>(iter_map(given, [](auto x) { return peel(x).wide(); }), line));
}
template <class H> GPU_FN H half_product(auto given, int line) {
    return H::of(iter_product<f32>(iter_map(given, [](auto x) { return peel(x).wide(); }), line));
}
template <class H, bool IsSum, unsigned short Start> GPU_FN H half_rounded_total(auto given, int) {
    return iter_fold(given, H{Start}, [](H total, auto x) { return IsSum ? total + x : total * x; });
}

template <class H> GPU_FN H half_abs(H x) { return {(unsigned short)x.magnitude()}; }
template <class H> GPU_FN H half_mul_add(H x, H a, H b) { return H::of(mul_add(x.wide(), a.wide(), b.wide())); }
template <class H> GPU_FN H half_powi(H x, i32 n) { return H::of(powi(x.wide(), n)); }
template <class H> GPU_FN H half_floor(H x) { return H::of(floor(x.wide())); }
template <class H> GPU_FN H half_ceil(H x) { return H::of(ceil(x.wide())); }
template <class H> GPU_FN H half_round(H x) { return H::of(round(x.wide())); }
template <class H> GPU_FN H half_trunc(H x) { return H::of(trunc(x.wide())); }
template <class H> GPU_FN H half_fract(H x) { return H::of(fract(x.wide())); }
template <class H> GPU_FN H half_recip(H x) { return H::of(recip(x.wide())); }
template <class H> GPU_FN H half_sqrt(H x) { return H::of(sqrt(x.wide())); }
template <class H> GPU_FN H half_cbrt(H x) { return H::of(cbrt(x.wide())); }
template <class H> GPU_FN H half_exp(H x) { return H::of(exp(x.wide())); }
template <class H> GPU_FN H half_exp2(H x) { return H::of(exp2(x.wide())); }
template <class H> GPU_FN H half_exp_m1(H x) { return H::of(exp_m1(x.wide())); }
template <class H> GPU_FN H half_ln(H x) { return H::of(ln(x.wide())); }
template <class H> GPU_FN H half_ln_1p(H x) { return H::of(ln_1p(x.wide())); }
template <class H> GPU_FN H half_log2(H x) { return H::of(log2(x.wide())); }
template <class H> GPU_FN H half_log10(H x) { return H::of(log10(x.wide())); }
template <class H> GPU_FN H half_sin(H x) { return H::of(sin(x.wide())); }
template <class H> GPU_FN H half_cos(H x) { return H::of(cos(x.wide())); }
template <class H> GPU_FN H half_tan(H x) { return H::of(tan(x.wide())); }
template <class H> GPU_FN H half_asin(H x) { return H::of(asin(x.wide())); }
template <class H> GPU_FN H half_acos(H x) { return H::of(acos(x.wide())); }
template <class H> GPU_FN H half_atan(H x) { return H::of(atan(x.wide())); }
template <class H> GPU_FN H half_sinh(H x) { return H::of(sinh(x.wide())); }
template <class H> GPU_FN H half_cosh(H x) { return H::of(cosh(x.wide())); }
template <class H> GPU_FN H half_tanh(H x) { return H::of(tanh(x.wide())); }
template <class H> GPU_FN H half_powf(H x, H y) { return H::of(powf(x.wide(), y.wide())); }
template <class H> GPU_FN H half_hypot(H x, H y) { return H::of(hypot(x.wide(), y.wide())); }
template <class H> GPU_FN H half_atan2(H x, H y) { return H::of(atan2(x.wide(), y.wide())); }
