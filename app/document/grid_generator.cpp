#include "app/document/grid_generator.h"

#include "gpu/core/parallel.h"
#include "gpu/core/validate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace warplens {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kRadiansPerDegree = kPi / 180;

/// The `index`-th of `count` pixels spread evenly over an axis.
Index spread(Index index, Index count, Index length) {
    return (index * (length - 1) + (count - 1) / 2) / (count - 1);
}

/// The control point before `pixel` on an axis, and how far it is from there to the next one.
std::pair<Index, double> meshSpan(Index pixel, Index length) {
    Index span = 0;
    while (span < kMeshSide - 2 && pixel > spread(span + 1, kMeshSide, length))
        ++span;
    const Index start = spread(span, kMeshSide, length);
    const Index extent = spread(span + 1, kMeshSide, length) - start;
    return {span,
            extent == 0 ? 0 : static_cast<double>(pixel - start) / static_cast<double>(extent)};
}

Point between(Point a, Point b, double t) {
    return {std::lerp(a.x, b.x, t), std::lerp(a.y, b.y, t)};
}

Size gridSize(const GridRecipe& recipe, const Shape& source) {
    if (recipe.base != GridBase::File)
        return recipe.size.value_or(source.size());
    if (!recipe.file.image)
        refuse("grid", "no file has been chosen");
    const Shape& shape = recipe.file.image->pixels.shape();
    if (shape.batch != 1 && shape.batch != source.batch)
        refuse("grid", "the file ", recipe.file.path.filename().string(), " has a batch of ",
               shape.batch, ", but the source has ", source.batch);
    return shape.size();
}

} // namespace

GridGenerator::GridGenerator(GridRecipe recipe, const Shape& source, bool samplerAlignsCorners)
    : m_recipe(std::move(recipe)), m_size(gridSize(m_recipe, source)),
      m_hasMeshEdits(m_recipe.hasMeshEdits()) {
    validateSize(m_size, "size");
    const bool aligned = m_recipe.alignCorners.value_or(samplerAlignsCorners);
    m_outputToNormalized = pixelsToNormalized(m_size, aligned);
    m_sourceToNormalized = pixelsToNormalized(source.size(), aligned);
    if (m_recipe.base == GridBase::Affine && !m_recipe.theta.isFinite())
        refuse("theta", "it holds a value that is not finite");
    for (const PresetParameter& parameter : presetParameters()) {
        if (parameter.base == m_recipe.base)
            m_parameters.push_back(m_recipe.parameter(parameter));
    }
    if (m_recipe.base == GridBase::Undistort)
        m_undistortion.emplace(m_recipe.camera, source.size());
    std::ignore = parseFormulas();
}

Index GridGenerator::batch() const {
    return m_recipe.base == GridBase::File ? m_recipe.file.image->pixels.shape().batch : 1;
}

GridGenerator::Formulas GridGenerator::parseFormulas() const {
    Formulas formulas;
    if (m_recipe.base == GridBase::Formula) {
        formulas.emplace_back(m_recipe.formulaX, "x formula");
        formulas.emplace_back(m_recipe.formulaY, "y formula");
    }
    return formulas;
}

Point GridGenerator::fileAt(Pixel pixel, Index item) const {
    const TensorView grid = m_recipe.file.image->pixels.view();
    const float* pair =
        grid.values<float>() + grid.offset(batch() == 1 ? 0 : item, 0, pixel.y, pixel.x);
    Point point{pair[0], pair[1]};
    if (m_recipe.units == GridUnits::Normalized)
        return point;
    if (m_recipe.units == GridUnits::Flow)
        point = {point.x + static_cast<double>(pixel.x), point.y + static_cast<double>(pixel.y)};
    // Axis by axis, so that a value that is not finite does not spill into the other one.
    const auto& m = m_sourceToNormalized.m;
    return {m[0] * point.x + m[2], m[4] * point.y + m[5]};
}

