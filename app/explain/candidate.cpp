#include "app/explain/candidate.h"

#include "app/document/grid_generator.h"
#include "app/document/recipe_grid.h"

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

Homography homographyOf(const stage::Warp& warp) {
    return warp.lastRow ? Homography::of(warp.matrix, *warp.lastRow) : Homography::of(warp.matrix);
}

Box grownBy(const Box& box, Index x, Index y) {
    return {box.x0 - x, box.y0 - y, box.x1 + x, box.y1 + y};
}

Box overlapOf(const Box& a, const Box& b) {
    return {std::max(a.x0, b.x0), std::max(a.y0, b.y0), std::min(a.x1, b.x1), std::min(a.y1, b.y1)};
}

/// The part of the output that shows the source, and not what a crop takes from beyond it.
Box pictureOf(const PlacedResize& resize) {
    const Affine toOutput = resize.outputToSource().inverted().value_or(Affine{});
    const Point first = toOutput({-0.5, -0.5});
    const Point last = toOutput({static_cast<double>(resize.source.width) - 0.5,
                                 static_cast<double>(resize.source.height) - 0.5});
    const auto edge = [](double at) { return static_cast<Index>(std::llround(at + 0.5)); };
    return overlapOf(resize.to, {edge(std::min(first.x, last.x)), edge(std::min(first.y, last.y)),
                                 edge(std::max(first.x, last.x)), edge(std::max(first.y, last.y))});
}

} // namespace

void GridReading::generate(Size source, Size output, Index item) {
    const Index batch = recipe.base == GridBase::File ? recipe.file.image->pixels.shape().batch : 1;
    points = GridGenerator(recipe, Shape{batch, 1}.withSize(source), options.alignCorners)
                 .generate(Region::whole(output), item % batch);
    if (shift != 0)
        points = shiftedGrid(*this, Region::whole(output), {shift, shift}, source);
}

Filter Sampling::filter() const {
    if (resize())
        return resize()->filter();
    return static_cast<Filter>(warp() ? warp()->mode : grid()->options.mode);
}

std::optional<Homography> Sampling::mapping() const {
    if (const PlacedResize* by = resize())
        return Homography::of(by->outputToSource(Anchor::of(by->method)));
    return warp() ? std::optional(homographyOf(*warp())) : std::nullopt;
}

std::optional<Affine> Sampling::matrix() const {
    const std::optional<Homography> whole = mapping();
    return whole && whole->isAffine() ? std::optional(whole->topRows()) : std::nullopt;
}

bool Sampling::hasIntegerArithmetic() const {
    if (!resize())
        return warp() && warp()->arithmetic == Arithmetic::OpenCv4;
    const ResizeSpec& spec = resize()->spec();
    // The cubic of OpenCV's wheels rounds a float, but its sums are IPP's and not quite ours.
    return (spec.library == Library::OpenCv && spec.name != "opencv-cubic") ||
           spec.library == Library::Pillow || spec.library == Library::Torchvision;
}

bool Sampling::isStepped() const {
    return filter() == Filter::Nearest || (warp() && warp()->arithmetic == Arithmetic::OpenCv4);
}

Pipeline Sampling::stages(Size output, const Fill& fill, Rounding rounding) const {
    if (resize())
        return resize()->stages(output, fill, rounding);
    if (const GridReading* reading = grid()) {
        stage::Sample sample{.options = reading->options, .rounding = rounding};
        GridRecipe recipe = reading->recipe;
        if (recipe.base == GridBase::File)
            recipe.size.reset();
        setRecipe(sample, recipe);
        return {{sample}};
    }
    stage::Warp own = *warp();
    own.fill = fill;
    own.rounding = rounding;
    return {{own}};
}

stage::Warp warpBy(const Homography& outputToSource, Size output, Interpolation mode) {
    stage::Warp warp{{}, Convention::Inverse, output, mode, WarpPadding::Border};
    warp.setNumbers(std::span(outputToSource.m).first(outputToSource.isAffine() ? 6 : 9));
    return warp;
}

stage::Warp warpBy(const Affine& outputToSource, Size output, Interpolation mode) {
    return warpBy(Homography::of(outputToSource), output, mode);
}

stage::Warp shiftedBy(stage::Warp warp, Point shift) {
    const Homography moved =
        Homography::of(Affine::translation(shift.x, shift.y)) * homographyOf(warp);
    warp.matrix = moved.topRows();
    return warp;
}

Zones::Zones(const Sampling& sampling, Size source)
    : m_sampling(sampling), m_source(source),
      m_toSource(sampling.mapping().value_or(Homography::of(
          normalizedToPixels(source, sampling.grid() && sampling.grid()->options.alignCorners)))),
      m_reach(sampling.filter() == Filter::Nearest   ? -0.5
              : sampling.filter() == Filter::Bicubic ? 1
                                                     : 0) {
    const PlacedResize* resize = sampling.resize();
    if (!resize)
        return;
    const Box picture = pictureOf(*resize);
    const Point shrink = shrinkOf(m_toSource, resize->to.size());
    const bool widens = sampling.filter() == Filter::Antialias;
    const double radius = std::clamp(resize->spec().kernel.radius, 1.0, 4.0);
    const auto rimOf = [&](double step, Index length) {
        const double taps = radius * (widens ? std::max(step, 1.0) : 1) + limits::kRimWidth;
        const Index most = length / 8;
        return static_cast<Index>(
            std::min(std::ceil(taps / (step + 1e-9)), static_cast<double>(most)));
    };
    const Index across = rimOf(shrink.x, picture.size().width);
    const Index down = rimOf(shrink.y, picture.size().height);
    m_inside = grownBy(picture, -across, -down);
    // One pixel of a bar counts too, for a kernel that blends the picture into it.
    m_withRim = overlapOf(grownBy(picture, across + 1, down + 1), grownBy(resize->to, 1, 1));
}

