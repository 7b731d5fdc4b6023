// NVIDIA's CUB. A call that has a total brings it to the host, as the loop that it is compared with does.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "common.cuh"

constexpr int LEN = 1 << 28;

Outcome sum() {
    Buffer<float> x(LEN, Units{}), total(1);
    Buffer<char> scratch(1 << 24);
    float result = 0;
    double time = measure(7, 10, [&] {
        size_t bytes = scratch.len;
        CHECK(cub::DeviceReduce::Sum(scratch.data, bytes, x.data, total.data, LEN));
        result = total.read(0);
    });
    return {time, result};
}

struct SmallCounts {
    __device__ unsigned operator()(size_t i) const { return mix(i) % 16; }
};

Outcome scan() {
    Buffer<unsigned> x(LEN, SmallCounts{}), y(LEN);
    Buffer<char> scratch(1 << 24);
    double time = measure(7, 10, [&] {
        size_t bytes = scratch.len;
        CHECK(cub::DeviceScan::ExclusiveSum(scratch.data, bytes, x.data, y.data, LEN));
        y.read(LEN - 1);
    });
    return {time, digest(y)};
}

struct Bytes {
    __device__ unsigned char operator()(size_t i) const { return mix(i) >> 24; }
};

Outcome histogram() {
    Buffer<unsigned char> bytes(size_t(1) << 30, Bytes{});
    Buffer<unsigned> bins(256);
    Buffer<char> scratch(1 << 26);
    double time = measure(7, 10, [&] {
        size_t room = scratch.len;
        CHECK(cub::DeviceHistogram::HistogramEven(scratch.data, room, bytes.data, bins.data, 257, 0, 256, int(bytes.len)));
    });
    return {time, digest(bins)};
}

struct Positive {
    __device__ bool operator()(float value) const { return value > 0; }
};

Outcome filter() {
    Buffer<float> x(LEN, Noise{}), y(LEN);
    Buffer<unsigned> count(1);
    Buffer<char> scratch(1 << 26);
    double time = measure(7, 10, [&] {
        size_t bytes = scratch.len;
        CHECK(cub::DeviceSelect::If(scratch.data, bytes, x.data, y.data, count.data, LEN, Positive{}));
        count.read(0);
    });
    return {time, digest(y)};
}

struct Less {
    __device__ bool operator()(float a, float b) const { return a < b; }
};

template <bool ByDigits> Outcome sort() {
    Buffer<float> x(LEN / 4, Noise{}), y(LEN / 4);
    Buffer<char> scratch(1 << 29);
    double time = measure(7, 3, [&] {
        size_t bytes = scratch.len;
        if constexpr (ByDigits) {
            CHECK(cub::DeviceRadixSort::SortKeys(scratch.data, bytes, x.data, y.data, LEN / 4));
        } else {
            CHECK(cub::DeviceMergeSort::SortKeysCopy(scratch.data, bytes, x.data, y.data, LEN / 4, Less{}));
        }
    });
    return {time, digest(y)};
}

int main(int argc, char** argv) {
    return run({{"sum", sum}, {"scan", scan}, {"histogram", histogram}, {"filter", filter},
                {"radix-sort", sort<true>}, {"merge-sort", sort<false>}},
               argc, argv);
}
