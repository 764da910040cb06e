#include "ui/model/viewport.h"

#include "gpu/core/affine.h"

#include <algorithm>
#include <cmath>

namespace warplens::ui {
namespace {

constexpr double kMaxScale = 512;
/// Leaves room to see an edge, and to grab a handle on it.
constexpr double kFitMargin = 8;

/// The first sample and the number of them that cover `reach` each way from `centre`. They lie on
/// multiples of the step, so that panning does not make the picture shimmer.
std::pair<Index, Index> visibleSamples(double centre, double reach, Index length, Index step) {
    const auto clamped = [&](double pixel) {
        return static_cast<Index>(std::clamp(pixel, 0.0, static_cast<double>(length)));
    };
    const Index begin = clamped(std::floor(centre - reach + 0.5));
    const Index end = clamped(std::ceil(centre + reach + 0.5));
    const Index first = begin / step * step;
    return {first, end > begin ? ceilDiv(end - first, step) : 0};
}

} // namespace

void Viewport::link(Viewport& other) {
    m_linked = &other;
    other.m_linked = this;
}

template <class Change>
void Viewport::changeBoth(const Change& change) {
    change(*this);
    if (m_linked) {
        change(*m_linked);
        emit m_linked->changed();
    }
    emit changed();
}

void Viewport::setImageSize(Size size) {
    if (std::exchange(m_image, size) == size)
        return;
    keepFitted();
    emit changed();
}

void Viewport::setViewSize(QSize size, double pixelRatio) {
    if (size == m_view && pixelRatio == m_pixelRatio)
        return;
    m_view = size;
    m_pixelRatio = pixelRatio;
    keepFitted();
    emit changed();
}

QPointF Viewport::offsetOf(Point point) const {
    return {(point.x - m_centre.x) * m_scale, (point.y - m_centre.y) * m_scale};
}

Point Viewport::pointAt(QPointF offset) const {
    return {m_centre.x + offset.x() / m_scale, m_centre.y + offset.y() / m_scale};
}

bool Viewport::shows(Point point) const {
    const QPointF offset = offsetOf(point);
    return 2 * std::abs(offset.x()) < m_view.width() && 2 * std::abs(offset.y()) < m_view.height();
}

double Viewport::fittedScale() const {
    const auto along = [](int view, Index image) {
        return std::max(view - 2 * kFitMargin, 1.0) / static_cast<double>(image);
    };
    return std::min(along(m_view.width(), m_image.width), along(m_view.height(), m_image.height));
}

void Viewport::keepFitted() {
    if (!m_fitted)
        return;
    m_scale = fittedScale();
    m_centre = centreOf(m_image);
}

void Viewport::fit() {
    changeBoth([](Viewport& viewport) {
        viewport.m_fitted = true;
        viewport.keepFitted();
    });
}

void Viewport::showActualSize() {
    changeBoth([](Viewport& viewport) {
        viewport.m_fitted = false;
        viewport.m_scale = 1 / viewport.m_pixelRatio;
    });
}

void Viewport::zoomBy(double factor, QPointF anchorOffset) {
    const double lowest = std::min({fittedScale() / 4, 1 / m_pixelRatio, m_scale});
    factor = std::clamp(m_scale * factor, lowest, std::max(kMaxScale, m_scale)) / m_scale;
    changeBoth([&](Viewport& viewport) {
        const Point anchor = viewport.pointAt(anchorOffset);
        viewport.m_fitted = false;
        viewport.m_scale *= factor;
        viewport.m_centre = {anchor.x - anchorOffset.x() / viewport.m_scale,
                             anchor.y - anchorOffset.y() / viewport.m_scale};
    });
}

void Viewport::panBy(QPointF offset) {
    changeBoth([&](Viewport& viewport) {
        viewport.m_fitted = false;
        viewport.m_centre = viewport.pointAt(-offset);
    });
}

void Viewport::place(Point centre, double scale) {
    m_scale = std::clamp(scale, std::min(fittedScale() / 4, 1 / m_pixelRatio), kMaxScale);
    centreOn(centre);
}

void Viewport::centreOn(Point point) {
    m_fitted = false;
    m_centre = point;
    emit changed();
}

Region Viewport::regionAt(double step) const {
    if (m_view.isEmpty())
        return {};
    const auto whole = static_cast<Index>(std::max(step, 1.0));
    const auto [x, width] =
        visibleSamples(m_centre.x, m_view.width() / (2 * m_scale), m_image.width, whole);
    const auto [y, height] =
        visibleSamples(m_centre.y, m_view.height() / (2 * m_scale), m_image.height, whole);
    return {x, y, width, height, whole};
}

Region Viewport::region() const {
    return regionAt(std::round(1 / zoom()));
}

Region Viewport::pooledRegion() const {
    return regionAt(std::ceil(1 / zoom()));
}

} // namespace warplens::ui
