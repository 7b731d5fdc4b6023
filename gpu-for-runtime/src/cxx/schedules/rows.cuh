// Two or three axes. Neighbouring threads take neighbouring columns, and each takes `rounds`
// consecutive rows, whose loads overlap in time and often in address.

namespace schedule {

// A thread whose rows are all in the `interior` runs `inner`, which is the body with no branches between its loads.
template <class Y, class X, class P, class G, class F> GPU_FN void for_rows(Y rows, X columns, P interior, G inner, F body) {
    Position top = (Position(blockIdx.y) * blockDim.y + threadIdx.y) * rounds, left = Position(blockIdx.x) * blockDim.x + threadIdx.x;
    schedule::along(rows.count, top, Position(gridDim.y) * blockDim.y * rounds, [&](Position y) GPU_LAMBDA {
        schedule::along(columns.count, left, Position(gridDim.x) * blockDim.x, [&](Position x) GPU_LAMBDA {
            bool is_whole = rounds == 1 || y + rounds <= rows.count;
            if (is_whole && interior(rows.at(y), columns.at(x)) && interior(rows.at(y, rounds - 1), columns.at(x))) {
#pragma unroll
                for (unsigned k = 0; k < rounds; k++) inner(rows.at(y, k), columns.at(x));
            } else {
#pragma unroll 1
                for (Position row = y; row < y + rounds && row < rows.count; row++) body(rows.at(row), columns.at(x));
            }
        });
    });
}

template <class Z, class Y, class X, class P, class G, class F> GPU_FN void for_rows(Z planes, Y rows, X columns, P interior, G inner, F body) {
    Position front = Position(blockIdx.z) * blockDim.z + threadIdx.z;
    schedule::along(planes.count, front, Position(gridDim.z) * blockDim.z, [&](Position z) GPU_LAMBDA {
        auto in_plane = [&](auto& f) GPU_LAMBDA { return [&](auto y, auto x) GPU_LAMBDA { return f(planes.at(z), y, x); }; };
        schedule::for_rows(rows, columns, in_plane(interior), in_plane(inner), in_plane(body));
    });
}

}  // namespace schedule
