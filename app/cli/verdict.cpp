#include "app/cli/verdict.h"

#include "app/engine/sweep.h"
#include "app/render/heatmap.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>

namespace warplens::cli {
namespace {

Json biasAsJson(const Bias& bias, const std::array<std::string, 2>& sides) {
    return {{"size", bias.size},
            {"unit", nameOf(bias.unit)},
            {"of_magnitudes", bias.ofMagnitudes},
            {"channel", bias.channel ? Json(*bias.channel) : Json()},
            {"item", bias.item ? Json(*bias.item) : Json()},
            {"text", "biased: " + bias.describe(sides[0], sides[1])}};
}

} // namespace

ExitStatus reportComparison(const Context& context, const Comparison& comparison) {
    const Sweep all = sweep(comparison, context.backends, {}, stopIfInterrupted);
    return reportVerdict(
        context, all.verdict,
        {comparison.label(0, all.backends[0]), comparison.label(1, all.backends[1])});
}

ExitStatus reportVerdict(const Context& context, const Verdict& verdict,
                         const std::array<std::string, 2>& sides) {
    const DiffStatistics& statistics = verdict.statistics;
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
    context.report.update(Json{{"passed", verdict.passed()},
                               {"compared", sides},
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
                               {"classes", classes},
                               {"tolerance", verdict.boundAtWorst},
                               {"bound", verdict.bound},
                               {"bias", verdict.bias ? biasAsJson(*verdict.bias, sides) : Json()}});

    std::ostream& out = context.out;
    out << (verdict.passed() ? "passed: " : "FAILED: ");
    if (verdict.bias)
        out << "biased: " << verdict.bias->describe(sides[0], sides[1]) << '\n';
    out << formatCount(statistics.mismatches()) << " of " << countOf(statistics.pixels(), "pixel")
        << " mismatch";
    if (notFinite > 0)
        out << ", " << formatCount(notFinite) << " of them by NaN or infinity";
    out << "\nmax error " << formatNumber(statistics.maxError) << ", mean error "
        << formatNumber(statistics.meanError())
        << (notFinite > 0 ? " among finite values\n" : "\n");
    if (statistics.worstCell.diffClass != DiffClass::Equal)
        out << "worst at x " << worst.pixel.x << ", y " << worst.pixel.y << ", channel "
            << worst.channel << (worst.item > 0 ? fmt::format(", item {}", worst.item) : "") << " ("
            << nameOf(statistics.worstCell.diffClass) << "), where the bound is "
            << formatNumber(verdict.boundAtWorst) << '\n';
    out << "compared: " << sides[0] << " with " << sides[1] << "\nbound: " << verdict.bound << '\n';
    return verdict.passed() ? kDone : kComparisonFailed;
}

} // namespace warplens::cli
