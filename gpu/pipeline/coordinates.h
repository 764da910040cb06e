// Carries points and boxes between a pipeline's source and its output.
//
// Everything here counts from the picture's top left edge, as detectors do: pixel (0, 0) reaches
// from 0 to 1. The rest of Warplens has pixel centres on whole numbers, which is half a pixel less.
#pragma once

#include "gpu/pipeline/pipeline.h"

#include <cmath>
#include <map>

namespace warplens {

struct EdgeBox {
    double x0 = 0;
    double y0 = 0;
    double x1 = 0;
    double y1 = 0;

    static EdgeBox whole(Size size) {
        return {0, 0, static_cast<double>(size.width), static_cast<double>(size.height)};
    }

    [[nodiscard]] double width() const { return x1 - x0; }
    [[nodiscard]] double height() const { return y1 - y0; }
    [[nodiscard]] bool isFinite() const { return std::isfinite(width() + height()); }
    /// The smallest box that holds both.
    [[nodiscard]] EdgeBox joined(const EdgeBox& other) const {
        return {std::min(x0, other.x0), std::min(y0, other.y0), std::max(x1, other.x1),
                std::max(y1, other.y1)};
    }
    /// Whether they overlap or touch.
    [[nodiscard]] bool meets(const EdgeBox& other) const {
        return x0 <= other.x1 && other.x0 <= x1 && y0 <= other.y1 && other.y0 <= y1;
    }
    /// A box that lies outside `limits` ends up flat, on their edge.
    [[nodiscard]] EdgeBox clippedTo(const EdgeBox& limits) const {
        return {std::clamp(x0, limits.x0, limits.x1), std::clamp(y0, limits.y0, limits.y1),
                std::clamp(x1, limits.x0, limits.x1), std::clamp(y1, limits.y0, limits.y1)};
    }
    bool operator==(const EdgeBox&) const = default;
};

/// Lowers only the stages that move pixels, so that nothing but the picture's size need be known.
/// Of a YUV frame, that is the size of the decoded picture.
Program lowerGeometry(Pipeline pipeline, Size source);

/// `item` is always one of the output's. A place beyond a homography's horizon has no counterpart,
/// and gives NaN. A box gives the smallest upright box that holds what it becomes.
///
/// It keeps the parts of grids that it has read, so it belongs to one thread at a time.
class CoordinateMap {
public:
    /// The source is what `firstStep` reads. A YUV frame's is its decoded picture.
    explicit CoordinateMap(const Program& program, std::size_t firstStep = 0);

    [[nodiscard]] const Shape& source() const { return m_source; }
    [[nodiscard]] const Shape& output() const { return m_output; }
    [[nodiscard]] bool hasTiles() const;

    [[nodiscard]] Point toSource(Point point, Index item) const;
    [[nodiscard]] EdgeBox toSource(const EdgeBox& box, Index item) const;
    /// These two refuse a pipeline with a grid, which may read one place many times or never.
    [[nodiscard]] Point toOutput(Point point, Index item) const;
    [[nodiscard]] EdgeBox toOutput(const EdgeBox& box, Index item) const;

    /// The part of the source that an item shows, without any padding.
    [[nodiscard]] EdgeBox shownBy(Index item) const;

private:
    /// Scaled so that what is in sight has a depth above 0.
    struct Matrices {
        Homography toInput;
        /// Nothing if the matrix is singular.
        std::optional<Homography> toOutput;
    };
    /// One step that moves pixels.
    struct Link {
        std::variant<Matrices, SlicePlan, GridStep> way;
        Shape input;
        Shape output;
        std::size_t stage = 0;
    };

    static Matrices matricesOf(const Homography& betweenCentres);
    void requireItem(Index item) const;
    [[nodiscard]] Point back(const Link& link, Point point, Index item) const;
    [[nodiscard]] Point throughGrid(const Link& link, Point point, Index item) const;

    Shape m_source;
    Shape m_output;
    std::vector<Link> m_links;
    bool m_hasGrid = false;
    /// By stage, item, column and row.
    mutable std::map<std::array<Index, 4>, Tensor> m_gridBlocks;
};

} // namespace warplens
