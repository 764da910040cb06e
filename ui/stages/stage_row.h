#pragma once

#include "ui/model/model.h"
#include "ui/model/worker.h"

#include <QListWidget>
#include <QTimer>

namespace warplens::ui {

/// One pipeline's stages, side by side. A click chooses one, its box switches it off, and a drag
/// moves it.
class StageRow : public QListWidget {
public:
    /// Of that side's own pipeline, or else of the document's.
    StageRow(Model& model, std::optional<int> side);

    /// Whether thumbnails are still being made.
    [[nodiscard]] bool busy() const { return m_pause.isActive() || m_painter.busy(); }

    /// Chooses its last stage that is on or, if it has none, the row as the one that stages are
    /// added to.
    void chooseEnd();

    /// Where a stage's on-off box lies, in the viewport.
    [[nodiscard]] QRect switchOf(int place) const;

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    bool event(QEvent* event) override;

private:
    void refresh();
    void choose(int place);
    void makeThumbnails();

    Workspace& m_workspace;
    Backends& m_backends;
    std::optional<int> m_side;
    bool m_dragging = false;
    /// What the thumbnails are of, or are about to be.
    Pipeline m_pictured;
    std::weak_ptr<const Image> m_picturedInput;
    QTimer m_pause;
    Worker m_painter{Lane::Urgency::Background};
};

// These act on the chosen stage, each as one undo step.
void addStages(Workspace& workspace,
               const std::function<Pipeline(const TensorFormat& input)>& make);
void removeStage(Workspace& workspace);
void moveStage(Workspace& workspace, int by);
void switchStage(Workspace& workspace);

} // namespace warplens::ui
