// Which of a block's threads may run: the rules of barriers and warp collectives.
#pragma once
#include <bit>
#include <utility>

#include "../device/abi.h"
#include "driver.h"
#include "fiber.h"
#include "updates.h"

namespace sim {

struct Thread {
    Fiber* fiber;
    // What it brought to the collective that it waits in, and what it takes away.
    __sim::Collective kind;
    unsigned mask, from;
    uint64_t value, result;
    // When the barrier or collective that it last waited in was complete.
    uint64_t met = 0;
};

struct Warp {
    unsigned alive, waiting, converging;
};

struct Block {
    uint3 index;
    // Its place among all the blocks of the process, and the time of its threads' latest fence.
    uint64_t number, fenced;
    unsigned size, started, alive, votes;
    Thread threads[1024];
    Warp warps[32];
    std::deque<unsigned> ready;
    std::vector<unsigned> at_barrier, sleeping;
    // Its shared memory, while another block runs.
    std::vector<char> saved_shared;

    void reset(uint3 block_index, unsigned thread_count) {
        static uint64_t blocks_so_far = 0;
        index = block_index;
        number = blocks_so_far++;
        fenced = 0;
        size = alive = thread_count;
        started = votes = 0;
        for (unsigned first = 0; first < size; first += 32)
            warps[first / 32] = {size - first >= 32 ? ~0u : (1u << (size - first)) - 1, 0, 0};
    }

    void arrive_at_barrier(unsigned id, bool vote) {
        at_barrier.push_back(id);
        votes += vote;
        open_barrier();
    }

    void arrive_at_collective(unsigned id) {
        warps[id / 32].waiting |= 1u << id % 32;
        complete_collective(id);
    }

    // As on hardware, nothing waits for a thread that has ended.
    void end_thread(unsigned id) {
        Warp& warp = warps[id / 32];
        alive--;
        warp.alive &= ~(1u << id % 32);
        for (unsigned rest = warp.waiting; rest; rest &= (rest - 1) & warp.waiting)
            complete_collective(id / 32 * 32 + std::countr_zero(rest));
        if (!at_barrier.empty()) open_barrier();
    }

    // With nothing else to run, the lanes that wait at the same __activemask() are the converged ones.
    void converge() {
        for (unsigned first = 0; first < size; first += 32) {
            unsigned group = std::exchange(warps[first / 32].converging, 0);
            each_lane(group, [&](unsigned lane) {
                threads[first + lane].result = matching(threads + first, group, threads[first + lane].value);
                ready.push_back(first + lane);
            });
        }
    }

private:
    template <class F> static void each_lane(unsigned mask, F visit) {
        for (; mask; mask &= mask - 1) visit(std::countr_zero(mask));
    }

    static unsigned matching(const Thread* lanes, unsigned group, uint64_t value) {
        unsigned found = 0;
        each_lane(group, [&](unsigned lane) { found |= unsigned(lanes[lane].value == value) << lane; });
        return found;
    }

    void open_barrier() {
        if (at_barrier.size() < alive) return;
        // The last to arrive leaves first, so that successive phases run in opposite orders.
        for (; !at_barrier.empty(); at_barrier.pop_back()) {
            threads[at_barrier.back()].result = votes;
            threads[at_barrier.back()].met = updates::now;
            ready.push_back(at_barrier.back());
        }
        votes = 0;
    }

    void complete_collective(unsigned id) {
        Warp& warp = warps[id / 32];
        Thread *lanes = threads + id / 32 * 32, &one = threads[id];
        unsigned group = one.mask & warp.alive;
        if (group & ~warp.waiting) return;
        bool agreed = true;
        each_lane(group, [&](unsigned lane) { agreed &= lanes[lane].mask == one.mask && lanes[lane].kind == one.kind; });
        if (!agreed) return;

        using enum __sim::Collective;
        unsigned ballot = one.kind == Ballot ? matching(lanes, group, 1) : 0;
        each_lane(group, [&](unsigned lane) {
            Thread& thread = lanes[lane];
            thread.met = updates::now;
            if (one.kind == Match) thread.result = matching(lanes, group, thread.value);
            else if (one.kind != Shuffle) thread.result = ballot;
            else thread.result = group >> thread.from & 1 ? lanes[thread.from].value : POISON * (~0ull / 255);
            ready.push_back(id / 32 * 32 + lane);
        });
        warp.waiting &= ~group;
    }
};

}  // namespace sim
