#include "app/io/nodata.h"

#include "app/io/palette.h"
#include "app/io/stored_values.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace warplens {
namespace {

template <class Whole>
std::optional<long double> wholeNumberIn(std::string_view text) {
    Whole number = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    return error == std::errc() && stop == end ? std::optional<long double>(number) : std::nullopt;
}

long double asStoredIn(StoredType type, long double value) {
    std::array<std::byte, 8> stored{};
    encodeExactly(type, value, stored.data());
    return decodeExactly(type, stored.data());
}

Index paddingIndex(const FileFacts& facts) {
    const std::vector<PaletteEntry>& entries = facts.palette->entries;
    if (const double nodata = facts.nodata.value_or(-1);
        nodata >= 0 && nodata < static_cast<double>(entries.size()))
        return static_cast<Index>(nodata);
    const auto clear = std::find_if(entries.begin(), entries.end(),
                                    [](const PaletteEntry& entry) { return entry.alpha == 0; });
    return clear == entries.end() ? 0 : clear - entries.begin();
}

} // namespace

void setNodata(FileFacts& facts, std::string_view text, StoredType type) {
    facts.nodata = toNumber(trimmed(text));
    if (!facts.nodata)
        return;
    facts.nodataText = trimmed(text);
    // A float's value is often printed with too few digits to be equal to it.
    if (type.isFloat())
        facts.nodata = static_cast<double>(asStoredIn(type, *facts.nodata));
}

std::optional<long double> exactNodata(const FileFacts& facts) {
    if (const auto whole = facts.nodataText.starts_with('-')
                               ? wholeNumberIn<std::int64_t>(facts.nodataText)
                               : wholeNumberIn<std::uint64_t>(facts.nodataText))
        return whole;
    return facts.nodata;
}

std::optional<double> nodataAsFill(const Image& image) {
    const std::optional<long double> nodata = exactNodata(image.facts);
    if (!nodata || image.indices ||
        (!image.storedType.isFloat() && asStoredIn(image.storedType, *nodata) != *nodata))
        return std::nullopt;
    constexpr double kLargest = std::numeric_limits<float>::max();
    return std::clamp(static_cast<double>(*nodata), -kLargest, kLargest);
}

Fill usualTileFill(const Image& image) {
    const FileFacts& facts = image.facts;
    if (image.indices) {
        const std::array colour = facts.palette->at(paddingIndex(facts)).bytes();
        Fill fill(colour.begin(), colour.begin() + facts.palette->channels);
        fill.resize(image.pixels.shape().channels);
        return std::count(fill.begin(), fill.end(), fill[0]) == std::ssize(fill) ? Fill{fill[0]}
                                                                                 : fill;
    }
    if (facts.palette)
        return {static_cast<double>(paddingIndex(facts))};
    if (const std::optional<double> nodata = nodataAsFill(image))
        return {*nodata};
    const bool fewBits = image.storedType.kind == 'b' || (facts.bits > 0 && facts.bits < 8);
    return {fewBits ? 0 : kDefaultSliceFill};
}

} // namespace warplens
