// What a backend is asked to do for one region of a pipeline's result.
#pragma once

#include "gpu/core/homography.h"
#include "gpu/core/tensor.h"
#include "gpu/pipeline/separable.h"
#include "gpu/pipeline/value_change.h"
#include "gpu/pipeline/yuv.h"

namespace warplens {

/// The range test of a hand-written kernel: a sample is the fill if its coordinate lies more than
/// these margins beyond the centres of the first and the last pixel.
struct HardEdge {
    double before = 0;
    double after = 0;

    [[nodiscard]] constexpr bool excludes(Point at, Size source) const {
        return at.x < -before || at.x > static_cast<double>(source.width - 1) + after ||
               at.y < -before || at.y > static_cast<double>(source.height - 1) + after;
    }
    bool operator==(const HardEdge&) const = default;
};

/// That of OpenCV and PyTorch.
constexpr double kUsualCubicCoefficient = -0.75;

/// The most general warp. Its homography stays finite all over the output.
struct Perspective {
    Homography outputToSource;
    Size outputSize;
    Interpolation mode = Interpolation::Bilinear;
    WarpPadding padding = WarpPadding::Constant;
    Fill fill{0};
    double cubicCoefficient = kUsualCubicCoefficient;
    std::optional<HardEdge> edge{};

    /// The tuned kernels take only such warps.
    [[nodiscard]] bool samplesAsUsual() const {
        return !edge &&
               (mode != Interpolation::Bicubic || cubicCoefficient == kUsualCubicCoefficient);
    }
    bool operator==(const Perspective&) const = default;
};

/// Reads one item, which is all that the pass before it wrote, and writes one item.
struct Pass {
    std::variant<Operation, Perspective, YuvDecode, Separable, ValueChange> work;
    /// Which pixels of the work's result to write.
    Region region;
    Index channels = 0;
    PixelType type = PixelType::U8;
    /// Keeps a grid sample's points alive.
    Tensor grid{};
    /// It is a warp from whole pixels to whole pixels, which stands for a crop, a flip or a turn.
    bool onlyMoves = false;
    /// Its step is all that there is to do. This holds for every region alike, so that one region
    /// is not computed by another kernel than the rest.
    bool standsAlone = false;
    /// The place in the pipeline of the stage that it comes from.
    std::size_t stage = 0;

    [[nodiscard]] Shape shape() const { return Shape{1, channels}.withSize(region.size()); }
};

/// The packing of what lies between two passes: that of the input, unless it has but one channel.
inline Packing packingAfter(const TensorView& input) {
    return input.shape.channels == 1 ? Packing::Interleaved : input.packing();
}

} // namespace warplens
