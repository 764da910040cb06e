#pragma once

#include "ui/canvas/image_view.h"
#include "ui/model/model.h"
#include "ui/stages/point_tool.h"

namespace warplens::ui {

/// One end of each pair of points, numbered and ready to drag: the points on the source, where a
/// click also adds one, or their targets on an output. A line runs from each to where the matrix
/// puts its other end.
class PointMarks : public Overlay {
public:
    /// `&PointPair::from` for the source pane, and `&PointPair::to` for an output's.
    PointMarks(Model& model, PointTool::End end)
        : m_model(model), m_tool(PointTool::of(model.workspace())), m_end(end) {}

    void paint(QPainter& painter, const ImageView& view) override;
    QString dragHint(QPointF position, const ImageView& view) override;
    /// A point is placed to a pixel, which a larger cursor would hide.
    Qt::CursorShape dragCursor() override { return Qt::CrossCursor; }
    void beginDrag(QPointF position, const ImageView& view) override;
    void drag(QPointF position, const ImageView& view) override;
    void endDrag() override;
    [[nodiscard]] bool takesAim() const override {
        return isOnSource() && isShown() && !m_tool.prompt().isEmpty();
    }
    void placeAt(Point inImage) override { m_tool.add(inImage); }

private:
    [[nodiscard]] bool isOnSource() const { return m_end == &PointPair::from; }
    [[nodiscard]] bool isShown() const;
    [[nodiscard]] std::optional<std::size_t> pairAt(QPointF position, const ImageView& view) const;
    void paintResiduals(QPainter& painter, const ImageView& view) const;

    Model& m_model;
    PointTool& m_tool;
    PointTool::End m_end;
    std::optional<std::size_t> m_held;
    QPointF m_grabOffset;
};

} // namespace warplens::ui
