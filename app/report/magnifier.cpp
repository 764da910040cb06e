#include "app/report/magnifier.h"

#include "app/engine/side_tolerance.h"
#include "app/report/figure.h"
#include "gpu/core/number_text.h"

namespace warplens::report {
namespace {

constexpr Index kMagnifiedSide = 7;
constexpr std::size_t kMostListedChannels = 6;

Region magnifiedAround(Pixel centre, Size size) {
    const Size part{std::min(kMagnifiedSide, size.width), std::min(kMagnifiedSide, size.height)};
    return {std::clamp<Index>(centre.x - part.width / 2, 0, size.width - part.width),
            std::clamp<Index>(centre.y - part.height / 2, 0, size.height - part.height), part.width,
            part.height};
}

std::string shortEnoughForACell(double value) {
    constexpr std::size_t kMostLetters = 6;
    for (int digits = 5; digits > 0; --digits) {
        if (std::string text = formatNumber(value, digits); text.size() <= kMostLetters)
            return text;
    }
    return fmt::format("{:.0e}", value);
}

struct MagnifiedCell {
    double value;
    Colour colour;
};

Html magnifiedCells(const Html& caption, const Region& region, Pixel worst,
                    const std::function<MagnifiedCell(Index column, Index row)>& cellAt) {
    Html heads;
    for (Index column = 0; column < region.width; ++column)
        heads += markup("<th>{}</th>", std::to_string(region.pixelX(column)));
    Html rows = markup("<tr><th></th>{}</tr>", heads);
    for (Index row = 0; row < region.height; ++row) {
        Html cells;
        for (Index column = 0; column < region.width; ++column) {
            const auto [value, colour] = cellAt(column, row);
            const unsigned lightness =
                2 * (colour >> 16 & 255) + 7 * (colour >> 8 & 255) + (colour & 255);
            const bool isWorst = Pixel{region.pixelX(column), region.pixelY(row)} == worst;
            cells += markup(R"(<td{} style="background:{};color:{}">{}</td>)",
                            isWorst ? markup(R"( class="worst")") : Html(), cssColour(colour),
                            lightness > 1200 ? "#000" : "#fff", shortEnoughForACell(value));
        }
        rows += markup("<tr><th>{}</th>{}</tr>\n", std::to_string(region.pixelY(row)), cells);
    }
    return markup(R"(<figure class="card"><figcaption>{}</figcaption>)"
                  R"(<table class="cells">{}</table></figure>)",
                  caption, rows);
}

/// B less A. The same NaN or infinity on both sides is no difference.
double differenceIn(const ValuePair& pair) {
    const bool isSame =
        pair.first == pair.second || (std::isnan(pair.first) && std::isnan(pair.second));
    return isSame ? 0 : static_cast<double>(pair.second - pair.first);
}

ErrorCell errorCellOf(const ValuePair& pair, const Tolerance& tolerance) {
    const double difference = differenceIn(pair);
    if (difference == 0 || !pair.isFinite())
        return {0, difference == 0 ? DiffClass::Equal : DiffClass::NonFiniteMismatch};
    const bool isPlain = std::abs(difference) <= tolerance.plainBound(pair.smallerMagnitude());
    return {static_cast<float>(-difference), isPlain          ? DiffClass::Rounding
                                             : tolerance.rule ? tolerance.rule->classOf(pair)
                                                              : DiffClass::Mismatch};
}

/// Those of the worst pixel that differ most.
Html listOfChannels(std::vector<ValuePair> pairs, const Tolerance& tolerance) {
    const std::size_t all = pairs.size();
    if (all > kMostListedChannels) {
        std::stable_sort(pairs.begin(), pairs.end(), [&](const ValuePair& a, const ValuePair& b) {
            return errorCellOf(a, tolerance).worseThan(errorCellOf(b, tolerance));
        });
        pairs.resize(kMostListedChannels);
    }
    const auto exactly = [](Number value) {
        return value == std::floor(value) && std::abs(value) < 2e19L
                   ? formatStored(value)
                   : formatNumber(static_cast<double>(value), 9);
    };
    Html rows;
    for (const ValuePair& pair : pairs) {
        const bool fails = errorCellOf(pair, tolerance).diffClass >= DiffClass::Mismatch;
        rows +=
            markup(R"(<tr><td>{}</td><td class="number">{}</td><td class="number">{}</td>)"
                   R"(<td class="number">{}</td><td class="number">{}</td>)"
                   R"(<td class="number"><span class="tag {}">{}</span></td></tr>)",
                   std::to_string(pair.at.channel), exactly(pair.first), exactly(pair.second),
                   formatNumber(differenceIn(pair), 4), formatNumber(tolerance.boundAt(pair), 4),
                   fails ? "fault" : "agrees", fails ? "differs" : "agrees");
    }
    return markup(R"(<div class="card"><table class="list"><tr><th>{}</th>)"
                  R"(<th class="number">A</th><th class="number">B</th>)"
                  R"(<th class="number">B − A</th><th class="number">Bound</th><th></th></tr>)"
                  "{}</table></div>\n",
                  all > pairs.size() ? fmt::format("The worst of {} channels", all) : "Channel",
                  rows);
}

} // namespace

Html sideBadge(int side) {
    return markup(R"(<span class="side">{}</span>)", side == 0 ? "A" : "B");
}

Html magnifier(const Comparison& comparison, const Verdict& verdict,
               const std::array<Backend*, 2>& backends, const std::array<Display, 2>& displays,
               const HeatColours& heat) {
    const ValuePosition& worst = verdict.statistics.worst;
    const Shape& shape = comparison.job().outputShape();
    const Region region = magnifiedAround(worst.pixel, shape.size());
    const std::array pieces{comparison.evaluate(0, backends[0], region, worst.item),
                            comparison.evaluate(1, backends[1], region, worst.item)};
    const Tolerance tolerance = toleranceFor(comparison, pieces[0], pieces[1], worst.item);
    // The rule is for one item, which it numbers 0.
    const auto pairAt = [&](Index channel, Index column, Index row) {
        return ValuePair{{0, channel, {region.pixelX(column), region.pixelY(row)}},
                         pieces[0].numbers().at(0, channel, row, column),
                         pieces[1].numbers().at(0, channel, row, column)};
    };

    Html grids;
    for (const int side : {0, 1}) {
        const Picture colours = render(pieces[side].values, region, displays[side]);
        grids += magnifiedCells(sideBadge(side), region, worst.pixel, [&](Index column, Index row) {
            return MagnifiedCell{
                static_cast<double>(pieces[side].numbers().at(0, worst.channel, row, column)),
                colours.colours[row * region.width + column]};
        });
    }
    grids += magnifiedCells("B − A", region, worst.pixel, [&](Index column, Index row) {
        const ValuePair pair = pairAt(worst.channel, column, row);
        return MagnifiedCell{differenceIn(pair), heat.of(errorCellOf(pair, tolerance))};
    });
    std::vector<ValuePair> channels;
    channels.reserve(shape.channels);
    for (Index channel = 0; channel < shape.channels; ++channel)
        channels.push_back(pairAt(channel, worst.pixel.x - region.x, worst.pixel.y - region.y));
    return markup(R"(<p>It is at x {}, y {}{}, where the pictures have a ring. )"
                  R"(The numbers are those of channel {}.</p><div class="magnifier">{}</div>{})",
                  std::to_string(worst.pixel.x), std::to_string(worst.pixel.y),
                  shape.batch > 1 ? fmt::format(" of item {}", worst.item) : "",
                  std::to_string(worst.channel), grids, listOfChannels(channels, tolerance));
}

} // namespace warplens::report
