#pragma once

#include "gpu/core/geometry.h"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace warplens {

enum class PixelType { U8, U16, F32 };

constexpr Index bytesPerValue(PixelType type) {
    return type == PixelType::U8 ? 1 : type == PixelType::U16 ? 2 : 4;
}

/// Calls `visit` with a zero of the C++ type that holds `type`.
template <class Visitor>
decltype(auto) withPixelType(PixelType type, Visitor&& visit) {
    switch (type) {
    case PixelType::U8: return visit(std::uint8_t{});
    case PixelType::U16: return visit(std::uint16_t{});
    case PixelType::F32: break;
    }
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

    [[nodiscard]] constexpr BasicTensorView crop(const Window& window) const {
        return {address(0, 0, window.y, window.x),
                type,
                shape.withSize(window.size()),
                {strides.batch, strides.channel, strides.row * window.step,
                 strides.column * window.step}};
    }
};

using TensorView = BasicTensorView<const std::byte>;
using MutableTensorView = BasicTensorView<std::byte>;

} // namespace warplens
