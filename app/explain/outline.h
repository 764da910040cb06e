// What a pipeline comes to, whichever stages say it, so that two can be compared part by part.
#pragma once

#include "app/document/job.h"
#include "app/explain/placement.h"

namespace warplens::explain {

/// Two filters with the same shape differ only in their arithmetic.
struct FilterShape {
    Filter family = Filter::Bilinear;
    /// Its weights at a few distances, in thousandths.
    std::vector<long> profile{};
    /// Such as "bicubic (opencv-cubic)".
    std::string name{};
    bool operator==(const FilterShape& other) const {
        return family == other.family && profile == other.profile;
    }
};

/// A channel of the output is gain × (the picture's channels, weighed) + bias.
struct ChannelLine {
    std::vector<double> weights;
    double gain = 1;
    double bias = 0;
};

struct Outline {
    explicit Outline(const Job& job);

    [[nodiscard]] bool picksNearest() const {
        return !filters.empty() && filters.back().family == Filter::Nearest;
    }

    std::optional<stage::Yuv> yuv;
    /// The first step that reads the picture: the source once it is decoded, or a tile.
    std::size_t firstStep = 0;
    Size picture;
    /// Output → picture. Nothing if a grid is sampled.
    std::optional<Homography> mapping;
    /// The same if its resizes were anchored as each Anchoring says.
    std::array<Homography, 3> anchored{};
    /// The same if a letterbox did not round its size.
    Homography unrounded{};
    std::optional<GridOptions> grid;
    /// Of each step that blends, in order.
    std::vector<FilterShape> filters;
    /// For each channel of the output, in its units. Empty if no step has a fill.
    std::vector<double> fill;
    /// How the picture ends, in words.
    std::string edge;
    /// A warp's border padding and a resize's edge are the same, in other words.
    bool repeatsEdge = false;
    std::vector<ChannelLine> channels;
    bool truncates = false;
};

/// The job's warp, if that alone puts its samples where they are; otherwise null.
const stage::Warp* loneWarpOf(const Job& job, const Outline& outline);

/// Whether their samples lie apart in `part` of the output. That a library's nearest takes the
/// floor belongs to its filter, where the other one blends.
bool liesElsewhere(const Outline& found, const Outline& meant, const Box& part);

} // namespace warplens::explain
