#include "tests/bench/bridge.h"

#include <opencv2/imgproc.hpp>

namespace warplens::bench {

/// A bilinear warp of one interleaved 8-bit image, by the OpenCV that Warplens is linked with.
extern "C" Index benchOpenCvWarp(const BridgeJob* job) {
    const auto matOf = [](const BridgeView& image) {
        return cv::Mat(static_cast<int>(image.shape.height), static_cast<int>(image.shape.width),
                       CV_8UC(static_cast<int>(image.shape.channels)), image.data,
                       image.strides.row);
    };
    return reportingErrors([&] {
        cv::Mat output = matOf(job->output);
        cv::warpAffine(matOf(job->source), output, cv::Matx23d(job->outputToSource.m.data()),
                       output.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_CONSTANT,
                       cv::Scalar::all(job->fill));
        return Index{0};
    });
}

} // namespace warplens::bench
