#pragma once

#include "app/document/document.h"
#include "ui/canvas/pane.h"

class QComboBox;
class QGridLayout;
class QToolButton;

namespace warplens::ui {

class AxisDiagram;

/// The input under every padding × align_corners, and the difference between any two of them.
class ModesView : public QWidget {
public:
    explicit ModesView(Model& model);

private:
    struct Cell {
        Pane* pane;
        std::array<QToolButton*, 2> sideButtons;
    };

    Cell makeCell(int index);
    void arrange();
    void refresh();
    void compareAs(int side, int cell);

    Model& m_model;
    QGridLayout* m_layout;
    std::vector<Cell> m_cells;
    std::vector<Overrides> m_variants;
    std::array<QLabel*, 2> m_rowTitles{};
    Pane* m_difference;
    QWidget* m_axisPanel;
    QComboBox* m_axisChoice;
    AxisDiagram* m_diagram;
};

} // namespace warplens::ui
