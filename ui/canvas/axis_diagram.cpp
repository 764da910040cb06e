#include "ui/canvas/axis_diagram.h"

#include "gpu/core/affine.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/theme.h"

#include <QPainter>

namespace warplens::ui {
namespace {

/// A longer axis shows its two ends with a gap between them.
constexpr int kMaxCells = 7;

} // namespace

AxisDiagram::AxisDiagram() {
    setObjectName("axis");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void AxisDiagram::setAxis(Index length, bool alignCorners) {
    if (length == m_length && alignCorners == m_alignCorners)
        return;
    m_length = length;
    m_alignCorners = alignCorners;
    update();
}

std::pair<double, double> AxisDiagram::ends(bool alignCorners) const {
    const Affine toPixels = normalizedToPixels({m_length, 1}, alignCorners);
    return {toPixels({-1, 0}).x, toPixels({1, 0}).x};
}

void AxisDiagram::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const QFontMetricsF metrics(font());
    const double line = metrics.height();
    const int cells = static_cast<int>(std::min<Index>(m_length, kMaxCells));
    const double cellWidth = std::min(110.0, (width() - 60.0) / cells);
    QRectF strip(0, 0, cells * cellWidth, std::clamp(height() - 5.2 * line, line + 2, 2.6 * line));
    strip.moveCenter(QRectF(rect()).center());

    for (int cell = 0; cell < cells; ++cell) {
        const QRectF box(strip.left() + cell * cellWidth, strip.top(), cellWidth, strip.height());
        const bool isGap = m_length > kMaxCells && cell == kMaxCells / 2;
        painter.setPen(colourOf(Tone::Quiet));
        painter.setBrush(isGap ? QBrush() : palette().base());
        painter.drawRect(box);
        painter.setPen(colourOf(Tone::Plain));
        const Index pixel = cell < kMaxCells / 2 ? cell : m_length - cells + cell;
        painter.drawText(box, Qt::AlignCenter, isGap ? "…" : QString::number(pixel));
    }

    for (const bool aligned : {false, true}) {
        const double away = aligned ? 1 : -1;
        const double edge = aligned ? strip.bottom() : strip.top();
        const double rule = edge + away * 0.7 * line;
        const double inset = aligned ? cellWidth / 2 : 0;
        const auto [low, high] = ends(aligned);
        const auto write = [&](double x, double rows, const QString& text) {
            painter.drawText(QPointF(x - QFontMetricsF(painter.font()).horizontalAdvance(text) / 2,
                                     rule + away * rows * line + metrics.capHeight() / 2),
                             text);
        };
        QFont marks = font();
        marks.setBold(aligned == m_alignCorners);
        painter.setFont(marks);
        painter.setPen(QPen(kSideColours[aligned ? 1 : 0], 2));
        painter.drawLine(QPointF(strip.left() + inset, rule), QPointF(strip.right() - inset, rule));
        for (const double x : {strip.left() + inset, strip.right() - inset})
            painter.drawLine(QPointF(x, rule), QPointF(x, edge - away * 4));
        painter.setPen(colourOf(Tone::Plain));
        write(strip.left() + inset, 0.6, aligned && m_length == 1 ? "±1" : "−1");
        write(strip.right() - inset, 0.6, aligned && m_length == 1 ? "" : "+1");
        write(strip.center().x(), m_length > 3 ? 0.6 : 1.5,
              QString("%1: from %2 to %3")
                  .arg(aligned ? "True" : "False", numberText(low, 10), numberText(high, 10)));
    }
}

} // namespace warplens::ui
