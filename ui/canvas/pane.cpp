#include "ui/canvas/pane.h"

#include "ui/canvas/output_marks.h"
#include "ui/model/model.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>

namespace warplens::ui {

Pane::Pane(const QString& name, Viewport& viewport)
    : m_view(new ImageView(viewport)), m_title(new ElidedLabel(name + ".title")),
      m_detail(new ElidedLabel(name + ".detail")),
      m_heading(new QHBoxLayout), m_badges{sideBadge(0), sideBadge(1)} {
    described(m_view, name,
              "The wheel zooms, a drag pans, a click or the arrow keys pin the probe, and a double "
              "click enlarges the pane");
    setBold(m_title);
    m_detail->setForegroundRole(QPalette::BrightText);
    m_detail->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_detail->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* heading = new QWidget;
    heading->setLayout(m_heading);
    heading->setFixedHeight(fontMetrics().height() + 6);
    heading->setAutoFillBackground(true);
    setMark({});
    m_heading->setContentsMargins(6, 0, 6, 0);
    m_heading->setSpacing(5);
    for (QWidget* badge : m_badges) {
        m_heading->addWidget(badge);
        badge->hide();
    }
    m_heading->addWidget(m_title);
    m_heading->addWidget(m_detail, 1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(heading);
    layout->addWidget(m_view, 1);
    // Panes share their space evenly, whatever their headings say.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMinimumSize(90, 70);
}

void Pane::setTitle(const QString& title, const QString& detail) {
    m_title->setFullText(title);
    m_detail->setFullText(detail);
}

void Pane::setSide(int side) {
    m_badges[side]->show();
    m_badges[1 - side]->hide();
}

void Pane::setMark(const QColor& colour) {
    // The heading belongs to the picture, so it is dark in either theme.
    QPalette shades = darkPalette();
    shades.setColor(QPalette::Window, colour.isValid() ? colour : kCanvasColour.darker(125));
    shades.setColor(QPalette::BrightText,
                    colour.isValid() ? QColor(Qt::white) : QColor(165, 171, 181));
    m_heading->parentWidget()->setPalette(shades);
}

void Pane::addToHeading(QWidget* widget, int stretch) {
    m_heading->addWidget(widget, stretch);
}

void Pane::probeWith(Model& model) {
    m_view->addOverlay(std::make_unique<ProbeMarker>(model));
    connect(&model, &Model::viewChanged, m_view, qOverload<>(&QWidget::update));
    connect(m_view, &ImageView::hovered, &model, [&model](std::optional<Pixel> pixel) {
        model.changeView([&](ViewOptions& view) { view.hovered = pixel; });
    });
    connect(m_view, &ImageView::clicked, &model, [&model](std::optional<Pixel> pixel) {
        model.pin(pixel == model.view().pinned ? std::nullopt : pixel);
    });
    connect(m_view, &ImageView::channelChosen, &model, [&model](Index channel) {
        model.changeView([=](ViewOptions& view) { view.channel = channel; });
    });
    connect(m_view, &ImageView::stepped, &model, &Model::stepProbe);
}

} // namespace warplens::ui
