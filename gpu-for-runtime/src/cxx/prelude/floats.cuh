// The methods of floats. Those that Rust builds from others are built here in the same way, so that
// both sides round alike.

template <class T> concept Real = is_float<T>;

GPU_FN f32 floor(f32 x) { return f32(::floorf(x.raw)); }
GPU_FN f64 floor(f64 x) { return f64(::floor(x.raw)); }
GPU_FN f32 ceil(f32 x) { return f32(::ceilf(x.raw)); }
GPU_FN f64 ceil(f64 x) { return f64(::ceil(x.raw)); }
GPU_FN f32 round(f32 x) { return f32(::roundf(x.raw)); }
GPU_FN f64 round(f64 x) { return f64(::round(x.raw)); }
GPU_FN f32 round_ties_even(f32 x) { return f32(::rintf(x.raw)); }
GPU_FN f64 round_ties_even(f64 x) { return f64(::rint(x.raw)); }
GPU_FN f32 trunc(f32 x) { return f32(::truncf(x.raw)); }
GPU_FN f64 trunc(f64 x) { return f64(::trunc(x.raw)); }
GPU_FN f32 abs(f32 x) { return f32(::fabsf(x.raw)); }
GPU_FN f64 abs(f64 x) { return f64(::fabs(x.raw)); }
GPU_FN f32 sqrt(f32 x) { return f32(::sqrtf(x.raw)); }
GPU_FN f64 sqrt(f64 x) { return f64(::sqrt(x.raw)); }
GPU_FN f32 rsqrt(f32 x) { return f32(::rsqrtf(x.raw)); }
GPU_FN f64 rsqrt(f64 x) { return f64(::rsqrt(x.raw)); }
GPU_FN f32 cbrt(f32 x) { return f32(::cbrtf(x.raw)); }
GPU_FN f64 cbrt(f64 x) { return f64(::cbrt(x.raw)); }
GPU_FN f32 exp(f32 x) { return f32(::expf(x.raw)); }
GPU_FN f64 exp(f64 x) { return f64(::exp(x.raw)); }
GPU_FN f32 exp2(f32 x) { return f32(::exp2f(x.raw)); }
GPU_FN f64 exp2(f64 x) { return f64(::exp2(x.raw)); }
GPU_FN f32 exp_m1(f32 x) { return f32(::expm1f(x.raw)); }
GPU_FN f64 exp_m1(f64 x) { return f64(::expm1(x.raw)); }
GPU_FN f32 ln(f32 x) { return f32(::logf(x.raw)); }
GPU_FN f64 ln(f64 x) { return f64(::log(x.raw)); }
GPU_FN f32 ln_1p(f32 x) { return f32(::log1pf(x.raw)); }
GPU_FN f64 ln_1p(f64 x) { return f64(::log1p(x.raw)); }
GPU_FN f32 log2(f32 x) { return f32(::log2f(x.raw)); }
GPU_FN f64 log2(f64 x) { return f64(::log2(x.raw)); }
GPU_FN f32 log10(f32 x) { return f32(::log10f(x.raw)); }
GPU_FN f64 log10(f64 x) { return f64(::log10(x.raw)); }
GPU_FN f32 sin(f32 x) { return f32(::sinf(x.raw)); }
GPU_FN f64 sin(f64 x) { return f64(::sin(x.raw)); }
GPU_FN f32 cos(f32 x) { return f32(::cosf(x.raw)); }
GPU_FN f64 cos(f64 x) { return f64(::cos(x.raw)); }
GPU_FN f32 tan(f32 x) { return f32(::tanf(x.raw)); }
GPU_FN f64 tan(f64 x) { return f64(::tan(x.raw)); }
GPU_FN f32 asin(f32 x) { return f32(::asinf(x.raw)); }
GPU_FN f64 asin(f64 x) { return f64(::asin(x.raw)); }
GPU_FN f32 acos(f32 x) { return f32(::acosf(x.raw)); }
GPU_FN f64 acos(f64 x) { return f64(::acos(x.raw)); }
GPU_FN f32 atan(f32 x) { return f32(::atanf(x.raw)); }
GPU_FN f64 atan(f64 x) { return f64(::atan(x.raw)); }
GPU_FN f32 sinh(f32 x) { return f32(::sinhf(x.raw)); }
GPU_FN f64 sinh(f64 x) { return f64(::sinh(x.raw)); }
GPU_FN f32 cosh(f32 x) { return f32(::coshf(x.raw)); }
GPU_FN f64 cosh(f64 x) { return f64(::cosh(x.raw)); }
GPU_FN f32 tanh(f32 x) { return f32(::tanhf(x.raw)); }
GPU_FN f64 tanh(f64 x) { return f64(::tanh(x.raw)); }
GPU_FN f32 erf(f32 x) { return f32(::erff(x.raw)); }
GPU_FN f64 erf(f64 x) { return f64(::erf(x.raw)); }
GPU_FN f32 erfc(f32 x) { return f32(::erfcf(x.raw)); }
GPU_FN f64 erfc(f64 x) { return f64(::erfc(x.raw)); }

