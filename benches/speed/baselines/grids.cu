// Kernels on square grids whose side is a whole number of tiles.
#include "common.cuh"

__global__ void flip(const float* __restrict__ x, float* __restrict__ y, int n) {
    __shared__ float tile[64][65];
    int tx = threadIdx.x % 64, ty = threadIdx.x / 64, top = blockIdx.y * 64, first = blockIdx.x * 64;
#pragma unroll
    for (int r = 0; r < 64; r += 4) tile[r + ty][tx] = x[(top + r + ty) * n + first + tx];
    __syncthreads();
#pragma unroll
    for (int r = 0; r < 64; r += 4) y[(first + r + ty) * n + top + tx] = tile[tx][r + ty];
}

Outcome transpose() {
    constexpr int n = 16384;
    Buffer<float> x(n * n, Noise{}), y(n * n);
    return {measure(7, 10, [&] { flip<<<dim3(n / 64, n / 64), 256>>>(x.data, y.data, n); }), digest(y)};
}

// The radius is a constant, clamping happens once on the way into the tile, and a thread takes eight rows.
template <int Radius> __global__ void convolve(const float* __restrict__ x, const float* __restrict__ weights, float* y, int n) {
    constexpr int SPAN = 2 * Radius + 1, W = 32 + 2 * Radius, H = 64 + 2 * Radius;
    __shared__ float tile[H][W], taps[SPAN * SPAN];
    int top = blockIdx.y * 64, first = blockIdx.x * 32, tx = threadIdx.x % 32, ty = threadIdx.x / 32 * 8;
    auto clamped = [&](int at) { return min(max(at - Radius, 0), n - 1); };
    for (int e = threadIdx.x; e < H * W; e += 256) tile[e / W][e % W] = x[clamped(top + e / W) * n + clamped(first + e % W)];
    if (threadIdx.x < SPAN * SPAN) taps[threadIdx.x] = weights[threadIdx.x];
    __syncthreads();
    float sums[8] = {};
#pragma unroll
    for (int dy = 0; dy < SPAN; dy++)
#pragma unroll
        for (int dx = 0; dx < SPAN; dx++)
#pragma unroll
            for (int r = 0; r < 8; r++) sums[r] += taps[dy * SPAN + dx] * tile[ty + r + dy][tx + dx];
    for (int r = 0; r < 8; r++) y[(top + ty + r) * n + first + tx] = sums[r];
}

Outcome blur() {
    constexpr int n = 8192;
    Buffer<float> x(n * n, Noise{}), weights(49, Noise{SECOND}), y(n * n);
    return {measure(7, 10, [&] { convolve<3><<<dim3(n / 32, n / 64), 256>>>(x.data, weights.data, y.data, n); }), digest(y)};
}

// A thread takes four columns of eight rows, as whole words, and wraps around with no division.
__global__ void evolve(const unsigned char* __restrict__ cells, unsigned char* __restrict__ next, int n) {
    int column = (blockIdx.x * 256 + threadIdx.x) * 4, top = blockIdx.y * 8;
    int before = column ? column - 1 : n - 1, after = column + 4 < n ? column + 4 : 0, window[10][6];
#pragma unroll
    for (int r = 0; r < 10; r++) {
        int row = top + r - 1 < 0 ? n - 1 : top + r - 1 == n ? 0 : top + r - 1;
        uchar4 word = *(const uchar4*)&cells[row * n + column];
        window[r][0] = cells[row * n + before];
        window[r][1] = word.x, window[r][2] = word.y, window[r][3] = word.z, window[r][4] = word.w;
        window[r][5] = cells[row * n + after];
    }
#pragma unroll
    for (int r = 0; r < 8; r++) {
        uchar4 word;
#pragma unroll
        for (int c = 0; c < 4; c++) {
            int alive = 0;
            for (int dx = 0; dx < 3; dx++) alive += window[r][c + dx] + window[r + 1][c + dx] + window[r + 2][c + dx];
            (&word.x)[c] = alive == 3 || (alive == 4 && window[r + 1][c + 1] == 1);
        }
        *(uchar4*)&next[(top + r) * n + column] = word;
    }
}

struct Bits {
    __device__ unsigned char operator()(size_t i) const { return mix(i) & 1; }
};

Outcome life() {
    constexpr int n = 16384;
    Buffer<unsigned char> cells(n * n, Bits{}), next(n * n);
    return {measure(7, 10, [&] { evolve<<<dim3(n / 1024, n / 8), 256>>>(cells.data, next.data, n); }), digest(next)};
}

int main(int argc, char** argv) { return run({{"transpose", transpose}, {"blur", blur}, {"life", life}}, argc, argv); }
