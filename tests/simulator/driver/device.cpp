// Initialisation, devices, contexts and error names.
#include <cstdio>
#include <cstdlib>

#include "driver.h"

namespace sim {
namespace {

constexpr int MAX_DEVICES = 8, MAX_CONTEXT_DEPTH = 32;
Context* primary_contexts[MAX_DEVICES];

// Plain data, so that it outlives the program's own thread-local destructors.
thread_local Context* context_stack[MAX_CONTEXT_DEPTH];
thread_local int context_depth;

int device_count() {
    const char* visible = getenv("CUDA_VISIBLE_DEVICES");
    return visible && !*visible ? 0 : std::min<int>(setting("GPU_SIM_DEVICES", 1), MAX_DEVICES);
}

bool is_device(int device) { return 0 <= device && device < device_count(); }

Context* top_context() { return context_depth ? context_stack[context_depth - 1] : nullptr; }

int attribute(int which) {
    switch (which) {
        case 1: case 2: case 3: return 1024;  // threads in a block, and along its x and y
        case 4: return 64;                    // along its z
        case 5: return INT32_MAX;             // blocks along a grid's x
        case 6: case 7: return 65535;         // along its y and z
        case 8: return DEFAULT_SHARED_LIMIT;
        case 9: case 12: case 82: return 65536;  // constant memory, registers
        case 10: return 32;                      // warp size
        case 13: case 36: return 1'000'000;      // clock rates
        case 16: return setting("GPU_SIM_MULTIPROCESSORS", 2);
        case 17: return watchdog_accesses() > 0;
        case 18: return setting("GPU_SIM_INTEGRATED", 0);
        case 20: return 0;                       // compute mode
        case 19: case 31: case 41: return 1;     // mapped memory, concurrent kernels, unified addressing
        case 37: return 5120;                    // bus width
        case 38: return 50 << 20;                // L2 size
        case 39: return 2048;                    // threads on a multiprocessor
        case 40: return 2;                       // copy engines
        case 75: return compute_capability() / 10;
        case 76: return compute_capability() % 10;
        case 81: return OPT_IN_SHARED_LIMIT + 1024;            // shared memory on a multiprocessor
        case 83: case 88: case 95: case 115: return 0;         // managed, pageable access, cooperative, pools
        case 97: return OPT_IN_SHARED_LIMIT;
        case 106: return 32;    // blocks on a multiprocessor
        case 111: return 1024;  // reserved shared memory
        default: die("device attribute %d is not simulated", which);
    }
}

}  // namespace

Context* current_context() { return top_context() && top_context()->retained ? top_context() : nullptr; }
int driver_version() { return setting("GPU_SIM_DRIVER_VERSION", 13000); }
int compute_capability() { return setting("GPU_SIM_ARCH", 90); }
size_t device_memory() { return setting("GPU_SIM_MEMORY", 16ll << 30); }
uint64_t watchdog_accesses() { return setting("GPU_SIM_WATCHDOG", 0); }
size_t resident_threads() { return attribute(16) * attribute(39); }

size_t Context::free_memory() const {
    return device_memory() - std::min(allocated + stack_bytes * resident_threads(), device_memory());
}

SIM_API int cuInit(unsigned flags) {
    ENTER_UNINITIALISED();
    REQUIRE(flags == 0, INVALID_VALUE);
    REQUIRE(!setting("GPU_SIM_STUB", 0), STUB_LIBRARY);
    REQUIRE(device_count() > 0, NO_DEVICE);
    initialised = true;
    return SUCCESS;
}

SIM_API int cuDriverGetVersion(int* version) {
    ENTER_UNINITIALISED();
    REQUIRE(!setting("GPU_SIM_STUB", 0), STUB_LIBRARY);
    *version = driver_version();
    return SUCCESS;
}

#define SIM_NAME(name, code, text) case code: *out = "CUDA_ERROR_" #name; return SUCCESS;
#define SIM_TEXT(name, code, text) case code: *out = text; return SUCCESS;
#define SIM_DESCRIBE(function, success, CASE)                   \
    SIM_API int function(int code, const char** out) {          \
        *out = nullptr;                                         \
        REQUIRE(!setting("GPU_SIM_STUB", 0), STUB_LIBRARY);     \
        switch (code) {                                         \
            case SUCCESS: *out = success; return SUCCESS;       \
            SIM_ERRORS(CASE)                                    \
            default: return INVALID_VALUE;                      \
        }                                                       \
    }
SIM_DESCRIBE(cuGetErrorName, "CUDA_SUCCESS", SIM_NAME)
SIM_DESCRIBE(cuGetErrorString, "no error", SIM_TEXT)

#define ENTER_DEVICE(device) \
    ENTER();                 \
    REQUIRE(is_device(device), INVALID_DEVICE)

SIM_API int cuDeviceGetCount(int* count) {
    ENTER();
    *count = device_count();
    return SUCCESS;
}

SIM_API int cuDeviceGet(int* device, int ordinal) {
    ENTER_DEVICE(ordinal);
    *device = ordinal;
    return SUCCESS;
}

SIM_API int cuDeviceGetName(char* name, int capacity, int device) {
    ENTER_DEVICE(device);
    snprintf(name, capacity, "Simulated GPU");
    return SUCCESS;
}

SIM_API int cuDeviceGetAttribute(int* value, int which, int device) {
    ENTER_DEVICE(device);
    *value = attribute(which);
    return SUCCESS;
}

SIM_API int cuDeviceTotalMem_v2(size_t* bytes, int device) {
    ENTER_DEVICE(device);
    *bytes = device_memory();
    return SUCCESS;
}

SIM_API int cuDevicePrimaryCtxRetain(Context** context, int device) {
    ENTER_DEVICE(device);
    if (!primary_contexts[device]) primary_contexts[device] = new Context{device};
    *context = primary_contexts[device];
    (*context)->retained++;
    return SUCCESS;
}

SIM_API int cuDevicePrimaryCtxRelease_v2(int device) {
    ENTER_DEVICE(device);
    Context* context = primary_contexts[device];
    REQUIRE(context && context->retained, INVALID_CONTEXT);
    if (--context->retained == 0) context->finish();
    return SUCCESS;
}

SIM_API int cuCtxGetCurrent(Context** context) {
    ENTER();
    *context = top_context();
    return SUCCESS;
}

SIM_API int cuCtxSetCurrent(Context* context) {
    ENTER();
    if (context_depth) context_depth--;
    if (context) context_stack[context_depth++] = context;
    return SUCCESS;
}

SIM_API int cuCtxPushCurrent_v2(Context* context) {
    ENTER();
    REQUIRE(context, INVALID_VALUE);
    if (context_depth == MAX_CONTEXT_DEPTH) die("contexts are pushed and never popped");
    context_stack[context_depth++] = context;
    return SUCCESS;
}

SIM_API int cuCtxPopCurrent_v2(Context** context) {
    ENTER();
    REQUIRE(context_depth, INVALID_CONTEXT);
    if (context) *context = top_context();
    context_depth--;
    return SUCCESS;
}

SIM_API int cuCtxGetDevice(int* device) {
    ENTER_CONTEXT();
    *device = context->device;
    return SUCCESS;
}

constexpr int STACK_SIZE = 0;

SIM_API int cuCtxGetLimit(size_t* value, int limit) {
    ENTER_CONTEXT();
    if (limit != STACK_SIZE) die("limit %d is not simulated", limit);
    *value = context->stack_bytes;
    return SUCCESS;
}

SIM_API int cuCtxSetLimit(int limit, size_t value) {
    ENTER_CONTEXT();
    if (limit != STACK_SIZE) die("limit %d is not simulated", limit);
    context->stack_bytes = value;
    return SUCCESS;
}

SIM_API int cuCtxSynchronize() {
    ENTER_CONTEXT();
    count("synchronisations");
    context->finish();
    return work_status();
}

}  // namespace sim
