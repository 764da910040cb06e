#pragma once

#include "app/io/image.h"

#include <cstdint>

namespace warplens {

/// 0xAARRGGBB, as QImage holds it.
using Colour = std::uint32_t;

constexpr Colour rgb(unsigned red, unsigned green, unsigned blue) {
    return 0xFF000000 | red << 16 | green << 8 | blue;
}

constexpr Colour kNanColour = rgb(255, 0, 255);
constexpr Colour kPositiveInfinityColour = rgb(255, 230, 0);
constexpr Colour kNegativeInfinityColour = rgb(0, 200, 255);

struct Montage;

/// A region of an image, ready to paint.
struct Picture {
    Region region;
    std::vector<Colour> colours;
    Tensor values{}; ///< the numbers behind the colours, if there are any
    bool opaque = true;
    /// If it is set, this is shown in place of the colours.
    std::shared_ptr<const Montage> montage{};

    explicit Picture(const Region& covered)
        : region(covered), colours(covered.width * covered.height) {}

    /// The sample that shows this very pixel, if the region has one.
    [[nodiscard]] std::optional<Pixel> sampleOf(Pixel pixel) const;
};

/// How a picture's channels are shown together. One that does not suit them gives `Colour`.
enum class ChannelStyle {
    Colour, ///< the first three are red, green and blue
    Flow,   ///< two channels are a vector: its direction is the hue, and its length the saturation
    Montage ///< each has a cell of its own
};

/// A montage for more channels than colour can show, and flow for a flow file.
ChannelStyle usualStyle(const Image& image, Index channels);

/// How values become colours.
struct Display {
    std::optional<Index> channel{}; ///< by default all, in `style`
    ValueRange range{0, 255};
    ChannelStyle style = ChannelStyle::Colour;
    bool operator==(const Display&) const = default;
};

/// From black to white, so it runs downward where 0 is white. The type's whole range; for floats, 0
/// to 1 unless the values other than nodata lie outside that.
ValueRange defaultRange(const Image& image);
/// The same way round, from the lowest to the highest value other than nodata.
ValueRange normalisedRange(const Image& image);

/// `values` is one batch item, holding `region`.
Picture render(const Tensor& values, const Region& region, const Display& display);

/// One value as grey, or in the colour of what is not finite.
Colour greyOf(double value, const ValueRange& range);

/// 8-bit RGB, for writing to a file.
Image toImage(const Picture& picture);

} // namespace warplens
