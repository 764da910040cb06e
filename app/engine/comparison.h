#pragma once

#include "app/document/job.h"
#include "app/engine/backends.h"
#include "app/engine/file_side.h"
#include "gpu/compare/verdict.h"

namespace warplens {

/// Names the refusal of a side that does not fit the other.
constexpr const char* kCompareField = "compare";

/// Of one region of one item, with no look for a bias.
struct PieceVerdict {
    Verdict verdict;
    ErrorMap map;
};

/// The two sides of a document, checked and ready to run. Making one touches no pixels.
class Comparison {
public:
    /// Refuses a document that cannot be computed or held in memory, naming the field.
    explicit Comparison(const Document& document);

    [[nodiscard]] const Document& document() const { return m_document; }
    /// A side that is a file has the other side's job, or else the document's own.
    [[nodiscard]] const Job& job(int side = 0) const { return m_jobs[side]; }

    /// Null for a side that is computed.
    [[nodiscard]] const FileSide* file(int side) const {
        return m_files[side] ? &*m_files[side] : nullptr;
    }
    /// What the side's values were last rounded to.
    [[nodiscard]] NumberType type(int side) const;
    /// Null for a side that is a file.
    Backend* backend(int side, Backends& backends) const;
    /// Says what made the side, such as "CUDA · border" or "theirs.npy".
    [[nodiscard]] std::string label(int side, const Backend* backend) const;

    Piece evaluate(int side, Backend* backend, const Region& region, Index item) const;
    [[nodiscard]] PieceVerdict compare(const Piece& first, const Piece& second, Index item) const;

    /// A heatmap takes its scale from the worst error, which would make the rounding noise of an
    /// explained file as bright as a real mismatch. This is 0 for any other comparison.
    [[nodiscard]] double leastHeatmapScale() const;

private:
    Document m_document;
    std::array<std::optional<FileSide>, 2> m_files;
    std::array<Job, 2> m_jobs;
};

/// Adds the bands of all items up to the verdict on the whole result.
class WholeVerdict {
public:
    explicit WholeVerdict(const Comparison& comparison) : m_comparison(comparison) {}

    ErrorMap add(const Piece& first, const Piece& second, Index item);
    [[nodiscard]] Verdict verdict() const;

private:
    const Comparison& m_comparison;
    Verdict m_verdict;
    BiasTally m_leans;
};

} // namespace warplens
