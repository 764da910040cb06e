#pragma once

#include "app/io/stored_array.h"
#include "gpu/core/parallel.h"

#include <limits>

namespace warplens {

constexpr const char* kInksNote = "CMYK as RGB, with no colour profile";

/// The plain conversion, as Pillow and OpenCV make it. `inks` is interleaved uint8 or uint16, and
/// channels after the fourth are kept. If `inverted`, the highest value means no ink.
inline StoredArray inksToRgb(const StoredArray& inks, bool inverted, const std::string& file) {
    Shape shape = inks.shape();
    --shape.channels;
    StoredArray rgb(inks.type(), shape, file);
    const auto convert = [&]<class T>(T) {
        constexpr std::uint32_t kFull = std::numeric_limits<T>::max();
        const auto light = [=](T ink) { return inverted ? ink : kFull - ink; };
        parallelRows(shape, [&](Index item, Index y) {
            const auto* in = reinterpret_cast<const T*>(inks.address(item, 0, y, 0));
            auto* out = reinterpret_cast<T*>(rgb.address(item, 0, y, 0));
            for (Index x = 0; x < shape.width; ++x, in += shape.channels + 1) {
                for (Index c = 0; c < shape.channels; ++c)
                    *out++ = c < 3
                                 ? static_cast<T>((light(in[c]) * light(in[3]) + kFull / 2) / kFull)
                                 : in[c + 1];
            }
        });
    };
    if (inks.type().bytes == 1)
        convert(std::uint8_t{});
    else
        convert(std::uint16_t{});
    return rgb;
}

} // namespace warplens
