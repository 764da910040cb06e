#pragma once

#include "ui/canvas/handle_overlay.h"

namespace warplens::ui {

/// Where the grid's rows and columns fall on the source, with its control points.
class GridMesh : public HandleOverlay {
public:
    using HandleOverlay::HandleOverlay;

    void paint(QPainter& painter, const ImageView& view) override;

private:
    [[nodiscard]] const GridGenerator* grid() const {
        const Job* job = model().workspace().handled();
        return job && job->grid() ? &generatorOf(*job->grid()) : nullptr;
    }
    /// In source pixels, row by row.
    [[nodiscard]] std::vector<Point> lattice(int side) const;
    [[nodiscard]] std::vector<Handle> handles() const override;
    void move(Stage& stage, Size input, int id, Point from, Point to) const override;
    [[nodiscard]] QString undoTitle() const override { return "Drag a control point"; }
};

} // namespace warplens::ui
