// A parameter's name as words, however it is spelled: srcWidth, src_w, SW, nSrcCols or src.cols.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warplens::binding {

/// Whether the word is one of `words`, which spaces part.
bool isAmong(std::string_view word, std::string_view words);

enum class Axis { X, Y };

/// Which picture a name speaks of.
struct SideHint {
    enum class Side { None, Source, Output, Resized };

    Side side = Side::None;
    /// "input" may be the network's, which is the output here, and "dw" may be a margin.
    bool isSure = false;
};

class Name {
public:
    explicit Name(std::string_view path);

    /// `words` are parted by spaces. The first looks at the whole path, and the second at its end.
    [[nodiscard]] bool has(std::string_view words) const;
    [[nodiscard]] bool endsWithAnyOf(std::string_view words) const;
    /// Anywhere in the path's letters, whatever parts them.
    [[nodiscard]] bool spells(std::string_view parts) const;
    /// Whether its last part is one of these and no more.
    [[nodiscard]] bool is(std::string_view words) const;

    [[nodiscard]] SideHint sideHint() const;
    /// From a word such as width or rows.
    [[nodiscard]] std::optional<Axis> lengthAxis() const;
    /// From those, and from a word such as x, left or v.
    [[nodiscard]] std::optional<Axis> anyAxis() const;
    /// From a final digit or colour, as in mean0 or meanR.
    [[nodiscard]] std::optional<int> channel() const;
    /// The words that are left without an axis or a channel. Names with one stem belong together.
    [[nodiscard]] std::string stem() const;

private:
    std::vector<std::string> m_words;
    /// Where the words of the path's last part begin.
    std::size_t m_own = 0;
};

} // namespace warplens::binding
