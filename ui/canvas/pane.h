#pragma once

#include "ui/canvas/image_view.h"
#include "ui/widgets/widgets.h"

class QHBoxLayout;

namespace warplens::ui {

class Model;

/// A view under a one-line heading.
class Pane : public QWidget {
public:
    Pane(const QString& name, Viewport& viewport);

    ImageView& view() { return *m_view; }
    void setTitle(const QString& title, const QString& detail = {});
    /// Puts that side's letter before the title.
    void setSide(int side);
    /// Draws attention to the heading; a null colour takes that back.
    void setMark(const QColor& colour);
    void addToHeading(QWidget* widget, int stretch = 0);

    /// Makes pointing, clicking and the arrow keys move the probe, and draws it.
    void probeWith(Model& model);

private:
    ImageView* m_view;
    ElidedLabel* m_title;
    ElidedLabel* m_detail;
    QHBoxLayout* m_heading;
    std::array<QWidget*, 2> m_badges;
};

} // namespace warplens::ui
