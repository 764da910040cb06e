#pragma once

#include "app/io/image.h"

#include <cmath>
#include <span>

namespace warplens {

/// Values in the type that a file holds them in, packed, in this machine's byte order.
class StoredArray {
public:
    /// Uninitialised. Refuses what the memory cannot hold, naming `file`.
    StoredArray(StoredType type, Layout layout, const Shape& shape, const std::string& file);
    /// For an image file: HW, HWC or NHWC.
    StoredArray(StoredType type, const Shape& shape, const std::string& file);

    [[nodiscard]] StoredType type() const { return m_type; }
    [[nodiscard]] Layout layout() const { return m_layout; }
    [[nodiscard]] const Shape& shape() const { return m_shape; }

    /// Copies share them.
    [[nodiscard]] std::span<std::byte> bytes() const;
    [[nodiscard]] std::byte* address(Index item, Index channel, Index y, Index x) const;
    /// Exact for every type, 64-bit integers too.
    [[nodiscard]] long double at(Index item, Index channel, Index y, Index x) const;

    void swapByteOrder() const;
    /// A copy that takes value (n, c, y, x) from `first + strides` of this one, in values. A stride
    /// may be negative.
    [[nodiscard]] StoredArray rearranged(const Shape& shape, Index first, const Strides& strides,
                                         const std::string& file) const;

    /// A copy of a part of every item.
    [[nodiscard]] StoredArray cropped(const Box& box) const;

    /// These very bytes as uint16 words, or as uint8 for a type of one byte, which every backend
    /// can move without changing a bit. A pixel's words are its channels. In a planar layout the
    /// planes lie apart, so each is an item of its own.
    [[nodiscard]] Tensor words() const;

    /// Keeps these values beside the pixels if any had to be rounded.
    [[nodiscard]] Image toImage(const std::string& file) const;

private:
    StoredType m_type;
    Layout m_layout;
    Shape m_shape;
    std::shared_ptr<void> m_owner;
};

/// The file's own values: the original if there is one, or else a copy of the pixels in the stored
/// type.
StoredArray storedValuesOf(const Image& image);

/// The file's own value, where the pixel was rounded.
inline long double storedValueAt(const Image& image, Index item, Index channel, Index y, Index x) {
    return image.original ? image.original->at(item, channel, y, x)
                          : valueAt(image.pixels.view(), item, channel, y, x);
}

/// Of the finite values as stored.
struct StoredRange {
    long double lowest = HUGE_VALL;
    long double highest = -HUGE_VALL;
    Index notFinite = 0;

    [[nodiscard]] bool isEmpty() const { return lowest > highest; }
};
StoredRange storedRange(const Image& image, std::optional<double> leftOut = {});

} // namespace warplens
