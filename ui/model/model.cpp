#include "ui/model/model.h"

#include "ui/model/code_model.h"
#include "ui/model/diagnosis.h"
#include "ui/model/label_model.h"
#include "ui/model/qt_text.h"

#include <QScopedValueRollback>

#include <cmath>

namespace warplens::ui {
namespace {

/// Widget units for each pixel at which three channels' numbers fit.
constexpr double kReadableScale = 56;

} // namespace

Model::Model(Backends& backends)
    : m_backends(backends), m_labels(std::make_unique<LabelModel>(m_workspace)),
      m_code(std::make_unique<CodeModel>(m_workspace, backends)), m_engine(backends, [this] {
          // However many results arrive meanwhile, the UI thread is woken once.
          if (!m_collectQueued.exchange(true))
              QMetaObject::invokeMethod(this, &Model::collect, Qt::QueuedConnection);
      }) {
    m_sourceViewport.link(m_outputViewport);
    connect(&m_workspace, &Workspace::documentChanged, this, &Model::followDocument);
    connect(&m_workspace, &Workspace::codeOutputChanged, this, &Model::followDocument);
    connect(this, &Model::viewChanged, m_code.get(), [this] {
        const std::optional<Pixel> pixel = m_view.probed();
        m_code->setProbed(
            pixel ? std::optional(ValuePosition{m_view.item, m_view.channel.value_or(0), *pixel})
                  : std::nullopt);
    });
    connect(m_labels.get(), &LabelModel::setChanged, this, &Model::followLabels);
    connect(this, &Model::viewChanged, this, &Model::followLabels);
    for (const Viewport* viewport : {&m_sourceViewport, &m_outputViewport, &m_modesViewport})
        connect(viewport, &Viewport::changed, this, &Model::request);
    // Last, so that it hears of an edit only when the old results have been set aside.
    m_diagnosis = std::make_unique<Diagnosis>(*this);
}

Model::~Model() = default;

const Job* Model::job() const {
    return m_workspace.hasOutput() ? &m_workspace.shown()->job() : nullptr;
}

Shape Model::shownShape() const {
    Shape shape = m_workspace.shown()->job().outputShape();
    shape.channels = std::max(shape.channels, m_workspace.shownInput()->outputShape().channels);
    return shape;
}

void Model::changeView(const std::function<void(ViewOptions&)>& change) {
    const ViewOptions before = m_view;
    change(m_view);
    if (m_view == before)
        return;
    request();
    emit viewChanged();
}

Display Model::display() const {
    const SharedImage& source = document().source.image;
    if (!source || !m_workspace.shown())
        return {};
    return {m_view.channel, m_view.range.value_or(defaultRange(*source)),
            m_view.channelStyle.value_or(usualStyle(*source, shownShape().channels))};
}

bool Model::onlyCutsTiles() const {
    return job() && job()->sheet() && std::ranges::all_of(document().sides, &Side::isPlain);
}

PaneLayout Model::layout() const {
    // Two backends cut the same tiles, so a second sheet and a black heatmap would say nothing.
    return m_sourceAlone
               ? PaneLayout::One
               : m_view.layout.value_or(onlyCutsTiles() ? PaneLayout::Two : PaneLayout::Four);
}

std::vector<PaneKind> Model::panes() const {
    using enum PaneKind;
    switch (layout()) {
    case PaneLayout::Four: return {Source, A, B, Difference};
    case PaneLayout::Two:
        return m_view.layout ? std::vector{m_view.pair[0], m_view.pair[1]} : std::vector{Source, A};
    case PaneLayout::One: return {m_sourceAlone ? Source : m_view.enlarged};
    case PaneLayout::Wipe:
    case PaneLayout::Flicker: break;
    }
    return {A};
}

void Model::chooseLayout(PaneLayout chosen) {
    using enum PaneKind;
    constexpr std::array kPairs{std::array{A, B}, std::array{Source, A}, std::array{B, Difference},
                                std::array{Source, Difference}};
    const bool isAgain = m_view.layout == chosen && !m_view.modesOpen;
    changeView([&](ViewOptions& view) {
        if (isAgain && chosen == PaneLayout::Two)
            view.pair =
                kPairs[(std::ranges::find(kPairs, view.pair) - kPairs.begin() + 1) % kPairs.size()];
        if (isAgain && chosen == PaneLayout::One)
            view.enlarged = static_cast<PaneKind>((static_cast<int>(view.enlarged) + 1) % 4);
        view.layout = chosen;
        view.modesOpen = false;
        view.labelsFillView = view.labelsFillView && !m_sourceAlone;
    });
    m_layoutBeforeEnlarging.reset();
}

void Model::toggleEnlarged(PaneKind pane) {
    const bool isEnlarged = panes().size() == 1;
    if (!isEnlarged)
        m_layoutBeforeEnlarging = m_view.layout;
    changeView([&](ViewOptions& view) {
        view.layout =
            isEnlarged ? std::exchange(m_layoutBeforeEnlarging, std::nullopt) : PaneLayout::One;
        view.enlarged = pane;
        view.labelsFillView = view.labelsFillView && !m_sourceAlone;
    });
}

std::optional<int> Model::unfitSide() const {
    const auto& sides = document().sides;
    if (!m_workspace.problem() || m_workspace.stale() || document().codeSide())
        return std::nullopt;
    if (sides[0].isFile() || sides[1].isFile())
        return sides[1].isFile() ? 1 : 0;
    return 1 - m_workspace.choice().side.value_or(sides[0].pipeline ? 1 : 0);
}

void Model::followLabels() {
    const bool alone = m_view.labelsFillView && m_labels->shownImage() && job() && job()->sheet();
    if (std::exchange(m_sourceAlone, alone) != alone)
        emit sourceAloneChanged(alone);
}

std::optional<Point> Model::sampledPoint(Pixel pixel) const {
    if (!job() || !job()->outputShape().size().contains(pixel))
        return std::nullopt;
    const auto point = traceToInput(*job(), *m_workspace.shownInput(), pixel, m_view.item);
    return point && std::abs(point->x) + std::abs(point->y) < 1e9 ? point : std::nullopt;
}

void Model::pin(std::optional<Pixel> pixel) {
    if (pixel && !m_outputViewport.imageSize().contains(*pixel))
        pixel.reset();
    changeView([&](ViewOptions& view) { view.pinned = pixel; });
    if (!pixel)
        return;
    const Point place{static_cast<double>(pixel->x), static_cast<double>(pixel->y)};
    if (!visibleOutputViewport().shows(place))
        visibleOutputViewport().centreOn(place);
    // Zoomed out, a point off the view is far outside the image, and there is nothing to see.
    const auto sampled = sampledPoint(*pixel);
    if (sampled && !m_sourceViewport.shows(*sampled) && m_sourceViewport.scale() >= 2)
        m_sourceViewport.centreOn(*sampled);
}

void Model::stepProbe(int across, int down) {
    const Viewport& viewport = visibleOutputViewport();
    const Pixel middle{std::llround(viewport.centre().x) - across,
                       std::llround(viewport.centre().y) - down};
    const Pixel from = m_view.probed().value_or(middle);
    pin(Pixel{std::clamp<Index>(from.x + across, 0, viewport.imageSize().width - 1),
              std::clamp<Index>(from.y + down, 0, viewport.imageSize().height - 1)});
}

void Model::goTo(Pixel pixel) {
    Viewport& output = visibleOutputViewport();
    if (output.scale() < kReadableScale)
        output.zoomBy(kReadableScale / output.scale());
    output.centreOn({static_cast<double>(pixel.x), static_cast<double>(pixel.y)});
    if (const auto sampled = sampledPoint(pixel); sampled && !m_view.modesOpen)
        m_sourceViewport.centreOn(*sampled);
    pin(pixel);
}

void Model::goTo(const ValuePosition& value) {
    changeView([&](ViewOptions& view) {
        view.item = value.item;
        if (view.channel || job()->outputShape().channels > 3)
            view.channel = value.channel;
    });
    goTo(value.pixel);
}

std::vector<Overrides> Model::modeVariants() const {
    std::vector<Overrides> variants;
    const Pipeline& stages =
        (m_workspace.shown() ? m_workspace.shown()->document() : document()).pipeline;
    for (const bool aligned : {false, true}) {
        if (firstOn<stage::Sample>(stages)) {
            for (const GridPadding padding : choicesOf<GridPadding>())
                variants.push_back({.gridPadding = padding, .alignCorners = aligned});
        } else if (firstOn<stage::Warp>(stages)) {
            for (const WarpPadding padding : choicesOf<WarpPadding>())
                variants.push_back({.warpPadding = padding, .alignCorners = aligned});
        }
    }
    return variants;
}

bool Model::complete() {
    if (!m_workspace.shown() || m_labels->busy() || !m_code->idle() || !m_engine.idle())
        return false;
    collect();
    return m_engine.idle() && !m_diagnosis->busy();
}

void Model::followDocument() {
    if (!m_workspace.shown())
        return;
    const Comparison& shown = *m_workspace.shown();
    const Shape& shape = shown.job().outputShape();
    {
        // Half-way through, the viewports and the view would not fit the document.
        const QScopedValueRollback following(m_followingDocument, true);
        std::vector<std::size_t> kinds;
        for (const Stage& stage : shown.job().pipeline())
            kinds.push_back(stage.isOn ? stage.kind.index() : std::variant_npos);
        const bool newStages = std::exchange(m_shownKinds, kinds) != kinds;
        const Shape& input = m_workspace.shownInput()->outputShape();
        const bool newSpace = m_sourceViewport.imageSize() != input.size() ||
                              (newStages && m_outputViewport.imageSize() != shape.size());
        m_sourceViewport.setImageSize(input.size());
        for (Viewport* viewport : {&m_outputViewport, &m_modesViewport}) {
            viewport->setImageSize(shape.size());
            if (newSpace)
                viewport->fit();
        }
        changeView([&](ViewOptions& view) {
            view.item = std::min(view.item, shape.batch - 1);
            if (view.channel >= shownShape().channels)
                view.channel.reset();
            if (newSpace)
                view.channelStyle.reset();
            if (view.pinned && (newSpace || !shape.size().contains(*view.pinned)))
                view.pinned.reset();
            view.modesOpen = view.modesOpen && !modeVariants().empty();
        });
    }
    followLabels();
    request();
}

Region Model::profileLine() {
    Region line = visibleOutputViewport().region();
    if (line.empty())
        return {};
    const Pixel through =
        m_view.probed().value_or(Pixel{line.pixelX(line.width / 2), line.pixelY(line.height / 2)});
    return m_view.profileColumn ? Region{through.x, line.y, 1, line.height, line.step}
                                : Region{line.x, through.y, line.width, 1, line.step};
}

void Model::request() {
    if (!m_workspace.shown() || m_followingDocument)
        return;
    PreviewRequest request{m_workspace.shown(), m_workspace.shownInput(), m_view.item, display(),
                           m_sourceViewport.region()};
    if (request.display.style == ChannelStyle::Montage && !m_view.channel && !m_view.modesOpen)
        request.montageRoom = m_outputViewport.viewSize();
    ProbeRequest probe;
    if (job()) {
        request.outputRegion = visibleOutputViewport().region();
        request.heatmapRegion = visibleOutputViewport().pooledRegion();
        request.heatmapMode = m_view.heatmap;
        request.markGridFindings = m_view.markGridFindings;
        if (m_view.modesOpen)
            request.variants = modeVariants();
        probe = {m_view.probed(), profileLine()};
    }
    m_engine.request(request);
    m_engine.probe(probe);
    collect();
}

void Model::collect() {
    m_collectQueued = false;
    Results fresh = m_engine.results();
    if (!job())
        fresh = {.revision = fresh.revision, .backends = fresh.backends, .source = fresh.source};
    // Until code has an output, a backend computes in its place, which must not pass for it.
    // Nor must it for a side that does not fit.
    if (const std::optional<int> side = document().codeSide() ? document().codeSide() : unfitSide();
        side && job() && !m_workspace.shown()->file(*side)) {
        Results own{.revision = fresh.revision, .backends = fresh.backends, .source = fresh.source};
        own.sides[1 - *side] = fresh.sides[1 - *side];
        fresh = own;
    }
    if (fresh == m_results)
        return;
    const Results previous = std::exchange(m_results, std::move(fresh));
    const auto gpuProblem = [](const Results& results) {
        return results.backends->problems[static_cast<int>(BackendKind::Cuda)];
    };
    if (m_results.backends && m_results.backends != previous.backends &&
        m_results.backends->gpuFailed)
        emit notice(sentence(gpuProblem(m_results)) + ". The work goes on on the CPU.");
    emit resultsChanged();
}

} // namespace warplens::ui
