// Marks on the output views that cannot be dragged.
#pragma once

#include "ui/canvas/overlay.h"

namespace warplens::ui {

class Model;

class ModelOverlay : public Overlay {
public:
    explicit ModelOverlay(const Model& model) : m_model(model) {}

protected:
    [[nodiscard]] const Model& model() const { return m_model; }

private:
    const Model& m_model;
};

class ProbeMarker : public ModelOverlay {
public:
    using ModelOverlay::ModelOverlay;
    void paint(QPainter& painter, const ImageView& view) override;
};

/// A ring around the shown item's worst mismatch, as one bright pixel is easy to miss.
class WorstPixelMarker : public ModelOverlay {
public:
    using ModelOverlay::ModelOverlay;
    void paint(QPainter& painter, const ImageView& view) override;
};

/// Tints the points of a grid that touch padding, fold over or are not finite.
class GridFindings : public ModelOverlay {
public:
    using ModelOverlay::ModelOverlay;
    void paint(QPainter& painter, const ImageView& view) override;
};

} // namespace warplens::ui
