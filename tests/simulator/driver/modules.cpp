// Loads images as shared objects, and answers questions about their kernels.
#include "modules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>

#include "../control/image.h"
#include "memory.h"

extern "C" void* __tls_get_addr(size_t* module_and_offset);

namespace sim {
namespace {

auto& modules = *new Handles<Module>{"modules"};

bool is_tegra(int architecture) { return std::ranges::count(std::initializer_list<int>{53, 62, 72, 87, 88, 101, 110}, architecture); }

int check_compatible(const Image& image) {
    int device = compute_capability();
    if (image.is_ptx) {
        REQUIRE(image.nvrtc_version <= driver_version(), UNSUPPORTED_PTX_VERSION);
        REQUIRE(image.architecture <= device, INVALID_PTX);
    } else {
        REQUIRE(image.nvrtc_version / 1000 <= driver_version() / 1000, INVALID_IMAGE);
        REQUIRE(image.architecture / 10 == device / 10 && image.architecture <= device, NO_BINARY_FOR_GPU);
        REQUIRE(image.architecture == device || !(is_tegra(image.architecture) || is_tegra(device)), NO_BINARY_FOR_GPU);
    }
    return SUCCESS;
}

// Kernels find their runtime, libm and libgcc through this library.
void prepare_for_kernels() {
    Dl_info self;
    dladdr(reinterpret_cast<void*>(gpu_sim_exit), &self);
    dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    report_kernel_signals();
}

void* open_library(const std::string& object) {
    static std::once_flag prepared;
    std::call_once(prepared, prepare_for_kernels);
    // The loader takes an equal path for the same library, so no path is used twice.
    std::string path = SIM_DIR "/tmp/module-" + std::to_string(modules.next) + "-XXXXXX";
    int file = mkostemp(path.data(), O_CLOEXEC);
    if (write(file, object.data(), object.size()) != ssize_t(object.size())) die("cannot write %s", path.c_str());
    close(file);
    void* library = dlopen(path.c_str(), RTLD_NOW);
    unlink(path.c_str());
    if (!library) die("cannot load a kernel: %s", dlerror());
    return library;
}

// Reads the sizes that only the object's ELF headers hold.
void measure(const std::string& object, Module& module) {
    const char* base = object.data();
    auto& header = *reinterpret_cast<const Elf64_Ehdr*>(base);
    for (auto& segment : std::span(reinterpret_cast<const Elf64_Phdr*>(base + header.e_phoff), header.e_phnum))
        if (segment.p_type == PT_TLS) module.shared_bytes = segment.p_memsz;
    for (size_t at = 0; (at = object.find("gpu_sim_kernel_", at)) != object.npos; at++) module.kernel_count++;
}

}  // namespace

std::span<char> Module::shared_memory() const {
    if (!shared_bytes) return {};
    size_t module_and_offset[2] = {};
    dlinfo(library, RTLD_DI_TLS_MODID, &module_and_offset[0]);
    return {static_cast<char*>(__tls_get_addr(module_and_offset)), shared_bytes};
}

SIM_API int cuModuleLoadData(uintptr_t* handle, const char* bytes) {
    ENTER_CONTEXT();
    REQUIRE(handle && bytes, INVALID_VALUE);
    std::optional<Image> image = Image::decode(bytes);
    REQUIRE(image, INVALID_IMAGE);
    if (int error = check_compatible(*image)) return error;
    // A small frame on the host says little about a GPU, which has more registers.
    size_t local_bytes = image->frame_bytes() > 16 << 10 ? image->frame_bytes() : 0;
    Module module{context, open_library(image->object), 0, 0, image->calls("gpu_sim_sleep"), local_bytes};
    measure(image->object, module);
    if (module.shared_bytes_per_kernel() > DEFAULT_SHARED_LIMIT)
        die("a kernel has %zu bytes of static shared memory; the limit is 48 KiB", module.shared_bytes_per_kernel());
    *handle = modules.add(module);
    return SUCCESS;
}

SIM_API int cuModuleLoadDataEx(uintptr_t* handle, const char* bytes, unsigned, void*, void*) {
    return cuModuleLoadData(handle, bytes);
}

#define ENTER_MODULE(handle)            \
    ENTER_CONTEXT();                    \
    auto module = modules.find(handle); \
    REQUIRE(module && module->context == context, INVALID_HANDLE)

SIM_API int cuModuleUnload(uintptr_t handle) {
    ENTER_MODULE(handle);
    context->finish();
    for (auto& [name, function] : module->functions) functions.remove(function);
    for (const char* global : module->globals) allocations.erase(global);
    dlclose(module->library);
    modules.remove(handle);
    return SUCCESS;
}

SIM_API int cuModuleGetFunction(uintptr_t* function, uintptr_t handle, const char* name) {
    ENTER_MODULE(handle);
    void* kernel = dlsym(module->library, (std::string("gpu_sim_kernel_") + name).c_str());
    REQUIRE(kernel, NOT_FOUND);
    uintptr_t& known = module->functions[name];
    if (!known)
        known = functions.add({name, module, static_cast<__sim::Kernel*>(kernel),
                               DEFAULT_SHARED_LIMIT - module->shared_bytes_per_kernel()});
    *function = known;
    return SUCCESS;
}

SIM_API int cuModuleGetGlobal_v2(char** address, size_t* size, uintptr_t handle, const char* name) {
    ENTER_MODULE(handle);
    char* global = static_cast<char*>(dlsym(module->library, name));
    Dl_info info;
    Elf64_Sym* symbol;
    REQUIRE(global && dladdr1(global, &info, reinterpret_cast<void**>(&symbol), RTLD_DL_SYMENT), NOT_FOUND);
    allocations[global] = {global, symbol->st_size, Space::Module, context};
    module->globals.push_back(global);
    if (address) *address = global;
    if (size) *size = symbol->st_size;
    return SUCCESS;
}

enum { MAX_THREADS, STATIC_SHARED, CONSTANT, LOCAL, REGISTERS, PTX_VERSION, BINARY_VERSION, MAX_DYNAMIC_SHARED = 8 };

SIM_API int cuFuncGetAttribute(int* value, int which, uintptr_t handle) {
    ENTER_FUNCTION(handle);
    switch (which) {
        case MAX_THREADS: *value = function->kernel->max_threads; break;
        case STATIC_SHARED: *value = function->module->shared_bytes_per_kernel(); break;
        case CONSTANT: *value = 0; break;
        case LOCAL: *value = function->module->local_bytes; break;
        case REGISTERS: *value = 32; break;
        case PTX_VERSION: case BINARY_VERSION: *value = compute_capability(); break;
        case MAX_DYNAMIC_SHARED: *value = function->max_dynamic_shared; break;
        default: die("function attribute %d is not simulated", which);
    }
    return SUCCESS;
}

SIM_API int cuFuncSetAttribute(uintptr_t handle, int which, int value) {
    ENTER_FUNCTION(handle);
    REQUIRE(which >= MAX_DYNAMIC_SHARED, INVALID_VALUE);
    if (which != MAX_DYNAMIC_SHARED) return SUCCESS;
    REQUIRE(value >= 0 && value + function->module->shared_bytes_per_kernel() <= OPT_IN_SHARED_LIMIT, INVALID_VALUE);
    function->max_dynamic_shared = value;
    return SUCCESS;
}

SIM_API int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, uintptr_t handle, int threads, size_t dynamic) {
    ENTER_FUNCTION(handle);
    REQUIRE(threads > 0, INVALID_VALUE);
    size_t shared = function->module->shared_bytes_per_kernel() + dynamic;
    bool fits = unsigned(threads) <= function->kernel->max_threads && dynamic <= function->max_dynamic_shared;
    *blocks = fits ? std::min({32, 2048 / threads, int((OPT_IN_SHARED_LIMIT + 1024) / (shared + 1024))}) : 0;
    return SUCCESS;
}

}  // namespace sim
