#pragma once

#include "app/document/formula.h"
#include "app/document/grid_recipe.h"
#include "gpu/pipeline/program.h"

namespace warplens {

/// A recipe, checked against a source and ready to give any part of its grid.
class GridGenerator final : public GridPoints {
public:
    GridGenerator(GridRecipe recipe, const Shape& source, bool samplerAlignsCorners);

    [[nodiscard]] Size size() const override { return m_size; }
    /// 1, unless a file has a grid for each item of the source.
    [[nodiscard]] Index batch() const;

    /// The float32 (x, y) pairs of a region, for one item of the source.
    [[nodiscard]] Tensor generate(const Region& region, Index item) const override;
    /// A few of them, before they are rounded to float32.
    [[nodiscard]] std::vector<Point> pointsAt(std::span<const Pixel> pixels, Index item) const;

    /// How many points of the whole grid hold a NaN or an infinity.
    [[nodiscard]] Index countNotFinite() const;

    /// `count` × `count` pixels spread evenly over the output, corners included, row by row.
    /// The control points are the lattice of kMeshSide.
    [[nodiscard]] std::vector<Pixel> lattice(int count) const;

private:
    /// Empty unless the base is a formula.
    using Formulas = std::vector<Formula>;

    [[nodiscard]] Formulas parseFormulas() const;
    [[nodiscard]] Point at(Pixel pixel, Index item, Formulas& formulas) const;
    [[nodiscard]] Point baseAt(Pixel pixel, Index item, Formulas& formulas) const;
    [[nodiscard]] Point fileAt(Pixel pixel, Index item) const;
    [[nodiscard]] Point meshOffsetAt(Pixel pixel) const;

    GridRecipe m_recipe;
    Size m_size;
    Affine m_outputToNormalized;
    Affine m_sourceToNormalized;
    std::vector<double> m_parameters;
    std::optional<Undistortion> m_undistortion;
    bool m_hasMeshEdits;
};

/// Every grid of the application is a recipe.
inline const GridGenerator& generatorOf(const GridStep& step) {
    return dynamic_cast<const GridGenerator&>(*step.points);
}

} // namespace warplens
