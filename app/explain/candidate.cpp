#include "app/explain/candidate.h"

#include "gpu/backend/run_steps.h"

namespace warplens::explain {
namespace {

Tensor shiftedGrid(const GridReading& reading, const Region& region, Point shift, Size source) {
    Tensor points = Tensor::copyOf(reading.points.view().crop(region), Packing::Interleaved);
    const auto scale = pixelsToNormalized(source, reading.options.alignCorners).m;
    float* value = points.mutableView().values<float>();
    for (Index i = 0; i < region.size().area(); ++i) {
        value[2 * i] += static_cast<float>(shift.x * scale[0]);
        value[2 * i + 1] += static_cast<float>(shift.y * scale[4]);
    }
    return points;
}

} // namespace

Filter Sampling::filter() const {
    if (resize())
        return resize()->spec->filter;
    return static_cast<Filter>(warp() ? warp()->mode : grid()->options.mode);
}

std::optional<Affine> Sampling::matrix() const {
    if (const PlacedResize* by = resize())
        return outputToSourceOf(*by, by->spec->anchoring);
    return warp() ? std::optional(warp()->outputToSource) : std::nullopt;
}

bool Sampling::isUpright() const {
    const std::optional<Affine> applied = matrix();
    return applied && std::abs(applied->m[1]) + std::abs(applied->m[3]) <= 1e-3;
}

bool Sampling::hasIntegerArithmetic() const {
    // The cubic of OpenCV's wheels rounds a float, but its sums are IPP's and not quite ours.
    return resize()
               ? resize()->spec->library != Library::Torch && resize()->spec->name != "opencv-cubic"
               : warp() && warp()->arithmetic == Arithmetic::OpenCv4;
}

bool Sampling::isStepped() const {
    return filter() == Filter::Nearest || (warp() && warp()->arithmetic == Arithmetic::OpenCv4);
}

Zones::Zones(const Sampling& sampling, Size source)
    : m_sampling(sampling), m_source(source),
      m_toSource(sampling.grid() ? normalizedToPixels(source, sampling.grid()->options.alignCorners)
                                 : sampling.matrix().value_or(Affine{})),
      m_reach(sampling.filter() == Filter::Nearest   ? -0.5
              : sampling.filter() == Filter::Bicubic ? 1
                                                     : 0) {}

Point Zones::sampledBy(Pixel pixel) const {
    const GridReading* grid = m_sampling.grid();
    if (!grid)
        return m_toSource({static_cast<double>(pixel.x), static_cast<double>(pixel.y)});
    return m_toSource({valueAt(grid->points.view(), 0, 0, pixel.y, pixel.x),
                       valueAt(grid->points.view(), 0, 1, pixel.y, pixel.x)});
}

Zone Zones::at(Pixel pixel) const {
    if (const PlacedResize* resize = m_sampling.resize())
        return resize->to.contains(pixel) ? Zone::Inside : Zone::Outside;
    const Point point = sampledBy(pixel);
    if (!std::isfinite(point.x + point.y))
        return Zone::Rim;
    const double depth = depthIn(m_source, point);
    const double doubt = m_sampling.slack + 1.0 / 32;
    return depth > m_reach + doubt        ? Zone::Inside
           : depth < -m_reach - 1 - doubt ? Zone::Outside
                                          : Zone::Rim;
}

bool Zones::allInside(Size output) const {
    const auto corners = cornersOf(output);
    return !m_sampling.grid() && std::all_of(corners.begin(), corners.end(), [&](Point corner) {
        return at({std::lround(corner.x), std::lround(corner.y)}) == Zone::Inside;
    });
}

Rendering::Rendering(const Evidence& evidence, const Sampling& sampling, const Fill& fill,
                     const Region& region)
    : m_evidence(evidence), m_sampling(sampling),
      m_fill(fill.empty() || sampling.hardEdge || sampling.resize() ? Fill{0} : fill),
      m_region(region) {}

bool Rendering::hasRounded(Rounding rounding) const {
    return rounding == Rounding::Round && m_sampling.hasIntegerArithmetic();
}

const Tensor& Rendering::values(Rounding rounding, int shift) {
    const bool inIntegers = hasRounded(rounding);
    Tensor& made = m_made[inIntegers ? 1 : 0][shift];
    if (made.empty())
        made = asFloat(compute(inIntegers ? m_evidence.source : m_evidence.floatSource, shift));
    return made;
}

Tensor Rendering::compute(const Tensor& source, int shift) const {
    Tensor result(source.type(), source.shape().withSize(m_region.size()), source.view().packing());
    const MutableTensorView& into = result.mutableView();
    const double slack = shift == 0 ? 0 : m_sampling.slack;
    const Point by{shift % 2 == 0 ? slack : -slack, shift > 2 ? slack : -slack};
    if (const PlacedResize* resize = m_sampling.resize()) {
        const Program program = lower(resize->stages(source.size(), m_evidence.outputSize, m_fill),
                                      {{source.shape(), numberTypeOf(source.type())}});
        runSteps(*m_evidence.backend, source, program.steps, 0, m_region, into);
    } else if (const GridReading* grid = m_sampling.grid()) {
        const Tensor points = shiftedGrid(*grid, m_region, by, source.size());
        m_evidence.backend->run(source, GridSample{points.view(), grid->options},
                                Region::whole(m_region.size()), into);
    } else {
        Warp warp = *m_sampling.warp();
        warp.outputToSource.m[2] += by.x;
        warp.outputToSource.m[5] += by.y;
        warp.fill = m_fill;
        for (double& value : warp.fill)
            value =
                !isInteger(source.type()) ? value : std::clamp(value, 0.0, m_evidence.ceiling());
        m_evidence.backend->run(source, warp, m_region, into);
    }
    return result;
}

std::array<Point, 4> cornersOf(Size size) {
    const auto right = static_cast<double>(size.width - 1);
    const auto bottom = static_cast<double>(size.height - 1);
    return {{{0, 0}, {right, 0}, {0, bottom}, {right, bottom}}};
}

double distanceBetween(const Affine& a, const Affine& b, Size output) {
    double farthest = 0;
    for (const Point corner : cornersOf(output))
        farthest =
            std::max(farthest, std::hypot(a(corner).x - b(corner).x, a(corner).y - b(corner).y));
    return farthest;
}

} // namespace warplens::explain
