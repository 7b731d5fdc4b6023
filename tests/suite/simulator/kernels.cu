// nvrtc options: -std=c++20 -default-device
// Kernels that test the simulator itself. Each takes a buffer and a number.

namespace checks {

unsigned global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void store_index(unsigned* out, int offset) { out[(long long)global_index() + offset] = global_index(); }

// Threads from `live` on exit, and the rest of the block carries on.
extern "C" __global__ void __launch_bounds__(256) sum_block(unsigned* out, int live) {
    __shared__ unsigned warp_sums[8];
    extern __shared__ __align__(16) unsigned values[];
    if (threadIdx.x >= live) asm volatile("exit;");
    values[threadIdx.x] = threadIdx.x + blockIdx.x;
    unsigned count = __syncthreads_count(1), sum = values[count - 1 - threadIdx.x];
    unsigned lanes = __popc(__ballot_sync(~0u, 1));
    for (unsigned step = 16; step; step /= 2) {
        unsigned other = __shfl_down_sync(~0u, sum, step);
        if (threadIdx.x % 32 + step < lanes) sum += other;
    }
    if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        out[blockIdx.x] = 0;
        for (unsigned warp = 0; warp * 32 < count; warp++) out[blockIdx.x] += warp_sums[warp];
    }
}

// out[0] hands out tiles, out[1] counts waits, and tile t publishes t + 1 once its predecessor has.
extern "C" __global__ void chain(unsigned* out, int) {
    __shared__ unsigned tile;
    if (threadIdx.x == 0) tile = atomicAdd(out, 1) + 2;
    __syncthreads();
    if (threadIdx.x == 0) {
        unsigned before = 0;
        while (tile > 2) {
            asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(before) : "l"(out + tile - 1) : "memory");
            if (before) break;
            atomicAdd(out + 1, 1);
            __nanosleep(20);
        }
        asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(out + tile), "r"(before + 1) : "memory");
    }
}

extern "C" __global__ void lanes(unsigned* out, int) {
    unsigned lane = threadIdx.x, *row = out + lane * 4;
    row[0] = __shfl_up_sync(~0u, lane, 3, 8);
    row[1] = __shfl_xor_sync(~0u, lane, 5);
    row[2] = __shfl_sync(~0u, lane * 1.0, 2, 16);
    row[3] = lane % 2 ? __activemask() : __match_any_sync(0x55555555, lane / 4);
}

extern "C" __global__ void last_writer(unsigned* out, int) { *out = global_index(); }

struct Pair { float x, y; };

// Every thread adds one to out[0], or to a part of it, with nothing to keep the threads apart.
extern "C" __global__ void count_carelessly(unsigned* out, int how) {
    __shared__ unsigned own;
    if (how == 0) *out += 1;
    if (how == 1) *(volatile unsigned*)out = *(volatile unsigned*)out + 1;
    if (how == 2) ((unsigned char*)out)[1] += 1;
    if (how == 3) *(Pair*)out = {((Pair*)out)->x + 1, 0};
    if (how == 4) threadIdx.x % 2 ? atomicAdd(out, 1) : *out += 1;
    if (how == 5) __threadfence(), *out += 1;
    if (how == 6) __syncthreads(), *out += 1, __syncthreads();
    if (how == 7) {
        own = 0;
        __syncthreads();
        own += 1;
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(out, own);
    }
}

// The same total, by each means that keeps every update. out[1] serves the means.
extern "C" __global__ void count_carefully(unsigned* out, int how) {
    __shared__ unsigned own;
    if (how == 0) atomicAdd(out, 1);
    if (how == 1)
        for (unsigned seen = *out; atomicCAS(out, seen, seen + 1) != seen;) seen = *out;
    if (how == 2) {
        while (atomicExch(out + 1, 1)) __nanosleep(1);
        __threadfence();
        *out += 1;
        __threadfence();
        atomicExch(out + 1, 0);
    }
    if (how == 3) {
        own = 0;
        for (unsigned turn = 0; turn < blockDim.x; turn++) {
            __syncthreads();
            if (threadIdx.x == turn) own += 1;
        }
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(out, own);
    }
    if (how == 4) {
        // The last block finishes what the others' atomics began.
        if (threadIdx.x == 0) {
            atomicAdd(out, blockDim.x - 1);
            __threadfence();
            own = atomicAdd(out + 1, 1);
            __threadfence();
        }
        __syncthreads();
        if (own == gridDim.x - 1 && threadIdx.x == 1) *out += gridDim.x;
    }
    if (how == 5 && *out == 0) *out = gridDim.x * blockDim.x;
}

extern "C" __global__ void count_in_own_byte(unsigned* out, int) { ((unsigned char*)out)[global_index()] += 1; }

#define INLINE __device__ __forceinline__
template <class T> INLINE void store_wide(T at) { *(uint4*)at = {}; }

extern "C" __global__ void misbehave(unsigned* out, int how) {
    if (how == 1) *out = 0x7fffffff + how;
    if (how == 2) *out = int(3e9f * how);
    if (how == 3) store_wide(out + how);
    if (how == 4) *out = 1u << (8 * how);
    if (how == 5) __builtin_assume(*out == 0);
    if (how == 6) threadIdx.x ? __syncthreads() : __syncwarp();
    if (how == 7) while (*static_cast<volatile unsigned*>(out)) __nanosleep(1);
}

}  // namespace checks
