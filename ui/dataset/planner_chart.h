#pragma once

#include <QWidget>

class QComboBox;

namespace warplens::ui {

class Model;
class Plot;

/// Objects that are never whole, against the cost, for each swept size and overlap. A click on a
/// point applies its setting.
class PlannerChart : public QWidget {
public:
    explicit PlannerChart(Model& model);

    void flush();

private:
    void refresh();
    void apply(int size, int overlap);

    Model& m_model;
    QComboBox* m_cost;
    Plot* m_plot;
};

} // namespace warplens::ui
