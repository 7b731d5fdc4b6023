// Rewrites entry points, inline PTX, dynamic shared memory, device variables and inlined functions.
#include <cctype>
#include <set>
#include <string_view>

#include "compiler.h"

namespace sim {
namespace {

bool in_word(char c) { return isalnum((unsigned char)c) || c == '_' || c < 0; }

// The length of the token, comment or single space at the start of `rest`.
size_t token_length(std::string_view rest) {
    auto through = [&](std::string_view end) {
        size_t at = rest.find(end, 2);
        return at == rest.npos ? rest.size() : at + end.size();
    };
    if (rest.starts_with("//")) return through("\n");
    if (rest.starts_with("/*")) return through("*/");
    size_t n = 1;
    if (rest[0] == '"' || rest[0] == '\'') {
        while (n < rest.size() && rest[n] != rest[0] && rest[n] != '\n') n += rest[n] == '\\' ? 2 : 1;
        return n < rest.size() ? n + 1 : rest.size();
    }
    bool number = isdigit((unsigned char)rest[0]);
    while (in_word(rest[0]) && n < rest.size() && (in_word(rest[n]) || (number && rest[n] == '\''))) n++;
    return n;
}

class Rewriter {
    // Each token, and the spaces and comments that follow it.
    std::vector<std::string> tokens{""}, gaps{""};
    // `__forceinline__`, and the macros that stand for it or for `__device__ inline`.
    std::set<std::string> inline_words{"__forceinline__"};

public:
    explicit Rewriter(std::string_view rest) {
        while (!rest.empty()) {
            std::string_view token = rest.substr(0, token_length(rest));
            rest.remove_prefix(token.size());
            if (isspace((unsigned char)token[0]) || token == "\\" || token.starts_with("//") || token.starts_with("/*")) {
                gaps.back() += token;
            } else {
                tokens.emplace_back(token);
                gaps.emplace_back();
            }
        }
    }

    std::string run() {
        std::string text;
        for (size_t k = 0; k < tokens.size(); k++) {
            bool is_inline = inline_words.contains(tokens[k]) || (is(k, "inline") && is(k - 1, "__device__"));
            if (is_inline) spare_alignment_checks(k);
            else if (is(k, "__global__")) register_kernel(k);
            else if (is(k, "asm") || is(k, "__asm__")) inline_ptx(k);
            else if (is(k, "extern")) dynamic_shared(k);
            else if (is(k, "__device__") || is(k, "__constant__")) export_variable(k);
            text += tokens[k] + gaps[k];
        }
        return text;
    }

private:
    bool is(size_t k, const char* text) const { return k < tokens.size() && tokens[k] == text; }

    // The next of these one-character tokens, or else the last token.
    size_t find(size_t k, std::string_view any) const {
        while (k + 1 < tokens.size() && !(tokens[k].size() == 1 && any.find(tokens[k][0]) != any.npos)) k++;
        return k < tokens.size() ? k : tokens.size() - 1;
    }

    size_t closing(size_t k) const {
        for (int depth = 0; k + 1 < tokens.size(); k++) {
            depth += is(k, "(") + is(k, "{") - is(k, ")") - is(k, "}");
            if (depth == 0) break;
        }
        return k;
    }

    std::string inside(size_t open) const {
        std::string text;
        for (size_t k = open + 1, end = closing(open); k < end; k++) text += tokens[k] + (gaps[k].empty() ? "" : " ");
        return text;
    }

    void register_kernel(size_t k) {
        std::string bounds;
        size_t open = find(k, "(");
        if (is(open - 1, "__launch_bounds__")) {
            bounds = ", " + inside(open);
            open = find(closing(open), "(");
        }
        size_t body = find(closing(open), "{;");
        if (is(body, "{")) gaps[closing(body)].insert(0, " __SIM_KERNEL(" + tokens[open - 1] + bounds + ")");
    }

