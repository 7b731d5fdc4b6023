// Matrix products, tiled through shared memory. Each cell folds its terms in the order of the serial loop.
#include "common.cuh"

constexpr int N = 4096;

// What one cell does with each pair.
struct Exact {
    float value = 0;
    __device__ void step(float a, float b) { value += a * b; }
};

struct Fused {
    float value = 0;
    __device__ void step(float a, float b) { value = fmaf(a, b, value); }
};

struct MinPlus {
    float value = INFINITY;
    __device__ void step(float a, float b) { value = fminf(value, a + b); }
};

// A thread's eight rows or columns are two groups of four, so that a warp's reads do not collide.
__device__ constexpr int spread(int k) { return k / 4 * 64 + k % 4; }

// A block takes 128 x 128 cells and a thread 8 x 8. The next eight terms load while these are folded.
template <class Cell> __global__ void __launch_bounds__(256, 2) tiled(const float* a, const float* b, float* c, int n) {
    __shared__ __align__(16) float left[2][8][132], right[2][8][128];
    int t = threadIdx.x, ty = t / 16 * 4, tx = t % 16 * 4, top = blockIdx.y * 128, first = blockIdx.x * 128;
    Cell cells[8][8];
    float4 from_a, from_b;
    auto fetch = [&](int k) {
        from_a = *(const float4*)&a[(top + t / 2) * n + k + t % 2 * 4];
        from_b = *(const float4*)&b[(k + t / 32) * n + first + t % 32 * 4];
    };
    fetch(0);
    for (int k = 0, stage = 0; k < n; k += 8, stage ^= 1) {
        for (int e = 0; e < 4; e++) left[stage][t % 2 * 4 + e][t / 2] = (&from_a.x)[e];
        *(float4*)&right[stage][t / 32][t % 32 * 4] = from_b;
        __syncthreads();
        if (k + 8 < n) fetch(k + 8);
#pragma unroll
        for (int e = 0; e < 8; e++)
#pragma unroll
            for (int i = 0; i < 8; i++)
#pragma unroll
                for (int j = 0; j < 8; j++) cells[i][j].step(left[stage][e][ty + spread(i)], right[stage][e][tx + spread(j)]);
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) c[(top + ty + spread(i)) * n + first + tx + spread(j)] = cells[i][j].value;
}

template <class Cell> Outcome product() {
    Buffer<float> a(N * N, Noise{}), b(N * N, Noise{SECOND}), c(N * N);
    return {measure(5, 1, [&] { tiled<Cell><<<dim3(N / 128, N / 128), 256>>>(a.data, b.data, c.data, N); }), digest(c)};
}

int main(int argc, char** argv) {
    return run({{"exact", product<Exact>}, {"fused", product<Fused>}, {"min-plus", product<MinPlus>}}, argc, argv);
}
