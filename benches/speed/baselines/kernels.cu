// Hand-written kernels on resident data, with no bounds checks.
#include "common.cuh"

constexpr size_t LEN = 1 << 28;
constexpr int SIDE = 16384;

Outcome device_copy() {
    Buffer<float> x(LEN, Units{}), y(LEN);
    return {measure(7, 10, [&] { cudaMemcpyAsync(y.data, x.data, LEN * 4, cudaMemcpyDeviceToDevice); }), digest(y)};
}

__device__ float sigmoid(float x) { return 1.f / (1.f + expf(-x)); }

__global__ void sigmoid_scalar(const float* x, float* y, unsigned len) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) y[i] = sigmoid(x[i]);
}

__global__ void sigmoid_float4(const float4* __restrict__ x, float4* __restrict__ y, unsigned len) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= len) return;
    float4 v = x[i];
    y[i] = {sigmoid(v.x), sigmoid(v.y), sigmoid(v.z), sigmoid(v.w)};
}

template <bool Packed> Outcome sigmoids() {
    Buffer<float> x(LEN, Units{}), y(LEN);
    double time = measure(7, 10, [&] {
        if (Packed) sigmoid_float4<<<LEN / 1024, 256>>>((float4*)x.data, (float4*)y.data, LEN / 4);
        else sigmoid_scalar<<<LEN / 256, 256>>>(x.data, y.data, LEN);
    });
    return {time, digest(y)};
}

using Function = float (*)(float);
__device__ __noinline__ float twice(float x) { return x * 2.f; }
__device__ __noinline__ float halve(float x) { return x / 2.f; }
__device__ Function functions[] = {twice, halve};

__global__ void transform(float* v, Function function, unsigned len) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) v[i] = function(v[i]);
}

Outcome function_pointer() {
    Buffer<float> v(LEN, Units{});
    Function table[2];
    CHECK(cudaMemcpyFromSymbol(table, functions, sizeof table));
    int calls = 0;
    double time = measure(7, 10, [&] { transform<<<LEN / 256, 256>>>(v.data, table[calls++ % 2], LEN); });
    transform<<<LEN / 256, 256>>>(v.data, table[0], LEN);
    return {time, digest(v)};
}

template <int Rows> __global__ void relax(const float* __restrict__ u, float* __restrict__ v, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x + 1, top = (blockIdx.y * blockDim.y + threadIdx.y) * Rows + 1;
    if (x >= w - 1) return;
    auto cell = [&](int y) {
        int i = y * w + x;
        v[i] = 0.25f * (u[i - w] + u[i + w] + u[i - 1] + u[i + 1]);
    };
    if (top + Rows <= h - 1) {
#pragma unroll
        for (int k = 0; k < Rows; k++) cell(top + k);
    } else {
        for (int y = top; y < h - 1; y++) cell(y);
    }
}

template <int Rows, int Width> Outcome stencil() {
    Buffer<float> u(LEN, Units{}), v(LEN);
    dim3 block(Width, 256 / Width), grid(SIDE / block.x, SIDE / block.y / Rows);
    return {measure(7, 10, [&] { relax<Rows><<<grid, block>>>(u.data, v.data, SIDE, SIDE); }), digest(v)};
}

__global__ void block_per_row(const float* __restrict__ a, const float* __restrict__ x, float* y, int n) {
    __shared__ float warps[8];
    float sum = 0;
    for (int j = threadIdx.x; j < n; j += 256) sum += a[size_t(blockIdx.x) * n + j] * x[j];
    for (int distance = 16; distance; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x) return;
    for (int warp = 1; warp < 8; warp++) sum += warps[warp];
    y[blockIdx.x] = sum;
}

Outcome matrix_vector() {
    Buffer<float> a(LEN, Units{}), x(SIDE, Units{1}), y(SIDE);
    return {measure(7, 10, [&] { block_per_row<<<SIDE, 256>>>(a.data, x.data, y.data, SIDE); }), digest(y)};
}

struct Body {
    float x, y, z, mass;
};

__global__ void attract(const Body* __restrict__ bodies, float3* __restrict__ pulls, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Body own = bodies[i];
    float3 pull = {0, 0, 0};
    for (int j = 0; j < n; j++) {
        Body other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float inverse = 1.f / sqrtf(dx * dx + dy * dy + dz * dz + 1e-3f);
        float scale = other.mass * inverse * inverse * inverse;
        pull = {pull.x + dx * scale, pull.y + dy * scale, pull.z + dz * scale};
    }
    pulls[i] = pull;
}

Outcome n_body() {
    constexpr int n = 131072;
    Buffer<float> bodies(4 * n, Units{});
    Buffer<float3> pulls(n);
    double time = measure(3, 1, [&] { attract<<<n / 128, 128>>>((Body*)bodies.data, pulls.data, n); });
    return {time, digest(n, [&](size_t i) { return pulls.read(i).x; })};
}

__global__ void sparse_rows(const unsigned* __restrict__ starts, const unsigned* __restrict__ columns,
                            const float* __restrict__ values, const float* __restrict__ x, float* __restrict__ y, unsigned rows) {
    unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0;
    for (unsigned k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}

constexpr size_t SPARSE_ROWS = 1 << 22;

struct RowStarts {
    __device__ unsigned operator()(size_t row) const { return 16 * row + mix(row) % 8; }
};

struct Columns {
    __device__ unsigned operator()(size_t k) const { return (k / 16 + mix(k) % 1024) % SPARSE_ROWS; }
};

Outcome sparse_product() {
    constexpr size_t rows = SPARSE_ROWS, entries = 16 * rows + 8;
    Buffer<unsigned> starts(rows + 1, RowStarts{}), columns(entries, Columns{});
    Buffer<float> values(entries, Units{}), x(rows, Units{1}), y(rows);
    double time = measure(7, 10, [&] {
        sparse_rows<<<rows / 256, 256>>>(starts.data, columns.data, values.data, x.data, y.data, rows);
    });
    return {time, digest(y)};
}

int main(int argc, char** argv) {
    return run({{"device-copy", device_copy},
                {"sigmoid-float4", sigmoids<true>},
                {"sigmoid-scalar", sigmoids<false>},
                {"function-pointer", function_pointer},
                {"stencil-four-rows", stencil<4, 256>},
                {"stencil-plain", stencil<1, 64>},
                {"matrix-vector", matrix_vector},
                {"n-body", n_body},
                {"sparse-product", sparse_product}},
               argc, argv);
}
