#pragma once

#include "ui/stages/point_tool.h"

#include <QTableView>

namespace warplens::ui {

/// The pairs of points with their residuals. A cell is typed or nudged, and Delete removes a row.
class PairTable : public QTableView {
public:
    explicit PairTable(PointTool& tool);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void followChosenPair();

    PointTool& m_tool;
};

} // namespace warplens::ui
