#pragma once

#include "ui/stages/point_tool.h"

#include <QWidget>

namespace warplens::ui {

/// The part of the warp's editor that fits the matrix to pairs of points.
class PointsPanel : public QWidget {
public:
    explicit PointsPanel(PointTool& tool);

protected:
    /// Esc anywhere in the window stops the adding of points.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makePlacingButton(Placing placing, const QString& text, const QString& name,
                               const QString& toolTip);
    QWidget* makeKindChoice();
    QWidget* makeStatus();
    QWidget* makeEntry();
    QWidget* makeMenu();

    PointTool& m_tool;
};

} // namespace warplens::ui
