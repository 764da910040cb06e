#pragma once

#include "app/io/stored_array.h"

#include <array>

namespace warplens {

struct PaletteEntry {
    /// Red, green and blue in 16 bits, as TIFF has them.
    std::array<std::uint16_t, 3> levels{};
    std::uint8_t alpha = 255;

    static PaletteEntry of(std::uint8_t red, std::uint8_t green, std::uint8_t blue,
                           std::uint8_t alpha = 255);
    /// Red, green, blue and alpha. As other readers do, this takes the upper 8 bits of a level.
    [[nodiscard]] std::array<std::uint8_t, 4> bytes() const;
    bool operator==(const PaletteEntry&) const = default;
};

struct Palette {
    std::vector<PaletteEntry> entries{};
    int bits = 8;       ///< of an index
    Index channels = 3; ///< of its colours: 1 if they are read as grey, and 4 with transparency

    /// Black past the last entry.
    [[nodiscard]] PaletteEntry at(Index index) const {
        return index < std::ssize(entries) ? entries[index] : PaletteEntry{};
    }
    /// Adds black entries, and bits, until it has this index.
    void growToHold(Index index);
    bool operator==(const Palette&) const = default;
};

/// The colours as an image that keeps the indices behind them. `facts` describes the indices, whose
/// channels after the first, such as alpha, follow the colours.
Image paletteColours(const StoredArray& indices, const FileFacts& facts, const std::string& file);

/// The other way round: from the facts of such an image, those of its indices.
FileFacts factsOfIndices(FileFacts facts);

/// The index for a fill colour in an image that has `indices`: an entry of that colour, or else one
/// that no pixel uses, so that the fill never passes for some class. Nothing if all are in use.
std::optional<Index> indexForColour(const Image& image, const PaletteEntry& colour);

} // namespace warplens
