// Why one output pixel has its value.
#pragma once

#include "app/engine/comparison.h"
#include "app/render/picture.h"

namespace warplens {

struct PixelProbe {
    /// In source pixels.
    static constexpr Index kSurroundSide = 8;

    Pixel pixel;
    /// The side whose sampling is explained: the first that is neither a file nor, if it can be
    /// helped, a resize.
    int side = 0;
    Size sourceSize;
    reference::Footprint footprint;
    Point normalized;
    bool alignCorners = false; ///< the convention of `normalized`
    /// The source around the taps, with its padding drawn in. Empty if nothing is sampled, and for
    /// a resize.
    Picture surround{Window{}};
    /// Each side's value in every channel, computed at step 1.
    std::array<std::vector<double>, 2> values;
    std::array<std::string, 2> labels;
    /// What files hold where float32 has rounded it: a side's values, and the source's at each tap,
    /// row by row. Each is empty where nothing was rounded.
    std::array<std::vector<long double>, 2> originals;
    std::vector<std::vector<long double>> tapOriginals;
    ErrorCell difference;
    double bound = 0; ///< in the channel that differs most
};

PixelProbe probePixel(const Comparison& comparison, Backends& backends, Pixel pixel, Index item,
                      const Display& display);

/// Both sides along one row or one column of the output.
struct LineProfile {
    Window line;
    bool vertical = false;
    Index channel = 0;
    std::array<std::vector<double>, 2> values;
    std::array<std::string, 2> labels;
};

LineProfile profileLine(const Comparison& comparison, Backends& backends, const Window& line,
                        Index item, Index channel);

} // namespace warplens
