#pragma once

#include "gpu/core/tensor_view.h"

#include <opencv2/core.hpp>

namespace warplens {

/// Shares the first item's pixels, which must have interleaved rows.
inline cv::Mat matOver(const TensorView& view) {
    const int depth = view.type == PixelType::U8    ? CV_8U
                      : view.type == PixelType::U16 ? CV_16U
                                                    : CV_32F;
    // The stride of a single row means nothing, and OpenCV would check it.
    const Index pitch = view.shape.height == 1 ? 0 : view.strides.row * bytesPerValue(view.type);
    return {static_cast<int>(view.shape.height), static_cast<int>(view.shape.width),
            CV_MAKETYPE(depth, static_cast<int>(view.shape.channels)),
            const_cast<std::byte*>(view.data), static_cast<std::size_t>(pitch)};
}

} // namespace warplens
