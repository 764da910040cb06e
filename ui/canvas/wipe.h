#pragma once

#include "ui/canvas/output_marks.h"

namespace warplens::ui {

/// Shows the other side to the right of a divider.
class Wipe : public Overlay {
public:
    explicit Wipe(Model& model) : m_model(model) {}

    void paint(QPainter& painter, const ImageView& view) override;
    QString dragHint(QPointF position, const ImageView& view) override;
    void drag(QPointF position, const ImageView& view) override;

private:
    Model& m_model;
};

} // namespace warplens::ui
