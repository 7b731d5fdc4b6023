// Streams and events. Work runs as late as the rules allow, so that a missing wait gives stale data.
#include <chrono>

#include "driver.h"

namespace sim {
namespace {

// A real launch blocks when the queue is about this long.
constexpr size_t QUEUE_LENGTH = 1024;

// A position in a stream's work.
struct Mark {
    std::shared_ptr<Stream> stream;
    uint64_t position = 0;

    bool reached() const { return !stream || stream->done >= position; }
    void operator()() const {
        if (stream) stream->run_until(position);
    }

    // Polling must end, so each query that says "not yet" lets one piece of work run.
    int query() const {
        if (reached()) return SUCCESS;
        stream->run_until(stream->done + 1);
        return NOT_READY;
    }
};

Mark end_of(const std::shared_ptr<Stream>& stream) { return {stream, stream->submitted()}; }

using Clock = std::chrono::steady_clock;

struct Event {
    Context* context;
    bool timed;
    Mark mark{};
    Clock::time_point time{};
};

auto& streams = *new Handles<Stream>{"streams"};
auto& events = *new Handles<Event>{"events"};

}  // namespace

void Stream::submit(std::function<void()> work) {
    auto wait_for = [&](const std::shared_ptr<Stream>& other) {
        if (!other->pending.empty()) pending.push_back(end_of(other));
    };
    if (waits_for_default) wait_for(context->default_stream);
    if (this == context->default_stream.get())
        for (auto& [handle, other] : streams.live)
            if (other->context == context && other->waits_for_default) wait_for(other);
    pending.push_back(std::move(work));

    static const size_t longest = setting("GPU_SIM_EAGER", 0) ? 0 : QUEUE_LENGTH;
    if (pending.size() > longest) run_until(submitted() - longest);
}

void Stream::run_until(uint64_t position) {
    for (; done < position; done++) {
        pending.front()();
        pending.pop_front();
    }
}

void Context::finish() {
    for (auto at = streams.live.rbegin(); at != streams.live.rend(); ++at)
        if (at->second->context == this) at->second->finish();
    default_stream->finish();
}

std::shared_ptr<Stream> find_stream(uintptr_t handle) {
    constexpr uintptr_t LEGACY = 1, PER_THREAD = 2;
    if (handle == PER_THREAD) die("the per-thread default stream is not simulated");
    if (handle <= LEGACY) return current_context()->default_stream;
    auto stream = streams.find(handle);
    return stream && stream->context == current_context() ? stream : nullptr;
}

// These calls take a stream of any context, and need a current one only for the default stream.
#define ENTER_ANY_STREAM(handle)                                                \
    ENTER();                                                                    \
    REQUIRE(handle > 2 || current_context(), INVALID_CONTEXT);                  \
    auto stream = handle > 2 ? streams.find(handle) : find_stream(handle);      \
    REQUIRE(stream, INVALID_HANDLE)

SIM_API int cuStreamCreate(uintptr_t* handle, unsigned non_blocking) {
    ENTER_CONTEXT();
    REQUIRE(non_blocking <= 1, INVALID_VALUE);
    *handle = streams.add({context, !non_blocking});
    return SUCCESS;
}

SIM_API int cuStreamDestroy_v2(uintptr_t handle) {
    ENTER_ANY_STREAM(handle);
    REQUIRE(handle > 2, INVALID_HANDLE);
    stream->finish();
    streams.remove(handle);
    return SUCCESS;
}

SIM_API int cuStreamSynchronize(uintptr_t handle) {
    ENTER_ANY_STREAM(handle);
    count("synchronisations");
    if (handle <= 2) stream->submit([] {});
    stream->finish();
    return work_status();
}

SIM_API int cuStreamQuery(uintptr_t handle) {
    ENTER_ANY_STREAM(handle);
    return end_of(stream).query();
}

SIM_API int cuStreamWaitEvent(uintptr_t handle, uintptr_t event_handle, unsigned) {
    ENTER_ANY_STREAM(handle);
    auto event = events.find(event_handle);
    REQUIRE(event, INVALID_HANDLE);
    stream->submit(event->mark);
    return SUCCESS;
}

#define ENTER_EVENT(handle)           \
    ENTER();                          \
    auto event = events.find(handle); \
    REQUIRE(event, INVALID_HANDLE)

SIM_API int cuEventCreate(uintptr_t* handle, unsigned flags) {
    ENTER_CONTEXT();
    constexpr unsigned DISABLE_TIMING = 2;
    *handle = events.add({context, !(flags & DISABLE_TIMING)});
    return SUCCESS;
}

SIM_API int cuEventDestroy_v2(uintptr_t handle) {
    ENTER_EVENT(handle);
    events.remove(handle);
    return SUCCESS;
}

SIM_API int cuEventRecord(uintptr_t handle, uintptr_t stream_handle) {
    ENTER_ANY_STREAM(stream_handle);
    auto event = events.find(handle);
    REQUIRE(event && event->context == stream->context, INVALID_HANDLE);
    stream->submit([event] { event->time = Clock::now(); });
    event->mark = end_of(stream);
    return SUCCESS;
}

SIM_API int cuEventSynchronize(uintptr_t handle) {
    ENTER_EVENT(handle);
    count("synchronisations");
    event->mark();
    return work_status();
}

SIM_API int cuEventQuery(uintptr_t handle) {
    ENTER_EVENT(handle);
    return event->mark.query();
}

SIM_API int cuEventElapsedTime(float* milliseconds, uintptr_t start_handle, uintptr_t end_handle) {
    ENTER();
    auto start = events.find(start_handle), end = events.find(end_handle);
    for (auto& event : {start, end}) {
        REQUIRE(event && event->timed && event->mark.stream, INVALID_HANDLE);
        REQUIRE(event->mark.reached(), NOT_READY);
    }
    *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
    return SUCCESS;
}

SIM_API int cuEventElapsedTime_v2(float* milliseconds, uintptr_t start, uintptr_t end) {
    return cuEventElapsedTime(milliseconds, start, end);
}

}  // namespace sim
