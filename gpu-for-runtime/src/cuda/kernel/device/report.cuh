// How device code panics. A trap would end the context for good, so the thread leaves a record for
// the host and exits. The layout is that of report.rs.

namespace schedule {

using U64 = unsigned long long;

struct Report {
    unsigned failed, next_tile, finished_blocks, is_replay;
    int line;
    unsigned replayed_bytes;
    U64 log_bytes, prints_kept, prints_dropped;
    // For shared sums that wrap. Arrays past the sixteenth argument share entries.
    U64 checksums[16];
    unsigned wrap_sites[16];
    alignas(256) unsigned char record[4096];
};

static __device__ __forceinline__ unsigned thread_rank() {
    if constexpr (flat_blocks) return threadIdx.x;
    else return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// Gives any function the launch's report without a parameter. A slot for each warp needs no barrier
// across the block, and takes next to no room from the cache.
static __device__ __forceinline__ Report*& own_report() {
    __shared__ Report* slots[threads / 32];
    return slots[thread_rank() / 32];
}

// The lock that this thread holds while it runs a user's operator, which may panic.
template <class Lock = unsigned> __device__ __forceinline__ Lock*& held_lock() {
    __shared__ Lock* slots[threads];
    return slots[thread_rank()];
}

// A launch that has nothing to say has no report.
static __device__ __forceinline__ void open_report(Report* report) {
    if (shares_references) held_lock() = nullptr;
    if (!report) return;
    own_report() = report;
    __syncwarp();
}

// The first failure wins. Later ones only read the flag, which stays cheap for any number of threads.
static __device__ __forceinline__ bool claim(Report* report, int line) {
    if (*(volatile unsigned*)&report->failed || atomicExch(&report->failed, 1u)) return false;
    report->line = line;
    return true;
}

// The record is three numbers, then the format, then each text among the arguments.
static __device__ __noinline__ void record_failure(int line, const char* format, unsigned texts, U64 a = 0, U64 b = 0, U64 c = 0) {
    Report* report = own_report();
    if (!claim(report, line)) return;
    U64* numbers = (U64*)report->record;
    numbers[0] = a, numbers[1] = b, numbers[2] = c;
    unsigned char* to = report->record + 24;
    for (const char* text = format;;) {
#pragma unroll 1
        for (int k = 0; text[k] && k < 1000; k++) *to++ = text[k];
        *to++ = 0;
        if (!texts) return;
        text = (const char*)(texts & 1 ? a : texts & 2 ? b : c);
        texts &= texts - 1;
    }
}

template <class T> constexpr unsigned is_text = 0;
template <class T> constexpr unsigned is_text<T*> = 1;

// The host knows that a kernel can panic by finding this instruction in its PTX.
[[noreturn]] static __device__ __forceinline__ void end_thread() {
    if (shares_references && held_lock()) atomicExch(held_lock(), 0u);
    asm volatile("exit;");
    __builtin_unreachable();
}

}  // namespace schedule

template <class... A> [[noreturn]] __device__ __forceinline__ void fail(int line, const char* format, A... arguments) {
    unsigned texts = 0, position = 0;
    ((texts |= schedule::is_text<A> << position++), ...);
    schedule::record_failure(line, format, texts, schedule::U64(arguments)...);
    schedule::end_thread();
}
