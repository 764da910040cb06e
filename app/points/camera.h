// OpenCV's model of a camera and its lens.
#pragma once

#include "gpu/core/homography.h"

#include <vector>

namespace warplens {

using Matrix3x3 = std::array<std::array<double, 3>, 3>;

/// The arguments of cv::initUndistortRectifyMap.
struct Camera {
    /// By default, `guessedCameraMatrix`.
    std::optional<Matrix3x3> matrix{};
    /// k1, k2, p1, p2, then any of k3, k4 to k6, s1 to s4, and the two tilts. A fisheye has k1 to
    /// k4.
    std::vector<double> distortion{0, 0, 0, 0, 0};
    bool isFisheye = false;
    /// Of the undistorted picture; by default `matrix`.
    std::optional<Matrix3x3> newMatrix{};
    /// The rotation that rectifies one camera of a stereo pair.
    std::optional<Matrix3x3> rectification{};
    /// Of the pictures that it was calibrated with, if that is known.
    std::optional<Size> calibratedSize{};
    bool operator==(const Camera&) const = default;
};

/// How many coefficients OpenCV's models have.
constexpr std::array<std::size_t, 5> kDistortionCounts{4, 5, 8, 12, 14};

/// Looks at the picture's middle, with a focal length of its longer side.
Matrix3x3 guessedCameraMatrix(Size picture);
/// fx and fy are not 0, and the last row is 0 0 1. A transposed one is not.
bool isCameraMatrix(const Matrix3x3& matrix);

/// Where each pixel of the undistorted picture lies in the camera's own.
class Undistortion {
public:
    /// Refuses numbers that are no camera, and a calibration for pictures of another size.
    Undistortion(const Camera& camera, Size picture);

    [[nodiscard]] Point operator()(Point pixel) const;

private:
    [[nodiscard]] Point throughLens(Point ray) const;
    [[nodiscard]] Point throughFisheye(Point ray) const;

    Matrix3x3 m_matrix;
    std::array<double, kDistortionCounts.back()> m_coefficients{};
    bool m_isFisheye;
    Homography m_pixelToRay;
    Homography m_sensorTilt;
};

} // namespace warplens
