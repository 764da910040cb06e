#pragma once

#include "app/engine/results.h"
#include "ui/canvas/pane.h"

#include <QTimer>

namespace warplens::ui {

/// The source, both outputs and their difference, with linked zoom and pan.
class InspectView : public QWidget {
public:
    explicit InspectView(Model& model);

private:
    void connectSource();
    void refresh();
    void showSide(Pane& pane, int side);

    Model& m_model;
    Pane* m_source;
    std::array<Pane*, 2> m_outputs{};
    /// What the overlays last drew; a change of either needs a repaint with no new picture.
    std::shared_ptr<const PixelProbe> m_drawnProbe;
    std::shared_ptr<const DiffPreview> m_drawnDiff;
    QTimer m_flicker;
    bool m_flickerPhase = false;
};

} // namespace warplens::ui
