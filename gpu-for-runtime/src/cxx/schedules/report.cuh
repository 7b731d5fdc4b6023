// How device code panics. A trap would end the context for good, so the thread leaves a report for
// the host and exits. schedule/report.rs reads it.

namespace schedule {

using U64 = unsigned long long;

struct Report : Header {
    unsigned char failure[failure_capacity];
};
static_assert(sizeof(Report) == sizeof(Header) + failure_capacity && sizeof(Report) % 16 == 0);

static __device__ __forceinline__ unsigned thread_rank() {
    if constexpr (flat_blocks) return threadIdx.x;
    else return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// Gives any function the launch's report without a parameter. A cell for each warp needs no barrier
// across the block, and takes next to no room from the cache.
static __device__ __forceinline__ Report*& own_report() {
    __shared__ Report* cells[threads / 32];
    return cells[thread_rank() / 32];
}

// The lock that this thread holds while it runs a user's operator, which may panic.
template <class Lock = unsigned> __device__ __forceinline__ Lock*& held_lock() {
    __shared__ Lock* cells[threads];
    return cells[thread_rank()];
}

// The report is null if the host expects nothing from the kernel.
static __device__ __forceinline__ void open_report(Report* report) {
    if (shares_references) held_lock() = nullptr;
    own_report() = report;
    if (report) __syncwarp();
}

// The first failure wins. Later ones only read the flag, which stays cheap for any number of threads.
static __device__ __forceinline__ bool is_first_failure(Report* report, int line) {
    // The host took the kernel for one that cannot panic. A trap makes its next wait fail, so the panic is not lost.
    if (!report) __trap();
    if (*(volatile unsigned*)&report->failed || atomicExch(&report->failed, 1u)) return false;
    report->line = line;
    return true;
}

// The most bytes of one text that a report holds.
constexpr unsigned longest_text = 1000;

// A failure is three numbers, then the format, then each text among the arguments. `texts` has ten
// bits for each argument, which are its `text_mark`.
static __device__ __noinline__ void record_failure(int line, const char* format, unsigned texts, U64 a = 0, U64 b = 0, U64 c = 0) {
    Report* report = own_report();
    if (!is_first_failure(report, line)) return;
    U64* numbers = (U64*)report->failure;
    numbers[0] = a, numbers[1] = b, numbers[2] = c;
    unsigned char* to = (unsigned char*)(numbers + 3);
#pragma unroll 1
    for (int n = 0; n < 4; n++) {
        const char* text = n == 0 ? format : (const char*)numbers[n - 1];
        unsigned mark = n == 0 ? longest_text + 1 : texts >> 10 * (n - 1) & 1023;
        if (mark == 0) continue;
#pragma unroll 1
        for (unsigned k = 0; k + 1 < mark && text[k]; k++) *to++ = text[k];
        *to++ = 0;
    }
}

// A text that need not end with a zero.
struct Text {
    const void* start;
    U64 len;
    __device__ explicit operator U64() const { return U64(start); }
};

// Zero for a number. For a text, one more than the most bytes to take.
template <class T> __device__ __forceinline__ unsigned text_mark(T) { return 0; }
template <class T> __device__ __forceinline__ unsigned text_mark(T*) { return longest_text + 1; }
static __device__ __forceinline__ unsigned text_mark(Text text) { return (text.len < longest_text ? unsigned(text.len) : longest_text) + 1; }

// The host knows that a kernel can panic by finding this instruction and its comment in its PTX.
[[noreturn]] static __device__ __forceinline__ void end_thread() {
    if (shares_references && held_lock()) atomicExch(held_lock(), 0u);
    asm volatile("exit; // panic\n");
    __builtin_unreachable();
}

}  // namespace schedule

template <class... A> [[noreturn]] __device__ __forceinline__ void fail(int line, const char* format, A... arguments) {
    unsigned texts = 0, position = 0;
    ((texts |= schedule::text_mark(arguments) << 10 * position++), ...);
    schedule::record_failure(line, format, texts, schedule::U64(arguments)...);
    schedule::end_thread();
}
