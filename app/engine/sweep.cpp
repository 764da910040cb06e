#include "app/engine/sweep.h"

#include "app/engine/bands.h"
#include "gpu/core/memory_budget.h"

namespace warplens {
namespace {

/// Serves one side's short bands, in order, from the taller ones that its backend prefers.
class BandSource {
public:
    BandSource(const Comparison& comparison, int side, Backend* backend, Timing& timing)
        : m_comparison(comparison), m_side(side), m_backend(backend), m_timing(timing) {}

    Piece read(const Region& band, Index item) {
        if (band.y == 0 || band.y >= m_held.region.y + m_held.region.height) {
            const Job& job = m_comparison.job(m_side);
            const Index rows = bandRows(job, m_backend);
            m_held = {};
            m_held = m_comparison.evaluate(m_side, m_backend,
                                           bandAt(band.y, rows, job.outputShape().size()), item);
            m_timing.add(m_held.timing);
        }
        return m_held.rows(band);
    }

private:
    const Comparison& m_comparison;
    int m_side;
    Backend* m_backend;
    Timing& m_timing;
    Piece m_held;
};

ErrorMap pooledMap(Size size, Index maxCells) {
    Index step = 1;
    while (ceilDiv(size.width, step) * ceilDiv(size.height, step) > maxCells)
        ++step;
    const Region region{0, 0, ceilDiv(size.width, step), ceilDiv(size.height, step), step};
    requireHeatmapMemory(region.size());
    return ErrorMap(region);
}

} // namespace

void requireHeatmapMemory(Size cells) {
    // The cells, their colours, and those as an image.
    constexpr Index kBytes = sizeof(ErrorCell) + 4 + 3;
    requireMemory(PixelType::U8, Shape{1, kBytes}.withSize(cells), "heatmap");
}

Sweep sweep(const Comparison& comparison, Backends& backends, const SweepOptions& options,
            const Progress& progress) {
    const Job& job = comparison.job();
    const Shape& shape = job.outputShape();
    Sweep result;
    if (options.mapCells > 0)
        result.map = pooledMap(shape.size(), options.mapCells);
    if (options.surveyParts)
        result.parts = PartErrors(shape);
    const auto sourceOf = [&](int side) {
        Backend* backend = comparison.backend(side, backends);
        result.backends[side] = backend;
        return BandSource(comparison, side, backend, result.timings[side]);
    };
    std::array sources{sourceOf(0), sourceOf(1)};

    const Index rows = cpuBandRows(shape);
    WholeVerdict whole(comparison);
    for (Index item = 0; item < shape.batch; ++item) {
        const bool mapped = options.item.value_or(item) == item;
        std::optional<GridSurvey> survey;
        if (mapped && options.surveyGrid && job.grid())
            survey.emplace(job, item);
        for (Index top = 0; top < shape.height; top += rows) {
            progress(shareOf(item, top, shape));
            const Region band = bandAt(top, rows, shape.size());
            const Piece first = sources[0].read(band, item);
            const Piece second = sources[1].read(band, item);
            const ErrorMap errors = whole.add(first, second, item);
            if (options.surveyParts)
                result.parts.add(first, second, errors, item);
            if (mapped && options.mapCells > 0)
                result.map.absorb(errors);
            if (survey) {
                const Tensor points =
                    first.grid.empty() ? job.grid()->points->generate(band, item) : first.grid;
                survey->inspect(points.view(), band, result.gridCounts);
            }
        }
    }
    result.verdict = whole.verdict();
    return result;
}

} // namespace warplens
