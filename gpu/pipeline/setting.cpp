#include "gpu/pipeline/setting.h"

#include "gpu/core/number_text.h"
#include "gpu/core/validate.h"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr std::string_view kSourceSize = "source";

} // namespace

std::vector<double> parseNumberList(std::string_view text, const std::string& field) {
    std::string list(text);
    std::replace_if(
        list.begin(), list.end(),
        [](char c) { return std::string_view("[]()\r\n").find(c) != std::string_view::npos; }, ' ');
    refuseEmptyCells(list, field);
    return parseNumbers(list, field);
}

std::vector<Index> parseWholeList(std::string_view text, const std::string& field) {
    std::vector<Index> wholes;
    for (const double number : parseNumberList(text, field)) {
        if (number != std::floor(number) || std::abs(number) > kMaxSide)
            refuse(field, '"', formatExact(number), "\" is not a whole number within ", kMaxSide);
        wholes.push_back(static_cast<Index>(number));
    }
    return wholes;
}

std::string plainWord(std::string_view text) {
    std::string word = lowerCase(text);
    std::replace(word.begin(), word.end(), '_', '-');
    return word;
}

std::string textOf(bool value) {
    return value ? "true" : "false";
}

std::string textOf(double value) {
    return formatExact(value);
}

std::string textOf(Index value) {
    return std::to_string(value);
}

std::string textOf(Size value) {
    return concat(value);
}

std::string textOf(Pixel value) {
    return concat(value.x, ',', value.y);
}

std::string textOf(const Box& value) {
    return formatBox(value);
}

std::string textOf(const TargetSize& value) {
    return value.size ? textOf(*value.size) : std::string(kSourceSize);
}

std::string textOf(const std::vector<double>& values) {
    return formatList(values);
}

void readInto(bool& value, std::string_view text, const std::string& field) {
    const std::string word = plainWord(text);
    value = word == "true" || word == "1";
    if (!value && word != "false" && word != "0")
        refuseChoice(text, choicesFor(value), field);
}

void readInto(double& value, std::string_view text, const std::string& field) {
    value = parseNumber(text, field);
    if (!std::isfinite(value))
        refuse(field, "it must be a finite number");
}

void readInto(Index& value, std::string_view text, const std::string& field) {
    value = parseCount(text, field);
    if (value < 1 || value > kMaxSide)
        refuse(field, "it must be from 1 to ", kMaxSide, ", not ", value);
}

void readInto(Size& value, std::string_view text, const std::string& field) {
    value = parseSize(text, field);
}

void readInto(Pixel& value, std::string_view text, const std::string& field) {
    const std::vector<Index> numbers = parseWholeList(text, field);
    if (numbers.size() != 2)
        refuse(field, '"', printable(text), "\" is not two whole numbers: x,y");
    value = {numbers[0], numbers[1]};
}

void readInto(Box& value, std::string_view text, const std::string& field) {
    const std::vector<Index> edges = parseWholeList(text, field);
    if (edges.size() != 4)
        refuse(field, '"', printable(text), "\" is not four whole numbers: x0,y0,x1,y1");
    value = {edges[0], edges[1], edges[2], edges[3]};
}

void readInto(TargetSize& value, std::string_view text, const std::string& field) {
    readInto(value.size, plainWord(text) == kSourceSize ? "" : text, field);
}

void readInto(std::vector<double>& values, std::string_view text, const std::string& field) {
    values = parseNumberList(text, field);
}

Setting fillSetting(Fill& fill) {
    return setting("fill", fill,
                   "What lies beyond the picture: one value, or one for each channel");
}

Setting roundingSetting(Rounding& rounding) {
    return setting("rounding", rounding,
                   "What becomes of a value that is blended from integers: it is rounded, "
                   "truncated as by a cast, or left in float32");
}

} // namespace warplens
