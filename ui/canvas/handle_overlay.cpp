#include "ui/canvas/handle_overlay.h"

#include "ui/canvas/drawing.h"
#include "ui/widgets/theme.h"

#include <cmath>

namespace warplens::ui {
namespace {

constexpr double kRadius = 4.5;
constexpr double kReach = 9;

/// The part of a line inside `bounds`. The painter is slow, or wrong, with ends far outside.
std::optional<QLineF> clipped(const QLineF& line, const QRectF& bounds) {
    if (!std::isfinite(line.dx() + line.dy()))
        return std::nullopt;
    double enters = 0;
    double leaves = 1;
    for (const auto& [start, step, low, high] :
         {std::array{line.x1(), line.dx(), bounds.left(), bounds.right()},
          std::array{line.y1(), line.dy(), bounds.top(), bounds.bottom()}}) {
        if (step == 0) {
            leaves = start < low || start > high ? -1 : leaves;
            continue;
        }
        enters = std::max(enters, std::min((low - start) / step, (high - start) / step));
        leaves = std::min(leaves, std::max((low - start) / step, (high - start) / step));
    }
    return enters < leaves ? std::optional(QLineF(line.pointAt(enters), line.pointAt(leaves)))
                           : std::nullopt;
}

} // namespace

std::optional<HandleOverlay::Handle> HandleOverlay::handleAt(QPointF position,
                                                             const ImageView& view) const {
    std::optional<Handle> nearest;
    double reach = kReach;
    for (const Handle& handle : handles()) {
        if (const double distance = QLineF(position, view.toWidget(handle.at)).length();
            distance < reach) {
            reach = distance;
            nearest = handle;
        }
    }
    return nearest;
}

QString HandleOverlay::dragHint(QPointF position, const ImageView& view) {
    const auto handle = handleAt(position, view);
    return handle ? handle->hint : QString();
}

void HandleOverlay::beginDrag(QPointF position, const ImageView& view) {
    m_held = handleAt(position, view);
    m_grabOffset = view.toWidget(m_held.value().at) - position;
    // The handles belong to the picture, which is older than the document while there is a problem.
    m_before =
        m_model.workspace().stale() ? m_model.workspace().whole()->document() : m_model.document();
    m_model.workspace().beginGesture();
}

void HandleOverlay::drag(QPointF position, const ImageView& view) {
    const Handle& held = m_held.value();
    m_model.workspace().edit(undoTitle(), [&](Document& document) {
        m_before.source = document.source;
        document = m_before;
        const StageChoice& choice = m_model.workspace().choice();
        if (Stage* stage = choice.stageIn(document))
            move(*stage, choice.inputIn(document).shape.size(), held.id, held.at,
                 view.toImage(position + m_grabOffset));
    });
}

void HandleOverlay::endDrag() {
    m_model.workspace().endGesture();
    m_before = {};
}

void HandleOverlay::paintHandles(QPainter& painter, const ImageView& view) const {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(Qt::black, 1));
    painter.setBrush(kOutlineColour);
    for (const Handle& handle : handles()) {
        const QPointF at = view.toWidget(handle.at);
        const QRectF box(at - QPointF(kRadius, kRadius), QSizeF(2 * kRadius, 2 * kRadius));
        if (!QRectF(view.rect()).adjusted(-kRadius, -kRadius, kRadius, kRadius).contains(at) ||
            std::isnan(at.x() + at.y()))
            continue;
        if (handle.round)
            painter.drawEllipse(box.adjusted(-0.5, -0.5, 0.5, 0.5));
        else
            painter.drawRect(box);
    }
}

void HandleOverlay::drawLines(QPainter& painter, const ImageView& view,
                              const std::vector<std::pair<Point, Point>>& lines, double width) {
    QList<QLineF> visible;
    const QRectF bounds = QRectF(view.rect()).adjusted(-4, -4, 4, 4);
    for (const auto& [from, to] : lines) {
        if (const auto line = clipped({view.toWidget(from), view.toWidget(to)}, bounds))
            visible << *line;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    if (width > 1) {
        withHalo(painter, kOutlineColour, width, [&] { painter.drawLines(visible); });
        return;
    }
    // Hairlines are many times quicker, which counts for a mesh.
    painter.setPen(QPen(QColor(0, 0, 0, 150), 0));
    painter.translate(1, 1);
    painter.drawLines(visible);
    painter.translate(-1, -1);
    painter.setPen(QPen(kOutlineColour, 0));
    painter.drawLines(visible);
}

} // namespace warplens::ui
