// Integer arithmetic that says what to do on overflow. Each operation is defined by its
// `overflowing_` form, and the others follow from that.

template <class T> using Flagged = Tuple2<T, bool>;

template <class T> GPU_FN Option<T> unless_flagged(Flagged<T> result) { return {!result._1, result._0}; }

template <class T> GPU_FN T or_limit(Flagged<T> result, bool low) { return result._1 ? T(low ? T::min_raw : T::max_raw) : result._0; }

template <class T> GPU_FN T or_fail(Flagged<T> result, const char* message, int line) {
    if (result._1) fail(line, message);
    return result._0;
}

template <class T> GPU_FN bool is_negative(T x) { return T::is_signed && x < T(0); }

template <class T> GPU_FN Flagged<T> overflowing_add(T a, T b) { return {T(a.bits() + b.bits()), T::add_overflows(a, b)}; }
template <class T> GPU_FN Flagged<T> overflowing_sub(T a, T b) { return {T(a.bits() - b.bits()), T::sub_overflows(a, b)}; }
template <class T> GPU_FN Flagged<T> overflowing_mul(T a, T b) { return {T(a.bits() * b.bits()), T::mul_overflows(a, b)}; }
template <class T> GPU_FN Flagged<T> overflowing_neg(T a) { return overflowing_sub(T(0), a); }
template <class T> GPU_FN Flagged<T> overflowing_abs(T a) { return is_negative(a) ? overflowing_neg(a) : Flagged<T>{a, false}; }
template <class T> GPU_FN Flagged<T> overflowing_shl(T a, u32 b) { return {T(a.bits() << (b.raw & (T::width - 1))), b.raw >= T::width}; }
template <class T> GPU_FN Flagged<T> overflowing_shr(T a, u32 b) { return {T(a.raw >> (b.raw & (T::width - 1))), b.raw >= T::width}; }

// `b` has the other signedness. Where it changes its value as a `T`, it is off by one wrap.
template <class T, class U> GPU_FN Flagged<T> overflowing_add_mixed(T a, U b) {
    auto sum = overflowing_add(a, T(b.raw));
    return {sum._0, sum._1 != is_negative(cast_signed(b))};
}
template <class T, class U> GPU_FN Flagged<T> overflowing_sub_mixed(T a, U b) {
    auto difference = overflowing_sub(a, T(b.raw));
    return {difference._0, difference._1 != is_negative(cast_signed(b))};
}

template <class T> GPU_FN Flagged<T> overflowing_pow(T base, u32 exponent) {
    Flagged<T> power = {T(1), false};
    for (unsigned bits = exponent.raw; bits != 0; bits >>= 1) {
        if (bits & 1) power = {T(power._0.bits() * base.bits()), power._1 || T::mul_overflows(power._0, base)};
        if (bits > 1) power._1 |= T::mul_overflows(base, base);
        base = T(base.bits() * base.bits());
    }
    return power;
}

template <Integer T> GPU_FN T div_euclid(T a, T b, int line) {
    T quotient = a / At<T>(b, line);
    return is_negative(T(a.raw % b.raw)) ? T(quotient.raw + (is_negative(b) ? 1 : -1)) : quotient;
}
template <Integer T> GPU_FN T rem_euclid(T a, T b, int line) {
    T remainder = a % At<T>(b, line);
    return is_negative(remainder) ? T(remainder.bits() + overflowing_abs(b)._0.bits()) : remainder;
}

// `MIN / -1` wraps to `MIN / 1`, and so does its remainder.
template <class T> GPU_FN T safe_divisor(T a, T b) { return T::div_overflows(a, b) ? T(1) : b; }

template <class T> GPU_FN T wrapping_div(T a, T b, int line) { return a / At<T>(safe_divisor(a, b), line); }
template <class T> GPU_FN T wrapping_rem(T a, T b, int line) { return a % At<T>(safe_divisor(a, b), line); }
template <class T> GPU_FN T wrapping_div_euclid(T a, T b, int line) { return div_euclid(a, safe_divisor(a, b), line); }
template <class T> GPU_FN T wrapping_rem_euclid(T a, T b, int line) { return rem_euclid(a, safe_divisor(a, b), line); }

template <class T> GPU_FN Flagged<T> overflowing_div(T a, T b, int line) { return {wrapping_div(a, b, line), T::div_overflows(a, b)}; }
template <class T> GPU_FN Flagged<T> overflowing_rem(T a, T b, int line) { return {wrapping_rem(a, b, line), T::div_overflows(a, b)}; }
template <class T> GPU_FN Flagged<T> overflowing_div_euclid(T a, T b, int line) { return {wrapping_div_euclid(a, b, line), T::div_overflows(a, b)}; }
template <class T> GPU_FN Flagged<T> overflowing_rem_euclid(T a, T b, int line) { return {wrapping_rem_euclid(a, b, line), T::div_overflows(a, b)}; }

