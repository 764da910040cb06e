#include "app/code/diagnostics.h"

#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <regex>

namespace warplens::code {
namespace {

constexpr std::size_t kMostErrors = 20;

std::string wholeMessage(std::string message, const std::vector<Diagnostic>& errors) {
    for (const auto& [where, text] : errors)
        message += where.file.empty()
                       ? '\n' + text
                       : fmt::format("\n{}:{}: {}", where.file.string(), where.line, text);
    return message;
}

} // namespace

BuildError::BuildError(const std::string& summary, std::vector<Diagnostic> errors)
    : Error(ErrorKind::Input, wholeMessage(summary, errors), "code"), m_summary(summary),
      m_errors(std::move(errors)) {}

std::vector<Diagnostic> errorsIn(std::string_view output, const Path& folder) {
    // g++ writes FILE:LINE:COLUMN: and nvcc FILE(LINE):
    static const std::regex pattern(
        R"((.+?)(?::(\d+)(?::\d+)?|\((\d+)\)): (?:fatal |catastrophic )?error(?: #[\w-]+)?: (.*))");
    std::vector<Diagnostic> errors;
    for (const std::string_view whole : splitAny(output, "\n")) {
        // std::regex recurses for each letter, and a template's error can be enormous.
        const std::string line(whole.substr(0, 1000));
        std::smatch match;
        if (errors.size() == kMostErrors || !std::regex_match(line, match, pattern))
            continue;
        std::error_code ignored;
        const int number = static_cast<int>(toNumber(match.str(2) + match.str(3)).value_or(0));
        errors.push_back(
            {{std::filesystem::weakly_canonical(folder / match.str(1), ignored), number},
             match[4]});
    }
    if (errors.empty())
        errors.push_back({{}, std::string(trimmed(output.substr(0, 2000)))});
    return errors;
}

std::string missingHeaderIn(std::span<const Diagnostic> errors) {
    constexpr std::string_view kMissing = ": No such file or directory";
    for (const auto& [where, text] : errors) {
        if (!where.file.empty() && text.ends_with(kMissing))
            return text.substr(0, text.size() - kMissing.size());
    }
    return {};
}

std::string featureBeyondEmulation(std::span<const Diagnostic> errors) {
    static const std::vector<std::pair<std::regex, const char*>> features{
        {std::regex("'(tex[123]D\\w*|cudaTextureObject_t|cudaTextureDesc|cudaResourceDesc|"
                    "cudaArray\\w*|texture)'"),
         "textures"},
        {std::regex("'(surf[123]D\\w*|cudaSurfaceObject_t)'"), "surfaces"},
        {std::regex("'cooperative_groups'"), "cooperative groups"},
        {std::regex("'(nvcuda|wmma)'"), "tensor cores"},
        {std::regex("'thrust'"), "Thrust"},
        {std::regex("'cub'"), "CUB"},
        {std::regex("'[Nn]pp\\w+'"), "NPP"},
        {std::regex("'cublas\\w+'"), "cuBLAS"},
        {std::regex("'cudnn\\w+'"), "cuDNN"},
        {std::regex("'(cuda[A-Z]\\w+|cu[A-Z]\\w+|__[a-z]\\w+)' (was not declared|has not been|does "
                    "not name)"),
         nullptr}};
    for (const auto& [pattern, name] : features) {
        for (const Diagnostic& error : errors) {
            if (std::smatch match; std::regex_search(error.text, match, pattern))
                return name ? name : match.str(1);
        }
    }
    return {};
}

} // namespace warplens::code
