// The operations that lose no update, and a running total under one of them.

enum class Accumulation { Add, Sub, Mul, And, Or, Xor, Min, Max, WrappingAdd, WrappingSub, WrappingMul, Custom };

namespace schedule {

using Op = Accumulation;

// The operator that gives the same bits as a `wrapping_` method.
template <Op How> constexpr Op operator_of =
    How == Op::WrappingAdd ? Op::Add : How == Op::WrappingSub ? Op::Sub : How == Op::WrappingMul ? Op::Mul : How;

// `a How b`, wrapping.
template <Op Given, class T> GPU_FN T apply(T a, T b) {
    constexpr Op How = operator_of<Given>;
    if constexpr (is_float<T>) {
        if constexpr (How == Op::Min) return T(::fmin(a.raw, b.raw));
        else if constexpr (How == Op::Max) return T(::fmax(a.raw, b.raw));
        else return T(How == Op::Add ? a.raw + b.raw : How == Op::Sub ? a.raw - b.raw : a.raw * b.raw);
    } else if constexpr (How == Op::Min) {
        return b < a ? b : a;
    } else if constexpr (How == Op::Max) {
        return b < a ? a : b;
    } else if constexpr (How == Op::And) {
        return T(a & b);
    } else if constexpr (How == Op::Or) {
        return T(a | b);
    } else if constexpr (How == Op::Xor) {
        return T(a ^ b);
    } else {
        return T(How == Op::Add ? a.bits() + b.bits() : How == Op::Sub ? a.bits() - b.bits() : a.bits() * b.bits());
    }
}

// The operand that changes nothing. For floats that is -0 in a sum, and NaN in a minimum or maximum.
template <Op How, class T> GPU_FN T neutral() {
    if constexpr (is_float<T>) return T(How == Op::Add ? -0.0f : How == Op::Mul ? 1.0f : __uint_as_float(0x7fc00000));
    else if constexpr (same_type<T, bool>) return How == Op::And || How == Op::Min;
    else if constexpr (same_type<T, Char>) return Char{How == Op::Min ? 0x10FFFFu : 0u};
    else if constexpr (How == Op::Min) return T(T::max_raw);
    else if constexpr (How == Op::Max) return T(T::min_raw);
    else return T(How == Op::And ? -1 : operator_of<How> == Op::Mul ? 1 : 0);
}

// A way to fold values: `of` wraps one as an item, `join` joins two items, and `none` is the empty one.
template <class T, Op How> struct Wrapping {
    using Item = T;
    static constexpr bool commutes = true, exact = !is_float<T> || How == Op::Min || How == Op::Max;
    GPU_FN T none() const { return neutral<How, T>(); }
    GPU_FN T of(T value) const { return value; }
    GPU_FN T value(T item) const { return item; }
    GPU_FN T join(T a, T b) const { return schedule::apply<How>(a, b); }
};

// The same for the user's combine, which has no neutral operand that may be used twice.
template <class V, class Combine> struct InOrder {
    struct Item {
        V value;
        bool present;
    };
    static constexpr bool commutes = false, exact = false;
    Combine combine;
    GPU_FN Item none() const { return {}; }
    GPU_FN Item of(const V& value) const { return {value, true}; }
    GPU_FN V value(const Item& item) const { return item.value; }
    GPU_FN Item join(const Item& a, const Item& b) const {
        Item sum = b;
        if (a.present && b.present) sum.value = combine(a.value, b.value);
        else if (a.present) sum = a;
        return sum;
    }
};

template <class V, class Combine> GPU_FN InOrder<V, Combine> in_order(Combine combine) { return {combine}; }

// A running total. Integers wrap, so that no order of the operands can overflow. Where overflow is
// checked, a rough copy in floating point shows whether the true total left the type: if it did,
// the two differ by the type's whole range or more. The layout is that of tally.rs.
template <class T, Op How> struct alignas(16) Tally {
    static constexpr bool watched = checks_overflow && is_int<T> && (How == Op::Add || How == Op::Mul);
    T value = neutral<How, T>();
    alignas(16) double estimate = How == Op::Mul;
    int line = 0, subtracting_line = 0;

    template <Op Now> GPU_FN void take(T operand, int at) {
        value = schedule::apply<Now>(value, operand);
        if constexpr (watched) {
            estimate = schedule::apply<Now>(f64(estimate), f64(operand.raw)).raw;
            (Now == Op::Sub ? subtracting_line : line) = at;
        }
    }

    GPU_FN void merge(const Tally& other) {
        value = schedule::apply<How>(value, other.value);
        if constexpr (watched) {
            estimate = schedule::apply<How>(f64(estimate), f64(other.estimate)).raw;
            line = ::max(line, other.line), subtracting_line = ::max(subtracting_line, other.subtracting_line);
        }
    }

    // An estimate of NaN is an infinite product times zero, which fits.
    GPU_FN bool overflowed() const {
        if constexpr (watched) return ::fabs(estimate - double(value.raw)) > double(typename T::Bits(1) << (T::width - 1));
        else return false;
    }
};

template <class T, Op How> struct Tallies {
    using Item = Tally<T, How>;
    static constexpr bool commutes = true;
    GPU_FN Item none() const { return {}; }
    GPU_FN Item join(Item a, const Item& b) const { return a.merge(b), a; }
};

}  // namespace schedule
