#include "ui/shell/inspect_view.h"

#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "ui/boxes/box_marks.h"
#include "ui/canvas/difference_pane.h"
#include "ui/canvas/output_marks.h"
#include "ui/canvas/probe_taps.h"
#include "ui/canvas/wipe.h"
#include "ui/dataset/label_marks.h"
#include "ui/model/code_model.h"
#include "ui/model/label_model.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/shell/commands.h"
#include "ui/stages/grid_mesh.h"
#include "ui/stages/matrix_handles.h"
#include "ui/stages/point_marks.h"
#include "ui/stages/tiles.h"

#include <QClipboard>

#include <QGuiApplication>
#include <QMenu>

namespace warplens::ui {
namespace {

constexpr int kFlickerMs = 450;

/// Two columns, unless one row or one column shows the pictures clearly larger.
int columnsFor(int panes, QSize room, Size picture) {
    constexpr double kClearlyLarger = 1.3;
    const auto scaleIn = [&](int columns) {
        const int rows = panes / columns;
        return std::min(1.0 * room.width() / columns / static_cast<double>(picture.width),
                        1.0 * room.height() / rows / static_cast<double>(picture.height));
    };
    if (panes == 1)
        return 1;
    const int other = panes == 2 ? 1 : panes;
    return scaleIn(other) > kClearlyLarger * scaleIn(2) ? other : 2;
}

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

InspectView::InspectView(Model& model, BoxesModel& boxes, Commands& commands)
    : m_model(model), m_commands(commands), m_source(new Pane("source", model.sourceViewport())) {
    ImageView& source = m_source->view();
    source.addOverlay(std::make_unique<MatrixHandles>(model));
    source.addOverlay(std::make_unique<GridMesh>(model));
    source.addOverlay(std::make_unique<LabelMarks>(model, LabelMarks::Layer::Shapes));
    source.addOverlay(std::make_unique<TileOverlay>(model));
    source.addOverlay(std::make_unique<LabelMarks>(model, LabelMarks::Layer::Text));
    attachSourceBoxes(boxes, source);
    source.addOverlay(std::make_unique<ProbeTaps>(model));
    connectSource();

    for (const int side : {0, 1}) {
        m_outputs[side] = new Pane(side == 0 ? "first" : "second", model.outputViewport());
        ImageView& view = m_outputs[side]->view();
        if (side == 0)
            view.addOverlay(std::make_unique<Wipe>(model));
        else
            view.addOverlay(std::make_unique<GridFindings>(model));
        view.addOverlay(std::make_unique<TileFrames>(model));
        view.addOverlay(std::make_unique<PointMarks>(model, &PointPair::to));
        attachOutputBoxes(boxes, view);
        m_outputs[side]->probeWith(model);
    }

    m_outputs[1]->setProperty(kDropSide, 1);
    m_panes = {m_source, m_outputs[0], m_outputs[1],
               new DifferencePane("difference", model, model.outputViewport())};
    setMinimumSize(240, 160);
    setPalette(darkPalette());
    setAutoFillBackground(true);
    for (const PaneKind kind : {PaneKind::Source, PaneKind::A, PaneKind::B, PaneKind::Difference}) {
        Pane* pane = m_panes[static_cast<int>(kind)];
        pane->setParent(this);
        pane->setContextMenuPolicy(Qt::CustomContextMenu);
        connect(pane, &QWidget::customContextMenuRequested, this,
                [=, this](QPoint at) { showMenu(kind, pane->mapToGlobal(at)); });
        connect(&pane->view(), &ImageView::doubleClicked, this,
                [=, this] { m_model.toggleEnlarged(kind); });
    }
    arrange();
    connect(&model, &Model::viewChanged, this, &InspectView::arrange);
    connect(&model, &Model::sourceAloneChanged, this, &InspectView::arrange);
    connect(&model.workspace(), &Workspace::documentChanged, this, &InspectView::arrange);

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
    connect(source, &ImageView::channelChosen, this, [this](Index channel) {
        m_model.changeView([=](ViewOptions& view) { view.channel = channel; });
    });
    connect(source, &ImageView::stepped, &m_model, &Model::stepProbe);
}

void InspectView::resizeEvent(QResizeEvent*) {
    arrange();
}

void InspectView::arrange() {
    const std::vector<PaneKind> shown = m_model.panes();
    const int count = static_cast<int>(shown.size());
    const int columns = columnsFor(count, size(), m_model.outputViewport().imageSize());
    // By hand, as the cells must be of one size to the pixel.
    const int rows = count / columns;
    const QSize cell((width() + 1) / columns, (height() + 1) / rows);
    for (int i = 0; i < count; ++i)
        m_panes[static_cast<int>(shown[i])]->setGeometry(i % columns * cell.width(),
                                                         i / columns * cell.height(),
                                                         cell.width() - 1, cell.height() - 1);
    if (std::exchange(m_arranged, shown) == shown)
        return;
    const QWidget* focused = window()->focusWidget();
    for (const PaneKind kind : shown)
        m_panes[static_cast<int>(kind)]->show();
    // The panes are of one size, so the first gives it to those that are out of sight too.
    ImageView& leader = m_panes[static_cast<int>(shown.front())]->view();
    for (int kind = 0; kind < std::ssize(m_panes); ++kind) {
        Pane* pane = m_panes[kind];
        pane->view().lead({});
        if (std::ranges::find(shown, static_cast<PaneKind>(kind)) != shown.end())
            continue;
        // A hidden pane would pass the focus to a text field, which would then take the keys.
        if (pane->isAncestorOf(focused))
            leader.setFocus();
        pane->hide();
    }
    leader.lead({&m_model.sourceViewport(), &m_model.outputViewport()});
}

void InspectView::showMenu(PaneKind kind, QPoint position) {
    Pane* pane = m_panes[static_cast<int>(kind)];
    QMenu* menu = popupMenu(window());
    menu->addAction(m_arranged.size() == 1 ? "Show the other panes" : "Enlarge this pane", this,
                    [=, this] { m_model.toggleEnlarged(kind); });
    for (const char* name : {"fit", "actual", "worst", "channel.all"})
        menu->addAction(m_commands.action(name));
    menu->addSeparator();
    if (kind == PaneKind::Source || kind == PaneKind::B)
        menu->addAction(m_commands.action(kind == PaneKind::B ? "open.second" : "read.as"));
    else
        menu->addAction(m_commands.action(kind == PaneKind::A ? "export" : "export.heatmap"));
    if (const auto probe = m_model.results().probe) {
        menu->addAction(
            QString("Copy the values at %1, %2").arg(probe->pixel.x).arg(probe->pixel.y), this,
            [probe] {
                QGuiApplication::clipboard()->setText(
                    toQt(fmt::format("A: {}\nB: {}", fmt::join(probe->values[0], ", "),
                                     fmt::join(probe->values[1], ", "))));
            });
    }
    menu->addAction("Copy as a picture", this,
                    [pane] { QGuiApplication::clipboard()->setPixmap(pane->grab()); });
    menu->addAction("Save as a picture…", this,
                    [this, pane] { emit pictureAsked(pane, pane->view().objectName()); });
    menu->popup(position);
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
        if (m_model.layout() == PaneLayout::Wipe)
            m_outputs[0]->view().update();
        if ((drawn && drawn->gridFindings) || (results.diff && results.diff->gridFindings))
            m_outputs[1]->view().update();
    }

    const bool flickers = m_model.layout() == PaneLayout::Flicker;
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
    pane.setSide(side);
    const Job* job = m_model.job();
    if (!preview || !job) {
        const Side& own = m_model.document().sides[side];
        const bool isUnfit = m_model.unfitSide() == side;
        pane.setTitle(own.code       ? toQt(own.code->title())
                      : own.isFile() ? pathText(own.file.path.filename())
                                     : "Output",
                      own.code ? "none yet" : "");
        pane.view().setNote(
            isUnfit ? toQt(m_model.workspace().problem()->what()).section(": ", 1) + '.' : "");
        return;
    }
    const QString extent = job->sheet() ? toQt(countOf(job->sheet()->plan.count(), "tile")) +
                                              " of " + sizeText(job->sheet()->plan.tileSize())
                                        : sizeText(job->outputShape().size());
    const std::optional<SidesCut>& cut = m_model.workspace().cut();
    pane.setTitle(toQt(preview->label + (cut ? ", after " + cut->after[side] : "")),
                  preview->backend ? extent + "  ·  " + toQt(preview->backend->device()) : extent);
}

} // namespace warplens::ui
