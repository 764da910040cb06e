#include "app/report/legend.h"

#include "app/report/figure.h"
#include "gpu/core/number_text.h"

namespace warplens::report {
namespace {

Html legendSwatch(Colour colour, std::string_view meaning) {
    return markup(R"(<span><i style="background:{}"></i>{}</span>)", cssColour(colour), meaning);
}

Html legendRamp(const HeatColours& colours, DiffClass diffClass, std::string_view meaning) {
    constexpr int kStops = 16;
    std::vector<std::string> stops;
    for (int stop = 0; stop <= kStops; ++stop) {
        // The first stop stands for the least error that is not zero.
        const double error = colours.scale * std::max<double>(stop, 0.01) / kStops;
        stops.push_back(cssColour(colours.of({static_cast<float>(error), diffClass})));
    }
    return markup(R"css(<span class="ramp">{}: 0)css"
                  R"css(<i style="background:linear-gradient(90deg,{})"></i>{}</span>)css",
                  meaning, fmt::to_string(fmt::join(stops, ",")), formatNumber(colours.scale, 3));
}

} // namespace

Picture HeatColours::pictureOf(const ErrorMap& map) const {
    Picture picture = renderHeatmap(map, HeatmapMode::Absolute, scale, true);
    const Picture bright = renderHeatmap(map, HeatmapMode::Absolute, scale, false);
    for (std::size_t i = 0; brightFrom && i < map.cells.size(); ++i) {
        if (map.cells[i].diffClass >= *brightFrom)
            picture.colours[i] = bright.colours[i];
    }
    return picture;
}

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
    const bool hasPassing =
        statistics.count(DiffClass::Rounding) + statistics.count(DiffClass::Tie) > 0;
    if (statistics.mismatches() == 0 && hasPassing)
        keys += legendRamp(colours, DiffClass::Rounding, "within the bound");
    else if (hasPassing)
        keys +=
            legendSwatch(colours.of({static_cast<float>(colours.scale / 2), DiffClass::Rounding}),
                         "within the bound");
    if (statistics.count(DiffClass::Mismatch) > 0)
        keys += legendRamp(colours, DiffClass::Mismatch, "beyond it");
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
