// The one verifier: it checks the promising candidates on every pixel, and says which hold.
#pragma once

#include "app/explain/verify.h"

namespace warplens::explain {

/// What a close fit leaves. An exact one has none of these.
struct Remainder {
    bool withinALevel = false;
    /// The coordinates are off by up to 1/64 of a pixel, as OpenCV 4 rounds them.
    bool coarseCoordinates = false;
    Index rimPixels = 0;

    [[nodiscard]] bool any() const { return withinALevel || coarseCoordinates || rimPixels > 0; }
};

/// All the fits that match every pixel outside the defects. None can be told from another.
struct Match {
    std::vector<Candidate> fits;
    std::vector<Box> defects{};
    Remainder remainder{};
};

/// A candidate, and how it did on the sample: its misses, or its root mean square error.
struct Scored {
    Candidate fit;
    double score;
};

using KeepGoing = std::function<void()>;

std::optional<Match> exactMatch(const Evidence& evidence, const std::vector<Scored>& byMisses,
                                bool seekDefects, const KeepGoing& keepGoing);

/// Allows for differences within a level, and for any at the rim.
std::optional<Match> closeMatch(const Evidence& evidence, std::vector<Scored> byRms,
                                const KeepGoing& keepGoing);

/// The fits of a match that hold for another item of the batch as well.
std::vector<Candidate> fitsOfItem(const Evidence& evidence, const Match& match);

} // namespace warplens::explain
