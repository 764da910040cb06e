#include "app/report/legend.h"

#include "app/report/figure.h"
#include "gpu/core/number_text.h"

namespace warplens::report {
namespace {

Html legendSwatch(Colour colour, std::string_view meaning) {
    return markup(R"(<span><i style="background:{}"></i>{}</span>)", cssColour(colour), meaning);
}

Html legendRamp(const HeatColours& colours) {
    constexpr int kStops = 16;
    const DiffClass diffClass = colours.isCalm ? DiffClass::Rounding : DiffClass::Mismatch;
    std::vector<std::string> stops;
    for (int stop = 0; stop <= kStops; ++stop) {
        // The first stop stands for the least error that is not zero.
        const double error = colours.scale * std::max<double>(stop, 0.01) / kStops;
        stops.push_back(cssColour(colours.of({static_cast<float>(error), diffClass})));
    }
    return markup(R"css(<span class="ramp">above 0)css"
                  R"css(<i style="background:linear-gradient(90deg,{})"></i>{}</span>)css",
                  fmt::to_string(fmt::join(stops, ",")), formatNumber(colours.scale, 3));
}

} // namespace

Colour HeatColours::of(ErrorCell cell) const {
    ErrorMap map(Region::whole({1, 1}));
    map.cells.front() = cell;
    return pictureOf(map).colours.front();
}

Html heatmapLegend(const DiffStatistics& statistics, const HeatColours& colours) {
    constexpr std::array<const char*, kDiffClassCount> kMeanings{
        "equal", "within the bound", "on a tie, which passes", "beyond the bound",
        "not finite on one side"};
    Html keys = legendSwatch(colours.of({}), "equal");
    if (statistics.maxError > 0)
        keys += legendRamp(colours);
    if (statistics.count(DiffClass::NonFiniteMismatch) > 0)
        keys += legendSwatch(colours.of({0, DiffClass::NonFiniteMismatch}), "NaN or infinity");
    std::vector<std::string> counts;
    for (int i = 0; i < kDiffClassCount; ++i) {
        if (const Index count = statistics.pixelsByClass[i]; count > 0)
            counts.push_back(fmt::format("{} {}", formatCount(count), kMeanings[i]));
    }
    return markup(R"(<div class="legend" role="group" aria-label="Legend">{}</div>)"
                  R"(<p class="quiet">Pixels: {}.</p>)",
                  keys, fmt::to_string(fmt::join(counts, "; ")));
}

} // namespace warplens::report
