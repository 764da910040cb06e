#pragma once

#include "ui/overlays/handle_overlay.h"

namespace warplens::ui {

/// The output's outline on the source, with handles that move, turn and stretch it. They lie inside
/// the outline, as its corners are often out of sight.
class MatrixHandles : public HandleOverlay {
public:
    enum Id { kMove, kTurn, kAxisX, kAxisY };

    using HandleOverlay::HandleOverlay;

    /// The output pixel that a handle is fixed to.
    static Point anchorOf(int id, Size output);

    void paint(QPainter& painter, const ImageView& view) override;

private:
    [[nodiscard]] const Warp* warp() const {
        return model().job() ? model().job()->warp() : nullptr;
    }
    [[nodiscard]] std::vector<Handle> handles() const override;
    void move(Document& document, int id, Point from, Point to) const override;
    [[nodiscard]] QString undoTitle() const override { return "Drag the matrix"; }
};

} // namespace warplens::ui
