#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

#include "../device/abi.h"

namespace sim {

struct Launch {
    const char* name;
    const __sim::Kernel* kernel;
    void* const* arguments;
    uint3 grid, block;
    std::span<char> static_shared;
    size_t dynamic_shared;
    // Whether several blocks may be under way at once.
    bool interleave;
    // Picks the order of blocks and threads.
    uint64_t seed;
};

// Runs every thread of the launch, on the calling thread. Returns how many updates were lost.
uint64_t run_grid(const Launch& launch);

bool is_shared_memory(const Launch& launch, const char* address);

// The launch that this host thread is running, or null.
const Launch* running_launch();

// Aborts, naming the running kernel and thread.
[[noreturn]] void kernel_fault(const char* what);

void report_kernel_signals();

}  // namespace sim
