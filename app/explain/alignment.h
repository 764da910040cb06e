// Finds a matrix from the pixels alone.
#pragma once

#include "app/explain/evidence.h"

#include <opencv2/core.hpp>

namespace warplens::explain {

/// The mean of the channels, and then halved again and again. What is not finite counts as 0.
class Pyramid {
public:
    explicit Pyramid(const Tensor& floatPixels);

    /// Its pixel i lies at 2^level × i.
    [[nodiscard]] const cv::Mat& at(int level) const { return m_levels[level]; }
    [[nodiscard]] int top() const { return static_cast<int>(m_levels.size()) - 1; }

private:
    std::vector<cv::Mat> m_levels;
};

/// From a start that may be several output pixels off, to about a tenth of one.
Affine alignCoarsely(const Pyramid& source, const Pyramid& output, const Affine& start);

struct Estimate {
    Affine outputToSource;
    /// The standard error at the worst corner, in source pixels.
    double error;
};

/// By Gauss-Newton with the gain and bias, for bilinear or bicubic.
Estimate alignFinely(const Evidence& evidence, const Affine& start, Interpolation mode,
                     bool reversed);

} // namespace warplens::explain
