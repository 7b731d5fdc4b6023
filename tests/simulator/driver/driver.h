// The driver's state. One lock covers all of it, and the running of kernels too.
#pragma once
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "../control/control.h"
#include "errors.h"

namespace sim {

constexpr unsigned char POISON = 0xcd;
constexpr unsigned DEFAULT_SHARED_LIMIT = 48 << 10, OPT_IN_SHARED_LIMIT = 227 << 10, LOCAL_LIMIT = 512 << 10;

struct Context;

// Work waits here until something needs it done.
struct Stream {
    Context* context;
    bool waits_for_default;
    std::deque<std::function<void()>> pending{};
    uint64_t done = 0;

    uint64_t submitted() const { return done + pending.size(); }
    void submit(std::function<void()> work);
    void run_until(uint64_t position);
    void finish() { run_until(submitted()); }
};

// A device's primary context.
struct Context {
    int device;
    int retained = 0;
    size_t allocated = 0;
    // The local memory of each thread, as the largest kernel so far has needed it.
    size_t stack_bytes = 0;
    std::shared_ptr<Stream> default_stream = std::make_shared<Stream>(Stream{this, false});

    size_t free_memory() const;
    void finish();
};

// Live objects by handle. Handles are never reused, so a stale one is always an error.
template <class T> struct Handles {
    const char* counter;
    std::map<uintptr_t, std::shared_ptr<T>> live{};
    uintptr_t next = 0x1000;

    uintptr_t add(T object) {
        count(counter);
        live[next] = std::make_shared<T>(std::move(object));
        return next++;
    }
    std::shared_ptr<T> find(uintptr_t handle) const {
        auto found = live.find(handle);
        return found == live.end() ? nullptr : found->second;
    }
    void remove(uintptr_t handle) { count(counter, -(long long)live.erase(handle)); }
};

// State lives on the heap and is never destroyed, because programs make calls at exit.
inline std::mutex& driver_lock = *new std::mutex;
inline bool initialised = false;
// Set when the watchdog has ended a kernel. Every later call fails.
inline bool timed_out = false;

// What a call that has waited for work returns.
inline int work_status() { return timed_out ? LAUNCH_TIMEOUT : SUCCESS; }

Context* current_context();
int driver_version();
int compute_capability();
size_t device_memory();
size_t resident_threads();
// The loads and stores after which the watchdog ends a kernel, or 0.
uint64_t watchdog_accesses();

// The current context's stream with this handle, or null.
std::shared_ptr<Stream> find_stream(uintptr_t handle);

}  // namespace sim

#define REQUIRE(condition, error) \
    if (!(condition)) return error

#define ENTER_UNINITIALISED()                 \
    std::lock_guard lock(sim::driver_lock);   \
    if (int injected = sim::enter(__func__)) return injected
#define ENTER()                               \
    ENTER_UNINITIALISED();                    \
    REQUIRE(!sim::timed_out, LAUNCH_TIMEOUT); \
    REQUIRE(sim::initialised, NOT_INITIALIZED)
#define ENTER_CONTEXT()                             \
    ENTER();                                        \
    sim::Context* context = sim::current_context(); \
    REQUIRE(context, INVALID_CONTEXT)
#define ENTER_STREAM(handle)                \
    ENTER_CONTEXT();                        \
    auto stream = sim::find_stream(handle); \
    REQUIRE(stream, INVALID_HANDLE)
