#pragma once
#include "driver.h"
#include "grid.h"

namespace sim {

struct Module {
    Context* context;
    void* library;
    // The size of its thread-local segment, which holds the static shared memory of all its kernels.
    size_t shared_bytes;
    size_t kernel_count;
    // Only a kernel that sleeps while it spins can be trusted to let another block catch up.
    bool sleeps;
    // What the host's compiler gave a thread, which stands for its local memory.
    size_t local_bytes;
    std::map<std::string, uintptr_t> functions{};
    std::vector<const char*> globals{};

    std::span<char> shared_memory() const;
    size_t shared_bytes_per_kernel() const { return shared_bytes / std::max<size_t>(kernel_count, 1); }
};

struct Function {
    std::string name;
    std::shared_ptr<Module> module;
    const __sim::Kernel* kernel;
    size_t max_dynamic_shared;
    uint64_t launches = 0;
    bool has_lost_updates = false;
};

inline auto& functions = *new Handles<Function>{"functions"};

// The start of `CUDA_KERNEL_NODE_PARAMS`.
struct KernelCall {
    uintptr_t function;
    uint3 grid, block;
    unsigned dynamic_shared;
    void **values, **extra;
};

// Checks a call, and makes the work that runs it with a copy of its arguments.
int prepare_launch(const KernelCall& call, std::function<void()>& work);

}  // namespace sim

#define ENTER_FUNCTION(handle)                   \
    ENTER_CONTEXT();                             \
    auto function = sim::functions.find(handle); \
    REQUIRE(function && function->module->context == context, INVALID_HANDLE)
