#include "ui/canvas/drawing.h"

#include "ui/model/qt_text.h"

namespace warplens::ui {
namespace {

constexpr double kSwatch = 10;
constexpr double kGap = 4;

} // namespace

QImage imageOf(const Picture& picture) {
    return {reinterpret_cast<const uchar*>(picture.colours.data()),
            static_cast<int>(picture.region.width), static_cast<int>(picture.region.height),
            picture.opaque ? QImage::Format_RGB32 : QImage::Format_ARGB32};
}

void drawTag(QPainter& painter, QPointF at, const QString& text, Qt::Alignment anchor,
             const QColor& colour) {
    const QFontMetricsF metrics(painter.font());
    QRectF plate(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 1);
    plate.moveCenter(at);
    if (anchor.testFlag(Qt::AlignLeft))
        plate.moveLeft(at.x());
    if (anchor.testFlag(Qt::AlignRight))
        plate.moveRight(at.x());
    if (anchor.testFlag(Qt::AlignTop))
        plate.moveTop(at.y());
    if (anchor.testFlag(Qt::AlignBottom))
        plate.moveBottom(at.y());
    painter.fillRect(plate, QColor(0, 0, 0, 175));
    painter.setPen(colour);
    painter.drawText(plate, Qt::AlignCenter, text);
}

void drawLegend(QPainter& painter, QPointF left, const std::vector<LegendEntry>& entries) {
    const QFontMetricsF metrics(painter.font());
    double x = left.x();
    for (const auto& [colour, text] : entries) {
        painter.fillRect(QRectF(x, left.y() - kSwatch / 2, kSwatch, kSwatch), colour);
        painter.drawText(QPointF(x + kSwatch + kGap, left.y() + metrics.capHeight() / 2), text);
        x += legendWidth(metrics, {{colour, text}});
    }
}

void drawLegendTag(QPainter& painter, const QRectF& view, const std::vector<LegendEntry>& entries) {
    if (entries.empty())
        return;
    const QFontMetricsF metrics(painter.font());
    QRectF plate(0, 0, legendWidth(metrics, entries) + kGap, metrics.height() + kGap);
    plate.moveBottomLeft(view.bottomLeft() + QPointF(kGap, -kGap));
    painter.fillRect(plate, QColor(0, 0, 0, 200));
    painter.setPen(Qt::white);
    drawLegend(painter, {plate.left() + 1.5 * kGap, plate.center().y()}, entries);
}

double legendWidth(const QFontMetricsF& metrics, const std::vector<LegendEntry>& entries) {
    double width = 0;
    for (const LegendEntry& entry : entries)
        width += kSwatch + 3 * kGap + metrics.horizontalAdvance(entry.text);
    return width;
}

QColor inkOn(Colour background) {
    return qGray(background) > 130 ? Qt::black : Qt::white;
}

QString fittedNumber(double value, const QFontMetricsF& metrics, double width) {
    for (int digits = 7; digits > 0; --digits) {
        if (QString text = numberText(value, digits); metrics.horizontalAdvance(text) <= width)
            return text;
    }
    // Without the zeros that say nothing, as in "-.004" and "4e-7".
    const QString shortest = numberText(value, 1).replace("0.", ".").replace("e-0", "e-");
    return metrics.horizontalAdvance(shortest) <= width * 1.2 ? shortest : "…";
}

} // namespace warplens::ui
