// std's `Wrapping` and `Saturating`, which differ only in what an overflow gives.

template <class T, bool Saturates> struct NeverOverflows {
    using Self = NeverOverflows;
    static constexpr bool wraps = !Saturates;
    T _0;

    NeverOverflows() = default;
    template <class N> GPU_FN explicit NeverOverflows(N number) : _0(number) {}
    GPU_FN Self* operator->() const { return const_cast<Self*>(this); }

    friend GPU_FN Self operator+(At<Self> a, At<Self> b) { return Self(Saturates ? saturating_add(a.value._0, b.value._0) : wrapping_add(a.value._0, b.value._0)); }
    friend GPU_FN Self operator-(At<Self> a, At<Self> b) { return Self(Saturates ? saturating_sub(a.value._0, b.value._0) : wrapping_sub(a.value._0, b.value._0)); }
    friend GPU_FN Self operator*(At<Self> a, At<Self> b) { return Self(Saturates ? saturating_mul(a.value._0, b.value._0) : wrapping_mul(a.value._0, b.value._0)); }
    friend GPU_FN Self operator/(At<Self> a, At<Self> b) {
        return Self(Saturates ? saturating_div(a.value._0, b.value._0, b.line) : wrapping_div(a.value._0, b.value._0, b.line));
    }
    // `Saturating` has the integer's own remainder, which panics for `MIN % -1`.
    friend GPU_FN Self operator%(At<Self> a, At<Self> b) {
        return Self(Saturates ? a.value._0 % At<T>(b.value._0, b.line) : wrapping_rem(a.value._0, b.value._0, b.line));
    }
    friend GPU_FN Self operator-(At<Self> a) { return Self(Saturates ? saturating_neg(a.value._0) : wrapping_neg(a.value._0)); }
    friend GPU_FN Self operator!(At<Self> a) { return Self(!a.value._0); }
    friend GPU_FN Self operator&(At<Self> a, At<Self> b) { return Self(a.value._0 & b.value._0); }
    friend GPU_FN Self operator|(At<Self> a, At<Self> b) { return Self(a.value._0 | b.value._0); }
    friend GPU_FN Self operator^(At<Self> a, At<Self> b) { return Self(a.value._0 ^ b.value._0); }
    friend GPU_FN Self operator<<(At<Self> a, At<usize> by) { return Self(wrapping_shl(a.value._0, u32(by.value.raw))); }
    friend GPU_FN Self operator>>(At<Self> a, At<usize> by) { return Self(wrapping_shr(a.value._0, u32(by.value.raw))); }

#define GPU_FOR_ASSIGN_EITHER(op)      \
    GPU_FOR_ASSIGN(Self, op, At<Self>) \
    friend GPU_FN void operator op##=(Self& a, At<T> b) { a = a op At<Self>(Self(b.value), b.line); }
    GPU_FOR_ASSIGN_EITHER(+) GPU_FOR_ASSIGN_EITHER(-) GPU_FOR_ASSIGN_EITHER(*) GPU_FOR_ASSIGN_EITHER(/)
    GPU_FOR_ASSIGN_EITHER(%) GPU_FOR_ASSIGN_EITHER(&) GPU_FOR_ASSIGN_EITHER(|) GPU_FOR_ASSIGN_EITHER(^)
    GPU_FOR_ASSIGN(Self, <<, At<usize>) GPU_FOR_ASSIGN(Self, >>, At<usize>)

    friend GPU_FN bool equal(const Self& a, const Self& b) { return equal(a._0, b._0); }
    friend GPU_FN Order order(const Self& a, const Self& b) { return order(a._0, b._0); }
};

template <class T> using Wrapped = NeverOverflows<T, false>;
template <class T> using Saturated = NeverOverflows<T, true>;

// std's `Reverse`.
template <class T> struct Reversed {
    T _0;
    GPU_FN Reversed* operator->() const { return const_cast<Reversed*>(this); }
    friend GPU_FN bool equal(const Reversed& a, const Reversed& b) { return equal(a._0, b._0); }
    friend GPU_FN Order order(const Reversed& a, const Reversed& b) { return order(b._0, a._0); }
};
