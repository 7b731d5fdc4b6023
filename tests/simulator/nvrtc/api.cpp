// The NVRTC functions.
#include <algorithm>
#include <cstdlib>

#include "../control/control.h"
#include "../control/image.h"
#include "compiler.h"

#define ENTER() \
    if (int injected = sim::enter(__func__)) return injected

namespace {

enum { SUCCESS = 0, INVALID_INPUT = 3, INVALID_PROGRAM = 4, INVALID_OPTION = 5, COMPILATION = 6 };

struct Program {
    std::string source, name, log{}, cubin{}, ptx{};
};

int version() { return sim::setting("GPU_SIM_NVRTC_VERSION", 13000); }

std::vector<int> architectures() {
    int lowest = version() >= 13000 ? 75 : 50;
    int highest = sim::setting("GPU_SIM_NVRTC_MAX_ARCH", version() >= 12080 ? 121 : 90);
    std::vector<int> supported;
    for (int architecture : {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 120, 121}) {
        bool is_known = architecture == 101 ? version() < 13000 : architecture != 103 || version() >= 12090;
        if (is_known && lowest <= architecture && architecture <= highest) supported.push_back(architecture);
    }
    return supported;
}

struct Options {
    int architecture = architectures().front();
    bool is_virtual = true;
    std::string defines;

    bool accept(std::string option) {
        if (option.starts_with("-D")) {
            size_t equals = option.find('=');
            if (equals == option.npos) option += " 1";
            else option[equals] = ' ';
            defines += "#define " + option.substr(2) + "\n";
            return true;
        }
        option.erase(0, option.find_first_not_of('-'));
        std::string name = option.substr(0, option.find('=')), value = option.substr(option.find('=') + 1);
        if (name == "arch" || name == "gpu-architecture") {
            is_virtual = value.starts_with("compute_");
            architecture = atoi(value.c_str() + value.find('_') + 1);
            std::vector<int> supported = architectures();
            return (is_virtual || value.starts_with("sm_")) && std::ranges::count(supported, architecture);
        }
        if (name == "no-cache") return version() >= 12090;
        if (name == "minimal") return version() >= 12040;
        for (const char* ignored : {"std", "default-device", "device-as-default-execution-space", "device-int128",
                                    "fmad", "use_fast_math", "ftz", "prec-div", "prec-sqrt", "lineinfo", "w",
                                    "generate-line-info", "disable-warnings", "diag-suppress", "restrict",
                                    "extra-device-vectorization", "maxrregcount", "dopt"})
            if (name == ignored) return true;
        return false;
    }
};

// Text comes with its terminating zero; a CUBIN has none.
int size_of(Program* program, std::string Program::* part, size_t* size) {
    if (!program) return INVALID_PROGRAM;
    if (!size) return INVALID_INPUT;
    *size = (program->*part).size() + (part != &Program::cubin);
    return SUCCESS;
}

int copy_out(Program* program, std::string Program::* part, char* to) {
    size_t size;
    if (int error = size_of(program, part, &size)) return error;
    if (!to) return INVALID_INPUT;
    memcpy(to, (program->*part).c_str(), size);
    return SUCCESS;
}

}  // namespace

SIM_API int nvrtcVersion(int* major, int* minor) {
    ENTER();
    *major = version() / 1000;
    *minor = version() % 1000 / 10;
    return SUCCESS;
}

SIM_API int nvrtcGetNumSupportedArchs(int* count) {
    ENTER();
    *count = architectures().size();
    return SUCCESS;
}

SIM_API int nvrtcGetSupportedArchs(int* list) {
    ENTER();
    std::ranges::copy(architectures(), list);
    return SUCCESS;
}

SIM_API int nvrtcCreateProgram(Program** program, const char* source, const char* name, int headers,
                               const char* const*, const char* const*) {
    ENTER();
    if (!program) return INVALID_PROGRAM;
    if (!source) return INVALID_INPUT;
    if (headers) sim::die("nvrtcCreateProgram: headers are not simulated");
    *program = new Program{source, name && *name ? name : "default_program"};
    sim::count("programs");
    return SUCCESS;
}

SIM_API int nvrtcDestroyProgram(Program** program) {
    ENTER();
    if (!program || !*program) return INVALID_PROGRAM;
    delete *program;
    *program = nullptr;
    sim::count("programs", -1);
    return SUCCESS;
}

SIM_API int nvrtcCompileProgram(Program* program, int option_count, const char* const* option_texts) {
    ENTER();
    if (!program) return INVALID_PROGRAM;
    Options options;
    for (int k = 0; k < option_count; k++) {
        if (options.accept(option_texts[k])) continue;
        program->log = std::string("nvrtc: error: unrecognized option or value ") + option_texts[k] + "\n";
        return INVALID_OPTION;
    }

    std::string name = program->name;
    std::erase_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n'; });
    sim::Compiled compiled =
        sim::compile("#define __CUDA_ARCH__ " + std::to_string(options.architecture * 10) + "\n" + options.defines +
                     "#line 1 \"" + name + "\"\n" + sim::rewrite(program->source));
    program->log = compiled.log;
    if (!compiled.succeeded) return COMPILATION;
    program->ptx = sim::Image{true, options.architecture, version(), compiled.object}.encode();
    if (size_t at = program->ptx.find("// panic"); at != std::string::npos && sim::setting("GPU_SIM_HIDE_EXIT", 0))
        program->ptx.erase(at, strlen("// panic"));
    if (!options.is_virtual) program->cubin = sim::Image{false, options.architecture, version(), compiled.object}.encode();
    return SUCCESS;
}

#define GETTERS(Name, part)                                                                                  \
    SIM_API int nvrtcGet##Name##Size(Program* program, size_t* size) {                                       \
        ENTER();                                                                                             \
        return size_of(program, &Program::part, size);                                                       \
    }                                                                                                        \
    SIM_API int nvrtcGet##Name(Program* program, char* to) {                                                 \
        ENTER();                                                                                             \
        return copy_out(program, &Program::part, to);                                                        \
    }
GETTERS(ProgramLog, log)
GETTERS(CUBIN, cubin)
GETTERS(PTX, ptx)

SIM_API const char* nvrtcGetErrorString(int code) {
    switch (code) {
        case 0: return "NVRTC_SUCCESS";
        case 1: return "NVRTC_ERROR_OUT_OF_MEMORY";
        case 2: return "NVRTC_ERROR_PROGRAM_CREATION_FAILURE";
        case 3: return "NVRTC_ERROR_INVALID_INPUT";
        case 4: return "NVRTC_ERROR_INVALID_PROGRAM";
        case 5: return "NVRTC_ERROR_INVALID_OPTION";
        case 6: return "NVRTC_ERROR_COMPILATION";
        case 7: return "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE";
        case 11: return "NVRTC_ERROR_INTERNAL_ERROR";
        default: return "NVRTC_ERROR unknown";
    }
}