template <class T> GPU_FN bool can_divide(T a, T b) { return b.raw != 0 && !T::div_overflows(a, b); }

template <class T> GPU_FN Option<T> checked_div(T a, T b) { return can_divide(a, b) ? some(T(a.raw / b.raw)) : none<T>(); }
template <class T> GPU_FN Option<T> checked_rem(T a, T b) { return can_divide(a, b) ? some(T(a.raw % b.raw)) : none<T>(); }
template <class T> GPU_FN Option<T> checked_div_euclid(T a, T b) { return can_divide(a, b) ? some(div_euclid(a, b, 0)) : none<T>(); }
template <class T> GPU_FN Option<T> checked_rem_euclid(T a, T b) { return can_divide(a, b) ? some(rem_euclid(a, b, 0)) : none<T>(); }

template <class T> GPU_FN T wrapping_add(T a, T b) { return overflowing_add(a, b)._0; }
template <class T> GPU_FN T wrapping_sub(T a, T b) { return overflowing_sub(a, b)._0; }
template <class T> GPU_FN T wrapping_mul(T a, T b) { return overflowing_mul(a, b)._0; }
template <class T> GPU_FN T wrapping_neg(T a) { return overflowing_neg(a)._0; }
template <class T> GPU_FN T wrapping_abs(T a) { return overflowing_abs(a)._0; }
template <class T> GPU_FN T wrapping_shl(T a, u32 b) { return overflowing_shl(a, b)._0; }
template <class T> GPU_FN T wrapping_shr(T a, u32 b) { return overflowing_shr(a, b)._0; }
template <class T> GPU_FN T wrapping_pow(T a, u32 b) { return overflowing_pow(a, b)._0; }
template <class T> GPU_FN T wrapping_add_mixed(T a, auto b) { return overflowing_add_mixed(a, b)._0; }
template <class T> GPU_FN T wrapping_sub_mixed(T a, auto b) { return overflowing_sub_mixed(a, b)._0; }

template <class T> GPU_FN Option<T> checked_add(T a, T b) { return unless_flagged(overflowing_add(a, b)); }
template <class T> GPU_FN Option<T> checked_sub(T a, T b) { return unless_flagged(overflowing_sub(a, b)); }
template <class T> GPU_FN Option<T> checked_mul(T a, T b) { return unless_flagged(overflowing_mul(a, b)); }
template <class T> GPU_FN Option<T> checked_neg(T a) { return unless_flagged(overflowing_neg(a)); }
template <class T> GPU_FN Option<T> checked_abs(T a) { return unless_flagged(overflowing_abs(a)); }
template <class T> GPU_FN Option<T> checked_shl(T a, u32 b) { return unless_flagged(overflowing_shl(a, b)); }
template <class T> GPU_FN Option<T> checked_shr(T a, u32 b) { return unless_flagged(overflowing_shr(a, b)); }
template <class T> GPU_FN Option<T> checked_pow(T a, u32 b) { return unless_flagged(overflowing_pow(a, b)); }
template <class T> GPU_FN Option<T> checked_add_mixed(T a, auto b) { return unless_flagged(overflowing_add_mixed(a, b)); }
template <class T> GPU_FN Option<T> checked_sub_mixed(T a, auto b) { return unless_flagged(overflowing_sub_mixed(a, b)); }

