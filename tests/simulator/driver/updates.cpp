// Kernels are compiled with `-fsanitize=thread`, so they call the hooks below before each load and store.
// Both tables forget on a collision, which can only spare an update.
#include "updates.h"

#include <cstring>
#include <utility>
#include <vector>

#include "fiber.h"
#include "grid.h"

namespace sim::updates {
namespace {

constexpr uintptr_t WORD = 4;
constexpr unsigned READ_BITS = 11, UPDATE_BITS = 19;

struct Read {
    uintptr_t word;
    uint64_t time;
};

// The latest update of a word, or of a smaller value.
struct Update {
    uintptr_t address;
    uint64_t time : 62, released : 1, atomic : 1;
    uint64_t block : 54, thread : 10;
};

Read reads[1 << READ_BITS];
Update latest[1 << UPDATE_BITS];
auto& unreleased = *new std::vector<Update*>;

// A hook runs before its store, so the store is judged when the thread next stores, waits or ends.
struct {
    char* address = nullptr;
    size_t size;
    std::vector<char>& before = *new std::vector<char>;
} pending;

const Launch* launch;
uint64_t launch_time, lost;

uint64_t scramble(uint64_t bits, unsigned width) { return bits * 0x9e3779b97f4a7c15 >> (64 - width); }

Read& read_of(uintptr_t word) { return reads[scramble(word, READ_BITS)]; }

// Neighbouring words get neighbouring entries, so a loop over an array stays in the cache.
Update& update_of(uintptr_t address) {
    uint64_t start = scramble((address >> 20) * WORD + address % WORD, UPDATE_BITS);
    return latest[(start + address / WORD) % (1 << UPDATE_BITS)];
}

bool is_local(const void* address) { return uintptr_t(address) - uintptr_t(observer.stack) < Fiber::STACK_SIZE; }

// Whether the running thread is sure to see this update. Any fence is taken to pair with any earlier release.
bool is_visible(const Update& update) {
    bool same_block = update.block == observer.block, same_warp = same_block && update.thread / 32 == observer.thread / 32;
    if (update.time < launch_time || (same_block && update.thread == observer.thread)) return true;
    // Each block's shared memory is at the same address.
    if (!same_block && is_shared_memory(*launch, reinterpret_cast<const char*>(update.address))) return true;
    return update.released && (update.time < observer.fenced || (same_block && update.time <= observer.met_block) ||
                               (same_warp && update.time <= observer.met_warp));
}

// Returns whether the update that this one replaces could have been missed.
bool record(uintptr_t address, size_t size, bool atomic) {
    Update& update = update_of(address);
    // An atomic swaps a whole word, even when it serves only a neighbour of a smaller value.
    bool races = update.address == address && !(update.atomic && size < WORD) && !is_visible(update);
    if (update.time != now) unreleased.push_back(&update);
    update = {address, now, false, atomic, observer.block, observer.thread};
    return races;
}

void judge_pending() {
    if (!pending.address) return;
    char* address = std::exchange(pending.address, nullptr);
    if (memcmp(address, pending.before.data(), pending.size) == 0) return;
    bool races = false;
    for (uintptr_t at = uintptr_t(address), end = at + pending.size; at < end; at = at / WORD * WORD + WORD)
        races |= record(at, pending.size, false);
    if (!races) return;
    // The address is now this thread's, so its next update stays, and a loop that waits for one ends.
    memcpy(address, pending.before.data(), pending.size);
    lost++;
}

inline void on_load(const void* address, size_t size) {
    accesses++;
    if (is_local(address)) return;
    for (uintptr_t word = uintptr_t(address) / WORD; word * WORD < uintptr_t(address) + size; word++) read_of(word) = {word, now};
}

inline void on_store(void* address, size_t size) {
    accesses++;
    if (is_local(address)) return;
    judge_pending();
    bool was_read = false;
    for (uintptr_t word = uintptr_t(address) / WORD; word * WORD < uintptr_t(address) + size; word++)
        was_read |= read_of(word).word == word && read_of(word).time == now;
    if (!was_read) return;
    if (pending.before.size() < size) pending.before.resize(size);
    memcpy(pending.before.data(), address, size);
    pending.address = static_cast<char*>(address);
    pending.size = size;
}

}  // namespace

void begin_launch(const Launch& next) { launch = &next, launch_time = ++now, lost = accesses = 0; }

uint64_t end_launch() { return lost; }

void release() {
    judge_pending();
    for (Update* update : unreleased) update->released = true;
    unreleased.clear();
}

void end_thread() {
    judge_pending();
    unreleased.clear();
}

#define SIZED_HOOKS(size)                                                                    \
    SIM_API void __tsan_read##size(void* address) { on_load(address, size); }                \
    SIM_API void __tsan_write##size(void* address) { on_store(address, size); }              \
    SIM_API void __tsan_unaligned_read##size(void* address) { on_load(address, size); }      \
    SIM_API void __tsan_unaligned_write##size(void* address) { on_store(address, size); }
SIZED_HOOKS(1) SIZED_HOOKS(2) SIZED_HOOKS(4) SIZED_HOOKS(8) SIZED_HOOKS(16)
SIM_API void __tsan_read_range(void* address, size_t size) { on_load(address, size); }
SIM_API void __tsan_write_range(void* address, size_t size) { on_store(address, size); }
SIM_API void __tsan_init() {}

}  // namespace sim::updates

// An atomic is never undone, but a plain update can miss it.
void gpu_sim_store_atomically(void* address, unsigned long long bits, unsigned size) {
    using namespace sim::updates;
    judge_pending();
    if (!is_local(address) && memcmp(address, &bits, size) != 0)
        for (unsigned at = 0; at < size; at += WORD) record(uintptr_t(address) + at, size, true);
    memcpy(address, &bits, size);
}
