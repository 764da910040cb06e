#include "app/engine/preview.h"

#include "app/document/stored_numbers.h"
#include "app/render/montage.h"

namespace warplens {
namespace {

/// More cells than this are too small on any screen to have numbers written in them.
constexpr Index kMaxNumberedCells = 20'000;

Tensor errorsOf(const ErrorMap& map) {
    Tensor errors(PixelType::F32, Shape{1, 1}.withSize(map.region.size()), Packing::Planar);
    float* next = errors.mutableView().values<float>();
    for (const ErrorCell& cell : map.cells)
        *next++ = cell.asNumber();
    return errors;
}

} // namespace

bool Preview::wantsMontageOf(const Tensor& values) const {
    return m_request.montageRoom.area() > 0 && values.shape().channels > 1;
}

Picture Preview::pictureOf(const Tensor& values, const Region& region, const Job& job) const {
    const Display display = displayAfter(job, m_request.display);
    Picture picture = render(values, region, display);
    if (wantsMontageOf(values))
        picture.montage = std::make_shared<const Montage>(
            montageOf(values.view(), display.range, m_request.montageRoom));
    return picture;
}

std::shared_ptr<const Picture> Preview::source() const {
    const Region& region = m_request.sourceRegion;
    const Job& input = *m_request.input;
    // Without stages this is a copy, so that a picture left on the screen does not keep a whole
    // closed image alive.
    const Index item = m_request.item % input.outputShape().batch;
    const TensorView source = input.source().pixels.view();
    const Tensor values =
        input.steps().empty()
            ? Tensor::copyOf(source.items(item, 1).crop(region), source.packing())
            : input.evaluate(m_backends.nearest(BackendKind::Cpu), region, item).values;
    return std::make_shared<const Picture>(pictureOf(values, region, input));
}

std::shared_ptr<const SidePreview> Preview::side(int side) {
    Slot& slot = m_slots[side];
    const std::scoped_lock lock(slot.mutex);
    if (slot.preview)
        return slot.preview;
    const Comparison& comparison = *m_request.comparison;
    const Region& region = m_request.outputRegion;
    Backend* backend = comparison.backend(side, m_backends);
    slot.piece = comparison.evaluate(side, backend, region, m_request.item);
    slot.preview = std::make_shared<const SidePreview>(SidePreview{
        m_revision, comparison.label(side, backend),
        pictureOf(slot.piece.values, region, comparison.job(side)), slot.piece.timing, backend});
    return slot.preview;
}

std::shared_ptr<const DiffPreview> Preview::diff(const Sweep* finished) {
    side(0);
    side(1);
    const Comparison& comparison = *m_request.comparison;
    const Region& region = m_request.outputRegion;
    const PieceVerdict visible =
        comparison.compare(m_slots[0].piece, m_slots[1].piece, m_request.item);

    // Zoomed out, the samples miss most pixels; the sweep's map has seen them all.
    ErrorMap shown(m_request.heatmapRegion);
    shown.absorb(finished && region.step > 1 ? finished->map : visible.map);
    const Verdict& verdict = finished ? finished->verdict : visible.verdict;

    std::optional<Picture> findings;
    if (const Job& job = comparison.job(); m_request.markGridFindings && job.grid()) {
        const Tensor& held = m_slots[0].piece.grid;
        const Tensor points =
            held.empty() ? job.grid()->points->generate(region, m_request.item) : held;
        GridCounts ofTheSamples;
        findings = GridSurvey(job, m_request.item).inspect(points.view(), region, ofTheSamples);
    }
    const double scale = std::max(verdict.statistics.maxError, comparison.leastHeatmapScale());
    const bool isCalm = verdict.passed();
    Picture heatmap = renderHeatmap(shown, m_request.heatmapMode, scale, isCalm);
    if (const Tensor& first = m_slots[0].piece.values; wantsMontageOf(first)) {
        heatmap.montage = std::make_shared<const Montage>(
            differenceMontage(first.view(), m_slots[1].piece.values.view(), m_request.heatmapMode,
                              scale, isCalm, m_request.montageRoom));
    }
    if (!shown.region.empty() && std::ssize(shown.cells) <= kMaxNumberedCells)
        heatmap.values = errorsOf(shown);
    return std::make_shared<const DiffPreview>(
        DiffPreview{m_revision, std::move(heatmap), m_request.heatmapMode, scale, verdict,
                    finished == nullptr, std::move(findings)});
}

std::shared_ptr<const VariantPreviews> Preview::variants() {
    const Document& document = m_request.comparison->document();
    const Region& region = m_request.outputRegion;
    Backend& backend = m_backends.nearest(document.sides[0].backend);
    VariantPreviews previews{m_revision, {}, titleOf(backend.kind())};
    previews.against = document.sides[0].isFile() ? 0 : 1;
    side(previews.against);
    const Piece& other = m_slots[previews.against].piece;
    for (const Overrides& variant : m_request.variants) {
        const Job job(document.source.image,
                      withOverrides(document.pipeline, variant, factsOf(*document.source.image)));
        if (job.outputShape() != m_request.comparison->job().outputShape())
            break; // both sides have stages of their own
        const Piece piece = job.evaluate(backend, region, m_request.item);
        previews.pictures.push_back(
            render(piece.values, region, displayAfter(job, m_request.display)));
        const DiffStatistics apart =
            warplens::diff(piece.numbers(), other.numbers(), {}, region).statistics;
        previews.distances.push_back(
            {apart.count(DiffClass::NonFiniteMismatch), apart.meanError()});
    }
    return std::make_shared<const VariantPreviews>(std::move(previews));
}

} // namespace warplens
