#include "app/resize/resize_tolerance.h"

#include "gpu/compare/tap_spread.h"

namespace warplens {
namespace {

double coordinateErrorIn(Size source) {
    return kCoordinateErrorPerPixelOfSide *
           static_cast<double>(std::max(source.width, source.height));
}

/// The right value is our own. Its slack goes by the source pixels that the filter can reach.
class ResizeRule final : public ExpectingRule {
public:
    ResizeRule(const NumberView& source, double magnitude, const Resize& resize,
               const Finishing& finishing)
        : ExpectingRule(finishing), m_source(source), m_magnitude(magnitude), m_resize(resize),
          m_toSource(outputToSourceOf(resize, traitsOf(resize.behaviour).anchoring)),
          m_nodata(source, magnitude) {}

private:
    /// The taps along one axis.
    struct Reach {
        Index first;
        Index last;
        /// The coordinate is exact, and the two at the ends have no weight.
        bool endsIdle;
    };

    [[nodiscard]] Reach reachOf(double centre, double scale, Index begin, Index end) const {
        const Filter filter = traitsOf(m_resize.behaviour).filter;
        const double widened = std::max(std::abs(scale), 1.0);
        const double radius = filter == Filter::Antialias
                                  ? filterRadius(m_resize.behaviour) * widened
                              : filter == Filter::Area    ? widened / 2 + 1
                              : filter == Filter::Bicubic ? 2
                                                          : 1;
        const double margin = radius + coordinateErrorIn(m_source.shape.size());
        const auto within = [&](double position) {
            return std::clamp(static_cast<Index>(position), begin, end - 1);
        };
        return {within(std::ceil(centre - margin)), within(std::floor(centre + margin)),
                centre - radius == std::floor(centre - radius)};
    }

    [[nodiscard]] Expected expected(const ValuePair& pair) const override {
        const ValuePosition& at = pair.at;
        const Number ours = ourValue(pair);
        if (!m_resize.to.contains(at.pixel))
            return {ours};
        const Point centre =
            m_toSource({static_cast<double>(at.pixel.x), static_cast<double>(at.pixel.y)});
        const Box& from = m_resize.from;
        const Reach columns = reachOf(centre.x, m_toSource.m[0], from.x0, from.x1);
        const Reach rows = reachOf(centre.y, m_toSource.m[4], from.y0, from.y1);
        const auto isIdle = [](const Reach& reach, Index position) {
            return reach.endsIdle && (position == reach.first || position == reach.last);
        };
        TapSpread spread;
        spread.add(static_cast<double>(ours));
        for (Index y = rows.first; y <= rows.last; ++y) {
            for (Index x = columns.first; x <= columns.last; ++x) {
                const auto value = static_cast<double>(m_source.at(at.item, at.channel, y, x));
                if (!(isIdle(rows, y) || isIdle(columns, x)) || !m_nodata.isNodata(value))
                    spread.add(value);
            }
        }
        return {ours,
                resizeSlack(m_resize, m_source.shape.size(), spread.magnitude(),
                            std::min(spread.range(), m_magnitude)),
                spread.range() > 0};
    }

    [[nodiscard]] double largestSlack(const ValuePair&) const override {
        // A filter's negative lobes can take our own value beyond the source's.
        return resizeSlack(m_resize, m_source.shape.size(), 2 * m_magnitude, m_magnitude);
    }

    NumberView m_source;
    double m_magnitude;
    Resize m_resize;
    Affine m_toSource;
    NodataFinder m_nodata;
};

} // namespace

double resizeSlack(const Resize& resize, Size source, double magnitude, double range) {
    return traitsOf(resize.behaviour).filter == Filter::Nearest
               ? 0
               : kBlendingError * magnitude + coordinateErrorIn(source) * range;
}

Tolerance resizeTolerance(const NumberView& source, double sourceMagnitude, const Resize& resize,
                          const Finishing& finishing) {
    if (traitsOf(resize.behaviour).filter == Filter::Nearest ||
        resize.from.size() == resize.to.size())
        return exactTolerance(finishing, "values are only moved");
    const auto rule = std::make_shared<ResizeRule>(source, sourceMagnitude, resize, finishing);
    if (traitsOf(finishing.result).isInteger())
        return {0, 0, rule, "one level where unequal pixels are blended, and else 0"};
    return {0, kBlendingError, rule, rule->blendingStatement()};
}

} // namespace warplens
