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

constexpr int LINE = 1024, LINES = 1 << 18;

// A block takes one row's Walsh-Hadamard transform in shared memory, and finds its peak.
template <int Threads> __global__ void __launch_bounds__(Threads) transform(const int* __restrict__ x, int* y, int* peaks) {
    __shared__ int line[LINE], peak;
    size_t first = size_t(blockIdx.x) * LINE;
    if (threadIdx.x == 0) peak = 0;
#pragma unroll
    for (int j = 0; j < LINE; j += Threads) line[j + threadIdx.x] = x[first + j + threadIdx.x];
    __syncthreads();
#pragma unroll
    for (unsigned half = 1; half < LINE; half *= 2) {
#pragma unroll
        for (unsigned k = 0; k < LINE / 2; k += Threads) {
            unsigned pair = k + threadIdx.x, low = pair / half * 2 * half + pair % half;
            int a = line[low], b = line[low + half];
            line[low] = a + b, line[low + half] = a - b;
        }
        __syncthreads();
    }
    int most = 0;
#pragma unroll
    for (int j = 0; j < LINE; j += Threads) most = max(most, abs(y[first + j + threadIdx.x] = line[j + threadIdx.x]));
    for (int distance = 16; distance > 0; distance /= 2) most = max(most, __shfl_xor_sync(~0u, most, distance));
    if (threadIdx.x % 32 == 0) atomicMax(&peak, most);
    __syncthreads();
    if (threadIdx.x == 0) peaks[blockIdx.x] = peak;
}

struct SmallIntegers {
    __device__ int operator()(size_t i) const { return int(mix(i) % 19) - 9; }
};

// The fastest of these sizes of a block.
template <int... Threads> Outcome transform_rows() {
    Buffer<int> x(size_t(LINES) * LINE, SmallIntegers{}), y(size_t(LINES) * LINE), peaks(LINES);
    double time = std::min({measure(7, 10, [&] { transform<Threads><<<LINES, Threads>>>(x.data, y.data, peaks.data); })...});
    return {time, digest(y) + digest(peaks)};
}

int main(int argc, char** argv) {
    return run({{"dot", [] { return over_rows(dot, 1); }},
                {"cumsum", [] { return over_rows(cumsum, WIDTH); }},
                {"softmax", [] { return over_rows(softmax, WIDTH); }},
                {"transform", transform_rows<64, 128, 256, 512>}},
               argc, argv);
}
