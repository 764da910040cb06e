#pragma once

#include "app/document/input_file.h"
#include "app/points/camera.h"

#include <map>
#include <span>

namespace warplens {

enum class GridBase {
    Identity,
    Affine,
    Lens,
    Swirl,
    Ripple,
    Perspective,
    Polar,
    Formula,
    File,
    Undistort
};

template <>
struct Names<GridBase> {
    static constexpr auto all =
        std::to_array<Named<GridBase>>({{GridBase::Identity, "identity"},
                                        {GridBase::Affine, "affine"},
                                        {GridBase::Lens, "lens"},
                                        {GridBase::Swirl, "swirl"},
                                        {GridBase::Ripple, "ripple"},
                                        {GridBase::Perspective, "perspective"},
                                        {GridBase::Polar, "polar"},
                                        {GridBase::Formula, "formula"},
                                        {GridBase::File, "file"},
                                        {GridBase::Undistort, "undistort"}});
};

/// One adjustable number of a preset. The range is the slider's; typed values may lie beyond it.
struct PresetParameter {
    GridBase base;
    std::string_view key;
    std::string_view label;
    std::string_view help;
    double lowest;
    double highest;
    double initial;
};

/// Of all presets, each one's in order.
std::span<const PresetParameter> presetParameters();

/// Control points along each side of the output.
constexpr int kMeshSide = 5;

/// A grid as a base plus edits, which takes a few bytes whatever its size.
struct GridRecipe {
    GridBase base = GridBase::Identity;
    /// The source's by default. A file has its own.
    std::optional<Size> size{};
    /// The align_corners that the grid is made for; by default the one that it is sampled with.
    std::optional<bool> alignCorners{};

    Affine theta{};
    /// The preset parameters that have been set, by key.
    std::map<std::string, double, std::less<>> parameters{};
    std::string formulaX = "x + 0.1 * sin(pi * y)";
    std::string formulaY = "y";
    InputFile file{};
    GridUnits units = GridUnits::Normalized;

    /// How far each control point was dragged, row by row, in normalised units.
    std::array<Point, std::size_t{kMeshSide} * kMeshSide> meshOffsets{};
    /// Typed values, which replace the computed ones, by output (row, column).
    std::map<std::pair<Index, Index>, Point> typedPoints{};

    /// What an undistortion is made from.
    Camera camera{};

    [[nodiscard]] double parameter(const PresetParameter& which) const;
    [[nodiscard]] bool hasMeshEdits() const { return meshOffsets != decltype(meshOffsets){}; }
    [[nodiscard]] bool hasEdits() const { return hasMeshEdits() || !typedPoints.empty(); }
    bool operator==(const GridRecipe&) const = default;
};

/// A .flo file says what its units are; other grids do not.
inline GridUnits usualUnitsOf(const Image& grid, GridUnits otherwise) {
    return grid.facts.format == kFlowFormat ? GridUnits::Flow : otherwise;
}

} // namespace warplens
