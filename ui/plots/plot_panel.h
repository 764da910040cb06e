#pragma once

#include "app/engine/timing_survey.h"
#include "ui/model/worker.h"
#include "ui/plots/plot.h"

#include <QTabWidget>

class QLabel;

namespace warplens::ui {

class Model;

/// The error histogram, the line profile, the timing plot, and the errors by channel and by item.
class PlotPanel : public QTabWidget {
public:
    explicit PlotPanel(Model& model);

    void flush();
    void showParts() { setCurrentWidget(m_parts); }

private:
    void addPage(const QString& title, const QString& toolTip, Plot* plot,
                 std::initializer_list<QWidget*> beside);
    void measure();
    void showSurvey(const TimingSurvey& survey);

    Model& m_model;
    Plot* m_histogram;
    Plot* m_profile;
    Plot* m_timing;
    QLabel* m_timingNote;
    QWidget* m_parts = nullptr;
    Worker m_surveyor;
};

} // namespace warplens::ui
