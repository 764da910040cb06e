#include "app/explain/explain.h"
#include "app/explain/opencv_view.h"

#include <opencv2/imgproc.hpp>

namespace warplens::explain {

Image makeProbeImage(Size size, Index channels) {
    Tensor pixels(PixelType::U8, Shape{1, channels}.withSize(size), Packing::Interleaved);
    cv::RNG random(1);
    for (Index channel = 0; channel < channels; ++channel) {
        Tensor plane(PixelType::U8, Shape{1, 1}.withSize(size), Packing::Planar);
        cv::Mat bytes = matOver(plane.view());
        cv::Mat sum = cv::Mat::zeros(bytes.size(), CV_32F);
        // Coarse blobs survive a shrink and are found by feature matching; fine grain tells the
        // modes apart. The channels share the blobs, as a photograph's do, and differ in the rest.
        cv::RNG shared(2);
        for (const int cell : {1, 2, 4, 8, 16, 32, 64}) {
            cv::Mat noise(bytes.rows / cell + 2, bytes.cols / cell + 2, CV_32F);
            (cell % 8 == 0 && cell != 64 ? shared : random)
                .fill(noise, cv::RNG::NORMAL, 0, cell == 1 ? 8 : 17);
            cv::resize(noise, noise, {}, cell, cell, cv::INTER_CUBIC);
            sum += noise(cv::Rect({}, bytes.size()));
        }
        sum.convertTo(bytes, CV_8U, 1, 128);
        copyValues(plane.view(), pixels.mutableView().channels(channel, 1));
    }
    return Image::of(pixels);
}

} // namespace warplens::explain
