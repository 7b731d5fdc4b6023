// One axis that is a flattened image.

namespace schedule {

// The indices `begin..end` of one axis, as rows of `pitch`. The body's own division by that comes free.
template <class I, class P, class F>
GPU_FN void for_hidden_rows(Axis<u64> rows, Axis<u64> columns, I pitch, unsigned begin, unsigned end, P interior, F body) {
    auto at = [&](u64 y, u64 x, auto visit) GPU_LAMBDA -> bool {
        U64 index = y.raw * U64(pitch.raw) + x.raw;
        if (unsigned(index) - begin >= end - begin) return false;
        __builtin_assume(I(index).raw / pitch.raw == I(y.raw).raw);
        __builtin_assume(I(index).raw % pitch.raw == I(x.raw).raw);
        return visit(I(index), I(y.raw), I(x.raw));
    };
    schedule::for_rows(rows, columns, [&](u64 y, u64 x) GPU_LAMBDA { return at(y, x, interior); },
                       [&](u64 y, u64 x) GPU_LAMBDA { at(y, x, [&](I index, I, I) GPU_LAMBDA { return body(index), true; }); });
}

}  // namespace schedule
