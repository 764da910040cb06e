// What these draw costs as much as the screen holds, however many tiles there are.
#pragma once

#include "ui/canvas/handle_overlay.h"
#include "ui/canvas/output_marks.h"

namespace warplens::ui {

/// The numbered tiles on the source, with their overlaps shaded or their coverage mapped.
class TileOverlay : public HandleOverlay {
public:
    enum Id { kSize, kOverlapX, kOverlapY };

    using HandleOverlay::HandleOverlay;

    /// See-through; `tiles` is how many tiles hold the pixel.
    static QColor shadeOf(Index tiles, bool asCoverage);

    void paint(QPainter& painter, const ImageView& view) override;

private:
    [[nodiscard]] std::vector<Handle> handles() const override;
    void move(Stage& stage, Size source, int id, Point from, Point to) const override;
    [[nodiscard]] QString undoTitle() const override { return "Drag the tiles"; }
};

/// Makes the sheet of cut tiles a gallery: a frame and a number for each.
class TileFrames : public ModelOverlay {
public:
    using ModelOverlay::ModelOverlay;
    void paint(QPainter& painter, const ImageView& view) override;
};

} // namespace warplens::ui
