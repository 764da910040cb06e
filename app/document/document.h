// Everything that decides a result, as a small value that can be copied and compared.
#pragma once

#include "app/document/grid_recipe.h"
#include "app/document/value_map.h"
#include "app/resize/behaviour.h"
#include "gpu/backend/backend.h"

#include <functional>

namespace warplens {

enum class OperationKind { Warp, Grid, Slice };

template <>
struct Names<OperationKind> {
    static constexpr auto all =
        std::to_array<Named<OperationKind>>({{OperationKind::Warp, "warp"},
                                             {OperationKind::Grid, "grid"},
                                             {OperationKind::Slice, "slice"}});
};

struct WarpSettings {
    Affine matrix{};
    Convention convention = Convention::Forward;
    std::optional<Size> size{}; ///< the source's by default
    Interpolation mode = Interpolation::Bilinear;
    WarpPadding padding = WarpPadding::Constant;
    Fill fill{0};
    Arithmetic arithmetic = Arithmetic::Float;
    /// Takes the place of all the above but the size and the fill.
    std::optional<Behaviour> like{};
    /// What `like` resizes, and where in the output that goes; by default all of each.
    std::optional<Box> crop{};
    std::optional<Box> place{};
    Flip flip = Flip::None; ///< of what `like` resizes

    [[nodiscard]] Size outputSize(Size source) const { return size.value_or(source); }
    [[nodiscard]] Affine outputToSource(Size source) const {
        return toOutputToSource(matrix, convention, source, outputSize(source));
    }
    /// The same warp, written in another convention.
    [[nodiscard]] Affine matrixAs(Convention wanted, Size source) const {
        return wanted == convention
                   ? matrix
                   : fromOutputToSource(outputToSource(source), wanted, source, outputSize(source));
    }
    bool operator==(const WarpSettings&) const = default;
};

struct GridSettings {
    GridRecipe recipe{};
    GridOptions options{};
    bool operator==(const GridSettings&) const = default;
};

struct SliceSettings {
    bool automatic = false; ///< SAHI then chooses the tile and the overlap
    TileParameters manual{{512, 512}};
    TileOrder order = TileOrder::Rows;
    bool pad = false;
    Fill fill{kDefaultSliceFill};

    [[nodiscard]] TileParameters parameters(Size source) const {
        return automatic ? automaticTileParameters(source) : manual;
    }
    /// Leaves automatic mode, starting from what it chose.
    TileParameters& takeManual(Size source) {
        manual = parameters(source);
        automatic = false;
        return manual;
    }
    [[nodiscard]] SlicePlan plan(Size source) const {
        return planSlices(source, parameters(source), order, pad);
    }
    bool operator==(const SliceSettings&) const = default;
};

/// Settings that replace the document's, for one side of a comparison.
struct Variant {
    std::optional<Interpolation> mode{};
    std::optional<WarpPadding> warpPadding{};
    std::optional<GridPadding> gridPadding{};
    /// The grid, or the warp's theta, stays as it is and is read with this.
    std::optional<bool> alignCorners{};
    std::optional<Arithmetic> arithmetic{};
    std::optional<Behaviour> like{};
    bool operator==(const Variant&) const = default;
};

struct Side {
    BackendChoice backend{};
    Variant variant{};
    InputFile file{}; ///< if it has a path, this is shown instead of a computed result
    /// What the file's maker did after sampling, which is undone before comparing.
    std::optional<ValueMap> values{};

    [[nodiscard]] bool isFile() const { return !file.path.empty(); }
    /// A file has no settings.
    [[nodiscard]] Variant activeVariant() const { return isFile() ? Variant{} : variant; }
    bool operator==(const Side&) const = default;
};

constexpr double kDefaultMinAreaRatio = 0.1;

/// The labelled set that the source belongs to.
struct DatasetSettings {
    Path labels{}; ///< empty if there is none
    Path images{}; ///< by default they are looked for near the labels
    double minAreaRatio = kDefaultMinAreaRatio;
    bool operator==(const DatasetSettings&) const = default;
};

struct Document {
    InputFile source{};
    OperationKind operation = OperationKind::Warp;
    WarpSettings warp{};
    GridSettings grid{};
    SliceSettings slice{};
    std::array<Side, 2> sides{Side{}, Side{.backend = BackendKind::Reference}};
    /// Absolute. By default each pixel is held to the operation's own bound.
    std::optional<double> tolerance{};
    Rounding rounding = Rounding::Round; ///< of a warp or a grid sample
    DatasetSettings dataset{};

    /// The grid sample's align_corners; for a warp, whether its matrix is an aligned theta.
    [[nodiscard]] bool alignsCorners() const {
        return operation == OperationKind::Grid ? grid.options.alignCorners
                                                : warp.convention == Convention::ThetaAligned;
    }

    /// The sides' own settings were chosen for the last operation, and would quietly change this
    /// one.
    void setOperation(OperationKind kind);
    /// Makes it the grid's theta while a grid is being edited, and otherwise the warp's matrix.
    void setMatrix(const Affine& matrix);

    /// The source, the grid and the two sides, whether or not they name a file.
    [[nodiscard]] std::array<InputFile*, 4> files() {
        return {&source, &grid.recipe.file, &sides[0].file, &sides[1].file};
    }
    bool operator==(const Document&) const = default;
};

/// The document with a variant's settings in place of its own.
Document withVariant(Document document, const Variant& variant);

/// The backend that a side computes on: its choice, unless it imitates a resize, which only the CPU
/// does. Every caller that labels a result must go by this.
BackendChoice backendOf(const Document& document, int side);

/// Forgets the file of a grid that is not in use, so that it need not be there.
void dropUnusedGrid(Document& document);

/// For a batch whose shape leaves its axes in doubt, where asking is not called for: it is read as
/// nchw, which its description says.
InputFile loadChannelsFirstInDoubt(ReadOptions reading,
                                   const std::function<InputFile(const ReadOptions&)>& load);

/// Reads one of the document's own `files()`: the grid as a grid, and the others as images.
InputFile loadNamedBy(const Document& document, const InputFile& file);
/// Loads each file that the document names and has no pixels for.
void loadFiles(Document& document);

/// Such as "border, aligned"; empty if the variant changes nothing in this operation.
std::string describe(const Variant& variant, OperationKind operation);

} // namespace warplens
