// The device's part of an audit. It checks each assumption and each use of an array, and marks which
// threads use each element, for the host to judge.

#define GPU_AUDIT(...) __VA_ARGS__
#undef __builtin_assume
#define __builtin_assume(...) schedule::audit_that((__VA_ARGS__), "the kernel assumes that `" #__VA_ARGS__ "`")

namespace schedule {

static __device__ __forceinline__ const Claim* claims() { return (const Claim*)own_report() - audited_arguments; }

static __device__ __forceinline__ void audit_that(bool holds, const char* claim) {
    if (!holds) fail(0, "audit: {s}", claim);
}

// Where groups are formed at run time, the schedule notes here which iteration a thread is running.
static __device__ __forceinline__ U64& audited_iteration() {
    __shared__ U64 cells[threads];
    return cells[thread_rank()];
}

// Uses of the elements `start..end`.
static __device__ __noinline__ void audit_use(unsigned id, U64 start, U64 end, U64 len) {
    const Claim& claim = claims()[id];
    if (start > end || end > len) fail(0, "audit: `{s}` is in bounds, but {}..{} is not", +claim.name, start, end);
    if (start == end) return;
    if (start < claim.start || end > claim.end) fail(0, "audit: `{s}` is used only in its span, but {}..{} is outside", +claim.name, start, end);
    if (!claim.marks) return;
    U64 block = (U64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned user = unsigned((group == ~0u ? audited_iteration() : (block * threads + thread_rank()) / group) & 0x7fffffff) + 1;
    for (U64 k = start; k < end; k++) {
        unsigned* mark = (unsigned*)claim.marks + 1 + (k - claim.start);
        unsigned earlier = atomicCAS(mark, 0u, user);
        if (earlier && earlier != user) atomicExch(mark, ~0u);
    }
}

// `[start..]` may be the first step of `[start..][..n]`, so there is no telling how much of it is used.
static __device__ __noinline__ void audit_tail(unsigned id, U64 start, U64 len) {
    audit_use(id, start, start > len ? len : start, len);
    if (auto* marks = (unsigned*)claims()[id].marks) atomicExch(marks, 1u);
}

// A use of `index` that gets element `k` of a partition, which starts at `partition` in memory.
static __device__ __noinline__ void audit_partition(U64 origin, U64 len, U64 index, U64 partition, unsigned k, unsigned width) {
    for (unsigned id = 0; id < audited_arguments; id++) {
        const Claim& claim = claims()[id];
        if (claim.origin != origin || partition - origin - claim.start * claim.size >= (claim.end - claim.start) * claim.size) continue;
        if (k >= width || index != (partition - origin) / claim.size + k)
            fail(0, "audit: each iteration uses its own elements of `{s}`, but that of {} uses {}", +claim.name, (partition - origin) / claim.size, index);
        return audit_use(id, index, index + 1, len);
    }
    fail(0, "audit: the partition of element {} lies in a span", index);
}

}  // namespace schedule
