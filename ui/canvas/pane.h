#pragma once

#include "ui/canvas/image_view.h"
#include "ui/widgets/widgets.h"

class QHBoxLayout;

namespace warplens::ui {

class Model;

/// A view under a one-line heading.
class Pane : public QWidget {
public:
    Pane(const QString& name, Viewport& viewport, bool leads);

    ImageView& view() { return *m_view; }
    void setTitle(const QString& title, const QString& detail = {});
    void addToHeading(QWidget* widget, int stretch = 0);

    /// Makes pointing, clicking and the arrow keys move the probe, and draws it.
    void probeWith(Model& model);

private:
    ImageView* m_view;
    ElidedLabel* m_title;
    ElidedLabel* m_detail;
    QHBoxLayout* m_heading;
};

} // namespace warplens::ui
