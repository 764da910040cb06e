#include "app/io/palette.h"

#include "gpu/core/parallel.h"

#include <algorithm>

namespace warplens {

PaletteEntry PaletteEntry::of(std::uint8_t red, std::uint8_t green, std::uint8_t blue,
                              std::uint8_t alpha) {
    const auto wide = [](std::uint8_t level) { return static_cast<std::uint16_t>(level * 257); };
    return {{wide(red), wide(green), wide(blue)}, alpha};
}

std::array<std::uint8_t, 4> PaletteEntry::bytes() const {
    const auto upper = [&](int colour) { return static_cast<std::uint8_t>(levels[colour] >> 8); };
    return {upper(0), upper(1), upper(2), alpha};
}

void Palette::growToHold(Index index) {
    entries.resize(std::max(std::ssize(entries), index + 1));
    while (Index{1} << bits < std::ssize(entries))
        bits = bits < 8 ? std::min(2 * bits, 8) : 16;
}

Image paletteColours(const StoredArray& indices, const FileFacts& facts, const std::string& file) {
    const Palette& palette = *facts.palette;
    const TensorView from = indices.words().view();
    const Index extras = indices.shape().channels - 1;
    Shape shape = indices.shape();
    shape.channels = palette.channels + extras;
    const StoredArray colours({}, shape, file);

    std::vector<std::array<std::uint8_t, 4>> table(Index{1} << 8 * indices.type().bytes);
    for (Index i = 0; i < std::ssize(table); ++i)
        table[i] = palette.at(i).bytes();
    const Index highest = (Index{1} << palette.bits) - 1;
    withSampledType(from.type, [&]<class T>(T) {
        parallelRows(shape, [&](Index item, Index y) {
            const auto* in = reinterpret_cast<const T*>(indices.address(item, 0, y, 0));
            auto* out = reinterpret_cast<std::uint8_t*>(colours.address(item, 0, y, 0));
            for (Index x = 0; x < shape.width; ++x) {
                out = std::copy_n(table[static_cast<Index>(*in++)].begin(), palette.channels, out);
                for (Index extra = 0; extra < extras; ++extra)
                    *out++ = static_cast<std::uint8_t>(static_cast<Index>(*in++) * 255 / highest);
            }
        });
    });

    Image image = colours.toImage(file);
    image.indices = std::make_shared<const StoredArray>(indices);
    image.facts = facts;
    image.facts.bands = pictureBands(palette.channels);
    if (extras > 0)
        image.facts.bands.insert(image.facts.bands.end(), facts.bands.begin() + 1,
                                 facts.bands.end());
    return image;
}

FileFacts factsOfIndices(FileFacts facts) {
    facts.bands.erase(facts.bands.begin() + 1, facts.bands.begin() + facts.palette->channels);
    facts.bands.front() = Band::Grey;
    return facts;
}

std::optional<Index> indexForColour(const Image& image, const PaletteEntry& colour) {
    const Palette& palette = *image.facts.palette;
    const Index count = std::ssize(palette.entries);
    const auto matches = [&](Index index) { return palette.at(index).bytes() == colour.bytes(); };
    if (const double nodata = image.facts.nodata.value_or(-1);
        nodata >= 0 && nodata < static_cast<double>(count) && matches(static_cast<Index>(nodata)))
        return static_cast<Index>(nodata);
    for (Index index = 0; index < count; ++index) {
        if (matches(index))
            return index;
    }

    const TensorView indices = image.indices->words().view();
    std::vector<bool> used(Index{1} << 8 * image.indices->type().bytes);
    withSampledType(indices.type, [&]<class T>(T) {
        for (Index i = 0; i < indices.shape.values(); i += indices.shape.channels)
            used[static_cast<Index>(indices.values<T>()[i])] = true;
    });
    // From the top, because segmentation masks mark what to ignore with 255.
    for (Index index = std::ssize(used) - 1; index >= 0; --index) {
        if (!used[index])
            return index;
    }
    return std::nullopt;
}

} // namespace warplens
