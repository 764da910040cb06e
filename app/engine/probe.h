// Why one output pixel has its value.
#pragma once

#include "app/engine/comparison.h"
#include "app/render/picture.h"
#include "gpu/reference/footprint.h"

namespace warplens {

/// A pixel on its way through one stage.
struct ProbeHop {
    std::string stage;
    /// What the stage gave there, by the reference.
    Pixel pixel;
    std::vector<double> values;
    /// Where in its input that came from; nothing if it is the stage's fill.
    std::optional<Point> from;
};

struct PixelProbe {
    /// In source pixels.
    static constexpr Index kSurroundSide = 8;

    Pixel pixel;
    /// The side whose stages are followed: the first that is no file.
    int side = 0;
    /// From the last stage back. Each goes on from the pixel that is nearest to where the one
    /// before it read.
    std::vector<ProbeHop> hops;
    /// Where the way passes through the picture in the source pane.
    std::optional<Point> inShownInput;

    /// The rest is of the last step on that way that blends, or else of the first that moves
    /// pixels.
    bool hasTaps = false;
    std::string sampler;
    bool tapsAreInShownInput = false;
    Size sourceSize;
    reference::Footprint footprint;
    /// Of a resize whose taps are too many to list; the footprint then has only the nearest.
    std::optional<Box> widestReach;
    /// For a warp or a grid, in the convention of `alignCorners`.
    std::optional<Point> normalized;
    bool alignCorners = false;
    /// That step's input around the taps, with its padding drawn in. Empty if nothing is sampled.
    Picture surround{Region{}};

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

/// The same brightness for what a job's stages make of the values.
inline Display displayAfter(const Job& job, const Display& display) {
    return {display.channel, job.rangeAfter(display.range), display.style};
}

/// Where an output pixel comes from in what `shownInput` gives; nothing if it is a fill.
std::optional<Point> traceToInput(const Job& job, const Job& shownInput, Pixel pixel, Index item);

PixelProbe probePixel(const Comparison& comparison, const Job& shownInput, Backends& backends,
                      Pixel pixel, Index item, const Display& display);

/// Both sides along one row or one column of the output.
struct LineProfile {
    Region line;
    bool vertical = false;
    Index channel = 0;
    std::array<std::vector<double>, 2> values;
    std::array<std::string, 2> labels;
};

LineProfile profileLine(const Comparison& comparison, Backends& backends, const Region& line,
                        Index item, Index channel);

} // namespace warplens
