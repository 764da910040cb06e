// A pipeline, lowered for one source: the few kinds of step that all its stages come down to.
#pragma once

#include "gpu/core/axes.h"
#include "gpu/pipeline/pass.h"
#include "gpu/pipeline/resample.h"

#include <memory>

namespace warplens {

/// What goes into a stage, or comes out of it.
struct TensorFormat {
    Shape shape;
    NumberType type = NumberType::U8;
    Layout layout = Layout::HWC;
    bool operator==(const TensorFormat&) const = default;
};

/// Copies whole pixels: a crop, a pad, a flip or a quarter turn. Outside the input it gives the
/// fill.
struct Move {
    /// The input pixel at the output's corner.
    Pixel origin{};
    /// 1 or −1: which way the input's columns and its rows are walked.
    Pixel direction{1, 1};
    /// The output's rows walk the input's columns.
    bool transposes = false;
    Fill fill{0};

    [[nodiscard]] Affine outputToInput() const;
    bool operator==(const Move&) const = default;
};

/// Gives any part of a grid, so that a large one need never be held whole.
class GridPoints {
public:
    GridPoints() = default;
    GridPoints(const GridPoints&) = delete;
    GridPoints& operator=(const GridPoints&) = delete;
    virtual ~GridPoints() = default;

    [[nodiscard]] virtual Size size() const = 0;
    /// The normalised float32 (x, y) pairs of a region, for one item of the input.
    [[nodiscard]] virtual Tensor generate(const Region& region, Index item) const = 0;
};

struct GridStep {
    std::shared_ptr<const GridPoints> points;
    GridOptions options;
    bool operator==(const GridStep&) const = default;
};

struct Step {
    using Work = std::variant<Move, TileBatch, TileSheet, Warp, Perspective, GridStep, Resample,
                              YuvDecode, ValueChange>;

    Work work;
    /// Of its result. The type is one of kSampledTypes.
    Shape shape;
    PixelType type = PixelType::U8;
    /// The place in the pipeline of the stage that it comes from.
    std::size_t stage = 0;

    template <class Kind>
    [[nodiscard]] const Kind* as() const {
        return std::get_if<Kind>(&work);
    }
    /// Whether a pixel of its result may read any pixel of its input.
    [[nodiscard]] bool needsWholeInput() const;
    /// Whether each value of its result is one of its input's, or its fill.
    [[nodiscard]] bool picksValues() const;
    /// Null if it has none that can be chosen.
    [[nodiscard]] const Fill* fill() const;
    /// Output → input pixel coordinates; nothing unless one matrix holds for every pixel.
    [[nodiscard]] std::optional<Affine> outputToInput() const;
    bool operator==(const Step&) const = default;
};

struct Program {
    std::vector<Step> steps;
    /// What each stage takes in and, last, the result.
    std::vector<TensorFormat> formats;

    [[nodiscard]] const TensorFormat& source() const { return formats.front(); }
    [[nodiscard]] const TensorFormat& output() const { return formats.back(); }
    [[nodiscard]] const Shape& inputOf(std::size_t step) const {
        return step == 0 ? source().shape : steps[step - 1].shape;
    }
};

} // namespace warplens
