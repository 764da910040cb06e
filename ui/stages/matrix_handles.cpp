#include "ui/stages/matrix_handles.h"

#include <complex>

namespace warplens::ui {

Point MatrixHandles::anchorOf(int id, Size output) {
    const Point centre = centreOf(output);
    const double right = centre.x + 0.28 * static_cast<double>(output.width);
    const double reach = 0.28 * static_cast<double>(output.height);
    const std::array<Point, 4> anchors{
        {centre, {right, centre.y - reach}, {right, centre.y}, {centre.x, centre.y + reach}}};
    return anchors[id];
}

std::vector<HandleOverlay::Handle> MatrixHandles::handles() const {
    if (!warp())
        return {};
    const auto at = [&](int id) {
        return warp()->outputToSource(anchorOf(id, warp()->outputSize));
    };
    return {{kMove, at(kMove), "Drag to shift"},
            {kTurn, at(kTurn), "Drag to rotate and scale", true},
            {kAxisX, at(kAxisX), "Drag to stretch or shear the output's x axis"},
            {kAxisY, at(kAxisY), "Drag to stretch or shear the output's y axis"}};
}

void MatrixHandles::move(Stage& stage, Size source, int id, Point from, Point to) const {
    if (!stage.as<stage::Warp>())
        return;
    stage::Warp& settings = *stage.as<stage::Warp>();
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
        const Point anchor = anchorOf(id, output);
        const int column = id == kAxisX ? 0 : 1;
        const double length = id == kAxisX ? anchor.x - centre.x : anchor.y - centre.y;
        matrix.m[column] = (to.x - pivot.x) / length;
        matrix.m[column + 3] = (to.y - pivot.y) / length;
    }
    const Point landed = matrix(centre);
    matrix = Affine::translation(pivot.x - landed.x, pivot.y - landed.y) * matrix;
    settings.matrix = fromOutputToSource(matrix, settings.convention, source, output);
}

void MatrixHandles::paint(QPainter& painter, const ImageView& view) {
    const auto* perspective = chosenStep<Perspective>();
    if (!warp() && !perspective)
        return;
    const Homography toSource =
        perspective ? perspective->outputToSource : Homography::of(warp()->outputToSource);
    const Size output = perspective ? perspective->outputSize : warp()->outputSize;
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
    for (std::size_t id = kTurn; id < all.size(); ++id)
        spokes.emplace_back(all[kMove].at, all[id].at);
    drawLines(painter, view, spokes, 1);
    paintHandles(painter, view);
}

} // namespace warplens::ui
