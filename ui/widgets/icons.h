#pragma once

#include <QIcon>

namespace warplens::ui {

/// By its id in resources/icons.svg; null if there is none. It is drawn in the theme's text colour,
/// at the screen's resolution.
QIcon iconNamed(const QString& name);

void drawIcon(QPainter& painter, const QString& name, const QRectF& area, const QColor& colour);

} // namespace warplens::ui
