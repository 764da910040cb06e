// Finds a matrix from the pixels alone.
#pragma once

#include "app/explain/candidate.h"

#include <opencv2/core.hpp>

namespace warplens::explain {

/// The mean of the channels, and then halved again and again.
class Pyramid {
public:
    explicit Pyramid(const Tensor& floatPixels);

    /// Its pixel i lies at 2^level × i.
    [[nodiscard]] const cv::Mat& at(int level) const { return m_levels[level]; }
    [[nodiscard]] int top() const { return static_cast<int>(m_levels.size()) - 1; }

private:
    std::vector<cv::Mat> m_levels;
};

/// Which of a matrix's numbers are fitted.
enum class Freedom { Affine = 6, Perspective = 8 };

/// From a start that may be several output pixels off, to about a tenth of one.
Homography alignCoarsely(const Pyramid& source, const Pyramid& output, const Homography& start,
                         Freedom freedom);

struct Estimate {
    stage::Warp warp;
    /// The standard error at the worst corner, in source pixels.
    double error;

    [[nodiscard]] Homography mapping() const {
        return Sampling{warp}.mapping().value_or(Homography{});
    }
};

/// By Gauss-Newton with the gain and bias, for a bilinear or a bicubic warp.
Estimate alignFinely(const Evidence& evidence, const stage::Warp& start, bool reversed,
                     Freedom freedom);

/// The same against a blurred source, which is what an antialiased output is like.
Affine alignToBlurred(const Evidence& evidence, const Affine& start, bool reversed);

} // namespace warplens::explain
