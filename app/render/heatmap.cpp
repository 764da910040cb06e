#include "app/render/heatmap.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace warplens {
namespace {

using Ramp = std::array<Colour, 256>;

/// The least error starts this far up the ramp, so that it can be told from none.
constexpr double kFirstVisibleLevel = 48;

Ramp rampFrom(const cv::Mat& bgr) {
    Ramp ramp{};
    for (int level = 0; level < 256; ++level) {
        const auto& colour = bgr.at<cv::Vec3b>(level);
        ramp[level] = rgb(colour[2], colour[1], colour[0]);
    }
    return ramp;
}

Ramp inferno() {
    cv::Mat levels(256, 1, CV_8U);
    for (int level = 0; level < 256; ++level)
        levels.at<uchar>(level) = static_cast<uchar>(level);
    cv::Mat bgr;
    cv::applyColorMap(levels, bgr, cv::COLORMAP_INFERNO);
    return rampFrom(bgr);
}

/// One hue, with lightness rising evenly, so that equal errors of either sign look equally strong.
Ramp hueRamp(float a, float b) {
    cv::Mat lab(256, 1, CV_32FC3);
    for (int level = 0; level < 256; ++level) {
        const float share = static_cast<float>(level) / 255;
        const float chroma = std::min(1.0F, 0.3F + 1.4F * share);
        lab.at<cv::Vec3f>(level) = {78 * share, a * chroma, b * chroma};
    }
    cv::Mat bgr;
    cv::cvtColor(lab, bgr, cv::COLOR_Lab2BGR);
    bgr.convertTo(bgr, CV_8U, 255);
    return rampFrom(bgr);
}

} // namespace

Colour colourOf(DiffClass diffClass) {
    constexpr std::array kColours{rgb(0, 0, 0), rgb(0, 98, 160), rgb(230, 180, 30),
                                  rgb(240, 70, 40), rgb(0, 255, 220)};
    return kColours[static_cast<int>(diffClass)];
}

Colour heatColour(double share, HeatmapMode mode, bool isCalm) {
    if (share == 0)
        return rgb(0, 0, 0);
    if (isCalm) {
        const auto grey =
            static_cast<unsigned>(std::lerp(12.0, 34.0, std::fmin(std::abs(share), 1.0)));
        const bool isWarm = mode == HeatmapMode::Signed && share > 0;
        return isWarm ? rgb(grey * 3 / 2, grey * 5 / 4, grey)
                      : rgb(grey, grey * 5 / 4, grey * 3 / 2);
    }
    const auto level =
        static_cast<int>(std::lerp(kFirstVisibleLevel, 255.0, std::fmin(std::abs(share), 1.0)));
    if (mode != HeatmapMode::Signed) {
        static const Ramp absolute = inferno();
        return absolute[level];
    }
    static const Ramp warm = hueRamp(30, 52);
    static const Ramp cool = hueRamp(-6, -42);
    return (share > 0 ? warm : cool)[level];
}

Picture renderHeatmap(const ErrorMap& map, HeatmapMode mode, double scale, bool isCalm) {
    Picture picture(map.region);
    std::transform(map.cells.begin(), map.cells.end(), picture.colours.begin(),
                   [&](const ErrorCell& cell) {
                       const bool hasSize = cell.diffClass != DiffClass::Equal &&
                                            cell.diffClass != DiffClass::NonFiniteMismatch;
                       return mode != HeatmapMode::Classes && hasSize
                                  ? heatColour(cell.error / scale, mode, isCalm)
                                  : colourOf(cell.diffClass);
                   });
    return picture;
}

} // namespace warplens
