// Marks that stay readable on any picture.
#pragma once

#include "app/render/picture.h"

#include <QColor>
#include <QImage>
#include <QPainter>

namespace warplens::ui {

/// Shares the picture's colours, which must outlive it.
QImage imageOf(const Picture& picture);

/// Draws with a dark halo, then in `colour`. `draw` uses the painter's pen.
template <class Draw>
void withHalo(QPainter& painter, const QColor& colour, double width, const Draw& draw) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(QColor(0, 0, 0, 150), width + 2));
    draw();
    painter.setPen(QPen(colour, width));
    draw();
}

/// Text on a dark plate. `anchor` says which side or corner of it lies at `at`.
void drawTag(QPainter& painter, QPointF at, const QString& text,
             Qt::Alignment anchor = Qt::AlignCenter, const QColor& colour = Qt::white);

struct LegendEntry {
    QColor colour;
    QString text;
};
/// A row of swatches that starts at `left`, in the painter's pen.
void drawLegend(QPainter& painter, QPointF left, const std::vector<LegendEntry>& entries);
/// The same on a dark plate, in the bottom left corner of `view`.
void drawLegendTag(QPainter& painter, const QRectF& view, const std::vector<LegendEntry>& entries);
double legendWidth(const QFontMetricsF& metrics, const std::vector<LegendEntry>& entries);

/// Black or white, whichever reads better on `background`.
QColor inkOn(Colour background);

/// Shortens a number until it fits `width`.
QString fittedNumber(double value, const QFontMetricsF& metrics, double width);

} // namespace warplens::ui
