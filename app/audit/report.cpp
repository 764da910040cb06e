#include "app/audit/audit.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::audit {

std::vector<std::string> Report::causes() const {
    std::vector<std::string> all;
    all.reserve(findings.size());
    for (const Finding& finding : findings)
        all.push_back(finding.cause);
    return all;
}

std::string Report::summary() const {
    const std::string tried = fmt::format("{}, {}", countOf(cases, "case"), placeText(code.ranOn));
    if (!findings.empty())
        return fmt::format("{} in {}: {}.", countOf(std::ssize(findings), "fault"), tried,
                           fmt::join(causes(), ", "));
    return passed() ? fmt::format("No fault in {}.", tried)
                    : fmt::format("No verdict, as the binding is in doubt ({}).", tried);
}

std::string placeText(RanOn place) {
    return place == RanOn::Cuda       ? "run on the GPU"
           : place == RanOn::Emulated ? "emulated on the CPU"
                                      : "run on the host";
}

std::string timesText(const CallTimes& times) {
    return fmt::format(
        "From {}, a call takes {} µs, and Warplens's own takes {} µs{}.", times.sourceSize,
        formatNumber(times.theirMicroseconds, times.theirMicroseconds < 1000 ? 3 : 6),
        formatNumber(times.ourMicroseconds, times.ourMicroseconds < 1000 ? 3 : 6),
        times.includesUpload ? "; both read the source from host memory" : "");
}

} // namespace warplens::audit
