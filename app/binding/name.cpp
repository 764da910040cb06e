#include "app/binding/name.h"

#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <algorithm>

namespace warplens::binding {
namespace {

constexpr std::string_view kWidths = "w width widths cols col columns wid nx";
constexpr std::string_view kHeights = "h height heights rows hgt ny";
constexpr std::string_view kAcross = "x xs left horizontal u across";
constexpr std::string_view kDown = "y ys top vertical v down";

/// Parts words that were run together with no mark between them, such as srcw and hout.
std::vector<std::string> partsOf(const std::string& word) {
    for (const std::string_view side :
         splitAny("src dst inp in out img old new pad i o s d t f n", " ")) {
        const std::string rest = word.substr(std::min(side.size(), word.size()));
        const bool isPart =
            isAmong(rest, side.size() == 1
                              ? "w h x y"
                              : "w h x y width height rows cols pitch step stride size ptr data");
        if (word.starts_with(side) && isPart && !isAmong(word, "nx ny"))
            return {std::string(side), rest};
    }
    if (word.size() > 1 && isAmong(word.substr(0, 1), "w h") &&
        isAmong(word.substr(1), "i o in out s d src dst"))
        return {word.substr(0, 1), word.substr(1)};
    return {word};
}

} // namespace

bool isAmong(std::string_view word, std::string_view words) {
    const std::vector<std::string_view> all = splitAny(words, " ");
    return contains(all, word);
}

Name::Name(std::string_view path) {
    std::string word;
    const auto endWord = [&] {
        for (const std::string& part :
             word.empty() ? std::vector<std::string>{} : partsOf(lowerCase(word)))
            m_words.push_back(part);
        word.clear();
    };
    for (std::size_t i = 0; i < path.size(); ++i) {
        const auto letter = static_cast<unsigned char>(path[i]);
        const auto before = static_cast<unsigned char>(word.empty() ? letter : word.back());
        const bool nextIsSmall =
            i + 1 < path.size() && std::islower(static_cast<unsigned char>(path[i + 1]));
        if (!std::isalnum(letter) || !std::isdigit(letter) != !std::isdigit(before) ||
            (std::isupper(letter) && (std::islower(before) || nextIsSmall)))
            endWord();
        if (std::isalnum(letter))
            word += path[i];
        m_own = letter == '.' ? m_words.size() : m_own;
    }
    endWord();
}

bool Name::has(std::string_view words) const {
    return std::any_of(m_words.begin(), m_words.end(),
                       [&](const std::string& word) { return isAmong(word, words); });
}

bool Name::endsWithAnyOf(std::string_view words) const {
    return std::any_of(m_words.begin() + static_cast<std::ptrdiff_t>(m_own), m_words.end(),
                       [&](const std::string& word) { return isAmong(word, words); });
}

bool Name::spells(std::string_view parts) const {
    std::string letters;
    for (const std::string& word : m_words)
        letters += word;
    const std::vector<std::string_view> all = splitAny(parts, " ");
    return std::any_of(all.begin(), all.end(), [&](std::string_view part) {
        return letters.find(part) != std::string::npos;
    });
}

bool Name::is(std::string_view words) const {
    std::string letters;
    for (std::size_t i = m_own; i < m_words.size(); ++i)
        letters += m_words[i];
    return isAmong(letters, words);
}

SideHint Name::sideHint() const {
    using Side = SideHint::Side;
    if (has("new resized resize scaled unpad unpadded valid roi inner content crop"))
        return {Side::Resized};
    if (has("dst dest destination out output outputs outs target tgt net network model blob tensor "
            "result "
            "tile tiles slice slices patch patches grid"))
        return {Side::Output, true};
    if (has("src source sources ori orig original raw old from"))
        return {Side::Source, true};
    if (has("in inp input inputs img image images im frame frames"))
        return {Side::Source};
    if (has("to o d t"))
        return {Side::Output};
    return {has("i s") ? Side::Source : Side::None};
}

std::optional<Axis> Name::lengthAxis() const {
    if (endsWithAnyOf(kWidths) == endsWithAnyOf(kHeights))
        return std::nullopt;
    return endsWithAnyOf(kWidths) ? Axis::X : Axis::Y;
}

std::optional<Axis> Name::anyAxis() const {
    if (lengthAxis() || endsWithAnyOf(kAcross) == endsWithAnyOf(kDown))
        return lengthAxis();
    return endsWithAnyOf(kAcross) ? Axis::X : Axis::Y;
}

std::optional<int> Name::channel() const {
    const std::size_t place = m_words.size() < 2 || m_words.back().size() > 1
                                  ? std::string_view::npos
                                  : std::string_view("0123rgba").find(m_words.back());
    return place == std::string_view::npos ? std::nullopt
                                           : std::optional(static_cast<int>(place % 4));
}

std::string Name::stem() const {
    std::string stem;
    for (std::size_t i = 0; i + (channel() ? 1 : 0) < m_words.size(); ++i) {
        const std::string& word = m_words[i];
        if (!isAmong(word, kWidths) && !isAmong(word, kHeights) && !isAmong(word, kAcross) &&
            !isAmong(word, kDown))
            stem += word + ' ';
    }
    return stem + (channel() && m_words.back() >= "0" && m_words.back() <= "9" && lengthAxis()
                       ? m_words.back()
                       : "");
}

} // namespace warplens::binding
