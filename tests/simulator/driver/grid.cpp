// Runs a grid. A fiber calls the kernel for one thread after another, and only when a thread has to
// wait does another fiber take over, so kernels that never wait cost a plain call for each thread.
#include "grid.h"

#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "block.h"
#include "updates.h"

#pragma GCC visibility push(default)
extern "C" {
uint3 gpu_sim_thread_index, gpu_sim_block_index, gpu_sim_block_size, gpu_sim_grid_size;
}
#pragma GCC visibility pop

namespace sim {
namespace {

constexpr size_t RESIDENT_BLOCKS = 4, SHARED_MARGIN = 1024;
constexpr uint64_t MAX_IDLE_ROUNDS = 1'000'000;

alignas(1024) char dynamic_shared[OPT_IN_SHARED_LIMIT + SHARED_MARGIN];

struct Machine {
    const Launch* launch = nullptr;
    pthread_t host_thread;
    uint64_t random_state, idle_rounds;
    bool threads_reversed;
    uint3 thread_indices[1024];
    Block blocks[RESIDENT_BLOCKS];

    Block* block;
    unsigned thread;
    Fiber host, *fiber;
    std::vector<Fiber*> idle_fibers;
};
Machine& machine = *new Machine();

uint64_t next_random() {
    machine.random_state = machine.random_state * 6364136223846793005 + 1442695040888963407;
    return machine.random_state >> 33;
}

uint3 unflatten(uint64_t index, uint3 size) {
    return {unsigned(index % size.x), unsigned(index / size.x % size.y), unsigned(index / size.x / size.y)};
}

void select_thread(unsigned id) {
    machine.thread = id;
    gpu_sim_thread_index = machine.thread_indices[id];
}

void fiber_main();

void switch_to(Fiber* next) {
    Fiber* previous = std::exchange(machine.fiber, next);
    if (previous != next) previous->switch_to(*next, fiber_main);
}

// The fiber of the next thread that can run, or else the host's.
Fiber* next_fiber() {
    Block& block = *machine.block;
    if (!block.ready.empty()) {
        select_thread(block.ready.front());
        block.ready.pop_front();
        return block.threads[machine.thread].fiber;
    }
    if (block.started == block.size) return &machine.host;
    if (machine.idle_fibers.empty()) return new Fiber;
    Fiber* fiber = machine.idle_fibers.back();
    machine.idle_fibers.pop_back();
    return fiber;
}

void end_thread() {
    updates::end_thread();
    machine.block->end_thread(machine.thread);
}

void fiber_main() {
    if (_setjmp(machine.fiber->restart)) end_thread();
    for (;;) {
        Block& block = *machine.block;
        while (block.started < block.size) {
            select_thread(machine.threads_reversed ? block.size - 1 - block.started : block.started);
            block.started++;
            updates::observer = {block.number, machine.thread, machine.fiber->stack};
            updates::now++;
            machine.launch->kernel->call(machine.launch->arguments);
            end_thread();
        }
        Fiber* next = next_fiber();
        machine.idle_fibers.push_back(machine.fiber);
        switch_to(next);
    }
}

// Returns the running thread's result once it is ready again. With `may_leave_block`, other blocks may run first.
uint64_t suspend(bool may_leave_block = false) {
    Thread& thread = machine.block->threads[machine.thread];
    thread.fiber = machine.fiber;
    bool leave = may_leave_block && machine.launch->interleave && next_random() % 2;
    Observer observer = updates::observer;
    updates::release();
    switch_to(leave ? &machine.host : next_fiber());
    updates::observer = observer;
    updates::now++;
    return thread.result;
}

// Suspends a thread that meets others, and so sees what they have stored, and what their fences showed them.
uint64_t meet(uint64_t Observer::* group, bool may_leave_block = false) {
    uint64_t result = suspend(may_leave_block);
    updates::observer.*group = machine.block->threads[machine.thread].met;
    updates::observer.fenced = machine.block->fenced;
    return result;
}

// Runs the block until it ends or gives way.
void advance(Block& block) {
    machine.block = &block;
    gpu_sim_block_index = block.index;
    switch_to(next_fiber());
    if (!block.alive || !block.ready.empty() || block.started < block.size) return;
    block.converge();
    if (block.ready.empty() && block.sleeping.empty())
        kernel_fault("deadlock: the block's threads wait at barriers or shuffles that the others never reach");
    if (!block.sleeping.empty() && ++machine.idle_rounds > MAX_IDLE_ROUNDS)
        kernel_fault("deadlock: threads spin on something that no running block does");
    block.ready.insert(block.ready.end(), block.sleeping.begin(), block.sleeping.end());
    block.sleeping.clear();
}

void poison_shared() {
    std::ranges::fill(machine.launch->static_shared, char(POISON));
    memset(dynamic_shared, POISON, machine.launch->dynamic_shared);
}

void save_shared(Block& block) {
    block.saved_shared.assign(machine.launch->static_shared.begin(), machine.launch->static_shared.end());
    block.saved_shared.insert(block.saved_shared.end(), dynamic_shared, dynamic_shared + machine.launch->dynamic_shared);
}

void restore_shared(const Block& block) {
    auto split = block.saved_shared.begin() + machine.launch->static_shared.size();
    std::copy(block.saved_shared.begin(), split, machine.launch->static_shared.begin());
    std::copy(split, block.saved_shared.end(), dynamic_shared);
}

// Visits every block once, in steps of `stride`: backwards, forwards or scattered.
uint64_t block_stride(uint64_t blocks, uint64_t seed) {
    uint64_t stride = seed % 3 == 0 ? blocks - 1 : seed % 3 == 1 ? 1 : next_random() % blocks;
    while (std::gcd(stride, blocks) != 1) stride++;
    return stride;
}

void run_blocks(const Launch& launch, unsigned threads) {
    uint64_t blocks = uint64_t(launch.grid.x) * launch.grid.y * launch.grid.z;
    uint64_t stride = block_stride(blocks, launch.seed), position = stride == 1 ? blocks - 1 : 0;
    for (uint64_t started = 0, ended = 0; ended < blocks;) {
        Block& block = machine.blocks[launch.interleave ? next_random() % RESIDENT_BLOCKS : 0];
        if (block.alive) {
            if (launch.interleave) restore_shared(block);
        } else if (started < blocks) {
            started++;
            position = (position + stride) % blocks;
            block.reset(unflatten(position, launch.grid), threads);
            poison_shared();
        } else {
            continue;
        }
        advance(block);
        if (!block.alive) ended++, machine.idle_rounds = 0;
        else if (launch.interleave) save_shared(block);
    }
}

}  // namespace

uint64_t run_grid(const Launch& launch) {
    machine.launch = &launch;
    machine.host_thread = pthread_self();
    machine.random_state = launch.seed;
    machine.threads_reversed = launch.seed % 2 == 0;
    machine.fiber = &machine.host;
    machine.host.started = true;
    gpu_sim_grid_size = launch.grid;
    gpu_sim_block_size = launch.block;
    unsigned threads = launch.block.x * launch.block.y * launch.block.z;
    for (unsigned id = 0; id < threads; id++) machine.thread_indices[id] = unflatten(id, launch.block);

    std::span margin(dynamic_shared + launch.dynamic_shared, SHARED_MARGIN);
    std::ranges::fill(margin, char(POISON));
    updates::begin_launch(launch);
    run_blocks(launch, threads);
    if (std::ranges::count(margin, char(POISON)) != SHARED_MARGIN)
        die("out-of-bounds store: %s wrote past its %zu bytes of dynamic shared memory", launch.name, launch.dynamic_shared);
    machine.launch = nullptr;
    return updates::end_launch();
}

bool is_shared_memory(const Launch& launch, const char* address) {
    return uintptr_t(address) - uintptr_t(launch.static_shared.data()) < launch.static_shared.size() ||
           uintptr_t(address) - uintptr_t(dynamic_shared) < launch.dynamic_shared;
}

const Launch* running_launch() {
    return machine.launch && pthread_equal(machine.host_thread, pthread_self()) ? machine.launch : nullptr;
}

void kernel_fault(const char* what) {
    uint3 block = gpu_sim_block_index, thread = gpu_sim_thread_index;
    die("%s\n  in kernel %s, block (%u, %u, %u), thread (%u, %u, %u)", what, machine.launch->name, block.x, block.y,
        block.z, thread.x, thread.y, thread.z);
}

}  // namespace sim

