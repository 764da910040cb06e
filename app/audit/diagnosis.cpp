#include "app/audit/diagnosis.h"

#include "app/audit/examination.h"
#include "app/audit/unlikeness.h"
#include "app/explain/agreement.h"
#include "app/explain/departures.h"
#include "app/explain/matrices.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::audit {
namespace {

using Findings = std::vector<Finding>;

Finding findingOf(const explain::Finding& found) {
    // How far samples are moved depends on the size that was tried, which a headline does not give.
    const bool namesAShift =
        found.cause == "half-pixel" || found.cause == "offset" || found.cause == "other-matrix";
    return {.cause = found.cause, .text = found.text, .brief = namesAShift ? "" : found.brief};
}

/// A sampler that has mixed up its options gives what another setting of them should.
Findings otherGridOptions(const Task& task, const Image& output) {
    Findings fewest;
    for (int setting = 0; task.grid() && setting < 18; ++setting) {
        Pipeline stages = task.meant();
        firstOn<stage::Sample>(stages)->options = {static_cast<Interpolation>(setting % 3),
                                                   static_cast<GridPadding>(setting / 3 % 3),
                                                   setting >= 9};
        if (!explain::agreementOf(task.source(), stages, output, hostBackend()).valuesPass(false))
            continue;
        Findings found;
        for (const explain::Departure& one : explain::departuresOf(
                 Job(task.source(), stages, TileView::Batch), task.job(), hostBackend()))
            found.push_back(findingOf(one.finding));
        fewest = fewest.empty() || found.size() < fewest.size() ? found : fewest;
    }
    return fewest;
}

/// Looks for the first wrong tile's corner in the whole picture.
Findings misplacedTile(const Task& task, const ValuePairs& values) {
    constexpr Index kSide = 4;
    constexpr Index kMostPixels = 100'000;
    const Shape& tile = task.outputShape();
    Pipeline uncut = task.meant();
    std::erase_if(uncut, [](const Stage& one) { return one.as<stage::Slice>(); });
    if (!task.tiles() || task.outline().mapping != Homography{} ||
        task.pictureSize().area() > kMostPixels ||
        std::min({tile.width, tile.height, task.pictureSize().width, task.pictureSize().height}) <
            kSide)
        return {};
    const Tensor whole = expectedOf(Task(task.source(), uncut));
    const auto startsAt = [&](Index item, Pixel origin) {
        for (Index i = 0; i < tile.channels * kSide * kSide; ++i) {
            const auto [channel, y, x] =
                std::array{i / kSide / kSide, i / kSide % kSide, i % kSide};
            const Index place =
                ((item * tile.channels + channel) * tile.height + y) * tile.width + x;
            if (values.differ(place, values.found(place),
                              valueAt(whole.view(), 0, channel, origin.y + y, origin.x + x)))
                return false;
        }
        return true;
    };
    for (Index item = 0; item < tile.batch; ++item) {
        const Box meant = task.tiles()->plan.box(item);
        for (Index i = 0; !startsAt(item, {meant.x0, meant.y0}) && i < whole.size().area(); ++i) {
            const Pixel at{i % whole.size().width, i / whole.size().width};
            if (whole.size().contains({at.x + kSide - 1, at.y + kSide - 1}) && startsAt(item, at))
                return {
                    {"offset",
                     fmt::format(
                         "Tile {}, counting from 0, starts at ({}, {}), where ({}, {}) was meant.",
                         item, at.x, at.y, meant.x0, meant.y0)}};
        }
    }
    return {};
}

/// For an output that is right wherever no tap is an edge pixel or lies beyond one.
Findings wrongRim(const Task& task, const ValuePairs& values) {
    const std::vector<explain::FilterShape>& filters = task.outline().filters;
    const double reach = filters.empty() || filters.back().family <= Filter::Bilinear ? 1 : 2;
    std::optional<Index> worst;
    Index rightInside = 0;
    ValueRange outside{HUGE_VAL, -HUGE_VAL};
    bool isWrongOutside = false;
    for (Index i = 0; i < values.count(); ++i) {
        const ValuePosition at = values.positionOf(i);
        const double depth =
            explain::depthIn(task.pictureSize(), task.sampledBy(at.item, at.pixel));
        const double found = values.unscaled(i, values.found(i));
        if (depth <= -reach || (task.tiles() && depth < -0.5)) {
            outside = {std::min(outside.lowest, found), std::max(outside.highest, found)};
            isWrongOutside = isWrongOutside || values.isWrong(i);
        }
        if (!values.isWrong(i))
            rightInside += depth >= reach;
        else if (depth >= reach)
            return {};
        else if (!worst || !(std::abs(values.found(i) - values.expected(i)) <=
                             std::abs(values.found(*worst) - values.expected(*worst))))
            worst = i;
    }
    constexpr Index kFewestToTrust = 30;
    if (!worst || rightInside < kFewestToTrust)
        return {};
    const ValuePosition at = values.positionOf(*worst);
    const std::string found = formatNumber(values.unscaled(*worst, values.found(*worst)), 4);
    const std::string meant = formatNumber(values.unscaled(*worst, values.expected(*worst)), 4);
    const bool meansFill = task.tiles() || !task.outline().fill.empty();
    if (meansFill && isWrongOutside &&
        outside.highest - outside.lowest < 0.5 * explain::levelOf(*task.source()))
        return {{.cause = "fill",
                 .text = fmt::format("The fill is {}, where {} was meant.", found, meant),
                 .brief = fmt::format("fills with {}, not {}", found, meant)}};
    const Point sample = task.sampledBy(at.item, at.pixel);
    return {
        {"edge", fmt::format("Only samples near or beyond the picture's edge are wrong. Pixel ({}, "
                             "{}) samples at ({:.2f}, {:.2f}) and is {}, where {} was meant.",
                             at.pixel.x, at.pixel.y, sample.x, sample.y, found, meant)}};
}

bool isOnlyDarker(const Task& task, const explain::Answer& answer) {
    constexpr double kMostLevels = 2.5;
    const explain::ChannelLine& meant = task.outline().channels.front();
    const double darker = (meant.bias - answer.bias.front()) / meant.gain;
    return !task.job().changesValues() && !task.source()->storedType.isFloat() &&
           std::abs(answer.gain.front() / meant.gain - 1) < 0.005 && darker > 0 &&
           darker < kMostLevels;
}

Findings searched(const Task& task, const SharedImage& output, bool isExact,
                  const Progress& progress) {
    const explain::Explanation explanation = explain::explainOutput(
        {task.source(), output, {}, {}, task.meant(), isExact}, hostBackend(), progress);
    Findings found;
    for (const explain::Finding& one : explanation.findings) {
        if (!one.cause.empty() && one.cause != "defect")
            found.push_back(findingOf(one));
    }
    const auto scaling = std::find_if(found.begin(), found.end(), [](const Finding& one) {
        return one.cause == "normalization";
    });
    if (scaling != found.end() && explanation.answer && isOnlyDarker(task, *explanation.answer))
        *scaling = {"truncation", "Values are a level or two too dark, as when each tap's share is "
                                  "cast to a whole number before they are added."};
    return found;
}

} // namespace

