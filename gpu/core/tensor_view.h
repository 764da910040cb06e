#pragma once

#include "gpu/core/geometry.h"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace warplens {

/// The last three are only loaded and stored. In between, their values are held in float32.
enum class PixelType { U8, U16, F32, I8, F16, BF16 };

struct PixelTraits {
    Index bytes;
    bool isInteger;
    /// Whether warps, grids and resizes take it as it is.
    bool isSampled;
};

constexpr PixelTraits traitsOf(PixelType type) {
    switch (type) {
    case PixelType::U8: return {1, true, true};
    case PixelType::U16: return {2, true, true};
    case PixelType::F32: return {4, false, true};
    case PixelType::I8: return {1, true, false};
    case PixelType::F16:
    case PixelType::BF16: break;
    }
    return {2, false, false};
}

constexpr Index bytesPerValue(PixelType type) {
    return traitsOf(type).bytes;
}

constexpr bool isInteger(PixelType type) {
    return traitsOf(type).isInteger;
}

constexpr PixelType kSampledTypes[] = {PixelType::U8, PixelType::U16, PixelType::F32};

/// Calls `visit` with a zero of the C++ type that holds `type`, which is one of kSampledTypes.
template <class Visitor>
decltype(auto) withSampledType(PixelType type, Visitor&& visit) {
    if (type == PixelType::U8)
        return visit(std::uint8_t{});
    if (type == PixelType::U16)
        return visit(std::uint16_t{});
    return visit(float{});
}

struct Shape {
    Index batch = 0;
    Index channels = 0;
    Index height = 0;
    Index width = 0;

    [[nodiscard]] constexpr Size size() const { return {width, height}; }
    [[nodiscard]] constexpr Index values() const { return batch * channels * height * width; }
    [[nodiscard]] constexpr Shape withSize(Size size) const {
        return {batch, channels, size.height, size.width};
    }
    bool operator==(const Shape&) const = default;
};

/// Writes "1x3x480x640".
std::ostream& operator<<(std::ostream& stream, const Shape& shape);

enum class Packing { Planar, Interleaved };

/// Counted in values, not bytes, and never negative.
struct Strides {
    Index batch = 0;
    Index channel = 0;
    Index row = 0;
    Index column = 0;

    static constexpr Strides packed(const Shape& shape, Packing packing) {
        const Index item = shape.channels * shape.height * shape.width;
        if (packing == Packing::Planar)
            return {item, shape.height * shape.width, shape.width, 1};
        return {item, 1, shape.width * shape.channels, shape.channels};
    }
    bool operator==(const Strides&) const = default;
};

/// Pixels that someone else owns, in host or in device memory.
template <class Byte>
struct BasicTensorView {
    Byte* data = nullptr;
    PixelType type = PixelType::U8;
    Shape shape;
    Strides strides;

    static constexpr BasicTensorView packed(Byte* data, PixelType type, const Shape& shape,
                                            Packing packing) {
        return {data, type, shape, Strides::packed(shape, packing)};
    }

    /// Adds const, as a pointer would.
    template <std::same_as<const Byte> Constant>
    constexpr operator BasicTensorView<Constant>() const {
        return {data, type, shape, strides};
    }

    [[nodiscard]] constexpr Size size() const { return shape.size(); }

    [[nodiscard]] constexpr Packing packing() const {
        return strides.channel < strides.column ? Packing::Interleaved : Packing::Planar;
    }

    [[nodiscard]] constexpr Index offset(Index item, Index channel, Index y, Index x) const {
        return item * strides.batch + channel * strides.channel + y * strides.row +
               x * strides.column;
    }

    template <class T>
    [[nodiscard]] constexpr auto* values() const {
        using Value = std::conditional_t<std::is_const_v<Byte>, const T, T>;
        using Void = std::conditional_t<std::is_const_v<Byte>, const void, void>;
        return static_cast<Value*>(static_cast<Void*>(data));
    }

    [[nodiscard]] constexpr Byte* address(Index item, Index channel, Index y, Index x) const {
        return data + offset(item, channel, y, x) * bytesPerValue(type);
    }

    /// From the first value to just past the last.
    [[nodiscard]] constexpr Index spanBytes() const {
        return (offset(shape.batch - 1, shape.channels - 1, shape.height - 1, shape.width - 1) +
                1) *
               bytesPerValue(type);
    }

    /// True when each row is one run of bytes that holds all channels.
    [[nodiscard]] constexpr bool hasInterleavedRows() const {
        return strides.column == shape.channels && (strides.channel == 1 || shape.channels == 1);
    }

    [[nodiscard]] constexpr BasicTensorView items(Index first, Index count) const {
        return {address(first, 0, 0, 0),
                type,
                {count, shape.channels, shape.height, shape.width},
                strides};
    }

    [[nodiscard]] constexpr BasicTensorView channels(Index first, Index count) const {
        return {address(0, first, 0, 0),
                type,
                {shape.batch, count, shape.height, shape.width},
                strides};
    }

    [[nodiscard]] constexpr BasicTensorView crop(const Region& region) const {
        return {address(0, 0, region.y, region.x),
                type,
                shape.withSize(region.size()),
                {strides.batch, strides.channel, strides.row * region.step,
                 strides.column * region.step}};
    }
};

using TensorView = BasicTensorView<const std::byte>;
using MutableTensorView = BasicTensorView<std::byte>;

} // namespace warplens
