#pragma once

#include "gpu/core/geometry.h"

#include <QPointF>
#include <QString>

class QPainter;

namespace warplens::ui {

class ImageView;

/// Something drawn over a picture, which may have parts to drag. Positions are in widget units.
class Overlay {
public:
    Overlay() = default;
    Overlay(const Overlay&) = delete;
    Overlay& operator=(const Overlay&) = delete;
    virtual ~Overlay() = default;

    virtual void paint(QPainter& painter, const ImageView& view) = 0;

    /// What dragging from here would do; empty if there is nothing to drag.
    virtual QString dragHint(QPointF /*position*/, const ImageView& /*view*/) { return {}; }
    virtual Qt::CursorShape dragCursor() { return Qt::SizeAllCursor; }
    virtual void beginDrag(QPointF /*position*/, const ImageView& /*view*/) {}
    virtual void drag(QPointF /*position*/, const ImageView& /*view*/) {}
    virtual void endDrag() {}

    /// While it does, the arrow keys move a cross over the picture, and Enter calls `placeAt`.
    [[nodiscard]] virtual bool takesAim() const { return false; }
    virtual void placeAt(Point /*inImage*/) {}
};

} // namespace warplens::ui
