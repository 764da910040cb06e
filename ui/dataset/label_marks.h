#pragma once

#include "app/dataset/planner.h"
#include "ui/canvas/overlay.h"

#include <QColor>

namespace warplens::ui {

class Model;

/// The source's labels, coloured by what slicing does to each, and its semantic mask.
class LabelMarks : public Overlay {
public:
    /// The shapes lie under the tiles' lines, and the names and the legend over them.
    enum class Layer { Shapes, Text };

    LabelMarks(const Model& model, Layer layer) : m_model(model), m_layer(layer) {}

    void paint(QPainter& painter, const ImageView& view) override;

    static QColor colourOf(dataset::Fate fate);
    static QString textOf(dataset::Fate fate);

private:
    void paintText(QPainter& painter, const ImageView& view, Index image,
                   const std::vector<dataset::Fate>& fates) const;

    const Model& m_model;
    Layer m_layer;
};

} // namespace warplens::ui
