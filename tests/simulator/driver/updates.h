// Loses the updates that a GPU would lose.
//
// An update is a store that changes a value which its thread has read since it last waited. If nothing
// orders it after another thread's update of the same address, then on a GPU both could have read the
// same old value. So the later one is undone.
#pragma once
#include <cstdint>

namespace sim {

struct Launch;

// A device thread, and the last times at which it learnt of other threads' stores.
struct Observer {
    // No two blocks of a process have the same number.
    uint64_t block;
    unsigned thread;
    // Where its local memory starts.
    const char* stack;
    uint64_t met_warp = 0, met_block = 0, fenced = 0;
};

namespace updates {

// The running thread.
inline Observer observer;
// Advances whenever a thread starts or goes on.
inline uint64_t now = 0;
// The loads and stores of the running launch, which the watchdog takes for its time.
inline uint64_t accesses = 0;

void begin_launch(const Launch& launch);

// Returns how many updates the launch lost.
uint64_t end_launch();

// The running thread waits or fences, after which others can be ordered behind its updates.
void release();

void end_thread();

}  // namespace updates
}  // namespace sim
