// Follows one value back through a pipeline's passes, to find what correct arithmetic could make of
// it.
#pragma once

#include "gpu/compare/tap_spread.h"
#include "gpu/pipeline/pass.h"

namespace warplens {

struct ValueEstimate {
    /// The reference's.
    double value = 0;
    double lowest = value;
    double highest = value;
    /// What a level of the last rounding that had a say has become; 0 if none had.
    double level = 0;
    /// A coordinate lay on a boundary between pixels, so either may have been read.
    bool isTie = false;
};

/// In levels of the result. Other decoders' constants differ from ours by enough to move one of the
/// frame's.
constexpr double decodingDoubtIn(PixelType result) {
    return result == PixelType::U8 ? 1 : 64;
}

class ValueEstimator {
public:
    /// `input` is what the first pass reads. It may be `inputLevels` off. `nodata` must outlive
    /// this.
    ValueEstimator(const Tensor& input, double inputLevels, std::vector<Pass> passes,
                   const NodataFinder& nodata);

    /// Of a sample of the last pass's output. Any thread may call it.
    [[nodiscard]] ValueEstimate at(Index channel, Pixel sample) const {
        return after(m_passes.size(), channel, sample);
    }

private:
    /// What the first `count` passes give.
    [[nodiscard]] ValueEstimate after(std::size_t count, Index channel, Pixel sample) const;
    [[nodiscard]] ValueEstimate ofPerspective(std::size_t pass, Perspective warp, Index channel,
                                              Pixel pixel) const;
    [[nodiscard]] ValueEstimate ofOperation(std::size_t pass, const Operation& operation,
                                            Index channel, Pixel sample) const;
    [[nodiscard]] ValueEstimate ofSeparable(std::size_t pass, const Separable& separable,
                                            Index channel, Pixel sample) const;
    [[nodiscard]] ValueEstimate ofChange(std::size_t pass, const ValueChange& change, Index channel,
                                         Pixel sample) const;

    struct PointSample;
    [[nodiscard]] ValueEstimate ofPoint(std::size_t pass, const PointSample& point,
                                        Index channel) const;

    [[nodiscard]] Shape shapeBefore(std::size_t pass) const;
    [[nodiscard]] PixelType typeBefore(std::size_t pass) const;
    /// The result of the passes that are exact, from the first on, which is computed once.
    [[nodiscard]] const Tensor& exactResult() const;

    Tensor m_input;
    double m_levels;
    std::vector<Pass> m_passes;
    const NodataFinder& m_nodata;
    std::size_t m_exactPasses = 0;
    mutable std::once_flag m_computed;
    mutable Tensor m_exactResult;
};

} // namespace warplens
