// Device and pinned memory. Each allocation is poisoned, and lies between inaccessible guard zones.
#include "memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace sim {
namespace {

constexpr size_t ALIGNMENT = 256, GUARD = 1 << 20, POISON_FILE_SIZE = 4 << 20;
const size_t PAGE = sysconf(_SC_PAGESIZE);

size_t round_up(size_t n, size_t step) { return (n + step - 1) / step * step; }

// The accessible pages. An allocation ends as close to their end as its alignment allows.
size_t mapped_size(size_t size) { return round_up(size, PAGE); }
size_t front_margin(size_t size) { return mapped_size(size) - round_up(size, ALIGNMENT); }

int poison_file() {
    int file = memfd_create("poison", MFD_CLOEXEC);
    std::vector<char> bytes(POISON_FILE_SIZE, POISON);
    if (write(file, bytes.data(), bytes.size()) != ssize_t(bytes.size())) die("cannot make the poison file");
    return file;
}

// Private mappings of one poisoned file cost nothing until they are written, however large.
char* map_poisoned(size_t size) {
    static const int file = poison_file();
    size_t mapped = mapped_size(size);
    void* zone = mmap(nullptr, mapped + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (zone == MAP_FAILED) die("the host cannot reserve %zu bytes", size);
    char* pages = static_cast<char*>(zone) + GUARD;
    for (size_t at = 0; at < mapped; at += POISON_FILE_SIZE)
        if (mmap(pages + at, std::min(POISON_FILE_SIZE, mapped - at), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) == MAP_FAILED)
            die("the host cannot map %zu bytes", size);
    return pages + front_margin(size);
}

void account(const Allocation& allocation, int sign) {
    bool device = allocation.space == Space::Device;
    if (device) allocation.context->allocated += sign * allocation.size;
    count(device ? "device_bytes" : "pinned_bytes", sign * (long long)allocation.size);
    count(device ? "device_allocations" : "pinned_allocations", sign);
}

int allocate(char** address, size_t size, Space space, Context* context) {
    REQUIRE(address && size, INVALID_VALUE);
    size_t available = space == Space::Device
                           ? context->free_memory()
                           : setting("GPU_SIM_PINNED_MEMORY", 16ll << 30) - gpu_sim_counter("pinned_bytes");
    REQUIRE(size <= available || (space == Space::Device && setting("GPU_SIM_SPILLS", 0)), OUT_OF_MEMORY);
    *address = map_poisoned(size);
    account(allocations[*address] = {*address, size, space, context}, 1);
    return SUCCESS;
}

int release(char* address, Space space) {
    if (!address) return SUCCESS;
    auto found = allocations.find(address);
    REQUIRE(found != allocations.end() && found->second.space == space, INVALID_VALUE);
    Allocation allocation = found->second;
    allocation.context->finish();  // as the real driver does
    check_margins(allocation, "something");
    munmap(address - front_margin(allocation.size) - GUARD, mapped_size(allocation.size) + 2 * GUARD);
    account(allocation, -1);
    allocations.erase(found);
    return SUCCESS;
}

bool is_poison(const char* bytes, size_t size) {
    return size == 0 || (bytes[0] == char(POISON) && memcmp(bytes, bytes + 1, size - 1) == 0);
}

}  // namespace

const Allocation* allocation_at(const void* address) {
    auto after = allocations.upper_bound(static_cast<const char*>(address));
    if (after == allocations.begin()) return nullptr;
    const Allocation& allocation = std::prev(after)->second;
    return uintptr_t(address) - uintptr_t(allocation.start) < allocation.size ? &allocation : nullptr;
}

void check_margins(const Allocation& allocation, const char* culprit) {
    auto [start, size, space, context] = allocation;
    if (space == Space::Module) return;
    if (!is_poison(start - front_margin(size), front_margin(size)))
        die("out-of-bounds store: %s wrote before an allocation of %zu bytes", culprit, size);
    if (!is_poison(start + size, round_up(size, ALIGNMENT) - size))
        die("out-of-bounds store: %s wrote past an allocation of %zu bytes", culprit, size);
}

SIM_API int cuMemGetInfo_v2(size_t* free, size_t* total) {
    ENTER_CONTEXT();
    *total = device_memory();
    *free = context->free_memory();
    return SUCCESS;
}

SIM_API int cuMemAlloc_v2(char** address, size_t size) {
    ENTER_CONTEXT();
    return allocate(address, size, Space::Device, context);
}

SIM_API int cuMemFree_v2(char* address) {
    ENTER_CONTEXT();
    return release(address, Space::Device);
}

// With unified addressing all pinned memory is mapped and portable, whatever the flags.
SIM_API int cuMemHostAlloc(char** address, size_t size, unsigned flags) {
    ENTER_CONTEXT();
    REQUIRE(flags < 8, INVALID_VALUE);
    return allocate(address, size, Space::Pinned, context);
}

SIM_API int cuMemAllocHost_v2(char** address, size_t size) { return cuMemHostAlloc(address, size, 0); }

SIM_API int cuMemFreeHost(char* address) {
    ENTER_CONTEXT();
    return release(address, Space::Pinned);
}

SIM_API int cuMemHostGetDevicePointer_v2(char** on_device, char* on_host, unsigned flags) {
    ENTER_CONTEXT();
    const Allocation* allocation = allocation_at(on_host);
    REQUIRE(flags == 0 && allocation && allocation->space == Space::Pinned, INVALID_VALUE);
    *on_device = on_host;
    return SUCCESS;
}

}  // namespace sim
