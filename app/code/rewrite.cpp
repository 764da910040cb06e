#include "app/code/rewrite.h"

#include <algorithm>
#include <map>
#include <regex>
#include <vector>

namespace warplens::code {
namespace {

bool isWordLetter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_' || (letter & 0x80);
}

/// Words, literals, and single signs. Those of the system's headers are left out.
std::vector<std::string_view> tokensOf(std::string_view text) {
    std::vector<std::string_view> tokens;
    bool isSystem = false;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t start = at;
        const char first = text[at++];
        if (first == '#' || (isSystem && first != '\n')) {
            at = std::min(text.find('\n', start), text.size());
            // A line marker is: # LINE "FILE" FLAGS, where 3 marks a system header.
            const std::string_view line = text.substr(start, at - start);
            if (line.starts_with("# ") && line.find('"') != std::string_view::npos)
                isSystem = line.substr(line.rfind('"')).find('3') != std::string_view::npos;
            continue;
        }
        if (std::isspace(static_cast<unsigned char>(first)))
            continue;
        if (first == '"' && start > 0 && text[start - 1] == 'R') {
            const std::string close =
                ')' + std::string(text.substr(at, text.find('(', at) - at)) + '"';
            at = std::min(text.find(close, at), text.size() - close.size()) + close.size();
        } else if (first == '"' || first == '\'') {
            while (at < text.size() && text[at] != first && text[at] != '\n')
                at += text[at] == '\\' ? 2 : 1;
            at = std::min(at + 1, text.size());
        } else if (isWordLetter(first)) {
            const bool isNumber = std::isdigit(static_cast<unsigned char>(first));
            while (at < text.size() && (isWordLetter(text[at]) || (isNumber && text[at] == '\'')))
                ++at;
        }
        tokens.push_back(text.substr(start, at - start));
    }
    return tokens;
}

class Rewriter {
public:
    Rewriter(std::string_view text, CudaNames& names)
        : m_text(text), m_tokens(tokensOf(text)), m_names(names) {}

    std::string run() {
        for (Place i = 0; i < std::ssize(m_tokens); ++i) {
            const std::string_view word = m_tokens[i];
            if (word == "__global__" || word == "__device__") {
                (word == "__global__" ? m_names.kernels : m_names.deviceFunctions)
                    .insert(functionAfter(i));
                m_replaced[i] = word == "__global__" ? "__attribute__((noinline))" : "";
            } else if (word == "__host__" || (word == "__noinline__" && at(i - 1) != "(")) {
                m_replaced[i] = "";
            } else if (word == "__shared__") {
                rewriteShared(i);
            } else if (word == "asm" || word == "__asm__") {
                rewriteAssembly(i);
            } else if (areThree(i, "<") && at(i - 1) != "operator") {
                rewriteLaunch(i);
            }
        }
        std::string result;
        const char* done = m_text.data();
        for (const auto& [place, text] : m_replaced) {
            result.append(done, m_tokens[place].data()).append(text);
            done = m_tokens[place].data() + m_tokens[place].size();
        }
        return result.append(done, m_text.data() + m_text.size());
    }

private:
    using Place = std::ptrdiff_t;

    [[nodiscard]] std::string_view at(Place i) const {
        return i >= 0 && i < std::ssize(m_tokens) ? m_tokens[i] : "";
    }
    [[nodiscard]] bool areThree(Place i, std::string_view sign) const {
        return at(i) == sign && at(i + 1) == sign && at(i + 2) == sign;
    }
    /// The bracket that pairs with the one at `i`, which is `step` away or further.
    [[nodiscard]] Place partnerOf(Place i, std::string_view other, int step) const {
        const std::string_view own = at(i);
        for (int depth = 0; !at(i).empty(); i += step) {
            if ((depth += (at(i) == own) - (at(i) == other)) == 0)
                break;
        }
        return i;
    }
    /// The name before the template arguments that end at `i`, if any do.
    [[nodiscard]] Place nameEndingAt(Place i) const {
        return at(i) == ">" ? partnerOf(i, "<", -1) - 1 : i;
    }

    /// Empty if a variable follows.
    [[nodiscard]] std::string functionAfter(Place i) const {
        for (; !at(i).empty() && at(i) != ";" && at(i) != "=" && at(i) != "{"; ++i) {
            if (at(i) == "(" && at(i - 1) != "__attribute__")
                return std::string(at(nameEndingAt(i - 1)));
            if (at(i) == "(")
                i = partnerOf(i, ")", 1);
        }
        return {};
    }

