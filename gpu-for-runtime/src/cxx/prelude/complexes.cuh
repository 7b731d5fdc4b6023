// num-complex's `Complex`. Each formula rounds where that crate's does, and treats zeros as it does.

template <class T> struct Complex {
    static constexpr bool is_complex = is_float<T>, IsData = true;
    T re, im;

    GPU_FN Complex* operator->() const { return const_cast<Complex*>(this); }
    GPU_FN T squared() const { return re * re + im * im; }

    friend GPU_FN Complex operator+(At<Complex> a, At<Complex> b) { return {a.value.re + b.value.re, a.value.im + b.value.im}; }
    friend GPU_FN Complex operator-(At<Complex> a, At<Complex> b) { return {a.value.re - b.value.re, a.value.im - b.value.im}; }
    friend GPU_FN Complex operator*(At<Complex> left, At<Complex> right) {
        Complex a = left.value, b = right.value;
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    friend GPU_FN Complex operator/(At<Complex> left, At<Complex> right) {
        Complex a = left.value, b = right.value;
        return Complex{a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im} / b.squared();
    }
    friend GPU_FN Complex operator%(At<Complex> a, At<Complex> b) {
        Complex quotient = a.value / b.value;
        return a.value - b.value * (quotient - quotient % T(1));
    }
    friend GPU_FN Complex operator-(At<Complex> a) { return {-a.value.re, -a.value.im}; }

    friend GPU_FN Complex operator+(At<Complex> a, At<T> b) { return {a.value.re + b.value, a.value.im}; }
    friend GPU_FN Complex operator-(At<Complex> a, At<T> b) { return {a.value.re - b.value, a.value.im}; }
    friend GPU_FN Complex operator*(At<Complex> a, At<T> b) { return {a.value.re * b.value, a.value.im * b.value}; }
    friend GPU_FN Complex operator/(At<Complex> a, At<T> b) { return {a.value.re / b.value, a.value.im / b.value}; }
    friend GPU_FN Complex operator%(At<Complex> a, At<T> b) { return {a.value.re % b.value, a.value.im % b.value}; }

    friend GPU_FN Complex operator+(At<T> a, At<Complex> b) { return b.value + a.value; }
    friend GPU_FN Complex operator-(At<T> a, At<Complex> b) { return Complex{a.value, T(0)} - b.value; }
    friend GPU_FN Complex operator*(At<T> a, At<Complex> b) { return b.value * a.value; }
    friend GPU_FN Complex operator/(At<T> a, At<Complex> b) {
        Complex conjugate = b.value * a.value / b.value.squared();
        return {conjugate.re, T(0) - conjugate.im};
    }
    friend GPU_FN Complex operator%(At<T> a, At<Complex> b) { return Complex{a.value, T(0)} % b.value; }

    GPU_FOR_ASSIGN(Complex, +, At<Complex>) GPU_FOR_ASSIGN(Complex, -, At<Complex>) GPU_FOR_ASSIGN(Complex, *, At<Complex>)
    GPU_FOR_ASSIGN(Complex, /, At<Complex>) GPU_FOR_ASSIGN(Complex, %, At<Complex>)
    GPU_FOR_ASSIGN(Complex, +, At<T>) GPU_FOR_ASSIGN(Complex, -, At<T>) GPU_FOR_ASSIGN(Complex, *, At<T>)
    GPU_FOR_ASSIGN(Complex, /, At<T>) GPU_FOR_ASSIGN(Complex, %, At<T>)
    friend GPU_FN bool equal(Complex a, Complex b) { return equal(a.re, b.re) && equal(a.im, b.im); }
};

template <class T> GPU_FN Complex<T> complex_new(T re, T im) { return {re, im}; }
template <class T> GPU_FN auto complex_of_real(T re) { return complex_new(peel(re), Plain<decltype(peel(re))>(0)); }
template <class C> GPU_FN C complex_i() { return {decltype(C::re)(0), decltype(C::re)(1)}; }
template <class T> GPU_FN Complex<T> complex_cis(T phase) { return {cos(phase), sin(phase)}; }
template <class T> GPU_FN Complex<T> complex_from_polar(T r, T theta) { return r * complex_cis(theta); }
template <class T> GPU_FN T complex_norm(Complex<T> z) { return hypot(z.re, z.im); }
template <class T> GPU_FN T complex_norm_sqr(Complex<T> z) { return z.squared(); }
template <class T> GPU_FN T complex_l1_norm(Complex<T> z) { return abs(z.re) + abs(z.im); }
template <class T> GPU_FN T complex_arg(Complex<T> z) { return atan2(z.im, z.re); }
template <class T> GPU_FN auto complex_to_polar(Complex<T> z) { return tuple2(complex_norm(z), complex_arg(z)); }
template <class T> GPU_FN Complex<T> complex_conj(Complex<T> z) { return {z.re, -z.im}; }
template <class T> GPU_FN Complex<T> complex_inv(Complex<T> z) { return complex_conj(z) / z.squared(); }
template <class T> GPU_FN Complex<T> complex_finv(Complex<T> z) { return complex_conj(z) / complex_norm(z) / complex_norm(z); }
template <class T> GPU_FN Complex<T> complex_fdiv(Complex<T> z, Complex<T> w) { return z * complex_finv(w); }
template <class T> GPU_FN Complex<T> complex_scale(Complex<T> z, T factor) { return z * factor; }
template <class T> GPU_FN Complex<T> complex_unscale(Complex<T> z, T divisor) { return z / divisor; }
template <class T> GPU_FN bool complex_is_nan(Complex<T> z) { return is_nan(z.re) || is_nan(z.im); }
template <class T> GPU_FN bool complex_is_finite(Complex<T> z) { return is_finite(z.re) && is_finite(z.im); }
template <class T> GPU_FN bool complex_is_infinite(Complex<T> z) { return !complex_is_nan(z) && !complex_is_finite(z); }
template <class T> GPU_FN bool complex_is_normal(Complex<T> z) { return is_normal(z.re) && is_normal(z.im); }

template <class C> GPU_FN C complex_sum(auto given, int) {
    return iter_fold(given, C{}, [](C total, auto z) { return total + z; });
}
template <class C> GPU_FN C complex_product(auto given, int) {
    return iter_fold(given, complex_of_real(decltype(C::re)(1)), [](C total, auto z) { return total * z; });
}

template <class T> GPU_FN Complex<T> complex_powu(Complex<T> z, u32 exponent) {
    unsigned bits = exponent.raw;
    if (bits == 0) return {T(1), T(0)};
    for (; bits % 2 == 0; bits /= 2) z *= z;
    Complex<T> product = z;
    while (bits /= 2) {
        z *= z;
        if (bits % 2 == 1) product *= z;
    }
    return product;
}

template <class T> GPU_FN Complex<T> complex_powi(Complex<T> z, i32 exponent) {
    return exponent.raw < 0 ? complex_powu(complex_inv(z), u32(0 - exponent.bits())) : complex_powu(z, u32(exponent.raw));
}

// On the axes the root is exact, and keeps the sign of a zero.
template <class T> GPU_FN Complex<T> complex_sqrt(Complex<T> z) {
    if (z.im == T(0)) return is_sign_positive(z.re) ? Complex<T>{sqrt(z.re), z.im} : Complex<T>{T(0), copysign(sqrt(-z.re), z.im)};
    if (z.re != T(0)) return complex_from_polar(sqrt(complex_norm(z)), complex_arg(z) / T(2));
    T part = sqrt(abs(z.im) / T(2));
    return {part, copysign(part, z.im)};
}

template <class T> GPU_FN Complex<T> complex_exp(Complex<T> z) {
    if (!is_finite(z.re) && !(z.re < T(0)) && z.im == T(0)) return z;
    if (is_infinite(z.re) && !is_finite(z.im)) return z.re < T(0) ? Complex<T>{T(0), T(0)} : Complex<T>{z.re, z.im - z.im};
    return complex_from_polar(exp(z.re), z.im);
}

template <class T> GPU_FN Complex<T> complex_exp2(Complex<T> z) { return complex_from_polar(exp2(z.re), z.im * T(0.6931471805599453)); }
template <class T> GPU_FN Complex<T> complex_ln(Complex<T> z) { return {ln(complex_norm(z)), complex_arg(z)}; }
template <class T> GPU_FN Complex<T> complex_log2(Complex<T> z) { return complex_ln(z) / T(0.6931471805599453); }
template <class T> GPU_FN Complex<T> complex_log10(Complex<T> z) { return complex_ln(z) / T(2.302585092994046); }

template <class T> GPU_FN Complex<T> complex_powf(Complex<T> z, T exponent) {
    if (exponent == T(0)) return {T(1), T(0)};
    return complex_from_polar(powf(complex_norm(z), exponent), complex_arg(z) * exponent);
}

template <class T> GPU_FN Complex<T> complex_powc(Complex<T> z, Complex<T> exponent) {
    if (exponent.re == T(0) && exponent.im == T(0)) return {T(1), T(0)};
    return complex_exp(exponent * complex_ln(z));
}

template <class T> GPU_FN Complex<T> complex_sin(Complex<T> z) { return {sin(z.re) * cosh(z.im), cos(z.re) * sinh(z.im)}; }
template <class T> GPU_FN Complex<T> complex_cos(Complex<T> z) { return {cos(z.re) * cosh(z.im), -sin(z.re) * sinh(z.im)}; }
template <class T> GPU_FN Complex<T> complex_sinh(Complex<T> z) { return {sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)}; }
template <class T> GPU_FN Complex<T> complex_cosh(Complex<T> z) { return {cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)}; }

