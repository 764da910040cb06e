#pragma once

#include "ui/canvas/handle_overlay.h"
#include "ui/stages/point_tool.h"

namespace warplens::ui {

/// The output's outline on the source. An affine warp has handles that move, turn and stretch it,
/// which lie inside the outline, as its corners are often out of sight. For a perspective, the
/// corners are the handles.
class OutlineHandles : public HandleOverlay {
public:
    explicit OutlineHandles(Model& model)
        : HandleOverlay(model), m_tool(PointTool::of(model.workspace())) {}

    void paint(QPainter& painter, const ImageView& view) override;

private:
    [[nodiscard]] std::vector<Handle> handles() const override;
    void move(Stage& stage, Size source, int id, Point from, Point to) const override;
    [[nodiscard]] QString undoTitle() const override { return "Drag the matrix"; }

    const PointTool& m_tool;
};

} // namespace warplens::ui
