#include "app/explain/features.h"

#include "app/explain/placement.h"

#include <opencv2/calib3d.hpp>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <set>

namespace warplens::explain {
namespace {

constexpr int kMostFeatures = 1200;
constexpr int kFewestInliers = 4;
constexpr int kSureInliers = 60;

struct Features {
    std::vector<cv::KeyPoint> points;
    cv::Mat descriptors;
    Affine toImage;
};

/// `widen` stretches x first.
Features detect(const Pyramid& image, double mostPixels, double widen, bool mirrored) {
    const cv::Size full = image.at(0).size();
    const double scale = std::min(1.5, std::sqrt(mostPixels / (widen * full.width * full.height)));
    const cv::Size size(std::max(8, cvRound(full.width * scale * widen)),
                        std::max(8, cvRound(full.height * scale)));
    cv::Mat grey;
    cv::resize(image.at(0), grey, size, 0, 0, scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
    // By its spread and not its extremes, which one wild value would set.
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(grey, mean, deviation);
    const double gain = 50 / (deviation[0] + 1e-30);
    grey.convertTo(grey, CV_8U, gain, 110 - gain * mean[0]);
    if (mirrored)
        cv::flip(grey, grey, 1);

    Features found;
    cv::SIFT::create(kMostFeatures, 3, 0.02)
        ->detectAndCompute(grey, cv::noArray(), found.points, found.descriptors);
    const double stepX = static_cast<double>(full.width) / size.width;
    const double stepY = static_cast<double>(full.height) / size.height;
    found.toImage = Affine{{stepX, 0, stepX / 2 - 0.5, 0, stepY, stepY / 2 - 0.5}} *
                    flipMatrix(mirrored ? std::optional(FlipAxes::Horizontal) : std::nullopt,
                               Box::whole({size.width, size.height}));
    return found;
}

/// With the number of matches that agree.
using Agreed = std::pair<int, Homography>;

/// An affine matrix, and a homography too if clearly more matches agree on that.
std::vector<Agreed> agreedMatrices(const Features& source, const Features& output) {
    if (source.points.size() < 2 || output.points.empty())
        return {};
    std::vector<std::vector<cv::DMatch>> nearest;
    cv::BFMatcher().knnMatch(output.descriptors, source.descriptors, nearest, 2);
    std::sort(nearest.begin(), nearest.end(),
              [](const auto& a, const auto& b) { return a[0].distance < b[0].distance; });
    std::vector<cv::Point2f> from;
    std::vector<cv::Point2f> to;
    // Many matches to one point would all agree on a matrix that flattens the image.
    std::set<std::pair<float, float>> taken;
    for (const auto& pair : nearest) {
        const cv::Point2f target = source.points[pair[0].trainIdx].pt;
        if (pair[0].distance < 0.85F * pair[1].distance &&
            taken.emplace(target.x, target.y).second) {
            from.push_back(output.points[pair[0].queryIdx].pt);
            to.push_back(target);
        }
    }
    if (from.size() < kFewestInliers)
        return {};
    std::vector<Agreed> found;
    const auto add = [&](const cv::Mat1d& m, const cv::Mat& agrees, int fewest) {
        if (m.empty() || cv::countNonZero(agrees) < fewest)
            return;
        Homography matrix;
        std::copy(m.begin(), m.end(), matrix.m.begin());
        matrix = Homography::of(source.toImage) * matrix *
                 Homography::of(output.toImage.inverted().value_or(Affine{}));
        const double last = matrix.m[8];
        for (double& value : matrix.m)
            value /= last;
        found.emplace_back(cv::countNonZero(agrees), matrix);
    };
    cv::Mat agrees;
    const cv::Mat affine = cv::estimateAffine2D(from, to, agrees, cv::RANSAC, 3, 8000);
    add(affine, agrees, kFewestInliers);
    const int affineInliers = found.empty() ? 0 : found.front().first;
    const cv::Mat homography = cv::findHomography(from, to, cv::RANSAC, 3, agrees);
    add(homography, agrees, affineInliers * 9 / 8 + 2 * kFewestInliers);
    return found;
}

} // namespace

std::vector<Homography> matchFeatures(const Pyramid& source, const Pyramid& output, int effort) {
    const auto aspect = [](const Pyramid& image) { return image.at(0).size().aspectRatio(); };
    // The second effort undoes a stretch to another shape; the third finds a small crop.
    const double widen = effort == 1 ? aspect(source) / aspect(output) : 1;
    const Features ours = detect(source, effort < 2 ? 15e4 : 7e5, 1, false);
    std::vector<Agreed> found;
    for (const bool mirrored : {false, true}) {
        for (const Agreed& agreed :
             agreedMatrices(ours, detect(output, effort < 2 ? 8e4 : 1e5, widen, mirrored)))
            found.push_back(agreed);
        // So many do not agree by chance.
        if (!found.empty() && found.back().first > kSureInliers)
            break;
    }
    std::stable_sort(found.begin(), found.end(),
                     [](const Agreed& a, const Agreed& b) { return a.first > b.first; });
    std::vector<Homography> matrices(found.size());
    std::transform(found.begin(), found.end(), matrices.begin(),
                   [](const auto& entry) { return entry.second; });
    return matrices;
}

} // namespace warplens::explain
