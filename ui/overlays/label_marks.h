#pragma once

#include "app/dataset/planner.h"
#include "ui/canvas/overlay.h"

#include <QColor>

namespace warplens::ui {

class Model;

/// The source's labels, coloured by what slicing does to each.
class LabelMarks : public Overlay {
public:
    explicit LabelMarks(const Model& model) : m_model(model) {}

    void paint(QPainter& painter, const ImageView& view) override;

    static QColor colourOf(dataset::Fate fate);
    static QString textOf(dataset::Fate fate);

private:
    const Model& m_model;
};

} // namespace warplens::ui
