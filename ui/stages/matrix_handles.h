#pragma once

#include "ui/stages/outline_handles.h"
#include "ui/stages/point_marks.h"

namespace warplens::ui {

/// All that a warp has on the source: its outline with handles, and the points that it is fitted
/// to.
class MatrixHandles : public Overlay {
public:
    /// The four corners follow `kFirstCorner`.
    enum Id { kMove, kTurn, kAxisX, kAxisY, kFirstCorner };

    explicit MatrixHandles(Model& model);

    /// The output pixel that a handle is fixed to.
    static Point anchorOf(int id, Size output);

    void paint(QPainter& painter, const ImageView& view) override;
    QString dragHint(QPointF position, const ImageView& view) override;
    void beginDrag(QPointF position, const ImageView& view) override;
    void drag(QPointF position, const ImageView& view) override;
    void endDrag() override;
    [[nodiscard]] bool takesAim() const override { return m_points.takesAim(); }
    void placeAt(Point inImage) override { m_points.placeAt(inImage); }

private:
    Overlay& layerInUse();

    Workspace& m_workspace;
    OutlineHandles m_outline;
    PointMarks m_points;
    Overlay* m_dragged = nullptr;
};

} // namespace warplens::ui
