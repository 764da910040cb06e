#include "ui/shell/status_line.h"

#include "ui/model/model.h"
#include "ui/model/paced.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/widgets.h"
#include "ui/widgets/work_bar.h"

namespace warplens::ui {
namespace {

QString pixelText(const Model& model) {
    const ViewOptions& view = model.view();
    const auto& input = model.workspace().shownInput();
    if (const auto pixel = view.hoveredInSource;
        pixel && input && input->outputShape().size().contains(*pixel)) {
        const QString place = QString("x %1  y %2").arg(pixel->x).arg(pixel->y);
        // What stages make of the source would have to be computed here, on the UI thread.
        if (!input->steps().empty())
            return "input " + place;
        const TensorView source = input->source().pixels.view();
        const Index item = model.job() ? model.job()->itemBefore(0, view.item) : 0;
        std::vector<double> values;
        for (Index channel = 0; channel < source.shape.channels; ++channel) {
            if (view.channel.value_or(channel) == channel)
                values.push_back(valueAt(source, std::min(item, source.shape.batch - 1), channel,
                                         pixel->y, pixel->x));
        }
        return QString("source %1  (%2)").arg(place, valuesText(values));
    }
    if (const auto& probe = model.results().probe)
        return QString("x %1  y %2  (%3)")
            .arg(probe->pixel.x)
            .arg(probe->pixel.y)
            .arg(valuesText(probe->values[0]));
    return {};
}

QString milliseconds(double time) {
    return QString::number(time, 'f', time < 1 ? 3 : time < 100 ? 2 : 0);
}

QString timingText(const Results& results) {
    const auto kindOf = [&](int side) {
        const auto& preview = results.sides[side];
        return preview && preview->backend ? static_cast<int>(preview->backend->kind()) : 3;
    };
    // The faster side's, which is the GPU's wherever it takes part.
    const int side = kindOf(1) < kindOf(0) ? 1 : 0;
    const auto& preview = results.sides[side];
    if (!preview || !preview->backend)
        return {};
    const Backend& backend = *preview->backend;
    const bool whole = results.sweep && results.sweep->backends[side] == &backend;
    const Timing& timing = whole ? results.sweep->timings[side] : preview->timing;
    const QString extent = whole ? "whole output" : "visible part";
    if (backend.kind() == BackendKind::Cuda)
        return QString("%1: upload %2  kernel %3  download %4 ms, %5")
            .arg(toQt(backend.device()), milliseconds(timing.uploadMs()),
                 milliseconds(timing.kernelMs), milliseconds(timing.downloadMs), extent);
    const std::string problem =
        results.backends ? results.backends->problems[static_cast<int>(BackendKind::Cuda)] : "";
    return QString("%1: %2 ms, %3")
               .arg(toQt(titleOf(backend.kind())), milliseconds(timing.kernelMs), extent) +
           (problem.empty() ? "" : "  ·  No GPU: " + toQt(problem));
}

} // namespace

StatusLine::StatusLine(Model& model, Worker& exporter, QWidget* displayControls)
    : m_model(model), m_pixel(new ElidedLabel("status.pixel")),
      m_zoom(new ElidedLabel("status.zoom")), m_timing(new ElidedLabel("status.timing")) {
    setSizeGripEnabled(false);
    m_pixel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_timing->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_timing->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_zoom->setFixedWidth(fontMetrics().horizontalAdvance("Zoom 000000%"));
    m_pixel->setContentsMargins(6, 0, 0, 0);
    m_timing->setContentsMargins(0, 0, 6, 0);

    auto* exporting = new WorkBar(exporter, "export", "Exporting ");
    exporting->setFixedWidth(fontMetrics().averageCharWidth() * 44);
    exporting->setFixedHeight(fontMetrics().height() + 6);
    setTone(m_timing, Tone::Quiet);
    setTone(m_zoom, Tone::Quiet);
    // The bar would draw a message only in the room that its permanent widgets leave.
    addPermanentWidget(displayControls);
    addPermanentWidget(m_pixel, 4);
    connect(this, &QStatusBar::messageChanged, this, &StatusLine::refresh);
    addPermanentWidget(exporting);
    addPermanentWidget(m_zoom);
    addPermanentWidget(m_timing, 7);

    connect(&model, &Model::resultsChanged, this,
            paced(model.workspace(), this, [this] { refresh(); }));
    connect(&model, &Model::viewChanged, this, &StatusLine::refresh);
    for (const Viewport* viewport :
         {&model.sourceViewport(), &model.outputViewport(), &model.modesViewport()})
        connect(viewport, &Viewport::changed, this, &StatusLine::refresh);
}

void StatusLine::refresh() {
    const double percent =
        (m_model.showsSourceAlone() ? m_model.sourceViewport() : m_model.visibleOutputViewport())
            .zoom() *
        100;
    m_pixel->setFullText(currentMessage().isEmpty() ? pixelText(m_model) : currentMessage());
    m_timing->setVisible(currentMessage().isEmpty());
    m_zoom->setFullText(!m_model.job()
                            ? QString()
                            : QString("Zoom %1%").arg(percent, 0, 'f', percent < 10 ? 1 : 0));
    m_timing->setFullText(timingText(m_model.results()));
}

} // namespace warplens::ui
