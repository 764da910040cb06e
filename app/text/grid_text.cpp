#include "app/text/grid_text.h"

#include "app/text/format.h"
#include "gpu/core/error.h"
#include "gpu/core/number_text.h"

#include <algorithm>

namespace warplens {
namespace {

/// Mostly words. A row that starts with a missing value is none, and is refused as numbers.
bool isTitle(std::string_view line) {
    const auto words = splitAny(line, " \t,;");
    const auto numbers = std::count_if(words.begin(), words.end(), [](std::string_view word) {
        return toNumber(word) || word == "NA" || word.ends_with("N/A");
    });
    return words.front() == "#" || (2 * numbers < std::ssize(words) && !toNumber(words.front()));
}

/// As pandas heads a table. It could also be points in pixels.
bool countsColumns(std::string_view line) {
    const auto words = splitAny(line, " \t,;");
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] != fmt::to_string(i))
            return false;
    }
    return true;
}

std::vector<double> numbersOfLine(std::string line, const std::string& place) {
    std::replace(line.begin(), line.end(), '\t', ';');
    // So that an empty first cell counts too.
    refuseEmptyCells((line.find(';') == std::string::npos ? ',' : ';') + line, place);
    const auto groups = splitAny(line, " ");
    const bool hasOneComma = std::all_of(groups.begin(), groups.end(), [](std::string_view group) {
        return std::count(group.begin(), group.end(), ',') == 1 && !group.ends_with(',');
    });
    if (groups.size() > 1 && hasOneComma && line.find_first_of(".;") == std::string::npos)
        refuse(place, '"', printable(groups.front()),
               "\" could be one number or two; use decimal points, or semicolons between numbers");
    return parseNumbers(line, place);
}

} // namespace

GridText parseGridText(std::string_view text, const std::string& name) {
    std::string plain = plainText(text);
    if (plain.find("[[[") != std::string::npos)
        refuse(name,
               "it is a printed array, which may be rounded or shortened; save it with numpy.save");
    refuseBracketedNumbers(plain, name);
    const char lineEnd = plain.find('\n') == std::string::npos ? '\r' : '\n';
    std::replace_if(
        plain.begin(), plain.end(),
        [=](char c) {
            return c != lineEnd && std::string_view("\r()[]\"").find(c) != std::string_view::npos;
        },
        ' ');
    GridText grid;
    Index number = 0;
    for (std::size_t at = 0, end = 0; at < plain.size(); at = end + 1) {
        end = std::min(plain.find(lineEnd, at), plain.size());
        const std::string line = plain.substr(at, end - at);
        ++number;
        if (splitAny(line, " \t,;").empty() || (grid.points.empty() && isTitle(line)))
            continue;
        const std::string place = fmt::format("{}, line {}", name, number);
        if (grid.points.empty() && countsColumns(line))
            refuse(
                place,
                "it could be column numbers or points; leave it out, or write 0.0 for the first 0");
        const std::vector<double> row = numbersOfLine(line, place);
        if (grid.points.empty())
            grid.size.width = std::ssize(row) / 2;
        if (std::ssize(row) != 2 * grid.size.width)
            refuse(place, "it has ", countOf(std::ssize(row), "number"),
                   ", and every line needs x and y for the same number of points");
        for (const double value : row)
            grid.points.push_back(static_cast<float>(value));
        ++grid.size.height;
    }
    if (grid.points.empty())
        refuse(name, "it is neither an array nor a table of numbers");
    return grid;
}

} // namespace warplens
