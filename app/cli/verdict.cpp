#include "app/cli/verdict.h"

#include "app/render/heatmap.h"
#include "app/text/numbers.h"

#include <algorithm>

namespace warplens::cli {

ExitStatus reportVerdict(const Context& context, const DiffStatistics& statistics) {
    const Index notFinite = statistics.count(DiffClass::NonFiniteMismatch);
    const auto figure = [&](double value) { return notFinite > 0 ? Json() : Json(value); };
    Json classes;
    for (const auto& [diffClass, name] : Names<DiffClass>::all) {
        std::string key(name);
        std::replace_if(
            key.begin(), key.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
        classes[key] = statistics.count(diffClass);
    }
    const ValuePosition& worst = statistics.worst;
    context.report.update(Json{{"passed", statistics.passed()},
                               {"max_error", figure(statistics.maxError)},
                               {"mean_error", figure(statistics.meanError())},
                               {"rms_error", figure(statistics.rmsError())},
                               {"max_finite_error", statistics.maxError},
                               {"mismatches", statistics.mismatches()},
                               {"worst",
                                {{"x", worst.pixel.x},
                                 {"y", worst.pixel.y},
                                 {"channel", worst.channel},
                                 {"item", worst.item}}},
                               {"classes", classes}});

    std::ostream& out = context.out;
    out << (statistics.passed() ? "passed: " : "FAILED: ") << formatCount(statistics.mismatches())
        << " of " << countOf(statistics.pixels(), "pixel") << " mismatch";
    if (notFinite > 0)
        out << ", " << formatCount(notFinite) << " of them by NaN or infinity";
    out << "\nmax error " << formatNumber(statistics.maxError) << ", mean error "
        << formatNumber(statistics.meanError())
        << (notFinite > 0 ? " among finite values\n" : "\n");
    if (statistics.worstCell.diffClass != DiffClass::Equal)
        out << "worst at x " << worst.pixel.x << ", y " << worst.pixel.y << ", channel "
            << worst.channel << (worst.item > 0 ? concat(", item ", worst.item) : "") << " ("
            << nameOf(statistics.worstCell.diffClass) << ")\n";
    return statistics.passed() ? kDone : kComparisonFailed;
}

} // namespace warplens::cli
