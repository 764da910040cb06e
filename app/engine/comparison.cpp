#include "app/engine/comparison.h"

#include "app/document/moved_values.h"
#include "app/engine/side_tolerance.h"
#include "app/text/numbers.h"
#include "gpu/core/memory_budget.h"

namespace warplens {
namespace {

std::string describe(const Shape& shape) {
    return concat(shape.batch > 1 ? concat(shape.batch, " images of ") : "", shape.size(), " with ",
                  countOf(shape.channels, "channel"));
}

/// With the stored values too, if the job only moves them and float32 would not keep them.
Piece evaluateExactly(const Job& job, Backend& backend, const Window& window, Index item) {
    Piece piece = job.evaluate(backend, window, item);
    // A palette's colours are what is compared, and the pixels hold those exactly.
    if (!job.source().indices && ValueMover::ifNeeded(job)) {
        const auto moved =
            std::make_shared<const StoredArray>(movedValues(job, backend, window, item));
        piece.stored = numbersOf(*moved);
        piece.storedOwner = moved;
    }
    return piece;
}

PieceVerdict judged(const Piece& first, const Piece& second, const Tolerance& tolerance,
                    Index item) {
    Diff found = diff(first.numbers(), second.numbers(), tolerance, first.window);
    const double bound =
        boundAtWorst(first.numbers(), second.numbers(), tolerance, first.window, found.statistics);
    found.statistics.worst.item = item;
    return {{found.statistics, std::nullopt, tolerance.statement, bound}, std::move(found.map)};
}

} // namespace

Comparison::Comparison(const Document& document)
    : m_document(document), m_jobs{Job(document, document.sides[0].activeVariant()),
                                   Job(document, document.sides[1].activeVariant())} {
    const Shape& shape = job().outputShape();
    requireMemory(job().outputType(), shape, job().sheet() ? "tile" : "size");
    if (document.tolerance)
        typedTolerance(*document.tolerance);
    for (const Side& side : document.sides) {
        if (!side.isFile())
            continue;
        const std::string name = side.file.path.filename().string();
        if (!side.file.image)
            refuse(kCompareField, name, " is not loaded");
        if (const Shape& theirs = side.file.image->pixels.shape(); theirs != shape)
            refuse(kCompareField, name, " is ", describe(theirs), ", but the output is ",
                   describe(shape));
        if (side.values)
            validate(*side.values, shape.channels, kCompareField);
    }
}

Backend* Comparison::backend(int side, Backends& backends) const {
    const Side& chosen = m_document.sides[side];
    return chosen.isFile() ? nullptr : &backends.nearest(backendOf(m_document, side));
}

std::string Comparison::label(int side, const Backend* backend) const {
    const Side& chosen = m_document.sides[side];
    if (!backend)
        return chosen.file.path.filename().string() + (chosen.values ? " · in source units" : "");
    Variant shown = chosen.variant;
    shown.like = shown.like ? shown.like : m_document.warp.like;
    const std::string variant = describe(shown, m_document.operation);
    return (job(side).resize() ? "CPU" : titleOf(backend->kind())) +
           (variant.empty() ? "" : " · " + variant);
}

Piece Comparison::evaluate(int side, Backend* backend, const Window& window, Index item) const {
    if (backend)
        return evaluateExactly(job(side), *backend, window, item);
    const Side& chosen = m_document.sides[side];
    const Tensor stored = chosen.file.image->pixels.item(item).crop(window);
    const Image& file = *chosen.file.image;
    if (!chosen.values)
        return {stored, window, {}, {}, numbersOf(file).item(item).crop(window), chosen.file.image};
    Tensor plain = chosen.values->undo(stored);
    // Whole levels that were scaled and stored come back a little off, which is no difference.
    if (job().outputType() != PixelType::F32)
        snapToWhole(plain.mutableView(), chosen.values->undoingError(storageError(file), false));
    return {plain, window};
}

double Comparison::leastHeatmapScale() const {
    const auto isMapped = [](const Side& side) { return side.isFile() && side.values; };
    const ValueRange& range = job().source().range;
    return isMapped(m_document.sides[0]) || isMapped(m_document.sides[1])
               ? (range.highest - range.lowest) / 16
               : 0;
}

PieceVerdict Comparison::compare(const Piece& first, const Piece& second, Index item) const {
    return judged(first, second, toleranceFor(*this, first, second, item), item);
}

ErrorMap WholeVerdict::add(const Piece& first, const Piece& second, Index item) {
    const Tolerance tolerance = toleranceFor(m_comparison, first, second, item);
    PieceVerdict band = judged(first, second, tolerance, item);
    if (m_verdict.statistics.values == 0 ||
        band.verdict.statistics.worstCell.worseThan(m_verdict.statistics.worstCell))
        m_verdict.boundAtWorst = band.verdict.boundAtWorst;
    m_verdict.statistics.merge(band.verdict.statistics);
    m_verdict.bound = tolerance.statement;
    if (tolerance.rule) {
        // More than for two files, as flat areas and the fill tell nothing.
        constexpr Index kSampled = 4 * kSampledValues;
        const Index count = ceilDiv(kSampled * first.values.shape().values(),
                                    m_comparison.job().outputShape().values());
        for (ValuePair pair : samplePairs(first.numbers(), second.numbers(), first.window, count)) {
            const std::optional<double> lean = tolerance.rule->leanAt(pair);
            pair.at.item = item;
            if (lean)
                m_leans.add(pair, *lean, tolerance.rule->leanUnit());
        }
    }
    return std::move(band.map);
}

Verdict WholeVerdict::verdict() const {
    Verdict whole = m_verdict;
    const Document& document = m_comparison.document();
    const bool hasTwoFiles = document.sides[0].isFile() && document.sides[1].isFile();
    whole.bias = hasTwoFiles && !document.tolerance ? biasBetweenFiles(document) : m_leans.bias();
    return whole;
}

} // namespace warplens
