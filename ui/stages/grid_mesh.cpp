#include "ui/stages/grid_mesh.h"

#include "app/document/recipe_grid.h"

namespace warplens::ui {
namespace {

/// Points along a line, and how many of them lie between two lines.
constexpr int kCurveSide = 33;
constexpr int kLineSpacing = 4;

} // namespace

std::vector<Point> GridMesh::lattice(int side) const {
    const Job& job = *model().workspace().handled();
    const Affine toPixels = normalizedToPixels(job.program().inputOf(job.lastMove().value()).size(),
                                               job.grid()->options.alignCorners);
    std::vector<Point> points =
        grid()->pointsAt(grid()->lattice(side), model().view().item % job.outputShape().batch);
    for (Point& point : points)
        point = toPixels(point);
    return points;
}

std::vector<HandleOverlay::Handle> GridMesh::handles() const {
    if (!grid())
        return {};
    const std::vector<Pixel> pixels = grid()->lattice(kMeshSide);
    const std::vector<Point> points = lattice(kMeshSide);
    std::vector<Handle> all;
    for (int id = 0; id < std::ssize(points); ++id) {
        // On a tiny grid several control points share a pixel, and the first of them decides it.
        if (std::find(pixels.begin(), pixels.begin() + id, pixels[id]) == pixels.begin() + id)
            all.push_back({id, points[id], "Drag to bend the grid", true});
    }
    return all;
}

void GridMesh::move(Stage& stage, Size input, int id, Point from, Point to) const {
    auto* sample = stage.as<stage::Sample>();
    if (!sample || !grid())
        return;
    const Affine toNormalized =
        pixelsToNormalized(input, model().workspace().handled()->grid()->options.alignCorners);
    GridRecipe recipe = recipeOf(*sample);
    const Pixel pixel = grid()->lattice(kMeshSide)[id];
    // A typed value hides the mesh at its pixel, so that is what moves.
    const auto typed = recipe.typedPoints.find({pixel.y, pixel.x});
    Point& moved = typed == recipe.typedPoints.end() ? recipe.meshOffsets[id] : typed->second;
    moved.x += toNormalized(to).x - toNormalized(from).x;
    moved.y += toNormalized(to).y - toNormalized(from).y;
    setRecipe(*sample, recipe);
}

void GridMesh::paint(QPainter& painter, const ImageView& view) {
    if (!grid())
        return;
    const std::vector<Point> points = lattice(kCurveSide);
    std::vector<std::pair<Point, Point>> lines;
    for (int line = 0; line < kCurveSide; line += kLineSpacing) {
        for (int along = 0; along + 1 < kCurveSide; ++along) {
            lines.emplace_back(points[line * kCurveSide + along],
                               points[line * kCurveSide + along + 1]);
            lines.emplace_back(points[along * kCurveSide + line],
                               points[(along + 1) * kCurveSide + line]);
        }
    }
    drawLines(painter, view, lines, 1);
    paintHandles(painter, view);
}

} // namespace warplens::ui
