#pragma once

#include <QWidget>

class QAction;
class QLabel;

namespace warplens::ui {

class ElidedLabel;
class FileList;
class Model;
class Opener;
class PlannerChart;

/// What the slice settings do to the whole set: the counts, the planner's chart and the lists.
class DatasetPanel : public QWidget {
public:
    DatasetPanel(Model& model, Opener& opener, FileList& files, QAction* exportSet);

    /// Draws what is waiting, at once.
    void flush();

private:
    void refresh();
    [[nodiscard]] QString warning() const;

    Model& m_model;
    ElidedLabel* m_name;
    QLabel* m_summary;
    QLabel* m_warning;
    PlannerChart* m_chart;
};

} // namespace warplens::ui
