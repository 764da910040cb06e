#include "ui/stages/matrix_handles.h"

#include "app/points/point_targets.h"

namespace warplens::ui {

MatrixHandles::MatrixHandles(Model& model)
    : m_workspace(model.workspace()), m_outline(model), m_points(model, &PointPair::from) {
    // The panes are painted anew when the view changes.
    QObject::connect(&PointTool::of(m_workspace), &PointTool::marksChanged, &model,
                     &Model::viewChanged);
}

Point MatrixHandles::anchorOf(int id, Size output) {
    if (id >= kFirstCorner)
        return cornerPixels(output)[id - kFirstCorner];
    const Point centre = centreOf(output);
    const double right = centre.x + 0.28 * static_cast<double>(output.width);
    const double reach = 0.28 * static_cast<double>(output.height);
    const std::array<Point, 4> anchors{
        {centre, {right, centre.y - reach}, {right, centre.y}, {centre.x, centre.y + reach}}};
    return anchors[id];
}

Overlay& MatrixHandles::layerInUse() {
    return PointTool::of(m_workspace).showsPoints() ? static_cast<Overlay&>(m_points) : m_outline;
}

void MatrixHandles::paint(QPainter& painter, const ImageView& view) {
    m_outline.paint(painter, view);
    m_points.paint(painter, view);
}

QString MatrixHandles::dragHint(QPointF position, const ImageView& view) {
    return layerInUse().dragHint(position, view);
}

void MatrixHandles::beginDrag(QPointF position, const ImageView& view) {
    m_dragged = &layerInUse();
    m_dragged->beginDrag(position, view);
}

void MatrixHandles::drag(QPointF position, const ImageView& view) {
    m_dragged->drag(position, view);
}

void MatrixHandles::endDrag() {
    m_dragged->endDrag();
    // A corner that is let go where it cannot be stays at its last good place, with no complaint.
    if (m_workspace.problem() && m_workspace.problem()->field() == "corners")
        m_workspace.edit({}, [](Document&) {});
}

} // namespace warplens::ui