bool isWorthSearching(const Task& task) {
    constexpr Index kFewestPixels = 800;
    return std::min(task.pictureSize().area(), task.outputShape().size().area()) >= kFewestPixels;
}

std::vector<Finding> diagnose(const Task& task, const SharedImage& output, bool isExact,
                              bool searches, const Progress& progress) {
    const ValuePairs values(task, *output);
    Findings found = isWorthSearching(task) ? otherGridOptions(task, *output) : Findings{};
    if (found.empty())
        found = misplacedTile(task, values);
    const Findings rim = found.empty() ? wrongRim(task, values) : Findings{};
    if (found.empty() && searches)
        found = searched(task, output, isExact, progress);
    // With the inside right, no cause but the edge or the fill can be true, unless it is within a
    // level.
    if (!rim.empty())
        std::erase_if(found, [](const Finding& one) {
            return one.cause != "edge" && one.cause != "fill" && one.cause != "truncation";
        });
    if (found.empty() && !rim.empty()) {
        found = rim;
        found.front().isTentative = true;
    }
    if (found.empty())
        found.push_back(
            {std::string(kUnexplained),
             explain::describe(
                 explain::agreementOf(task.source(), task.meant(), *output, hostBackend()), isExact)
                     .text +
                 " No known cause fits."});
    return found;
}

} // namespace warplens::audit
