#include "app/engine/grid_survey.h"

#include "gpu/reference/footprint.h"

#include <cmath>

namespace warplens {
namespace {

/// Below this a tap's weight is the grid's own rounding, as at the rim of an identity grid.
constexpr double kNegligibleWeight = 1e-3;
constexpr int kLatticeSide = 17;

/// Positive where the step `across` turns into the step `down` as on the screen.
double turn(Point acrossFrom, Point acrossTo, Point downFrom, Point downTo) {
    return (acrossTo.x - acrossFrom.x) * (downTo.y - downFrom.y) -
           (acrossTo.y - acrossFrom.y) * (downTo.x - downFrom.x);
}

} // namespace

Colour colourOf(GridFinding finding) {
    constexpr std::array<Colour, 4> kColours{0, 0x802F9BFF, 0xA0FF4530, 0xE000FFDC};
    return kColours[static_cast<int>(finding)];
}

GridSurvey::GridSurvey(const Job& job, Index item)
    : m_source(job.program().inputOf(job.lastMove().value()).size()),
      m_options{job.grid()->options.mode, GridPadding::Zeros, job.grid()->options.alignCorners},
      m_toPixels(normalizedToPixels(m_source, m_options.alignCorners)) {
    const GridGenerator& grid = generatorOf(*job.grid());
    const std::vector<Point> p = grid.pointsAt(grid.lattice(kLatticeSide), item);
    for (int i = 0; i + kLatticeSide + 1 < std::ssize(p); ++i) {
        const double area = turn(p[i], p[i + 1], p[i], p[i + kLatticeSide]);
        if (i % kLatticeSide < kLatticeSide - 1)
            m_orientation += area > 0 ? 1 : area < 0 ? -1 : 0;
    }
    m_orientation = m_orientation < 0 ? -1 : 1;
}

bool GridSurvey::touchesPadding(Point point) const {
    const Point at = m_toPixels(point);
    if (at.x >= 1 && at.y >= 1 && at.x < static_cast<double>(m_source.width - 2) &&
        at.y < static_cast<double>(m_source.height - 2))
        return false;
    const auto footprint = reference::gridFootprint(
        m_options, m_source, static_cast<float>(point.x), static_cast<float>(point.y));
    for (const auto* axis : {&footprint.x, &footprint.y}) {
        for (const reference::Tap& tap : *axis) {
            if (tap.source == reference::kOutside && std::abs(tap.weight) > kNegligibleWeight)
                return true;
        }
    }
    return false;
}

Picture GridSurvey::inspect(const TensorView& points, const Region& region,
                            GridCounts& counts) const {
    const auto at = [&](Index column, Index row) {
        const float* pair = points.values<float>() + points.offset(0, 0, row, column);
        return Point{pair[0], pair[points.strides.channel]};
    };
    Picture picture(region);
    picture.opaque = false;
    counts.points += region.width * region.height;
    for (Index row = 0; row < region.height; ++row) {
        const Index below = std::min(row + 1, region.height - 1);
        for (Index column = 0; column < region.width; ++column) {
            const Index right = std::min(column + 1, region.width - 1);
            const Point point = at(column, row);
            GridFinding finding = GridFinding::None;
            const auto note = [&](bool found, GridFinding kind, Index& count) {
                finding = found ? kind : finding;
                count += found ? 1 : 0;
            };
            const bool finite = std::isfinite(point.x) && std::isfinite(point.y);
            const double area = turn(at(std::max<Index>(right - 1, 0), row), at(right, row),
                                     at(column, std::max<Index>(below - 1, 0)), at(column, below));
            note(finite && touchesPadding(point), GridFinding::TouchesPadding,
                 counts.touchingPadding);
            note(std::isfinite(area) && area * m_orientation < 0, GridFinding::FoldsOver,
                 counts.foldedOver);
            note(!finite, GridFinding::NotFinite, counts.notFinite);
            picture.colours[row * region.width + column] = colourOf(finding);
        }
    }
    return picture;
}

} // namespace warplens