GPU_FN f32 copysign(f32 x, f32 y) { return f32(::copysignf(x.raw, y.raw)); }
GPU_FN f64 copysign(f64 x, f64 y) { return f64(::copysign(x.raw, y.raw)); }
GPU_FN f32 powf(f32 x, f32 y) { return f32(::powf(x.raw, y.raw)); }
GPU_FN f64 powf(f64 x, f64 y) { return f64(::pow(x.raw, y.raw)); }
GPU_FN f32 hypot(f32 x, f32 y) { return f32(::hypotf(x.raw, y.raw)); }
GPU_FN f64 hypot(f64 x, f64 y) { return f64(::hypot(x.raw, y.raw)); }
GPU_FN f32 atan2(f32 x, f32 y) { return f32(::atan2f(x.raw, y.raw)); }
GPU_FN f64 atan2(f64 x, f64 y) { return f64(::atan2(x.raw, y.raw)); }
GPU_FN f32 min(f32 x, f32 y) { return f32(::fminf(x.raw, y.raw)); }
GPU_FN f64 min(f64 x, f64 y) { return f64(::fmin(x.raw, y.raw)); }
GPU_FN f32 max(f32 x, f32 y) { return f32(::fmaxf(x.raw, y.raw)); }
GPU_FN f64 max(f64 x, f64 y) { return f64(::fmax(x.raw, y.raw)); }

GPU_FN f32 mul_add(f32 x, f32 a, f32 b) { return f32(::fmaf(x.raw, a.raw, b.raw)); }
GPU_FN f64 mul_add(f64 x, f64 a, f64 b) { return f64(::fma(x.raw, a.raw, b.raw)); }

GPU_FN Tuple2<f32, f32> sin_cos(f32 x) {
    float sine, cosine;
    ::sincosf(x.raw, &sine, &cosine);
    return {f32(sine), f32(cosine)};
}
GPU_FN Tuple2<f64, f64> sin_cos(f64 x) {
    double sine, cosine;
    ::sincos(x.raw, &sine, &cosine);
    return {f64(sine), f64(cosine)};
}

template <class T> GPU_FN T infinity_of() { return T(from_bits(u32(0x7F800000)).raw); }

template <class T> GPU_FN T least_normal() { return T(2.2250738585072014e-308, 1.17549435e-38f); }

template <class T> GPU_FN bool is_nan(T x) { return x != x; }
template <class T> GPU_FN bool is_infinite(T x) { return abs(x) == infinity_of<T>(); }
template <class T> GPU_FN bool is_finite(T x) { return abs(x) < infinity_of<T>(); }
template <class T> GPU_FN bool is_normal(T x) { return is_finite(x) && abs(x) >= least_normal<T>(); }
template <class T> GPU_FN bool is_subnormal(T x) { return to_bits(x).raw << 1 != 0 && abs(x) < least_normal<T>(); }
template <class T> GPU_FN bool is_sign_negative(T x) { return cast_signed(to_bits(x)).raw < 0; }
template <class T> GPU_FN bool is_sign_positive(T x) { return !is_sign_negative(x); }

template <Real T> GPU_FN T signum(T x) { return x != x ? x : copysign(T(1), x); }
template <class T> GPU_FN T fract(T x) { return x - trunc(x); }
template <class T> GPU_FN T recip(T x) { return T(1) / x; }
template <class T> GPU_FN T to_degrees(T x) { return x * T(57.29577951308232, 57.29578f); }
template <class T> GPU_FN T to_radians(T x) { return x * T(0.017453292519943295, 0.017453292f); }
template <class T> GPU_FN T log(T x, T base) { return ln(x) / ln(base); }

template <class T> GPU_FN T asinh(T x) {
    T size = abs(x), inverse = T(1) / size;
    return copysign(ln_1p(size + size / (hypot(T(1), inverse) + inverse)), x);
}
// Below 1, a square root or the logarithm gives the NaN.
template <class T> GPU_FN T acosh(T x) { return ln(x + sqrt(x - T(1)) * sqrt(x + T(1))); }
template <class T> GPU_FN T atanh(T x) { return T(0.5) * ln_1p(T(2) * x / (T(1) - x)); }

// The order of products that the host's compiler uses. CUDA's `pow` would round differently.
template <class T> GPU_FN T powi(T base, i32 exponent) {
    T power(1);
    for (unsigned bits = exponent.raw < 0 ? -exponent.bits() : exponent.bits(); bits != 0; bits >>= 1) {
        if (bits & 1) power *= base;
        base *= base;
    }
    return exponent.raw < 0 ? T(1) / power : power;
}

template <Real T> GPU_FN T div_euclid(T a, T b) {
    T quotient = trunc(a / b);
    return a % b < T(0) ? (b > T(0) ? quotient - T(1) : quotient + T(1)) : quotient;
}
template <Real T> GPU_FN T rem_euclid(T a, T b) {
    T remainder = a % b;
    return remainder < T(0) ? remainder + abs(b) : remainder;
}

GPU_FN f32 midpoint(f32 a, f32 b) { return f32((double(a.raw) + double(b.raw)) / 2); }
GPU_FN f64 midpoint(f64 a, f64 b) {
    f64 half_of_max(8.988465674311579e307), two(2);
    return abs(a) <= half_of_max && abs(b) <= half_of_max ? (a + b) / two : a / two + b / two;
}

template <class T> GPU_FN T next_up(T x) {
    using Bits = decltype(to_bits(x));
    if (x != x || x == infinity_of<T>()) return x;
    if (to_bits(x).raw << 1 == 0) return from_bits(Bits(1));
    return from_bits(Bits(is_sign_negative(x) ? to_bits(x).raw - 1 : to_bits(x).raw + 1));
}
template <class T> GPU_FN T next_down(T x) { return -next_up(-x); }

// Flipping the other bits of a negative number puts all floats in the order of signed integers.
template <class T> GPU_FN auto total_rank(T x) {
    auto bits = cast_signed(to_bits(x));
    return decltype(bits)(bits.raw ^ (bits.raw >> (8 * sizeof(T) - 1) & bits.max_raw));
}
template <class T> GPU_FN Ordering total_cmp(T a, auto b) { return cmp(total_rank(a), total_rank(peel(b))); }
