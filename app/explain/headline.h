// Causes in the few words that a headline has room for.
#pragma once

#include "app/explain/explain.h"

namespace warplens::explain {

/// What an output with that cause does, to follow its name: "swaps red and blue". `brief` is the
/// finding's own, which has its figures, and is taken if there is one.
std::string phraseFor(const std::string& cause, const std::string& brief);

/// Such as "B swaps red and blue, and fills with 128, not 114". The first few are named, and the
/// rest are counted.
std::string headlineOf(const std::string& subject, std::vector<std::string> phrases);

/// The same for an explanation's causes; empty if it has none.
std::string headlineOf(const std::string& subject, const Explanation& explanation);

/// All that can be said of an output when nobody has said what was meant.
struct Impression {
    enum class Weight { Neutral, Suspect, Faulty };

    std::string headline;
    Weight weight = Weight::Neutral;
};

Impression impressionOf(const std::string& subject, const Explanation& explanation);

} // namespace warplens::explain
