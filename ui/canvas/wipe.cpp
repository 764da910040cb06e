#include "ui/canvas/wipe.h"

#include "ui/canvas/drawing.h"
#include "ui/canvas/image_view.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/widgets.h"

namespace warplens::ui {

void Wipe::paint(QPainter& painter, const ImageView& view) {
    const ViewOptions& options = m_model.view();
    const auto& left = m_model.results().sides[options.sidesSwapped ? 1 : 0];
    const auto& right = m_model.results().sides[options.sidesSwapped ? 0 : 1];
    if (m_model.layout() != PaneLayout::Wipe || !left || !right)
        return;
    const double x = std::round(options.wipeShare * view.width());
    painter.save();
    painter.setClipRect(QRectF(x, 0, view.width() - x, view.height()));
    view.paintPicture(painter, right->picture);
    painter.restore();
    withHalo(painter, Qt::white, 2, [&] { painter.drawLine(QLineF(x, 0, x, view.height())); });
    drawTag(painter, {x - 6, 6}, sideName(options.sidesSwapped ? 1 : 0) + " · " + toQt(left->label),
            Qt::AlignRight | Qt::AlignTop);
    drawTag(painter, {x + 6, 6},
            sideName(options.sidesSwapped ? 0 : 1) + " · " + toQt(right->label),
            Qt::AlignLeft | Qt::AlignTop);
}

QString Wipe::dragHint(QPointF position, const ImageView& view) {
    const ViewOptions& options = m_model.view();
    const bool onDivider = std::abs(position.x() - options.wipeShare * view.width()) <= 6;
    return m_model.layout() == PaneLayout::Wipe && onDivider ? "Drag to wipe, or press [ and ]"
                                                             : "";
}

void Wipe::drag(QPointF position, const ImageView& view) {
    m_model.changeView([&](ViewOptions& options) { options.setWipe(position.x() / view.width()); });
}

} // namespace warplens::ui
