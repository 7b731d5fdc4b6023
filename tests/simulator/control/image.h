// The simulator's "CUBIN" and "PTX": one header line, then a shared object for the host.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace sim {

// 128-bit FNV-1a, in hexadecimal.
inline std::string digest(std::string_view bytes) {
    using Wide = unsigned __int128;
    Wide hash = Wide(0x6c62272e07bb0142) << 64 | 0x62b821756295c58d;
    for (unsigned char byte : bytes) hash = (hash ^ byte) * (Wide(1) << 88 | 0x13b);
    char text[33];
    snprintf(text, sizeof text, "%016llx%016llx", (unsigned long long)(hash >> 64), (unsigned long long)hash);
    return text;
}

struct Image {
    bool is_ptx = false;
    int architecture = 0, nvrtc_version = 0;
    std::string object;

    // Whether a call to this function of the driver survived optimisation.
    bool calls(const char* symbol) const { return object.find(symbol, 0, strlen(symbol) + 1) != object.npos; }

    // The largest stack frame of its functions, which the compiler's script put on the object's last line.
    size_t frame_bytes() const { return atoll(object.c_str() + object.rfind("frame=") + strlen("frame=")); }

    std::string encode() const {
        char header[128];
        snprintf(header, sizeof header, "// simulated ptx=%d sm_%d nvrtc=%d size=%zu digest=%s\n", is_ptx,
                 architecture, nvrtc_version, object.size(), digest(object).c_str());
        std::string text = header;
        if (!is_ptx) return text + object;
        for (unsigned char byte : object) text += {char('a' + byte / 16), char('a' + byte % 16)};
        // The compiler for Blackwell and later adds exits of its own.
        if (calls("gpu_sim_exit") || architecture >= 100) text += "\n\texit;";
        if (calls("gpu_sim_panic_exit")) text += "\n\texit; // panic";
        if (calls("gpu_sim_printf")) text += "\n\tcall.uni vprintf;";
        return text + "\n";
    }

    static std::optional<Image> decode(const char* bytes) {
        if (strncmp(bytes, "// simulated ", 13)) return {};
        const char* newline = strchr(bytes, '\n');
        if (!newline) return {};
        Image image;
        int is_ptx;
        size_t size;
        char expected[33];
        if (sscanf(std::string(bytes, newline).c_str(), "// simulated ptx=%d sm_%d nvrtc=%d size=%zu digest=%32s",
                   &is_ptx, &image.architecture, &image.nvrtc_version, &size, expected) != 5)
            return {};
        const char* body = newline + 1;
        image.is_ptx = is_ptx;
        if (is_ptx) {
            if (strlen(body) < 2 * size) return {};
            for (size_t k = 0; k < size; k++) image.object += char((body[2 * k] - 'a') * 16 + body[2 * k + 1] - 'a');
        } else {
            image.object.assign(body, size);
        }
        if (digest(image.object) != expected) return {};
        return image;
    }
};

}  // namespace sim
