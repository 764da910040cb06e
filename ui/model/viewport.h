#pragma once

#include "gpu/core/geometry.h"

#include <QObject>
#include <QPointF>
#include <QSize>

namespace warplens::ui {

/// The zoom and pan of the views that show one coordinate space.
class Viewport : public QObject {
    Q_OBJECT

public:
    /// Zooming and panning either one then moves both alike on the screen.
    void link(Viewport& other);

    void setImageSize(Size size);
    void setViewSize(QSize size, double pixelRatio);
    [[nodiscard]] Size imageSize() const { return m_image; }

    /// In screen pixels.
    [[nodiscard]] Size viewSize() const {
        const QSize pixels = m_view * m_pixelRatio;
        return {std::max(pixels.width(), 0), std::max(pixels.height(), 0)};
    }
    [[nodiscard]] bool isFitted() const { return m_fitted; }

    /// Widget units for each image pixel.
    [[nodiscard]] double scale() const { return m_scale; }
    /// Screen pixels for each image pixel: 1 is 1:1.
    [[nodiscard]] double zoom() const { return m_scale * m_pixelRatio; }
    [[nodiscard]] Point centre() const { return m_centre; }

    /// Offsets are from the middle of the view, in widget units.
    [[nodiscard]] QPointF offsetOf(Point point) const;
    [[nodiscard]] Point pointAt(QPointF offset) const;
    [[nodiscard]] bool shows(Point point) const;

    /// The image then keeps fitting until the user zooms or pans.
    void fit();
    void showActualSize();
    void zoomBy(double factor, QPointF anchorOffset = {});
    void panBy(QPointF offset);
    /// Unlike the others, these leave the linked viewport alone.
    void place(Point centre, double scale);
    void centreOn(Point point);

    /// The visible pixels, about one for each screen pixel.
    [[nodiscard]] Region region() const;
    /// The same at a step that makes each sample at least a screen pixel, so that none is lost.
    [[nodiscard]] Region pooledRegion() const;

signals:
    void changed();

private:
    template <class Change>
    void changeBoth(const Change& change);
    void keepFitted();
    [[nodiscard]] double fittedScale() const;
    [[nodiscard]] Region regionAt(double step) const;

    Viewport* m_linked = nullptr;
    Size m_image{1, 1};
    QSize m_view;
    double m_pixelRatio = 1;
    double m_scale = 1;
    Point m_centre;
    bool m_fitted = true;
};

} // namespace warplens::ui
