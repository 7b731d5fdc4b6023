// One axis that is a flattened image.

namespace schedule {

// The indices `begin..end` of one axis, as rows of `pitch`. `interior` takes a row and a column, and the
// bodies take those after the index.
template <class I, class P, class G, class F>
GPU_FN void for_hidden_rows(Axis<u64> rows, Axis<u64> columns, I pitch, unsigned begin, unsigned end, P interior, G inner, F body) {
    auto exists = [&](u64 y, u64 x) GPU_LAMBDA { return unsigned(y.raw * U64(pitch.raw) + x.raw) - begin < end - begin; };
    schedule::for_rows(rows, columns, [&](u64 y, u64 x) GPU_LAMBDA { return exists(y, x) && interior(y, x); },
                       [&](u64 y, u64 x) GPU_LAMBDA { inner(schedule::in_rows(y.raw, x.raw, pitch), y, x); },
                       [&](u64 y, u64 x) GPU_LAMBDA { if (exists(y, x)) body(schedule::in_rows(y.raw, x.raw, pitch), y, x); });
}

}  // namespace schedule
