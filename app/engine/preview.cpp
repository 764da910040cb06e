#include "app/engine/preview.h"

namespace warplens {
namespace {

/// More cells than this are too small on any screen to have numbers written in them.
constexpr Index kMaxNumberedCells = 20'000;

Tensor errorsOf(const ErrorMap& map) {
    Tensor errors(PixelType::F32, Shape{1, 1}.withSize(map.window.size()), Packing::Planar);
    float* next = errors.mutableView().values<float>();
    for (const ErrorCell& cell : map.cells)
        *next++ = cell.asNumber();
    return errors;
}

} // namespace

std::shared_ptr<const Picture> Preview::source() const {
    const Window& window = m_request.sourceWindow;
    const Tensor pixels = m_request.comparison->job().source().pixels.item(m_request.item);
    // A copy, so that a picture left on the screen does not keep a whole closed image alive.
    const Tensor values = Tensor::copyOf(pixels.view().crop(window), pixels.view().packing());
    return std::make_shared<const Picture>(render(values, window, m_request.display));
}

std::shared_ptr<const SidePreview> Preview::side(int side) {
    Slot& slot = m_slots[side];
    const std::scoped_lock lock(slot.mutex);
    if (slot.preview)
        return slot.preview;
    const Comparison& comparison = *m_request.comparison;
    const Window& window = m_request.outputWindow;
    Backend* backend = comparison.backend(side, m_backends);
    slot.piece = comparison.evaluate(side, backend, window, m_request.item);
    slot.preview = std::make_shared<const SidePreview>(SidePreview{
        m_revision, comparison.label(side, backend),
        render(slot.piece.values, window, m_request.display), slot.piece.timing, backend});
    return slot.preview;
}

std::shared_ptr<const DiffPreview> Preview::diff(const Sweep* finished) {
    side(0);
    side(1);
    const Comparison& comparison = *m_request.comparison;
    const Window& window = m_request.outputWindow;
    const PieceVerdict visible =
        comparison.compare(m_slots[0].piece, m_slots[1].piece, m_request.item);

    // Zoomed out, the samples miss most pixels; the sweep's map has seen them all.
    ErrorMap shown(m_request.heatmapWindow);
    shown.absorb(finished && window.step > 1 ? finished->map : visible.map);
    const Verdict& verdict = finished ? finished->verdict : visible.verdict;

    std::optional<Picture> findings;
    if (const Job& job = comparison.job(); m_request.markGridFindings && job.grid()) {
        const Tensor& held = m_slots[0].piece.grid;
        const Tensor points = held.empty() ? job.grid()->generate(window, m_request.item) : held;
        GridCounts ofTheSamples;
        findings = GridSurvey(job, m_request.item).inspect(points.view(), window, ofTheSamples);
    }
    const double scale = std::max(verdict.statistics.maxError, comparison.leastHeatmapScale());
    Picture heatmap = renderHeatmap(shown, m_request.heatmapMode, scale);
    if (!shown.window.empty() && std::ssize(shown.cells) <= kMaxNumberedCells)
        heatmap.values = errorsOf(shown);
    return std::make_shared<const DiffPreview>(
        DiffPreview{m_revision, std::move(heatmap), m_request.heatmapMode, scale, verdict,
                    finished == nullptr, std::move(findings)});
}

std::shared_ptr<const VariantPreviews> Preview::variants() const {
    Document document = m_request.comparison->document();
    document.warp.like.reset(); // the modes are those of the matrix
    const Window& window = m_request.outputWindow;
    Backend& backend = m_backends.nearest(document.sides[0].backend);
    VariantPreviews previews{m_revision, {}, titleOf(backend.kind())};
    for (const Variant& variant : m_request.variants) {
        const Piece piece = Job(document, variant).evaluate(backend, window, m_request.item);
        previews.pictures.push_back(render(piece.values, window, m_request.display));
    }
    return std::make_shared<const VariantPreviews>(std::move(previews));
}

} // namespace warplens