Point Zones::sampledBy(Pixel pixel) const {
    const GridReading* grid = m_sampling.grid();
    if (!grid)
        return m_toSource(pointOf(pixel));
    return m_toSource({valueAt(grid->points.view(), 0, 0, pixel.y, pixel.x),
                       valueAt(grid->points.view(), 0, 1, pixel.y, pixel.x)});
}

Zone Zones::at(Pixel pixel) const {
    if (m_sampling.resize())
        return m_inside.contains(pixel)    ? Zone::Inside
               : m_withRim.contains(pixel) ? Zone::Rim
                                           : Zone::Outside;
    const Point point = sampledBy(pixel);
    if (!std::isfinite(point.x + point.y))
        return Zone::Rim;
    const double depth = depthIn(m_source, point);
    const double doubt = m_sampling.slack + 1.0 / 32;
    return depth > std::max(m_reach, limits::kRimWidth) + doubt ? Zone::Inside
           : depth < -std::max(m_reach, 0.0) - 1 - doubt        ? Zone::Outside
                                                                : Zone::Rim;
}

bool Zones::readsPadding(Size output) const {
    if (const PlacedResize* resize = m_sampling.resize())
        return overlapOf(resize->to, Box::whole(output)) != Box::whole(output) ||
               resize->padsSource();
    const auto corners = cornersOf(Box::whole(output));
    return m_sampling.grid() || std::any_of(corners.begin(), corners.end(), [&](Point corner) {
               return depthIn(m_source, m_toSource(corner)) <=
                      m_reach + m_sampling.slack + 1.0 / 32;
           });
}

Rendering::Rendering(const Evidence& evidence, Sampling sampling, const Fill& fill,
                     const Region& region)
    : m_evidence(evidence), m_sampling(std::move(sampling)), m_fill(fill.empty() ? Fill{0} : fill),
      m_region(region) {}

Rendering Rendering::holding(const Evidence& evidence, const Sampling& sampling,
                             const Tensor& valuesAtSample) {
    Rendering rendering(evidence, sampling, {}, evidence.sample);
    rendering.m_made[0][0] = rendering.m_made[1][0] = asFloat(valuesAtSample);
    return rendering;
}

Point Rendering::offsetOf(int shift, double slack) {
    return shift == 0 ? Point{}
                      : Point{shift % 2 == 0 ? slack : -slack, shift > 2 ? slack : -slack};
}

const std::vector<Pixel>& Rendering::inside() {
    if (m_inside)
        return *m_inside;
    const Zones zones(m_sampling, m_evidence.source.size());
    std::vector<Pixel>& found = m_inside.emplace();
    for (Index row = 0; row < m_region.height; ++row) {
        for (Index column = 0; column < m_region.width; ++column) {
            if (zones.at({m_region.pixelX(column), m_region.pixelY(row)}) == Zone::Inside)
                found.push_back({column, row});
        }
    }
    return found;
}

bool Rendering::hasRounded(Rounding rounding) const {
    return rounding == Rounding::Round && (m_sampling.hasIntegerArithmetic() || m_evidence.late);
}

const Tensor& Rendering::values(Rounding rounding, int shift) {
    const bool inIntegers = hasRounded(rounding);
    Tensor& made = m_made[inIntegers ? 1 : 0][shift];
    if (made.empty())
        made = asFloat(compute(inIntegers, shift));
    return made;
}

Tensor Rendering::compute(bool inIntegers, int shift) const {
    const Tensor& source = inIntegers ? m_evidence.source : m_evidence.floatSource;
    const Point by = offsetOf(shift, m_sampling.slack);
    if (const GridReading* grid = m_sampling.grid()) {
        Tensor result(source.type(), source.shape().withSize(m_region.size()),
                      source.view().packing());
        const Tensor points = shiftedGrid(*grid, m_region, by, source.size());
        m_evidence.backend->run(source, GridSample{points.view(), grid->options},
                                Region::whole(m_region.size()), result.mutableView());
        return result;
    }
    Fill fill = m_fill;
    for (double& value : fill)
        value = isInteger(source.type()) ? std::clamp(value, 0.0, m_evidence.ceiling()) : value;
    const Sampling moved =
        m_sampling.warp() ? Sampling{shiftedBy(*m_sampling.warp(), by)} : m_sampling;
    const Pipeline stages = moved.stages(m_evidence.outputSize, fill);
    if (const std::optional<LateStages>& late = m_evidence.late; late && inIntegers)
        return runStages(*m_evidence.backend, late->source, stages + late->stages, m_region);
    const auto sampler = std::find_if(stages.begin(), stages.end(), [](const Stage& one) {
        return one.as<stage::Resize>() || one.as<stage::Letterbox>() || one.as<stage::Warp>();
    });
    return runStages(
        *m_evidence.backend,
        m_evidence.moved->after(*m_evidence.backend, source, {stages.begin(), sampler}),
        {sampler, stages.end()}, m_region);
}

} // namespace warplens::explain
