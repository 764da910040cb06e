#include "ui/canvas/pane.h"

#include "ui/canvas/output_marks.h"
#include "ui/model/model.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>

namespace warplens::ui {

Pane::Pane(const QString& name, Viewport& viewport, bool leads)
    : m_view(new ImageView(viewport, leads)), m_title(new ElidedLabel(name + ".title")),
      m_detail(new ElidedLabel(name + ".detail")), m_heading(new QHBoxLayout) {
    described(m_view, name,
              "The wheel zooms, a drag pans, and a click or the arrow keys pin the probe");
    setBold(m_title);
    setTone(m_detail, Tone::Quiet);
    m_detail->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_detail->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* heading = new QWidget;
    heading->setLayout(m_heading);
    heading->setFixedHeight(fontMetrics().height() + 8);
    m_heading->setContentsMargins(4, 0, 4, 0);
    m_heading->setSpacing(4);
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
    connect(m_view, &ImageView::stepped, &model, &Model::stepProbe);
}

} // namespace warplens::ui
