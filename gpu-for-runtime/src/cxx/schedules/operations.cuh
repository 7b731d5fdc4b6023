// The operations that lose no update, and a running total under one of them.

enum class Accumulation { Add, Sub, Mul, And, Or, Xor, Min, Max, WrappingAdd, WrappingSub, WrappingMul, Custom };

namespace schedule {

using Op = Accumulation;

// The operator that gives the same bits as a `wrapping_` method.
template <Op How> constexpr Op operator_of =
    How == Op::WrappingAdd ? Op::Add : How == Op::WrappingSub ? Op::Sub : How == Op::WrappingMul ? Op::Mul : How;

// A vector whose `+` and `-` act on each lane alone.
template <class T> concept HasLanes = requires { typename T::Lane; };

template <class V> GPU_FN auto& lane_of(const V& vector, Count k) { return ((typename V::Lane*)&vector)[k]; }

template <class V> GPU_FN V from_lanes(auto lane) {
    V made;
#pragma unroll
    for (Count k = 0; k < V::Lanes; k++) schedule::lane_of(made, k) = lane(k);
    return made;
}

// `a How b`, wrapping.
template <Op Given, class T> GPU_FN T apply(T a, T b) {
    constexpr Op How = operator_of<Given>;
    if constexpr (HasLanes<T>) {
        return schedule::from_lanes<T>([&](Count k) GPU_LAMBDA { return schedule::apply<How>(lane_of(a, k), lane_of(b, k)); });
    } else if constexpr (is_float<T>) {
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
    if constexpr (HasLanes<T>) return schedule::from_lanes<T>([](Count) GPU_LAMBDA { return neutral<How, typename T::Lane>(); });
    else if constexpr (is_float<T>) return T(How == Op::Add ? -0.0f : How == Op::Mul ? 1.0f : __uint_as_float(0x7fc00000));
    else if constexpr (same_type<T, bool>) return How == Op::And || How == Op::Min;
    else if constexpr (same_type<T, Char>) return Char{How == Op::Min ? 0x10FFFFu : 0u};
    else if constexpr (How == Op::Min) return T(T::max_raw);
    else if constexpr (How == Op::Max) return T(T::min_raw);
    else return T(How == Op::And ? -1 : operator_of<How> == Op::Mul ? 1 : 0);
}

// The vector that `update(place, value)` adds or subtracts. Any other operand is read back from a start that cannot overflow.
template <Op How, class T, class V, class F> GPU_FN T lanes_operand(V value, F update) {
    if constexpr (same_type<Plain<decltype(peel(value))>, T>) return peel(value);
    else {
        T start = neutral<How == Op::Sub && is_int<typename T::Lane> ? Op::And : Op::Add, T>(), result = start;
        update(result, value);
        return schedule::apply<How>(start, result);
    }
}

GPU_OUTLINED void call_outlined(auto step) { step(); }

// Runs a step of a fold. If its values are large, their temporaries share room with those of other steps.
template <class V> GPU_FN void fold_step(auto step) {
    if constexpr (is_large<V>) call_outlined(step);
    else step();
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
        fold_step<V>([&]() GPU_LAMBDA {
            if (a.present && b.present) sum.value = combine(a.value, b.value);
            else if (a.present) sum = a;
        });
        return sum;
    }
};

// The user's combine on items that are known to be present. It has no `none`.
template <class V, class Combine> struct Combining {
    using Item = V;
    Combine combine;
    GPU_FN V join(const V& a, const V& b) const { return combine(a, b); }
};

template <class V, class Combine> GPU_FN InOrder<V, Combine> in_order(Combine combine) { return {combine}; }

// Reordered sums wrap, so that no order of the operands can overflow. The true sum is within its type
// just if its wraps cancel. This is 1 if `a How b` wraps past the top of the type, and -1 if past the bottom.
template <Op How, class T> GPU_FN int wrap_of(T a, T b) {
    if (!(How == Op::Add ? T::add_overflows(a, b) : T::sub_overflows(a, b))) return 0;
    return (How == Op::Add) != (b < T(0)) ? 1 : -1;
}

// A running total, laid out as a `Total`. Where overflow is checked, a sum counts its wraps. A product
// keeps a rough copy in floating point, which a wrapped value misses by the type's whole range or more.
template <class T, Op How> struct alignas(16) Tally {
    static constexpr bool watched = checks_overflow && is_int<T> && (How == Op::Add || How == Op::Mul);
    T value = neutral<How, T>();
    alignas(sizeof(Total::value)) Overflow overflow = {0, 1.0, 0, 0};

    template <Op Now> GPU_FN void take(T operand, int line) {
        if constexpr (watched) {
            if constexpr (How == Op::Mul) overflow.estimate *= double(operand.raw);
            else overflow.wraps += schedule::wrap_of<operator_of<Now>>(value, operand);
            (Now == Op::Sub ? overflow.subtracting_line : overflow.line) = line;
        }
        value = schedule::apply<Now>(value, operand);
    }

    GPU_FN void merge(const Tally& other) {
        static_assert(sizeof(Tally) == sizeof(Total));
        if constexpr (watched) {
            if constexpr (How == Op::Mul) overflow.estimate *= other.overflow.estimate;
            else overflow.wraps += other.overflow.wraps + schedule::wrap_of<How>(value, other.value);
            overflow.line = ::max(overflow.line, other.overflow.line);
            overflow.subtracting_line = ::max(overflow.subtracting_line, other.overflow.subtracting_line);
        }
        value = schedule::apply<How>(value, other.value);
    }

    GPU_FN bool overflowed() const {
        if constexpr (!watched) return false;
        else if constexpr (How == Op::Add) return overflow.wraps != 0;
        // An estimate of NaN is an infinite product times zero, which fits.
        else return ::fabs(overflow.estimate - double(value.raw)) > double(typename T::Bits(1) << (T::width - 1));
    }
};

// The running sum of a vector.
template <class V> struct LaneTallies {
    Tally<typename V::Lane, Op::Add> lanes[V::Lanes];
};

template <class T, Op How> struct Tallies {
    using Item = Tally<T, How>;
    static constexpr bool commutes = true;
    // The line to blame for an overflow.
    int line = 0;
    GPU_FN Item none() const { return {}; }
    GPU_FN Item of(T value) const {
        Item item;
        return item.template take<How>(value, line), item;
    }
    GPU_FN Item join(Item a, const Item& b) const { return a.merge(b), a; }
};

}  // namespace schedule
