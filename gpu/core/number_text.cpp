#include "gpu/core/number_text.h"

#include "gpu/core/error.h"
#include "gpu/core/validate.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace warplens {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

template <class Number>
std::optional<Number> wholeTextAs(std::string_view text) {
    Number value{};
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value);
    return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

template <class... Format>
std::string toText(double value, Format... format) {
    if (std::isnan(value))
        return "nan";
    std::array<char, 40> text{};
    // Adding zero turns −0 into 0.
    return {text.data(),
            std::to_chars(text.data(), text.data() + text.size(), value + 0.0, format...).ptr};
}

} // namespace

std::string plainText(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kReplacements{
        {{"\uFEFF", ""}, {"\u2212", "-"}, {"\u00D7", "x"}, {"\u00A0", " "}}};
    std::string plain;
    while (!text.empty()) {
        const auto* found = std::find_if(kReplacements.begin(), kReplacements.end(),
                                         [&](const auto& r) { return text.starts_with(r.first); });
        const bool replace = found != kReplacements.end();
        plain += replace ? found->second : text.substr(0, 1);
        text.remove_prefix(replace ? found->first.size() : 1);
    }
    return plain;
}

std::string_view trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(kSpaces);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(kSpaces) - first + 1);
}

std::vector<std::string_view> splitAny(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        if (const std::string_view piece = trimmed(text.substr(start, end - start)); !piece.empty())
            pieces.push_back(piece);
        start = end + 1;
    }
    return pieces;
}

std::optional<double> toNumber(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    return wholeTextAs<double>(text);
}

double parseNumber(std::string_view text, const std::string& field) {
    const std::string given(trimmed(plainText(text)));
    if (given.empty())
        refuse(field, "a number is needed");
    std::string number = given;
    const std::size_t comma = number.find(',');
    std::replace(number.begin(), number.end(), ',', '.');
    const std::optional<double> value = toNumber(number);
    if (!value)
        refuse(field, '"', printable(given), "\" is not a number");
    if (comma != std::string::npos && given.size() - comma == 4 && std::abs(*value) >= 1 &&
        std::abs(*value) < 1000)
        refuse(field, '"', given, "\" can be read two ways; write ", number, " or ",
               std::string(given).erase(comma, 1));
    return *value;
}

void refuseBracketedNumbers(std::string_view text, const std::string& field) {
    for (const std::string_view word : splitAny(text, " \t\r\n,;\"")) {
        if (word.starts_with('(') && word.ends_with(')') &&
            toNumber(word.substr(1, word.size() - 2)))
            refuse(field, '"', printable(word),
                   "\" could be negative; write it with a sign, or without brackets");
    }
}

void refuseEmptyCells(std::string_view line, const std::string& field) {
    line = line.substr(0, line.find_last_not_of(",; \t\r") + 1);
    for (std::size_t at = 0; (at = line.find_first_of(",;", at)) != std::string_view::npos; ++at) {
        if (line[line.find_first_not_of(' ', at + 1)] == line[at])
            refuse(field, "a cell is empty; write a number in each, or nan");
    }
}

std::vector<double> parseNumbers(std::string_view text, const std::string& field) {
    const std::string plain = plainText(text);
    std::vector<double> numbers;
    for (const auto piece : splitAny(plain, plain.find(';') != std::string::npos ? ";" : ", \t"))
        numbers.push_back(parseNumber(piece, field));
    if (numbers.empty())
        refuse(field, "a number is needed");
    return numbers;
}

Size parseSize(std::string_view text, const std::string& field) {
    const std::string plain = plainText(text);
    const std::string_view all = plain;
    const std::size_t times = all.find_first_of("xX");
    const auto width = wholeTextAs<Index>(trimmed(all.substr(0, times)));
    const auto height = times == std::string_view::npos
                            ? width
                            : wholeTextAs<Index>(trimmed(all.substr(times + 1)));
    if (!width || !height)
        refuse(field, '"', printable(text),
               "\" is not a size; write the width and height, as in 640x480");
    validateSize({*width, *height}, field);
    return {*width, *height};
}

Box parseBox(std::string_view text, const std::string& field) {
    const std::vector<double> edges = parseNumbers(text, field);
    const auto isWhole = [](double edge) {
        return edge == std::floor(edge) && std::abs(edge) < 1e9;
    };
    if (edges.size() != 4 || !std::all_of(edges.begin(), edges.end(), isWhole))
        refuse(field, "give four whole numbers: x0,y0,x1,y1");
    return {std::lround(edges[0]), std::lround(edges[1]), std::lround(edges[2]),
            std::lround(edges[3])};
}

std::string formatBox(const Box& box) {
    return concat(box.x0, ',', box.y0, ',', box.x1, ',', box.y1);
}

std::string formatExact(double value) {
    return toText(value);
}

std::string formatNumber(double value, int significantDigits) {
    return toText(value, std::chars_format::general, significantDigits);
}

std::string formatList(std::span<const double> values, std::string_view separator) {
    std::string text;
    for (const double value : values)
        text += concat(text.empty() ? "" : separator, formatExact(value));
    return text;
}

std::string formatCount(Index count) {
    std::string text = std::to_string(count);
    for (Index at = std::ssize(text) - 3; at > 0; at -= 3)
        text.insert(at, ",");
    return text;
}

std::string countOf(Index count, std::string_view noun) {
    return concat(formatCount(count), ' ', noun, count == 1 ? "" : "s");
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return lower;
}

std::string printable(std::string_view text) {
    constexpr std::size_t kLongest = 80;
    std::string shown(text.substr(0, kLongest));
    for (char& letter : shown)
        letter = static_cast<unsigned char>(letter) < ' ' || letter == '\x7F' ? '?' : letter;
    return text.size() > kLongest ? shown + "..." : shown;
}

Index parseCount(std::string_view text, const std::string& field) {
    const std::string_view digits = trimmed(text);
    Index count = -1;
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, count).ptr != end || count < 0)
        refuse(field, '"', printable(text), "\" is not a whole number from 0 up");
    return count;
}

std::string formatStored(long double value) {
    if (std::abs(value) < 0x1p64L && value == std::floor(value))
        return concat(value < 0 ? "-" : "", static_cast<std::uint64_t>(std::abs(value)));
    return formatExact(static_cast<double>(value));
}

} // namespace warplens
