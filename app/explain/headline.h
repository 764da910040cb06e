// Causes in the few words that a headline has room for.
#pragma once

#include <string>
#include <vector>

namespace warplens::explain {

/// What an output with that cause does, to follow its name: "swaps red and blue". `brief` is the
/// finding's own, which has its figures, and is taken if there is one.
std::string phraseFor(const std::string& cause, const std::string& brief);

/// Such as "B swaps red and blue, and fills with 128, not 114". The first few are named, and the
/// rest are counted.
std::string headlineOf(const std::string& subject, std::vector<std::string> phrases);

} // namespace warplens::explain
