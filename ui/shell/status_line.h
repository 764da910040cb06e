#pragma once

#include <QStatusBar>

namespace warplens::ui {

class ElidedLabel;
class Model;
class Worker;

/// The pixel under the pointer, the zoom, the times, and an export's progress.
class StatusLine : public QStatusBar {
public:
    StatusLine(Model& model, Worker& exporter, QWidget* displayControls);

private:
    void refresh();

    Model& m_model;
    ElidedLabel* m_pixel;
    ElidedLabel* m_zoom;
    ElidedLabel* m_timing;
};

} // namespace warplens::ui
