#include "ui/shell/inspect_view.h"

#include "gpu/core/number_text.h"
#include "ui/canvas/difference_pane.h"
#include "ui/canvas/output_marks.h"
#include "ui/canvas/probe_taps.h"
#include "ui/canvas/wipe.h"
#include "ui/dataset/label_marks.h"
#include "ui/model/code_model.h"
#include "ui/model/label_model.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/stages/grid_mesh.h"
#include "ui/stages/matrix_handles.h"
#include "ui/stages/tiles.h"

#include <QGridLayout>

namespace warplens::ui {
namespace {

constexpr int kFlickerMs = 450;

/// Where the sheet shows a source pixel, in the tile that holds it nearest to its middle.
Pixel sheetPixelOf(const SlicePlan& plan, Pixel source) {
    const auto along = [](const AxisPlan& axis, Index pixel) {
        const auto offCentre = [&](Index i) {
            return std::abs(2 * pixel + 1 - axis.start(i) - axis.end(i));
        };
        Index best = axis.firstHolding(pixel);
        while (best < axis.lastHolding(pixel) && offCentre(best + 1) < offCentre(best))
            ++best;
        return best * axis.tileLength + pixel - axis.start(best);
    };
    return {along(plan.x, source.x), along(plan.y, source.y)};
}

} // namespace

InspectView::InspectView(Model& model)
    : m_model(model), m_source(new Pane("source", model.sourceViewport(), true)) {
    ImageView& source = m_source->view();
    source.addOverlay(std::make_unique<MatrixHandles>(model));
    source.addOverlay(std::make_unique<GridMesh>(model));
    source.addOverlay(std::make_unique<LabelMarks>(model, LabelMarks::Layer::Shapes));
    source.addOverlay(std::make_unique<TileOverlay>(model));
    source.addOverlay(std::make_unique<LabelMarks>(model, LabelMarks::Layer::Text));
    source.addOverlay(std::make_unique<ProbeTaps>(model));
    connectSource();

    for (const int side : {0, 1}) {
        m_outputs[side] =
            new Pane(side == 0 ? "first" : "second", model.outputViewport(), side == 0);
        ImageView& view = m_outputs[side]->view();
        if (side == 0)
            view.addOverlay(std::make_unique<Wipe>(model));
        else
            view.addOverlay(std::make_unique<GridFindings>(model));
        view.addOverlay(std::make_unique<TileFrames>(model));
        m_outputs[side]->probeWith(model);
    }

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(4);
    layout->addWidget(m_source, 0, 0);
    layout->addWidget(m_outputs[0], 0, 1);
    layout->addWidget(m_outputs[1], 1, 0);
    auto* difference = new DifferencePane("difference", model, model.outputViewport());
    layout->addWidget(difference, 1, 1);
    connect(&model, &Model::sourceAloneChanged, this, [this, difference](bool alone) {
        // A hidden pane would pass the focus to a text field, which would then take the keys.
        if (isAncestorOf(window()->focusWidget()))
            m_source->view().setFocus();
        for (QWidget* pane : std::array<QWidget*, 3>{m_outputs[0], m_outputs[1], difference})
            pane->setHidden(alone);
    });

    m_flicker.setInterval(kFlickerMs);
    connect(&m_flicker, &QTimer::timeout, this, [this] {
        m_flickerPhase = !m_flickerPhase;
        refresh();
    });
    connect(&model, &Model::resultsChanged, this, &InspectView::refresh);
    connect(&model, &Model::viewChanged, this, &InspectView::refresh);
    connect(&model.workspace(), &Workspace::problemChanged, this, &InspectView::refresh);
}

void InspectView::connectSource() {
    ImageView* source = &m_source->view();
    const auto repaint = qOverload<>(&QWidget::update);
    connect(&m_model.workspace(), &Workspace::documentChanged, source, repaint);
    connect(&m_model, &Model::viewChanged, source, repaint);
    connect(&m_model.code(), &CodeModel::traceChanged, source, repaint);
    connect(&m_model.labels(), &LabelModel::setChanged, source, repaint);
    connect(&m_model.labels(), &LabelModel::selectionChanged, source, repaint);

    // Only a tile has one certain place in the output for a source pixel.
    const auto inOutput = [this](std::optional<Pixel> pixel) -> std::optional<Pixel> {
        const Job* job = m_model.job();
        if (!pixel || !job || !job->sheet() || !job->sheet()->plan.imageSize().contains(*pixel))
            return std::nullopt;
        return sheetPixelOf(job->sheet()->plan, *pixel);
    };
    connect(source, &ImageView::hovered, this, [this, inOutput](std::optional<Pixel> pixel) {
        m_model.changeView([&](ViewOptions& view) {
            view.hoveredInSource = pixel;
            view.hovered = inOutput(pixel);
        });
    });
    connect(source, &ImageView::clicked, this, [this, inOutput](std::optional<Pixel> pixel) {
        if (const auto output = inOutput(pixel))
            m_model.pin(output);
    });
    connect(source, &ImageView::stepped, &m_model, &Model::stepProbe);
}

void InspectView::refresh() {
    const ViewOptions& options = m_model.view();
    const Results& results = m_model.results();
    if (const auto& input = m_model.workspace().shownInput(); input && input->steps().empty())
        m_source->setTitle("Source", toQt(input->source().describe()));
    else if (input)
        m_source->setTitle("Source, after " +
                               toQt(input->pipeline()[input->steps().back().stage].name()),
                           sizeText(input->outputShape().size()));
    m_source->view().setPicture(results.source);
    m_source->view().setNumberedChannel(options.channel);
    if (std::exchange(m_drawnProbe, results.probe) != results.probe)
        m_source->view().update();
    if (const auto drawn = std::exchange(m_drawnDiff, results.diff); drawn != results.diff) {
        if (options.style == CompareStyle::Wipe)
            m_outputs[0]->view().update();
        if ((drawn && drawn->gridFindings) || (results.diff && results.diff->gridFindings))
            m_outputs[1]->view().update();
    }

    const bool flickers = options.style == CompareStyle::Flicker;
    if (flickers != m_flicker.isActive())
        flickers ? m_flicker.start() : m_flicker.stop();
    showSide(*m_outputs[0], options.sidesSwapped != (flickers && m_flickerPhase) ? 1 : 0);
    showSide(*m_outputs[1], options.sidesSwapped ? 0 : 1);
}

void InspectView::showSide(Pane& pane, int side) {

    const auto& preview = m_model.results().sides[side];
    pane.view().setPicture(pictureIn(preview, &SidePreview::picture));
    pane.view().setNumberedChannel(m_model.view().channel);
    pane.view().setStale(m_model.stale());
    const Job* job = m_model.job();
    if (!preview || !job) {
        const std::optional<CodeSettings>& code = m_model.document().sides[side].code;
        pane.setTitle(code ? "Output · " + toQt(code->title()) : "Output", code ? "none yet" : "");
        return;
    }
    const QString extent = job->sheet() ? toQt(countOf(job->sheet()->plan.count(), "tile")) +
                                              " of " + sizeText(job->sheet()->plan.tileSize())
                                        : sizeText(job->outputShape().size());
    const std::optional<SidesCut>& cut = m_model.workspace().cut();
    pane.setTitle((cut            ? toQt("After " + cut->after[side] + " · ")
                   : job->sheet() ? "Tiles · "
                                  : "Output · ") +
                      toQt(preview->label),
                  preview->backend ? toQt(preview->backend->device()) + "  ·  " + extent : extent);
}

} // namespace warplens::ui
