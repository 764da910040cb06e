// How values that an 8-bit format cannot hold are made to fit it, when the user asks for that.
#pragma once

#include "app/io/image.h"

namespace warplens {

enum class Scaling { Range, Unit, Signed, Clip };

template <>
struct Names<Scaling> {
    static constexpr auto all = std::to_array<Named<Scaling>>({{Scaling::Range, "range"},
                                                               {Scaling::Unit, "unit"},
                                                               {Scaling::Signed, "signed"},
                                                               {Scaling::Clip, "clip"}});
};

/// The values that become 0 and 255: the image's own lowest and highest, nodata aside; 0 and 1; −1
/// and 1; or 0 and 255.
ValueRange scaledRange(const Image& image, Scaling scaling);

/// Rounds half up and saturates; NaN becomes 0.
Image scaledToBytes(const Image& image, Scaling scaling);

} // namespace warplens
