#pragma once

#include "ui/canvas/handle_overlay.h"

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
    /// Null unless a warp is the chosen stage, and is computed as one.
    template <class Kind>
    [[nodiscard]] const Kind* chosenStep() const {
        const Job* job = model().workspace().handled();
        const std::optional<std::size_t> step = job ? job->lastMove() : std::nullopt;
        return step && job->pipeline().back().as<stage::Warp>()
                   ? job->steps()[*step].template as<Kind>()
                   : nullptr;
    }
    [[nodiscard]] const Warp* warp() const { return chosenStep<Warp>(); }
    [[nodiscard]] std::vector<Handle> handles() const override;
    void move(Stage& stage, Size source, int id, Point from, Point to) const override;
    [[nodiscard]] QString undoTitle() const override { return "Drag the matrix"; }
};

} // namespace warplens::ui
