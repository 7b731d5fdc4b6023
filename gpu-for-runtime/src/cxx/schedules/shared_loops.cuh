// The threads that have shared an iteration's reductions stay, and share the trips of the `for` that follows.

namespace schedule {

template <int Shared> struct SharedLoop : Idle {
    static constexpr bool keeps_followers = true;
    static constexpr bool owns(int loop) { return loop == Shared; }

    // The body may read, before and after the loop, what the trips of other threads write.
    static GPU_FN void barrier() {
        if constexpr (group > 32) block_barrier();
        else warp_barrier(), __syncwarp();
    }

    template <int Loop, class F, class... V> GPU_FN void run(unsigned trips, F& trip, V&...) {
        // A variable may carry something from one trip to the next, and then the leader runs them all.
        constexpr bool are_apart = (same_type<V, Unit> && ...);
        barrier();
#pragma unroll(rounds)
        for (unsigned k = are_apart ? thread_rank() % group : is_follower() ? trips : 0; k < trips; k += are_apart ? group : 1) trip(k);
        barrier();
    }
};

}  // namespace schedule
