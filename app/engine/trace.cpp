#include "app/engine/trace.h"

#include "gpu/reference/reference.h"

#include <numeric>

namespace warplens {
namespace {

reference::AxisTaps resizeAxisTaps(const AxisResize& axis, Index position, Index& begin,
                                   Index& end) {
    const ResizeTaps taps = tapsOf(axis, position);
    const Index count = std::ssize(taps.weights);
    begin = std::clamp<Index>(taps.first, 0, axis.from - 1);
    end = std::clamp<Index>(taps.first + count, begin + 1, axis.from);
    reference::AxisTaps listed{taps.coordinate, taps.coordinate};
    const auto add = [&](Index at, double weight) {
        listed.taps[listed.count++] = {at, std::clamp<Index>(at, 0, axis.from - 1), weight};
    };
    const double sum = std::accumulate(taps.weights.begin(), taps.weights.end(), 0.0);
    if (count > std::ssize(listed.taps))
        add(std::llround(taps.coordinate), 1);
    for (Index i = 0; count <= std::ssize(listed.taps) && i < count; ++i)
        add(taps.first + i, taps.weights[i] / sum);
    return listed;
}

void findTaps(const Step& step, const Shape& input, TracedStep& traced) {
    const Pixel pixel = traced.pixel;
    const auto copyOf = [&](Pixel from) {
        traced.footprint = reference::pixelFootprint(from, input.size());
    };
    const auto warpBy = [&](const auto& warp) {
        traced.footprint = reference::warpFootprint(warp, input.size(), pixel);
        traced.padding = warp.padding;
    };
    std::visit(
        Overloaded{
            [&](const Move& move) {
                const Point from = move.outputToInput()(
                    {static_cast<double>(pixel.x), static_cast<double>(pixel.y)});
                copyOf({std::llround(from.x), std::llround(from.y)});
            },
            [&](const TileBatch& tiles) {
                const Box box = tiles.plan.box(traced.item / input.batch);
                copyOf({box.x0 + pixel.x, box.y0 + pixel.y});
            },
            [&](const TileSheet& sheet) { copyOf(reference::sheetToSource(sheet.plan, pixel)); },
            [&](const Warp& warp) { warpBy(warp); }, [&](const Perspective& warp) { warpBy(warp); },
            [&](const GridStep& grid) {
                const Point point = generatorOf(grid).pointsAt({&pixel, 1}, traced.item).front();
                traced.footprint = reference::gridFootprint(grid.options, input.size(),
                                                            static_cast<float>(point.x),
                                                            static_cast<float>(point.y));
                traced.padding = reference::tapPadding(grid.options);
            },
            [&](const Resample& resample) {
                Box reach;
                traced.footprint = {resizeAxisTaps(resample.x, pixel.x, reach.x0, reach.x1),
                                    resizeAxisTaps(resample.y, pixel.y, reach.y0, reach.y1)};
                traced.padding = WarpPadding::Border;
                if (reach.size().width > traced.footprint.x.count ||
                    reach.size().height > traced.footprint.y.count)
                    traced.reach = reach;
            },
            [&](const YuvDecode&) { copyOf(pixel); }, [&](const ValueChange&) { copyOf(pixel); }},
        step.work);
}

std::optional<Pixel> heaviestTap(const reference::Footprint& footprint) {
    if (footprint.isNotANumber())
        return std::nullopt;
    const auto heaviest = [](const reference::AxisTaps& axis) {
        return *std::max_element(axis.begin(), axis.end(),
                                 [](const auto& a, const auto& b) { return a.weight < b.weight; });
    };
    const reference::Tap column = heaviest(footprint.x);
    const reference::Tap row = heaviest(footprint.y);
    return reference::readsFill(column, row) ? std::nullopt
                                             : std::optional(Pixel{column.source, row.source});
}

} // namespace

std::vector<TracedStep> traceBack(const Job& job, Pixel pixel, Index item) {
    std::vector<TracedStep> way;
    std::optional<Pixel> next = pixel;
    for (std::size_t step = job.steps().size(); next && step-- > 0;) {
        TracedStep& traced =
            way.emplace_back(TracedStep{step, *next, item % job.steps()[step].shape.batch});
        findTaps(job.steps()[step], job.program().inputOf(step), traced);
        next = traced.nearest = heaviestTap(traced.footprint);
    }
    return way;
}

} // namespace warplens