    // Alignment checks keep every temporary in memory, which slows the compiler, and the kernel
    // sevenfold. So an inlined function goes without them unless it indexes or names a pointer type.
    void spare_alignment_checks(size_t k) {
        size_t line = k;
        while (line > 0 && gaps[line - 1].find('\n') == std::string::npos) line--;
        if (is(line, "#") && is(line + 1, "define") && gaps[k].find('\n') != std::string::npos) {
            inline_words.insert(tokens[line + 2]);
            return;
        }
        size_t body = find(closing(find(k, "(")), "{;");
        for (size_t at = k, end = closing(body); at < end; at++) {
            bool names_pointer = is(at + 1, "*") && gaps[at].empty() && !is(at, "operator") &&
                                 (is(at, ">") || (!tokens[at].empty() && in_word(tokens[at][0])));
            if (names_pointer || is(at, "reinterpret_cast") || (is(at, "operator") && is(at + 1, "["))) return;
        }
        tokens[k] += " __attribute__((no_sanitize(\"alignment\")))";
    }

    void dynamic_shared(size_t k) {
        size_t end = find(k, ";{"), shared = k;
        while (shared < end && !is(shared, "__shared__")) shared++;
        if (shared == end || !is(end - 2, "[")) return;
        tokens[k] = tokens[shared] = "";
        tokens[end - 3] = "(&" + tokens[end - 3] + ")";
        tokens[end] = " = ::__sim::DynamicShared{};";
    }

    // cuModuleGetGlobal needs the symbol, and the host may change the value.
    void export_variable(size_t k) {
        size_t end = find(k, "(;=[{");
        if (is(end, "(")) return;
        for (size_t at = k - 1; at < end; at++)
            for (const char* other : {"operator", "static", "const", "constexpr", "inline", "__forceinline__"})
                if (is(at, other)) return;
        tokens[k] = "__SIM_EXPORT";
    }

    void inline_ptx(size_t k) {
        size_t open = find(k, "("), end = closing(open), at = open + 1;
        std::string ptx;
        for (; at < end && tokens[at][0] == '"'; at++) ptx += tokens[at].substr(1, tokens[at].size() - 2);
        std::vector<std::string> operands;
        for (; at < end; at++) {
            if (!is(at, "(")) continue;
            operands.push_back("(" + inside(at) + ")");
            at = closing(at);
        }
        for (at = k; at <= end; at++) tokens[at] = "";
        tokens[k] = translate(ptx, operands);
    }

    static std::string translate(const std::string& ptx, const std::vector<std::string>& operands) {
        std::string opcode = ptx.substr(0, ptx.find_first_of(" ;"));
        if (opcode.empty() && ptx.empty()) return "__asm__ volatile(\"\" ::: \"memory\")";
        if (opcode == "exit") return ptx.starts_with("exit; // panic") ? "gpu_sim_panic_exit()" : "gpu_sim_exit()";
        if (opcode.starts_with("prefetch.")) return "void()";
        if (opcode == "trap") return "__trap()";
        if (opcode.starts_with("fence.") || opcode.starts_with("membar.")) return "gpu_sim_fence()";
        if (ptx.ends_with("%%laneid;") && operands.size() == 1) return operands[0] + " = gpu_sim_lane()";
        bool load = opcode.starts_with("ld.");
        if ((load || opcode.starts_with("st.")) && operands.size() >= 2 && ptx.find('+') == ptx.npos) {
            // Operands are taken to be numbered in the order that the instruction names them.
            size_t address = load ? operands.size() - 1 : 0;
            std::string call = load ? "::__sim::load<" : "::__sim::store<";
            call += opcode.substr(opcode.rfind('.') + 2) + " / 8>(" + operands[address];
            for (size_t k = 0; k < operands.size(); k++)
                if (k != address) call += ", " + operands[k];
            call += ")";
            if (opcode.starts_with("ld.acquire")) return call + ", gpu_sim_fence()";
            return opcode.starts_with("st.release") ? "gpu_sim_fence(), " + call : call;
        }
        return "static_assert(false, \"the simulator lacks this inline PTX: " + ptx + "\")";
    }
};

}  // namespace

std::string rewrite(const std::string& cuda) { return Rewriter(cuda).run(); }

}  // namespace sim
