// Checks a launch, captures its arguments and queues it.
#include <cstdio>
#include <cstring>
#include <utility>

#include "memory.h"
#include "modules.h"
#include "updates.h"

namespace sim {
namespace {

// A copy of the arguments, laid out as on the device.
struct Arguments {
    std::vector<void*> pointers;
    std::unique_ptr<char, decltype(&free)> bytes{nullptr, free};
    size_t size = 0;

    explicit Arguments(const __sim::Kernel& kernel) {
        constexpr size_t MAX_ALIGNMENT = 256;
        std::vector<size_t> offsets;
        for (unsigned k = 0; k < kernel.parameter_count; k++) {
            offsets.push_back((size + kernel.alignments[k] - 1) / kernel.alignments[k] * kernel.alignments[k]);
            size = offsets.back() + kernel.sizes[k];
        }
        bytes.reset(static_cast<char*>(aligned_alloc(MAX_ALIGNMENT, (size / MAX_ALIGNMENT + 1) * MAX_ALIGNMENT)));
        memset(bytes.get(), POISON, size);
        for (size_t offset : offsets) pointers.push_back(bytes.get() + offset);
    }

    int read_each(const __sim::Kernel& kernel, void** values) {
        REQUIRE(values || pointers.empty(), INVALID_VALUE);
        for (size_t k = 0; k < pointers.size(); k++) memcpy(pointers[k], values[k], kernel.sizes[k]);
        return SUCCESS;
    }

    int read_buffer(void** extra) {
        constexpr uintptr_t BUFFER_POINTER = 1, BUFFER_SIZE = 2;
        void* buffer = nullptr;
        size_t given = 0;
        for (; extra[0]; extra += 2) {
            if (uintptr_t(extra[0]) == BUFFER_POINTER) buffer = extra[1];
            else if (uintptr_t(extra[0]) == BUFFER_SIZE) given = *static_cast<size_t*>(extra[1]);
            else return INVALID_VALUE;
        }
        if (given != size) die("a launch passes %zu bytes to a kernel whose parameters take %zu", given, size);
        REQUIRE(buffer || !size, INVALID_VALUE);
        if (size) memcpy(bytes.get(), buffer, size);
        return SUCCESS;
    }

    void check_margins_of_pointees(const char* kernel) const {
        for (const void* word : std::span(reinterpret_cast<void**>(bytes.get()), size / sizeof(void*)))
            if (const Allocation* allocation = allocation_at(word)) check_margins(*allocation, kernel);
    }
};

bool within(uint3 size, uint3 limit) {
    return size.x && size.y && size.z && size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

// This is no abort, because a loop whose iterations depend on each other may lose updates.
void report_lost_updates(Function& function, uint64_t lost) {
    count("lost_updates", lost);
    if (std::exchange(function.has_lost_updates, true)) return;
    fprintf(stderr, "simulator: kernel %s lost %llu updates: its threads read and then change one address, "
                    "with no atomic, barrier or fence between them\n", function.name.c_str(), (unsigned long long)lost);
}

}  // namespace

int prepare_launch(const KernelCall& call, std::function<void()>& work) {
    Context* context = current_context();
    auto function = functions.find(call.function);
    REQUIRE(function && function->module->context == context, INVALID_HANDLE);
    const __sim::Kernel& kernel = *function->kernel;
    uint3 grid = call.grid, block = call.block;
    unsigned dynamic_shared = call.dynamic_shared;
    REQUIRE(within(grid, {INT32_MAX, 65535, 65535}) && within(block, {1024, 1024, 64}), INVALID_VALUE);
    REQUIRE(block.x * block.y * block.z <= std::min(kernel.max_threads, 1024u), INVALID_VALUE);
    REQUIRE(dynamic_shared <= function->max_dynamic_shared && !(call.values && call.extra), INVALID_VALUE);
    if (size_t bytes = function->module->local_bytes; bytes > context->stack_bytes) {
        REQUIRE(bytes <= LOCAL_LIMIT, INVALID_VALUE);
        REQUIRE((bytes - context->stack_bytes) * resident_threads() <= context->free_memory(), OUT_OF_MEMORY);
        context->stack_bytes = bytes;
    }
    auto arguments = std::make_shared<Arguments>(kernel);
    if (int error = call.extra ? arguments->read_buffer(call.extra) : arguments->read_each(kernel, call.values)) return error;

    work = [=] {
        static const uint64_t first_seed = setting("GPU_SIM_SEED", 0), longest = watchdog_accesses();
        const Module& module = *function->module;
        uint64_t lost = run_grid({function->name.c_str(), function->kernel, arguments->pointers.data(), grid, block,
                                  module.shared_memory(), dynamic_shared, module.sleeps, first_seed + function->launches++});
        if (lost) report_lost_updates(*function, lost);
        timed_out |= longest && updates::accesses > longest;
        arguments->check_margins_of_pointees(function->name.c_str());
        count("kernels_run");
    };
    return SUCCESS;
}

SIM_API int cuLaunchKernel(uintptr_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                           unsigned block_y, unsigned block_z, unsigned dynamic_shared, uintptr_t stream_handle,
                           void** values, void** extra) {
    ENTER_STREAM(stream_handle);
    std::function<void()> work;
    KernelCall call{function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_shared, values, extra};
    if (int error = prepare_launch(call, work)) return error;
    stream->submit(std::move(work));
    count("kernels_queued");
    return SUCCESS;
}

}  // namespace sim
