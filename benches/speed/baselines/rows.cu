// Kernels in which a thread keeps its row and the order of the serial loop, while memory moves in whole lines.
#include "common.cuh"

constexpr int HEIGHT = 1 << 17, WIDTH = 2048;

__shared__ float warp_tiles[4][32][33];

// Calls `step` on each element of the thread's row. The warp stages 32 columns of its 32 rows at a time.
template <bool Stores, class Step> __device__ void walk(const float* __restrict__ x, float* __restrict__ y, int w, Step step) {
    auto& tile = warp_tiles[threadIdx.x / 32];
    int lane = threadIdx.x % 32, base = (blockIdx.x * 128 + threadIdx.x - lane) * w + lane;
    for (int j = 0; j < w; j += 32) {
#pragma unroll
        for (int r = 0; r < 32; r++) tile[r][lane] = x[base + r * w + j];
        __syncwarp();
#pragma unroll
        for (int e = 0; e < 32; e++) step(j + e, tile[lane][e]);
        __syncwarp();
        if (Stores)
#pragma unroll
            for (int r = 0; r < 32; r++) y[base + r * w + j] = tile[r][lane];
    }
}

__global__ void __launch_bounds__(128, 8) dot(const float* __restrict__ x, float* y, int w) {
    float sum = 0;
    walk<false>(x, y, w, [&](int j, float v) { sum += v * x[j]; });
    y[blockIdx.x * 128 + threadIdx.x] = sum;
}

__global__ void __launch_bounds__(128, 8) cumsum(const float* x, float* y, int w) {
    float sum = 0;
    walk<true>(x, y, w, [&](int, float& v) { v = sum += v; });
}

__global__ void __launch_bounds__(128, 4) softmax(const float* x, float* y, int w) {
    float top = -INFINITY, total = 0;
    walk<false>(x, y, w, [&](int, float v) { top = fmaxf(top, v); });
    walk<false>(x, y, w, [&](int, float v) { total += expf(v - top); });
    walk<true>(x, y, w, [&](int, float& v) { v = expf(v - top) / total; });
}

Outcome over_rows(void (*kernel)(const float*, float*, int), int results_per_row) {
    Buffer<float> x(HEIGHT * WIDTH, Noise{}), y(HEIGHT * results_per_row);
    return {measure(7, 10, [&] { kernel<<<HEIGHT / 128, 128>>>(x.data, y.data, WIDTH); }), digest(y)};
}

int main(int argc, char** argv) {
    return run({{"dot", [] { return over_rows(dot, 1); }},
                {"cumsum", [] { return over_rows(cumsum, WIDTH); }},
                {"softmax", [] { return over_rows(softmax, WIDTH); }}},
               argc, argv);
}