using sim::machine;

void gpu_sim_exit() { _longjmp(machine.fiber->restart, 1); }
void gpu_sim_panic_exit() { gpu_sim_exit(); }
unsigned gpu_sim_lane() { return machine.thread % 32; }

bool gpu_sim_is_global(const void* address) {
    const sim::Allocation* allocation = sim::allocation_at(address);
    return allocation && allocation->space != sim::Space::Module;
}
bool gpu_sim_is_local(const void* address) { return uintptr_t(address) - uintptr_t(machine.fiber->stack) < sim::Fiber::STACK_SIZE; }
void* gpu_sim_dynamic_shared() { return sim::dynamic_shared; }

unsigned gpu_sim_barrier(int vote) {
    machine.block->arrive_at_barrier(machine.thread, vote);
    return sim::meet(&sim::Observer::met_block, machine.block->at_barrier.empty());
}

unsigned long long gpu_sim_collective(__sim::Collective kind, unsigned mask, unsigned long long value, unsigned from) {
    if (!(mask >> gpu_sim_lane() & 1)) sim::kernel_fault("a shuffle or vote's mask leaves out the calling lane");
    machine.block->threads[machine.thread] = {machine.fiber, kind, mask, from, value, 0};
    machine.block->arrive_at_collective(machine.thread);
    return sim::meet(&sim::Observer::met_warp);
}

unsigned gpu_sim_active_mask() {
    machine.block->threads[machine.thread].value = uintptr_t(__builtin_return_address(0));
    machine.block->warps[machine.thread / 32].converging |= 1u << gpu_sim_lane();
    return sim::suspend();
}

void gpu_sim_sleep() {
    machine.block->sleeping.push_back(machine.thread);
    sim::suspend();
}

void gpu_sim_fence() {
    if (machine.launch->interleave) {
        machine.block->ready.push_back(machine.thread);
        sim::suspend(true);
    }
    sim::updates::release();
    machine.block->fenced = sim::updates::observer.fenced = ++sim::updates::now;
}
