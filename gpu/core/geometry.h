#pragma once

#include <cstdint>
#include <iosfwd>

namespace warplens {

using Index = std::int64_t;

constexpr Index ceilDiv(Index value, Index divisor) {
    return (value + divisor - 1) / divisor;
}

/// Pixel centres lie on integers.
struct Point {
    double x = 0;
    double y = 0;
    bool operator==(const Point&) const = default;
};

struct Pixel {
    Index x = 0;
    Index y = 0;
    bool operator==(const Pixel&) const = default;
};

struct Size {
    Index width = 0;
    Index height = 0;

    [[nodiscard]] constexpr bool contains(Pixel pixel) const {
        return pixel.x >= 0 && pixel.y >= 0 && pixel.x < width && pixel.y < height;
    }
    [[nodiscard]] constexpr Index area() const { return width * height; }
    bool operator==(const Size&) const = default;
};

/// x1 and y1 are exclusive.
struct Box {
    Index x0 = 0;
    Index y0 = 0;
    Index x1 = 0;
    Index y1 = 0;

    static constexpr Box whole(Size size) { return {0, 0, size.width, size.height}; }

    [[nodiscard]] constexpr Size size() const { return {x1 - x0, y1 - y0}; }
    [[nodiscard]] constexpr bool empty() const { return x1 <= x0 || y1 <= y0; }
    [[nodiscard]] constexpr bool contains(Pixel pixel) const {
        return pixel.x >= x0 && pixel.y >= y0 && pixel.x < x1 && pixel.y < y1;
    }
    bool operator==(const Box&) const = default;
};

/// `width` × `height` samples of a larger image: sample (i, j) is pixel (x + i·step, y + j·step).
struct Region {
    Index x = 0;
    Index y = 0;
    Index width = 0;
    Index height = 0;
    Index step = 1;

    static constexpr Region whole(Size size) { return {0, 0, size.width, size.height, 1}; }
    static constexpr Region of(const Box& box) {
        return {box.x0, box.y0, box.x1 - box.x0, box.y1 - box.y0, 1};
    }

    [[nodiscard]] constexpr Size size() const { return {width, height}; }
    [[nodiscard]] constexpr bool empty() const { return width <= 0 || height <= 0; }
    [[nodiscard]] constexpr Index pixelX(Index column) const { return x + column * step; }
    [[nodiscard]] constexpr Index pixelY(Index row) const { return y + row * step; }
    bool operator==(const Region&) const = default;
};

/// Writes "640x480", as the command line reads it.
std::ostream& operator<<(std::ostream& stream, Size size);

} // namespace warplens
