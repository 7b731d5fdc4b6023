// What the hand-written baselines share. Their inputs, timing and digests match data.rs and timing.rs.
// A program runs the baselines that its arguments name, and prints `name milliseconds digest` for each.
#pragma once
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

#define CHECK(call) \
    if (cudaError_t error = (call)) std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error)), std::exit(1)

__host__ __device__ inline unsigned mix(size_t i) {
    unsigned h = unsigned(i) * 2654435761u;
    h = (h ^ h >> 15) * 2246822519u;
    return h ^ h >> 13;
}

__host__ __device__ inline float unit(size_t i) { return (mix(i) >> 8) / 16777216.f; }

template <class T, class F> __global__ void generate(T* data, size_t len, F make) {
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    if (i < len) data[i] = make(i);
}

template <class T> struct Buffer {
    T* data;
    size_t len;

    explicit Buffer(size_t len) : len(len) {
        CHECK(cudaMalloc(&data, len * sizeof(T)));
        CHECK(cudaMemset(data, 0, len * sizeof(T)));
    }
    template <class F> Buffer(size_t len, F make) : Buffer(len) { generate<<<(len + 255) / 256, 256>>>(data, len, make); }
    Buffer(const Buffer&) = delete;
    ~Buffer() { cudaFree(data); }

    T read(size_t i) const {
        T value;
        CHECK(cudaMemcpy(&value, data + i, sizeof value, cudaMemcpyDeviceToHost));
        return value;
    }
};

struct Units {
    size_t offset = 0;
    __device__ float operator()(size_t i) const { return unit(i + offset); }
};

// The inputs of everyday/mod.rs.
[[maybe_unused]] constexpr size_t SECOND = 1 << 28;

struct Noise {
    size_t offset = 0;
    __device__ float operator()(size_t i) const { return unit(i + offset) - 0.5f; }
};

template <class F> double digest(size_t len, F at) {
    double sum = 0;
    for (size_t k = 0; k < 256; k++) sum += std::fabs(double(at(k * 2654435761u % len))) * (1 + k % 7);
    return sum;
}

template <class T> double digest(const Buffer<T>& buffer) {
    return digest(buffer.len, [&](size_t i) { return buffer.read(i); });
}

// The median time of one call, over batches that each end with a wait for the device.
template <class F> double measure(int batches, int calls, F call) {
    std::vector<double> times;
    for (int batch = -1; batch < batches; batch++) {
        auto start = std::chrono::steady_clock::now();
        for (int k = 0; k < calls; k++) call();
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaGetLastError());
        std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
        if (batch >= 0) times.push_back(elapsed.count() / calls);
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

struct Outcome {
    double milliseconds, digest;
};

inline int run(const std::map<std::string, std::function<Outcome()>>& baselines, int argc, char** argv) {
    for (int k = 1; k < argc; k++) {
        Outcome outcome = baselines.at(argv[k])();
        std::printf("%s %.9g %.17g\n", argv[k], outcome.milliseconds, outcome.digest);
    }
    return 0;
}
