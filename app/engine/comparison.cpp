#include "app/engine/comparison.h"

#include "app/document/moved_values.h"
#include "app/engine/side_tolerance.h"
#include "app/text/format.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"

namespace warplens {
namespace {

std::string describe(const Shape& shape) {
    return fmt::format("{}{} with {}",
                       shape.batch > 1 ? fmt::format("{} images of ", shape.batch) : "",
                       shape.size(), countOf(shape.channels, "channel"));
}

/// With the stored values too, if the job only moves them and float32 would not keep them.
Piece evaluateExactly(const Job& job, Backend& backend, const Region& region, Index item) {
    Piece piece = job.evaluate(backend, region, item);
    // A palette's colours are what is compared, and the pixels hold those exactly.
    if (!job.source().indices && ValueMover::ifNeeded(job)) {
        const auto moved =
            std::make_shared<const StoredArray>(movedValues(job, backend, region, item));
        piece.stored = numbersOf(*moved);
        piece.storedOwner = moved;
    }
    return piece;
}

PieceVerdict judged(const Piece& first, const Piece& second, const Tolerance& tolerance,
                    Index item) {
    Diff found = diff(first.numbers(), second.numbers(), tolerance, first.region);
    const double bound =
        boundAtWorst(first.numbers(), second.numbers(), tolerance, first.region, found.statistics);
    found.statistics.worst.item = item;
    return {{found.statistics, std::nullopt, tolerance.statement, bound}, std::move(found.map)};
}

std::optional<FileSide> fileSideOf(const Side& side) {
    if (!side.isFile())
        return std::nullopt;
    const std::string name = side.file.path.filename().string();
    if (!side.file.image)
        refuse(kCompareField, name, " is not loaded");
    try {
        return FileSide(side);
    } catch (const Error& error) {
        refuse(kCompareField, name, ": ", error.what());
    }
}

/// Tiles are shown as a sheet, unless they are compared with a batch of them.
std::array<Job, 2> jobsOf(const Document& document,
                          const std::array<std::optional<FileSide>, 2>& files) {
    const auto jobOf = [&](int side, TileView tiles) {
        return Job(document, document.sides[side].isFile() ? 1 - side : side, tiles);
    };
    std::array jobs{jobOf(0, TileView::Sheet), jobOf(1, TileView::Sheet)};
    const auto shapeOf = [&](int side) {
        return files[side] ? files[side]->shape() : jobs[side].outputShape();
    };
    if (shapeOf(0) != shapeOf(1) && (jobs[0].sheet() || jobs[1].sheet()))
        return {jobOf(0, TileView::Batch), jobOf(1, TileView::Batch)};
    return jobs;
}

} // namespace

Comparison::Comparison(const Document& document)
    : m_document(document), m_files{fileSideOf(document.sides[0]), fileSideOf(document.sides[1])},
      m_jobs(jobsOf(document, m_files)) {
    if (const std::optional<int> side = document.codeSide(); side && !file(*side))
        refuse(kCompareField, "one side is code, which only an audit runs. If you trust it, use: "
                              "warplens-cli audit SESSION");
    const Shape& shape = job().outputShape();
    if (job().sheet()) {
        try {
            requireMemory(job().outputType(), shape, "tile");
        } catch (const Error& error) {
            throw inStage(error, job().steps().back().stage, stage::Slice::kName);
        }
    }
    if (document.tolerance)
        typedTolerance(*document.tolerance);
    for (const int side : {0, 1}) {
        if (file(side) && file(side)->shape() != shape)
            refuse(kCompareField, document.sides[side].file.path.filename().string(), " is ",
                   describe(file(side)->shape()), ", but the output is ", describe(shape));
    }
    if (job(1).outputShape() != shape)
        refuse(kCompareField, "A gives ", describe(shape), ", but B gives ",
               describe(job(1).outputShape()));
}

NumberType Comparison::type(int side) const {
    return file(side) ? file(side)->type() : job(side).program().output().type;
}

Backend* Comparison::backend(int side, Backends& backends) const {
    return file(side) ? nullptr : &backends.nearest(m_document.sides[side].backend);
}

std::string Comparison::label(int side, const Backend* backend) const {
    const Side& chosen = m_document.sides[side];
    if (!backend)
        return chosen.file.path.filename().string() +
               (file(side)->hasStages() ? " · through its own stages" : "");
    const std::string overrides =
        warplens::describe(chosen.overrides, chosen.pipeline.value_or(m_document.pipeline));
    return titleOf(backend->kind()) + (chosen.pipeline ? " · own stages" : "") +
           (overrides.empty() ? "" : " · " + overrides);
}

Piece Comparison::evaluate(int side, Backend* backend, const Region& region, Index item) const {
    return backend ? evaluateExactly(job(side), *backend, region, item)
                   : file(side)->evaluate(region, item);
}

double Comparison::leastHeatmapScale() const {
    const auto isMapped = [&](int side) {
        return file(side) && (file(side)->hasStages() || job(side).changesValues());
    };
    if (!isMapped(0) && !isMapped(1))
        return 0;
    const ValueRange range = job().rangeAfter(job().source().range);
    return std::abs(range.highest - range.lowest) / 16;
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
        for (ValuePair pair : samplePairs(first.numbers(), second.numbers(), first.region, count)) {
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
    whole.bias =
        hasTwoFiles && !document.tolerance ? biasBetweenFiles(m_comparison) : m_leans.bias();
    return whole;
}

} // namespace warplens
