// Compound assignments through references, in a kernel where one may lead to a shared element.

template <class T> struct Shareable {
    T& place;
    int line;

// `Operand` carries the user's line to an operator that can panic.
#define GPU_FOR_UPDATE(op, How, Operand)                                                   \
    template <class V> GPU_FN void operator op(V value) const {                            \
        auto update = [&](T& x, V v) GPU_LAMBDA {                                          \
            if constexpr (requires { x op Operand(v, 0); }) x op Operand(v, line);         \
            else x op v;                                                                   \
        };                                                                                 \
        accumulate<Accumulation::How>(anywhere, place, value, update, line);               \
    }
#define GPU_FOR_AT At<Plain<decltype(peel(value))>>
    GPU_FOR_UPDATE(+=, Add, GPU_FOR_AT) GPU_FOR_UPDATE(-=, Sub, GPU_FOR_AT) GPU_FOR_UPDATE(*=, Mul, GPU_FOR_AT)
    GPU_FOR_UPDATE(&=, And, GPU_FOR_AT) GPU_FOR_UPDATE(|=, Or, GPU_FOR_AT) GPU_FOR_UPDATE(^=, Xor, GPU_FOR_AT)
    GPU_FOR_UPDATE(/=, Custom, GPU_FOR_AT) GPU_FOR_UPDATE(%=, Custom, GPU_FOR_AT)
    GPU_FOR_UPDATE(<<=, Custom, ShiftAt) GPU_FOR_UPDATE(>>=, Custom, ShiftAt)
};

// Preferred to the prelude's, which gives the place itself.
template <class T> GPU_FN Shareable<T> shareable(T& place, int line = __builtin_LINE()) { return {place, line}; }