    /// One host thread runs every block, so its own variables serve as a block's.
    void rewriteShared(Place shared) {
        Place first = shared;
        while (!at(first - 1).empty() && isWordLetter(at(first - 1).front()))
            --first;
        Place external = -1;
        Place bracket = -1;
        for (Place i = first; !at(i).empty() && at(i) != ";"; ++i) {
            external = at(i) == "extern" ? i : external;
            bracket = at(i) == "[" && at(i + 1) == "]" ? i : bracket;
        }
        if (external < 0 || bracket < 0) {
            m_replaced[shared] = "thread_local";
            return;
        }
        // extern __shared__ T name[]; becomes T (*name) = …;
        m_replaced[external] = m_replaced[shared] = m_replaced[bracket] = m_replaced[bracket + 1] =
            "";
        m_replaced[bracket - 1] = "(*" + std::string(at(bracket - 1)) + ')';
        while (!at(bracket).empty() && at(bracket) != ";")
            ++bracket;
        if (at(bracket) == ";")
            m_replaced[bracket] = " = ::warplens_emulation::DynamicShared{};";
    }

    /// It is refused only if it is reached, as the entry may not need it.
    void rewriteAssembly(Place start) {
        const Place open = start + (at(start + 1) == "(" ? 1 : 2);
        const Place close = partnerOf(open, ")", 1);
        if (at(open) != "(" || at(close) != ")")
            return;
        for (Place i = start; i <= close; ++i)
            m_replaced[i] = "";
        m_replaced[start] = R"(warplens_refuse("inline PTX"))";
    }

    /// kernel<<<shape>>>(arguments) becomes Launch(shape).run([&] { kernel(arguments); }).
    void rewriteLaunch(Place open) {
        Place close = open + 3;
        while (!at(close).empty() && at(close) != ";" &&
               !(areThree(close, ">") && at(close + 3) == "("))
            close = at(close) == "(" ? partnerOf(close, ")", 1) + 1 : close + 1;
        const Place end = partnerOf(close + 3, ")", 1);
        if (!areThree(close, ">") || at(end) != ")")
            return;
        Place first = at(open - 1) == ")" ? partnerOf(open - 1, "(", -1) : nameEndingAt(open - 1);
        m_names.launched.emplace(at(first));
        while (at(first - 1) == ":" && at(first - 2) == ":") {
            first -= 2;
            if (!at(first - 1).empty() && isWordLetter(at(first - 1).front()) &&
                at(first - 1) != "else")
                --first;
        }
        std::string kernel;
        for (Place i = std::max<Place>(first, 0); i < open; ++i) {
            kernel += at(i);
            // Signs that touched, such as those of ::, must go on touching.
            kernel += at(i).data() + at(i).size() == at(i + 1).data() ? "" : " ";
            m_replaced[i] = "";
        }
        for (const Place i : {open + 1, open + 2, close + 1, close + 2})
            m_replaced[i] = "";
        m_replaced[open] = " ::warplens_emulation::Launch(";
        m_replaced[close] = ").run([&] { " + kernel;
        m_replaced[end] = "); })";
    }

    std::string_view m_text;
    std::vector<std::string_view> m_tokens;
    CudaNames& m_names;
    std::map<Place, std::string> m_replaced;
};

} // namespace

std::string toolkitHeaderIn(std::string_view preprocessed) {
    static const std::regex toolkit(
        R"(/include/((?:thrust|cub|cuda|crt|nvtx3|cooperative_groups)/.*|)"
        R"((?:cuda|cublas|cudnn|cufft|curand|cusolver|cusparse|cuComplex|npp|nvjpeg|nvToolsExt|mma\.|)"
        R"(cooperative_groups|texture_|surface_|channel_desc|device_|driver_|library_types|sm_\d)[^/]*)$)");
    constexpr std::string_view kEntered = "\n# 1 \"/";
    for (std::size_t at = 0; (at = preprocessed.find(kEntered, at)) != std::string_view::npos;) {
        at += kEntered.size() - 1;
        const std::string_view line = preprocessed.substr(at, preprocessed.find('\n', at) - at);
        const std::string path(line.substr(0, line.rfind('"')));
        const bool isSystem = line.find('3', path.size()) != std::string_view::npos;
        if (std::smatch match; isSystem && std::regex_search(path, match, toolkit))
            return match[1];
    }
    return {};
}

std::string rewriteForHost(std::string_view preprocessed, CudaNames& names) {
    return Rewriter(preprocessed, names).run();
}

} // namespace warplens::code
