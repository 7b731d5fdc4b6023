// Runs the host's compiler, and keeps its results by content.
#include "compiler.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "../control/control.h"
#include "../control/image.h"

namespace sim {
namespace {

// The driver supplies the sanitizers' handlers, so no library is linked.
constexpr const char* FLAGS =
    " -std=c++20 -w -fpermissive -fmax-errors=5 -pipe -nostdinc -nostdlib -shared -fPIC -s -fstack-usage"
    " -fvisibility=hidden -fno-exceptions -fno-rtti -fno-asynchronous-unwind-tables -fno-stack-protector"
    " -fno-threadsafe-statics -fno-strict-aliasing -fno-math-errno -fsigned-char -ffp-contract=off -O1"
    " -fsanitize=alignment,bool,bounds,builtin,float-cast-overflow,integer-divide-by-zero,return,shift"
    " -fsanitize=signed-integer-overflow,unreachable -fno-sanitize-recover=all -fsanitize=thread -fno-plt"
#ifdef __clang__
    " -ffunction-sections -fdata-sections -Wl,--gc-sections -Wno-c++11-narrowing"
    " -fno-sanitize-thread-func-entry-exit -mllvm -tsan-instrument-memintrinsics=0";
#else
    " -fwhole-program -ftree-vrp --param=tsan-instrument-func-entry-exit=0";
#endif

bool read_file(const std::string& path, std::string& bytes) {
    FILE* file = fopen(path.c_str(), "rbe");
    if (!file) return false;
    char buffer[1 << 14];
    while (size_t n = fread(buffer, 1, sizeof buffer, file)) bytes.append(buffer, n);
    fclose(file);
    return true;
}

// The environment is our own, so that a test may set PATH or TMPDIR to anything.
bool run_compiler(const std::string& scratch) {
    std::string script = std::string(SIM_CXX) + FLAGS + R"( -include "$1/device/cuda.h" "$0.cpp" -o "$0" 2>"$0.log")"
        R"( && { printf '\nframe='; cut -f2 "$0"*.su | sort -n | tail -n1; } >>"$0"; status=$?; rm -f "$0"*.su; exit $status)";
    const char* arguments[] = {"sh", "-c", script.c_str(), scratch.c_str(), SIM_DIR, nullptr};
    const char* environment[] = {"PATH=" SIM_PATH, "TMPDIR=" SIM_DIR "/tmp", nullptr};
    pid_t child;
    if (posix_spawn(&child, "/bin/sh", nullptr, nullptr, (char**)arguments, (char**)environment))
        die("cannot start the C++ compiler");
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return status == 0;
}

}  // namespace

Compiled compile(const std::string& source) {
    Compiled result{true, "", ""};
    std::string cached = SIM_KERNELS "/" + digest(SIM_DEVICE_ID + (FLAGS + source));
    if (read_file(cached, result.object)) {
        utimensat(AT_FDCWD, cached.c_str(), nullptr, 0);
        return result;
    }

    std::string scratch = SIM_DIR "/tmp/compile-XXXXXX";
    close(mkostemp(scratch.data(), O_CLOEXEC));
    FILE* file = fopen((scratch + ".cpp").c_str(), "we");
    if (!file || fputs(source.c_str(), file) < 0 || fclose(file)) die("cannot write %s.cpp", scratch.c_str());
    result.succeeded = run_compiler(scratch) && read_file(scratch, result.object);
    read_file(scratch + ".log", result.log);
    if (result.succeeded) rename(scratch.c_str(), cached.c_str());
    else unlink(scratch.c_str());
    for (const char* suffix : {".cpp", ".log"}) unlink((scratch + suffix).c_str());
    return result;
}

}  // namespace sim
