// The iterations far from the ends of the range, where the plan knows what each clamp, wrap-around and guard does.

namespace schedule {

// By edge.
template <Verdict... Verdicts> struct Interior : Idle {
    static constexpr Verdict verdict(int edge) {
        constexpr Verdict all[] = {Verdicts...};
        return edge < 0 ? Verdict::Open : all[edge];
    }
};

// The first operand of an operation that has a verdict.
template <class T, Verdict Which> struct Settled {
    // `place` is the iteration's row or column, if the verdict names one.
    T a, place;
    GPU_FN T with(T b) const {
        if constexpr (Which == Verdict::Left) return a;
        else if constexpr (Which == Verdict::Right) return b;
        else if constexpr (Which == Verdict::Difference) return T(a.bits() - b.bits());
        else if constexpr (Which == Verdict::Sum) return T(a.bits() + b.bits());
        else if constexpr (Which == Verdict::Row || Which == Verdict::Column) return place;
        else if constexpr (Which == Verdict::NearRow || Which == Verdict::NearColumn) return wrapped_near(b);
        else return T(a < T(0) ? a.bits() + b.bits() : a < b ? a.bits() : a.bits() - b.bits());
    }
    // Once a loop over the offsets is unrolled, one of the two tests is a constant, and the assumption settles the other.
    GPU_FN T wrapped_near(T b) const {
        auto is_near = [&](T value) {
            T shifted(value.bits() - place.bits() + near_offset);
            return T(0) <= shifted && shifted <= T(2 * near_offset);
        };
        T turned(a.bits() - b.bits());
        bool stays = is_near(a);
        __builtin_assume(stays != is_near(turned));
        return T(stays ? a.bits() : turned.bits());
    }
    // `written` is the operation itself, for an audit.
    template <class F> GPU_FN T with(T b, F written) const {
        GPU_AUDIT(audit_that(with(b) == written(), "an operation has its verdict throughout the interior"));
        return with(b);
    }
    friend GPU_FN T operator%(Settled left, At<T> b) {
        return left.with(b.value, [&] { return left.a % b; });
    }
    friend GPU_FN T operator/(Settled left, At<T> b) {
        return left.with(b.value, [&] { return left.a / b; });
    }
};

template <Verdict Which> struct Shortcut {
    template <class T> static GPU_FN Settled<T, Which> of(T operand, U64 place) { return {operand, T(place)}; }
    static GPU_FN bool of(bool comparison, U64) {
        GPU_AUDIT(audit_that(comparison == (Which == Verdict::True), "a comparison has its verdict throughout the interior"));
        return Which == Verdict::True;
    }
};

}  // namespace schedule

#define GPU_FOR_SETTLED(name)                                                                                             \
    template <class T, schedule::Verdict Which, class... Rest> GPU_FN T name(schedule::Settled<T, Which> left, Plain<T> b, Rest... rest) { \
        return left.with(b, [&] { return name(left.a, b, rest...); });                                                    \
    }
GPU_FOR_SETTLED(min) GPU_FOR_SETTLED(max) GPU_FOR_SETTLED(clamp) GPU_FOR_SETTLED(saturating_sub) GPU_FOR_SETTLED(rem_euclid)
