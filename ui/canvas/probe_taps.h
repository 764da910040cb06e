#pragma once

#include "app/engine/probe.h"
#include "ui/canvas/output_marks.h"

#include <QRectF>

namespace warplens::ui {

/// Draws the probe's taps, their weights and the sampled point. `firstCell` is where the first
/// pixel of the probe's surround lies. With `overNumbers`, weights move up to leave the numbers
/// clear.
void drawTaps(QPainter& painter, const PixelProbe& probe, const QRectF& firstCell,
              bool overNumbers);

/// Marks the pixels that the user's own thread read for the probed pixel, if that is known.
void drawTakenTaps(QPainter& painter, const Model& model, const QRectF& firstCell);

/// On the source: where the probed pixel sampled, and the padding that its taps landed in.
class ProbeTaps : public ModelOverlay {
public:
    using ModelOverlay::ModelOverlay;
    void paint(QPainter& painter, const ImageView& view) override;
};

} // namespace warplens::ui
