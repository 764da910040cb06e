#pragma once

#include "ui/model/workspace.h"

#include <QListWidget>

namespace warplens::ui {

/// One pipeline's stages, side by side. A click chooses one, its box switches it off, and a drag
/// moves it.
class StageRow : public QListWidget {
public:
    /// Of that side's own pipeline, or else of the document's.
    StageRow(Workspace& workspace, std::optional<int> side);

    /// Where a stage's on-off box lies, in the viewport.
    [[nodiscard]] QRect switchOf(int place) const;

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

private:
    void refresh();
    void choose(int place);

    Workspace& m_workspace;
    std::optional<int> m_side;
    bool m_dragging = false;
};

// These act on the chosen stage, each as one undo step.
void addStages(Workspace& workspace,
               const std::function<Pipeline(const TensorFormat& input)>& make);
void removeStage(Workspace& workspace);
void moveStage(Workspace& workspace, int by);
void switchStage(Workspace& workspace);

} // namespace warplens::ui
