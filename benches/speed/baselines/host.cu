// What the host pays: copies over the bus, and launches.
#include <cuda.h>

#include "common.cuh"

__global__ void add(const int* a, const int* b, int* r, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) r[i] = a[i] + b[i];
}

// Plain copies around a kernel, with the device's memory allocated beforehand.
template <int Len, int Calls> Outcome plain_add() {
    std::vector<int> a(Len), b(Len), r(Len);
    for (int i = 0; i < Len; i++) a[i] = i, b[i] = 3 * i;
    Buffer<int> device_a(Len), device_b(Len), device_r(Len);
    double time = measure(15, Calls, [&] {
        CHECK(cudaMemcpy(device_a.data, a.data(), Len * 4, cudaMemcpyHostToDevice));
        CHECK(cudaMemcpy(device_b.data, b.data(), Len * 4, cudaMemcpyHostToDevice));
        add<<<(Len + 255) / 256, 256>>>(device_a.data, device_b.data, device_r.data, Len);
        CHECK(cudaMemcpy(r.data(), device_r.data, Len * 4, cudaMemcpyDeviceToHost));
    });
    return {time, digest(Len, [&](size_t i) { return r[i]; })};
}

// The bytes of the large add, both ways at once, from memory that is already pinned.
Outcome bus() {
    constexpr size_t bytes = 40'000'000;
    Buffer<char> device(3 * bytes);
    char* pinned;
    CHECK(cudaMallocHost(&pinned, 3 * bytes));
    std::memset(pinned, 1, 3 * bytes);
    cudaStream_t up, down;
    CHECK(cudaStreamCreateWithFlags(&up, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&down, cudaStreamNonBlocking));
    double time = measure(15, 1, [&] {
        CHECK(cudaMemcpyAsync(device.data, pinned, 2 * bytes, cudaMemcpyHostToDevice, up));
        CHECK(cudaMemcpyAsync(pinned + 2 * bytes, device.data + 2 * bytes, bytes, cudaMemcpyDeviceToHost, down));
    });
    CHECK(cudaFreeHost(pinned));
    return {time, 0};
}

struct Multiples {
    int of;
    __device__ int operator()(size_t i) const { return of * i; }
};

Outcome raw_launch() {
    int len = 256;
    Buffer<int> a(len, Multiples{1}), b(len, Multiples{3}), r(len);
    // The runtime finds the driver's function, so that building needs no driver.
    decltype(&cuLaunchKernel) launch;
    CHECK(cudaGetDriverEntryPointByVersion("cuLaunchKernel", (void**)&launch, 12000, cudaEnableDefault));
    cudaFunction_t function;
    CHECK(cudaGetFuncBySymbol(&function, (void*)add));
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaDeviceSynchronize());
    void* parameters[] = {&a.data, &b.data, &r.data, &len};
    return {measure(15, 1000, [&] { launch(function, 1, 1, 1, 256, 1, 1, 0, stream, parameters, nullptr); }), digest(r)};
}

__global__ void diffuse(const float* now, float* next, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < len - 1) next[i] = 0.5f * now[i] + 0.25f * (now[i - 1] + now[i + 1]);
}

struct Ones {
    __device__ float operator()(size_t) const { return 1; }
};

// Ten thousand small steps.
template <bool AsGraph> Outcome steps() {
    constexpr int len = 1 << 16;
    Buffer<float> a(len, Ones{}), b(len, Ones{});
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    auto hundred = [&] {
        for (int k = 0; k < 100; k++) diffuse<<<len / 256, 256, 0, stream>>>(k % 2 ? b.data : a.data, k % 2 ? a.data : b.data, len);
    };
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    hundred();
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph));
    double time = measure(7, 1, [&] {
        for (int k = 0; k < 100; k++) AsGraph ? void(cudaGraphLaunch(executable, stream)) : hundred();
    });
    return {time, digest(a)};
}

int main(int argc, char** argv) {
    return run({{"plain-add", plain_add<10'000'000, 1>}, {"small-add", plain_add<1000, 100>}, {"bus", bus}, {"raw-launch", raw_launch},
                {"steps-graph", steps<true>}, {"steps-launches", steps<false>}},
               argc, argv);
}
