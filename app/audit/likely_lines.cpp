#include "app/audit/advice.h"
#include "app/code/project_files.h"

#include <regex>
#include <sstream>

namespace warplens::audit {
namespace {

/// The first line that matches, between the start of a function that was passed through and the
/// place where it was left. The outermost function comes first.
std::optional<code::SourceLine> firstMatch(std::vector<code::Frame> frames,
                                           const std::regex& pattern) {
    std::reverse(frames.begin(), frames.end());
    for (const code::Frame& frame : frames) {
        std::istringstream text(code::readSource(frame.where.file));
        std::string line;
        // A call's arguments may run on for a line or two.
        for (int number = 1; std::getline(text, line) && number <= frame.where.line + 2; ++number) {
            if (number >= frame.firstLine &&
                std::regex_search(line.substr(0, std::min<std::size_t>(line.find("//"), 300)),
                                  pattern))
                return code::SourceLine{frame.where.file, number};
        }
    }
    return std::nullopt;
}

std::string patternFor(const Finding& finding) {
    const std::string& cause = finding.cause;
    if (std::smatch fill;
        cause == "fill" &&
        std::regex_search(finding.text, fill, std::regex(R"(fill is \(?([1-9]\d*))")))
        return "\\b" + fill.str(1) + R"((\b|\.|f))";
    if (cause == "tie-rule")
        return R"(\b(l?roundf?|floorf?|__float2int_r\w)\s*\()";
    if (cause == "normalization")
        return R"(\b25[56]\b|[-*/]\s*[\w.]*(mean|std))";
    if (cause.starts_with("yuv-"))
        return R"(1\.\d{3}|\b(298|409|459|128)\b)";
    if (cause == "filter")
        return R"([^=!<>]=\s*[\w:]*(NEAREST|POINT|[Nn]earest))";
    if (cause == "half-pixel" || cause == "align-corners" || cause == "offset" ||
        cause == "other-matrix" || cause == "swapped-axes")
        return R"(\b(float|double|auto|scalar_t|T)\s+(\w*[xX]\w*|u)\s*=.*(\b\w*[xX]\b|\bcol\w*).*[*/]|\b(float|double)\s+\w*[xX]\w*\s*=.*\*\s*\(?\w*[xX]\b)";
    return {};
}

} // namespace

code::SourceLine likelyLineOf(const Finding& finding, const Sites& sites) {
    if (const std::string pattern = patternFor(finding); !pattern.empty()) {
        for (const auto* frames : {&sites.load, &sites.store, &sites.launch}) {
            if (const std::optional<code::SourceLine> line =
                    firstMatch(*frames, std::regex(pattern)))
                return *line;
        }
    }
    const std::string& cause = finding.cause;
    const bool isOfStore = cause == "truncation" || cause == "overflow" ||
                           cause == "channel-order" || cause == "normalization" ||
                           cause == "wrong-layout" || cause == "unwritten" || cause == "fill";
    // If every thread stored something and values are still missing, there are too few threads.
    const std::vector<code::Frame>& frames =
        cause == "unwritten" && !sites.hasIdleThreads && !sites.launch.empty() ? sites.launch
        : isOfStore                                                            ? sites.store
                                                                               : sites.load;
    return frames.empty() ? code::SourceLine{} : frames.front().where;
}

} // namespace warplens::audit
