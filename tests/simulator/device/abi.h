// What a compiled kernel and the driver stand-in know of each other.
#pragma once

struct uint3 {
    unsigned x, y, z;
};

namespace __sim {

// Each entry point exports one of these as gpu_sim_kernel_NAME.
struct Kernel {
    void (*call)(void* const* arguments);
    unsigned max_threads, parameter_count;
    const unsigned *sizes, *alignments;
};

enum class Collective { Sync, Shuffle, Ballot, Match };

}  // namespace __sim

#pragma GCC visibility push(default)
extern "C" {
[[noreturn]] void gpu_sim_exit();
// NVRTC copies inline PTX verbatim, so `exit; // panic` keeps its comment.
[[noreturn]] void gpu_sim_panic_exit();
[[noreturn]] void gpu_sim_fault(const char* what, const char* file, int line);
// Returns how many threads voted yes.
unsigned gpu_sim_barrier(int vote);
unsigned long long gpu_sim_collective(__sim::Collective kind, unsigned mask, unsigned long long value, unsigned from);
unsigned gpu_sim_active_mask();
unsigned gpu_sim_lane();
bool gpu_sim_is_global(const void* address);
bool gpu_sim_is_local(const void* address);
void gpu_sim_sleep();
void gpu_sim_fence();
void gpu_sim_store_atomically(void* address, unsigned long long bits, unsigned size);
void* gpu_sim_dynamic_shared();
}
#pragma GCC visibility pop
