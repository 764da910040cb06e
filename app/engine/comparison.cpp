#include "app/engine/comparison.h"

#include "app/engine/file_diff.h"
#include "app/text/numbers.h"
#include "gpu/core/memory_budget.h"

namespace warplens {
namespace {

std::string describe(const Shape& shape) {
    return concat(shape.batch > 1 ? concat(shape.batch, " images of ") : "", shape.size(), " with ",
                  countOf(shape.channels, "channel"));
}

} // namespace

Comparison::Comparison(const Document& document)
    : m_document(document), m_jobs{Job(document, document.sides[0].activeVariant()),
                                   Job(document, document.sides[1].activeVariant())} {
    const Shape& shape = job().outputShape();
    requireMemory(job().outputType(), shape, job().sheet() ? "tile" : "size");
    if (!(document.tolerance.value_or(0) >= 0))
        refuse("tolerance", "it must be 0 or more");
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
        return job(side).evaluate(*backend, window, item);
    const Side& chosen = m_document.sides[side];
    const Tensor stored = chosen.file.image->pixels.item(item).crop(window);
    if (!chosen.values)
        return {stored, window};
    Tensor plain = chosen.values->undo(stored);
    // Whole levels that were scaled and stored come back a little off, which is no difference.
    if (job().outputType() != PixelType::F32)
        snapToWhole(plain.mutableView(),
                    chosen.values->undoingError(storageError(*chosen.file.image), false));
    return {plain, window};
}

double Comparison::leastHeatmapScale() const {
    const auto isMapped = [](const Side& side) { return side.isFile() && side.values; };
    const ValueRange& range = job().source().range;
    return isMapped(m_document.sides[0]) || isMapped(m_document.sides[1])
               ? (range.highest - range.lowest) / 16
               : 0;
}

Diff Comparison::compare(const Piece& first, const Piece& second, Index item) const {
    const auto& sides = m_document.sides;
    Tolerance tolerance;
    if (m_document.tolerance)
        tolerance.absolute = *m_document.tolerance;
    else if (!sides[1].isFile())
        tolerance = job(1).tolerance(second, item);
    else if (!sides[0].isFile())
        tolerance = job(0).tolerance(first, item);
    else
        tolerance.absolute = fileTolerance(*sides[0].file.image, *sides[1].file.image);
    for (const Side& side : sides) {
        if (side.isFile() && side.values && !m_document.tolerance)
            tolerance.absolute += side.values->undoingError(storageError(*side.file.image),
                                                            !side.file.image->storedType.isFloat());
    }
    Diff result = diff(first.values.view(), second.values.view(), tolerance, first.window);
    result.statistics.worst.item = item;
    return result;
}

} // namespace warplens
