// Cuts pipeline text into stages, and those into words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warplens {

struct Word {
    /// What stood before the "=", if there was one.
    std::string name;
    std::string value;
};

using Sentence = std::vector<Word>;

/// A value goes on across spaces around a comma, an "=" or the "x" of a size, within brackets and
/// quotes, and from one number to the next. Empty stages are left out.
std::vector<Sentence> splitPipelineText(std::string_view text);

/// In quotes, if it would not read back as one word.
std::string asOneWord(const std::string& value);

} // namespace warplens
