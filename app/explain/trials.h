// Tries samplings on a few thousand pixels, with each rounding and each likely change of values.
#pragma once

#include "app/explain/match.h"

namespace warplens::explain {

class Trials {
public:
    /// `keepGoing` is called often, and throws to stop the work.
    Trials(const Evidence& evidence, KeepGoing keepGoing)
        : m_evidence(evidence), m_keepGoing(std::move(keepGoing)) {}

    /// With both arithmetics. `slack` is 0 for a matrix that is known and not estimated.
    void tryWarp(stage::Warp warp, double slack = 0);
    void tryResizes(const std::vector<PlacedResize>& resizes);
    void tryGrid(const GridReading& reading);

    /// Of all that was tried since the last call that allowed defects.
    std::optional<Match> conclude(bool allowsDefects);
    /// Of all that was ever tried.
    [[nodiscard]] std::optional<Match> concludeClose() const;

    /// What came closest of all that was ever tried, with its best padding.
    [[nodiscard]] std::optional<Candidate> nearest() const;
    [[nodiscard]] double leastLeftOver() const;
    /// The closest of each kind, with what it left over.
    [[nodiscard]] const std::optional<Scored>& nearestResize() const { return m_nearestResize; }
    [[nodiscard]] const std::optional<Scored>& nearestOther() const { return m_nearestOther; }
    [[nodiscard]] const std::optional<Scored>& nearestUnpadded() const;

private:
    void trySampling(const Sampling& sampling);
    void tryValues(Candidate fit, Rendering& unpadded);

    const Evidence& m_evidence;
    KeepGoing m_keepGoing;
    std::vector<Scored> m_byMisses;
    std::vector<Scored> m_byRms;
    std::optional<Scored> m_nearestResize;
    std::optional<Scored> m_nearestOther;
};

} // namespace warplens::explain
