// Values into pictures that a page can hold.
#pragma once

#include "app/render/picture.h"
#include "app/report/html.h"

namespace warplens::report {

/// The samples to draw a whole picture from.
Region overviewOf(Size size);

/// Colour if `values` has the channels for it, and otherwise `channel` alone. `usual` is kept as
/// the range, unless these values would be nearly all black or all white in it.
Display displayFor(const Tensor& values, Index channel, ValueRange usual);
/// Such as "Channel 3, with 0 as black and 1 as white."
std::string describeDisplay(const Display& display);

/// Where the ring goes, as shares of the picture's width and height.
using RingPlace = std::optional<Point>;

/// A picture of values, which may be shrunk and compressed.
Html overviewImage(const Picture& picture, std::string_view name, const RingPlace& ring);
/// One in which every pixel keeps its colour.
Html exactImage(const Picture& picture, std::string_view name, const RingPlace& ring);

Html figure(const Html& caption, const Html& image, const Html& below);

/// "#rrggbb"
std::string cssColour(Colour colour);

} // namespace warplens::report
