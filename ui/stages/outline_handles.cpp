#include "ui/stages/outline_handles.h"

#include "ui/stages/matrix_handles.h"
#include "ui/stages/warp_geometry.h"

#include <complex>

namespace warplens::ui {

std::vector<HandleOverlay::Handle> OutlineHandles::handles() const {
    using enum MatrixHandles::Id;
    const std::optional<WarpOnSource> warp = warpOnSource(model().workspace());
    if (!warp || m_tool.view() == WarpView::Points)
        return {};
    const auto at = [&](int id) {
        return warp->outputToSource(MatrixHandles::anchorOf(id, warp->output));
    };
    if (!warp->isPerspective && m_tool.view() == WarpView::Matrix)
        return {{kMove, at(kMove), "Drag to shift"},
                {kTurn, at(kTurn), "Drag to rotate and scale", true},
                {kAxisX, at(kAxisX), "Drag to stretch or shear the output's x axis"},
                {kAxisY, at(kAxisY), "Drag to stretch or shear the output's y axis"}};
    std::vector<Handle> corners;
    for (int id = kFirstCorner; const char* name : kCornerNames) {
        corners.push_back({id, at(id), QString("Drag the output's %1 corner").arg(name)});
        ++id;
    }
    return corners;
}

void OutlineHandles::move(Stage& stage, Size source, int id, Point from, Point to) const {
    using enum MatrixHandles::Id;
    if (!stage.as<stage::Warp>())
        return;
    stage::Warp& settings = *stage.as<stage::Warp>();
    if (id >= kFirstCorner) {
        std::vector<Point> corners = cornersOnSource(settings, source);
        corners[id - kFirstCorner] = to;
        return setCornersOnSource(settings, source, corners);
    }
    const Size output = settings.outputSize(source);
    const Point centre = centreOf(output);
    Affine matrix = settings.outputToSource(source);
    Point pivot = matrix(centre);

    if (id == kMove) {
        pivot = to;
    } else if (id == kTurn) {
        const std::complex<double> turn = std::complex(to.x - pivot.x, to.y - pivot.y) /
                                          std::complex(from.x - pivot.x, from.y - pivot.y);
        matrix = Affine{{turn.real(), -turn.imag(), 0, turn.imag(), turn.real(), 0}} * matrix;
    } else {
        const Point anchor = MatrixHandles::anchorOf(id, output);
        const int column = id == kAxisX ? 0 : 1;
        const double length = id == kAxisX ? anchor.x - centre.x : anchor.y - centre.y;
        matrix.m[column] = (to.x - pivot.x) / length;
        matrix.m[column + 3] = (to.y - pivot.y) / length;
    }
    const Point landed = matrix(centre);
    matrix = Affine::translation(pivot.x - landed.x, pivot.y - landed.y) * matrix;
    settings.matrix = fromOutputToSource(matrix, settings.convention, source, output);
}

void OutlineHandles::paint(QPainter& painter, const ImageView& view) {
    const std::optional<WarpOnSource> warp = warpOnSource(model().workspace());
    // The outline from before would only be in the way of a face's or a page's points.
    if (!warp || (m_tool.showsPoints() && m_tool.isGathering()))
        return;
    const auto& [toSource, output, isPerspective] = *warp;
    const double right = static_cast<double>(output.width) - 0.5;
    const double bottom = static_cast<double>(output.height) - 0.5;
    const std::array corners{toSource({-0.5, -0.5}), toSource({right, -0.5}),
                             toSource({right, bottom}), toSource({-0.5, bottom})};
    drawLines(painter, view,
              {{corners[0], corners[1]},
               {corners[1], corners[2]},
               {corners[2], corners[3]},
               {corners[3], corners[0]}},
              1.5);
    std::vector<std::pair<Point, Point>> spokes;
    const std::vector<Handle> all = handles();
    for (std::size_t id = 1; id < all.size() && all.front().id == MatrixHandles::kMove; ++id)
        spokes.emplace_back(all.front().at, all[id].at);
    drawLines(painter, view, spokes, 1);
    paintHandles(painter, view);
}

} // namespace warplens::ui
