// Tries samplings on a few thousand pixels, and verifies the promising ones on all.
#pragma once

#include "app/engine/progress.h"
#include "app/explain/verify.h"

namespace warplens::explain {

/// All the fits that match every pixel outside the defects. None can be told from another.
struct Match {
    std::vector<Candidate> fits;
    std::vector<Box> defects{};
};

class Trials {
public:
    /// `keepGoing` is called often, and throws to stop the work.
    Trials(const Evidence& evidence, std::function<void()> keepGoing)
        : m_evidence(evidence), m_keepGoing(std::move(keepGoing)) {}

    /// With both arithmetics. `slack` is 0 for a matrix that is known and not estimated.
    void tryWarp(const Affine& outputToSource, Interpolation mode, double slack = 0);
    void tryResizes(const Placement& placement, std::optional<Anchoring> only = {});
    void tryGrid(const GridReading& reading);

    /// Of all that was tried since the last call that allowed defects.
    std::optional<Match> conclude(bool allowsDefects);

    /// What came closest of all that was ever tried, with its best padding.
    [[nodiscard]] std::optional<Candidate> nearest() const;
    [[nodiscard]] double leastLeftOver() const { return m_leastLeftOver; }

private:
    struct Entry {
        Candidate fit;
        Index sampledMisses;
    };

    void trySampling(const Sampling& sampling);
    /// Keeps the fit if most of the sampled pixels that read no padding match; returns their
    /// misses.
    Index enter(const Candidate& fit, Rendering& unpadded);
    [[nodiscard]] std::vector<Candidate> withEachPadding(const Candidate& fit) const;
    [[nodiscard]] std::optional<Match> verify(const std::vector<Candidate>& fits,
                                              bool seekDefects) const;

    const Evidence& m_evidence;
    std::function<void()> m_keepGoing;
    std::vector<Entry> m_entries;
    std::optional<Candidate> m_nearest;
    double m_leastLeftOver = 1;
};

} // namespace warplens::explain