template <class T> GPU_FN T strict_add(T a, T b, int line) { return or_fail(overflowing_add(a, b), "attempt to add with overflow", line); }
template <class T> GPU_FN T strict_sub(T a, T b, int line) { return or_fail(overflowing_sub(a, b), "attempt to subtract with overflow", line); }
template <class T> GPU_FN T strict_mul(T a, T b, int line) { return or_fail(overflowing_mul(a, b), "attempt to multiply with overflow", line); }
template <class T> GPU_FN T strict_neg(T a, int line) { return or_fail(overflowing_neg(a), "attempt to negate with overflow", line); }
template <class T> GPU_FN T strict_abs(T a, int line) { return or_fail(overflowing_abs(a), "attempt to negate with overflow", line); }
template <class T> GPU_FN T strict_shl(T a, u32 b, int line) { return or_fail(overflowing_shl(a, b), "attempt to shift left with overflow", line); }
template <class T> GPU_FN T strict_shr(T a, u32 b, int line) { return or_fail(overflowing_shr(a, b), "attempt to shift right with overflow", line); }
template <class T> GPU_FN T strict_pow(T a, u32 b, int line) { return or_fail(overflowing_pow(a, b), "attempt to multiply with overflow", line); }
template <class T> GPU_FN T strict_add_mixed(T a, auto b, int line) { return or_fail(overflowing_add_mixed(a, b), "attempt to add with overflow", line); }
template <class T> GPU_FN T strict_sub_mixed(T a, auto b, int line) { return or_fail(overflowing_sub_mixed(a, b), "attempt to subtract with overflow", line); }
template <class T> GPU_FN T strict_div(T a, T b, int line) { return or_fail(overflowing_div(a, b, line), "attempt to divide with overflow", line); }
template <class T> GPU_FN T strict_rem(T a, T b, int line) { return or_fail(overflowing_rem(a, b, line), "attempt to calculate the remainder with overflow", line); }
template <class T> GPU_FN T strict_div_euclid(T a, T b, int line) { return or_fail(overflowing_div_euclid(a, b, line), "attempt to divide with overflow", line); }
template <class T> GPU_FN T strict_rem_euclid(T a, T b, int line) { return or_fail(overflowing_rem_euclid(a, b, line), "attempt to calculate the remainder with overflow", line); }

template <class T> GPU_FN T saturating_add(T a, T b) { return or_limit(overflowing_add(a, b), is_negative(b)); }
template <class T> GPU_FN T saturating_sub(T a, T b) { return or_limit(overflowing_sub(a, b), !is_negative(b)); }
template <class T> GPU_FN T saturating_mul(T a, T b) { return or_limit(overflowing_mul(a, b), is_negative(a) != is_negative(b)); }
template <class T> GPU_FN T saturating_neg(T a) { return or_limit(overflowing_neg(a), false); }
template <class T> GPU_FN T saturating_abs(T a) { return or_limit(overflowing_abs(a), false); }
template <class T> GPU_FN T saturating_pow(T a, u32 b) { return or_limit(overflowing_pow(a, b), is_negative(a) && b.raw % 2 == 1); }
template <class T> GPU_FN T saturating_add_mixed(T a, auto b) { return or_limit(overflowing_add_mixed(a, b), is_negative(b)); }
template <class T> GPU_FN T saturating_sub_mixed(T a, auto b) { return or_limit(overflowing_sub_mixed(a, b), !is_negative(b)); }
template <class T> GPU_FN T saturating_div(T a, T b, int line) { return or_limit(overflowing_div(a, b, line), false); }

template <class T> GPU_FN T unbounded_shl(T a, u32 b) { return b.raw < T::width ? wrapping_shl(a, b) : T(0); }
template <class T> GPU_FN T unbounded_shr(T a, u32 b) { return b.raw < T::width ? wrapping_shr(a, b) : T(is_negative(a) ? -1 : 0); }

template <class T> GPU_FN Flagged<T> carrying_add(T a, T b, bool carry) {
    auto first = overflowing_add(a, b), second = overflowing_add(first._0, T(carry));
    return {second._0, first._1 || second._1};
}
template <class T> GPU_FN Flagged<T> borrowing_sub(T a, T b, bool owed) {
    auto first = overflowing_sub(a, b), second = overflowing_sub(first._0, T(owed));
    return {second._0, first._1 || second._1};
}

// The low and high halves of `a * b + carry + add`, which always fits.
template <class T> GPU_FN Tuple2<T, T> carrying_mul_add(T a, T b, T carry, T add) {
    using Wide = unsigned __int128;
    if constexpr (T::width <= 64) {
        auto whole = typename BitsOf<2 * sizeof(T)>::Type(a.raw) * b.raw + carry.raw + add.raw;
        return {T(whole), T(whole >> T::width)};
    } else {
        Wide a0 = Count(a.raw), a1 = a.raw >> 64, b0 = Count(b.raw), b1 = b.raw >> 64;
        Wide low = a0 * b0 + Count(carry.raw) + Count(add.raw);
        Wide left = a1 * b0 + (low >> 64) + (carry.raw >> 64);
        Wide right = a0 * b1 + Count(left) + (add.raw >> 64);
        return {T(right << 64 | Count(low)), T(a1 * b1 + (left >> 64) + (right >> 64))};
    }
}
template <class T> GPU_FN Tuple2<T, T> carrying_mul(T a, T b, T carry) { return carrying_mul_add(a, b, carry, T(0)); }
