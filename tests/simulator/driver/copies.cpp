// Copies and fills, each as asynchronous as the real driver's can be.
#include <algorithm>
#include <cstring>

#include "memory.h"

namespace sim {
namespace {

bool device_can_reach(const char* address, size_t size) {
    const Allocation* allocation = allocation_at(address);
    return allocation && allocation->holds(address, size);
}

bool is_host_range(const char* address, size_t size) {
    const Allocation* allocation = allocation_at(address);
    return allocation ? allocation->space == Space::Pinned && allocation->holds(address, size) : address != nullptr;
}

void submit_copy(Stream& stream, char* to, const char* from, size_t size) {
    stream.submit([=] { memmove(to, from, size); });
}

// A blocking call stages a pageable source, and may return before the staged bytes arrive. An asynchronous one may
// read its source as late as the copy runs.
int upload(Stream& stream, char* to, const char* from, size_t size, bool blocking) {
    if (size == 0) return SUCCESS;
    REQUIRE(device_can_reach(to, size) && is_host_range(from, size), INVALID_VALUE);
    count("bytes_to_device", size);
    if (allocation_at(from)) {
        submit_copy(stream, to, from, size);
        if (blocking) stream.finish();
        return SUCCESS;
    }
    if (blocking) {
        stream.submit([] {});
        stream.finish();
    }
    stream.submit([=, staged = std::string(from, size)] {
        if (!blocking && memcmp(from, staged.data(), size)) die("an asynchronous copy outlived its source");
        memcpy(to, staged.data(), size);
    });
    return SUCCESS;
}

// A copy to pageable memory always blocks.
int download(Stream& stream, char* to, const char* from, size_t size, bool blocking) {
    if (size == 0) return SUCCESS;
    REQUIRE(is_host_range(to, size) && device_can_reach(from, size), INVALID_VALUE);
    count("bytes_to_host", size);
    submit_copy(stream, to, from, size);
    if (blocking || !allocation_at(to)) {
        count("synchronisations");
        stream.finish();
    }
    return SUCCESS;
}

int copy_on_device(Stream& stream, char* to, const char* from, size_t size, bool) {
    if (size == 0) return SUCCESS;
    REQUIRE(device_can_reach(to, size) && device_can_reach(from, size), INVALID_VALUE);
    if (to != from && to < from + size && from < to + size) die("a device-to-device copy overlaps itself");
    submit_copy(stream, to, from, size);
    return SUCCESS;
}

template <class T> int fill(Stream& stream, char* to, T value, size_t count) {
    if (count == 0) return SUCCESS;
    REQUIRE(uintptr_t(to) % sizeof(T) == 0 && device_can_reach(to, count * sizeof(T)), INVALID_VALUE);
    stream.submit([=] { std::fill_n(reinterpret_cast<T*>(to), count, value); });
    return SUCCESS;
}

}  // namespace

#define COPIES(direction, how)                                                                           \
    SIM_API int cuMemcpy##direction##_v2(char* to, const char* from, size_t size) {                      \
        ENTER_STREAM(0);                                                                                 \
        return how(*stream, to, from, size, true);                                                       \
    }                                                                                                    \
    SIM_API int cuMemcpy##direction##Async_v2(char* to, const char* from, size_t size, uintptr_t handle) { \
        ENTER_STREAM(handle);                                                                            \
        return how(*stream, to, from, size, false);                                                      \
    }
COPIES(HtoD, upload)
COPIES(DtoH, download)
COPIES(DtoD, copy_on_device)

#define FILLS(bits)                                                                                    \
    SIM_API int cuMemsetD##bits##_v2(char* to, uint##bits##_t value, size_t count) {                   \
        ENTER_STREAM(0);                                                                               \
        return fill(*stream, to, value, count);                                                        \
    }                                                                                                  \
    SIM_API int cuMemsetD##bits##Async(char* to, uint##bits##_t value, size_t count, uintptr_t handle) { \
        ENTER_STREAM(handle);                                                                          \
        return fill(*stream, to, value, count);                                                        \
    }
FILLS(8)
FILLS(16)
FILLS(32)

}  // namespace sim