Point GridGenerator::baseAt(Pixel pixel, Index item, Formulas& formulas) const {
    const Point place{static_cast<double>(pixel.x), static_cast<double>(pixel.y)};
    const Point p = m_outputToNormalized(place);
    const std::vector<double>& k = m_parameters;
    switch (m_recipe.base) {
    case GridBase::Identity: break;
    case GridBase::Affine: return m_recipe.theta(p);
    case GridBase::Lens: {
        const double r2 = p.x * p.x + p.y * p.y;
        const double gain = 1 + r2 * (k[0] + r2 * k[1]);
        return {p.x * gain, p.y * gain};
    }
    case GridBase::Swirl: {
        const double fade = std::max(0.0, 1 - std::sqrt(p.x * p.x + p.y * p.y) / k[1]);
        const double angle = k[0] * kRadiansPerDegree * fade * fade;
        return {p.x * std::cos(angle) - p.y * std::sin(angle),
                p.x * std::sin(angle) + p.y * std::cos(angle)};
    }
    case GridBase::Ripple:
        return {p.x + m_sourceToNormalized.m[0] * k[0] * std::sin(2 * kPi * place.y / k[1]),
                p.y + m_sourceToNormalized.m[4] * k[0] * std::sin(2 * kPi * place.x / k[1])};
    case GridBase::Perspective: {
        const double depth = 1 - k[0] * p.x - k[1] * p.y;
        return {p.x / depth, p.y / depth};
    }
    case GridBase::Polar: {
        const double radius = (p.x + 1) / 2 * k[0];
        const double angle = (p.y + 1) * kPi + k[1] * kRadiansPerDegree;
        return {radius * std::cos(angle), radius * std::sin(angle)};
    }
    case GridBase::Formula: {
        const FormulaVariables variables{
            p, place, {static_cast<double>(m_size.width), static_cast<double>(m_size.height)}};
        return {formulas[0](variables), formulas[1](variables)};
    }
    case GridBase::File: return fileAt(pixel, item);
    case GridBase::Undistort: return m_sourceToNormalized(m_undistortion.value()(place));
    }
    return p;
}

Point GridGenerator::meshOffsetAt(Pixel pixel) const {
    const auto [column, across] = meshSpan(pixel.x, m_size.width);
    const auto [row, down] = meshSpan(pixel.y, m_size.height);
    const Point* corner = &m_recipe.meshOffsets[row * kMeshSide + column];
    return between(between(corner[0], corner[1], across),
                   between(corner[kMeshSide], corner[kMeshSide + 1], across), down);
}

Point GridGenerator::at(Pixel pixel, Index item, Formulas& formulas) const {
    if (const auto typed = m_recipe.typedPoints.find({pixel.y, pixel.x});
        typed != m_recipe.typedPoints.end())
        return typed->second;
    const Point point = baseAt(pixel, item, formulas);
    if (!m_hasMeshEdits)
        return point;
    const Point offset = meshOffsetAt(pixel);
    return {point.x + offset.x, point.y + offset.y};
}

Tensor GridGenerator::generate(const Region& region, Index item) const {
    Tensor grid(PixelType::F32, Shape{1, 2}.withSize(region.size()), Packing::Interleaved);
    parallelFor(region.height, rowGrain(grid.shape()), [&](Index begin, Index end) {
        Formulas formulas = parseFormulas();
        float* next = grid.mutableView().values<float>() + begin * region.width * 2;
        for (Index row = begin; row < end; ++row) {
            for (Index column = 0; column < region.width; ++column) {
                const Point point = at({region.pixelX(column), region.pixelY(row)}, item, formulas);
                *next++ = static_cast<float>(point.x);
                *next++ = static_cast<float>(point.y);
            }
        }
    });
    return grid;
}

std::vector<Point> GridGenerator::pointsAt(std::span<const Pixel> pixels, Index item) const {
    Formulas formulas = parseFormulas();
    std::vector<Point> points;
    for (const Pixel pixel : pixels)
        points.push_back(at(pixel, item, formulas));
    return points;
}

Index GridGenerator::countNotFinite() const {
    // The other bases are smooth, so they can only overflow, and a few points show that.
    const bool mayHoldAny = m_recipe.base == GridBase::File || m_recipe.base == GridBase::Formula ||
                            m_recipe.base == GridBase::Perspective || m_undistortion ||
                            m_recipe.hasEdits();
    const std::vector<Point> few = pointsAt(lattice(kMeshSide), 0);
    if (!mayHoldAny && std::all_of(few.begin(), few.end(), [](Point point) {
            return std::abs(point.x) + std::abs(point.y) < std::numeric_limits<float>::max();
        }))
        return 0;
    const Index rows = std::max<Index>(1, (Index{1} << 20) / m_size.width);
    Index count = 0;
    for (Index item = 0; item < batch(); ++item) {
        for (Index top = 0; top < m_size.height; top += rows) {
            const Tensor band =
                generate({0, top, m_size.width, std::min(rows, m_size.height - top)}, item);
            const float* pairs = band.view().values<float>();
            for (Index i = 0; i < band.shape().values(); i += 2)
                count += std::isfinite(pairs[i]) && std::isfinite(pairs[i + 1]) ? 0 : 1;
        }
    }
    return count;
}

std::vector<Pixel> GridGenerator::lattice(int count) const {
    std::vector<Pixel> pixels;
    for (Index row = 0; row < count; ++row) {
        for (Index column = 0; column < count; ++column)
            pixels.push_back(
                {spread(column, count, m_size.width), spread(row, count, m_size.height)});
    }
    return pixels;
}

} // namespace warplens
