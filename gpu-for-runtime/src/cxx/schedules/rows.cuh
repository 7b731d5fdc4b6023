// Two or three axes. Neighbouring threads take neighbouring columns, and each takes `rounds`
// consecutive rows, whose loads overlap in time and often in address.

namespace schedule {

// Calls `visit` with the thread's position along one dimension of the grid, or with each of them.
template <class F> GPU_FN void along(Position count, Position first, Position stride, F&& visit) {
    if constexpr (single_grid) {
        for (Position position = first; position < count; position += stride) visit(position);
    } else if (first < count) {
        visit(first);
    }
}

// Where `interior` holds for all of a thread's rows, the body has no branches between their loads.
template <class Y, class X, class P, class F> GPU_FN void for_rows(Y rows, X columns, P interior, F body) {
    Position top = (Position(blockIdx.y) * blockDim.y + threadIdx.y) * rounds, left = Position(blockIdx.x) * blockDim.x + threadIdx.x;
    schedule::along(rows.count, top, Position(gridDim.y) * blockDim.y * rounds, [&](Position y) GPU_LAMBDA {
        schedule::along(columns.count, left, Position(gridDim.x) * blockDim.x, [&](Position x) GPU_LAMBDA {
            bool inside = y + rounds <= rows.count;
#pragma unroll
            for (unsigned k = 0; k < rounds; k++) inside = inside && interior(rows.at(y, k), columns.at(x));
            if (rounds == 1 || inside) {
#pragma unroll
                for (unsigned k = 0; k < rounds; k++) body(rows.at(y, k), columns.at(x));
            } else {
#pragma unroll 1
                for (Position row = y; row < y + rounds && row < rows.count; row++) body(rows.at(row), columns.at(x));
            }
        });
    });
}

template <class Z, class Y, class X, class P, class F> GPU_FN void for_rows(Z planes, Y rows, X columns, P interior, F body) {
    Position front = Position(blockIdx.z) * blockDim.z + threadIdx.z;
    schedule::along(planes.count, front, Position(gridDim.z) * blockDim.z, [&](Position z) GPU_LAMBDA {
        schedule::for_rows(rows, columns, [&](auto y, auto x) GPU_LAMBDA { return interior(planes.at(z), y, x); },
                           [&](auto y, auto x) GPU_LAMBDA { body(planes.at(z), y, x); });
    });
}

}  // namespace schedule
