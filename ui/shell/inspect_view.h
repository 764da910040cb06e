#pragma once

#include "app/engine/results.h"
#include "ui/canvas/pane.h"
#include "ui/model/view_options.h"

#include <QTimer>

namespace warplens::ui {

class BoxesModel;
class Commands;

/// The source, both outputs and their difference, with linked zoom and pan.
class InspectView : public QWidget {
    Q_OBJECT

public:
    InspectView(Model& model, BoxesModel& boxes, Commands& commands);

signals:
    void pictureAsked(QWidget* pane, const QString& name);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void connectSource();
    void showMenu(PaneKind kind, QPoint position);
    void arrange();
    void refresh();
    void showSide(Pane& pane, int side);

    Model& m_model;
    Commands& m_commands;

    Pane* m_source;
    std::array<Pane*, 2> m_outputs{};
    /// By PaneKind.
    std::array<Pane*, 4> m_panes{};
    std::vector<PaneKind> m_arranged;

    /// What the overlays last drew; a change of either needs a repaint with no new picture.
    std::shared_ptr<const PixelProbe> m_drawnProbe;
    std::shared_ptr<const DiffPreview> m_drawnDiff;
    QTimer m_flicker;
    bool m_flickerPhase = false;
};

} // namespace warplens::ui