template <class T> GPU_FN Complex<T> complex_tan(Complex<T> z) {
    z += z;
    return Complex<T>{sin(z.re), sinh(z.im)} / (cos(z.re) + cosh(z.im));
}

template <class T> GPU_FN Complex<T> complex_tanh(Complex<T> z) {
    z += z;
    return Complex<T>{sinh(z.re), sin(z.im)} / (cosh(z.re) + cos(z.im));
}

template <class T> GPU_FN Complex<T> complex_asin(Complex<T> z) {
    Complex<T> one{T(1), T(0)}, i{T(0), T(1)};
    return -i * complex_ln(complex_sqrt(one - z * z) + i * z);
}

template <class T> GPU_FN Complex<T> complex_acos(Complex<T> z) {
    Complex<T> one{T(1), T(0)}, i{T(0), T(1)};
    return -i * complex_ln(i * complex_sqrt(one - z * z) + z);
}

template <class T> GPU_FN Complex<T> complex_atan(Complex<T> z) {
    Complex<T> one{T(1), T(0)}, i{T(0), T(1)};
    if (z == i || z == -i) return {T(0), z.im / abs(z.re)};
    return (complex_ln(one + i * z) - complex_ln(one - i * z)) / ((one + one) * i);
}

template <class T> GPU_FN Complex<T> complex_asinh(Complex<T> z) { return complex_ln(z + complex_sqrt(Complex<T>{T(1), T(0)} + z * z)); }

template <class T> GPU_FN Complex<T> complex_acosh(Complex<T> z) {
    Complex<T> one{T(1), T(0)}, two = one + one;
    return two * complex_ln(complex_sqrt((z + one) / two) + complex_sqrt((z - one) / two));
}

template <class T> GPU_FN Complex<T> complex_atanh(Complex<T> z) {
    Complex<T> one{T(1), T(0)};
    if (z == one || z == -one) return {z.re / abs(z.im), T(0)};
    return (complex_ln(one + z) - complex_ln(one - z)) / (one + one);
}
