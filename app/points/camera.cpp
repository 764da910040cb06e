#include "app/points/camera.h"

#include "gpu/core/contains.h"
#include "gpu/core/error.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warplens {
namespace {

Homography joinedRows(const Matrix3x3& rows) {
    Homography whole;
    for (std::size_t i = 0; i < whole.m.size(); ++i)
        whole.m[i] = rows[i / 3][i % 3];
    return whole;
}

void requireCameraMatrix(const Matrix3x3& matrix, const std::string& field) {
    if (!isCameraMatrix(matrix))
        refuse(field, "it must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy not 0");
}

/// The projection onto a sensor that is turned about the x axis and then the y axis.
Homography sensorTiltOf(double aboutX, double aboutY) {
    const double cosX = std::cos(aboutX);
    const double sinX = std::sin(aboutX);
    const double cosY = std::cos(aboutY);
    const double sinY = std::sin(aboutY);
    const Homography turn = Homography{{cosY, 0, -sinY, 0, 1, 0, sinY, 0, cosY}} *
                            Homography{{1, 0, 0, 0, cosX, sinX, 0, -sinX, cosX}};
    return Homography{{turn.m[8], 0, -turn.m[2], 0, turn.m[8], -turn.m[5], 0, 0, 1}} * turn;
}

} // namespace

Matrix3x3 guessedCameraMatrix(Size picture) {
    const auto focal = static_cast<double>(std::max(picture.width, picture.height));
    const Point centre = centreOf(picture);
    return {{{focal, 0, centre.x}, {0, focal, centre.y}, {0, 0, 1}}};
}

bool isCameraMatrix(const Matrix3x3& matrix) {
    return joinedRows(matrix).topRows().isFinite() && joinedRows(matrix).isAffine() &&
           matrix[0][0] != 0 && matrix[1][1] != 0 && matrix[1][0] == 0;
}

Undistortion::Undistortion(const Camera& camera, Size picture)
    : m_matrix(camera.matrix.value_or(guessedCameraMatrix(picture))),
      m_isFisheye(camera.isFisheye) {
    if (camera.calibratedSize && *camera.calibratedSize != picture)
        refuse("calibrated size", "the camera was calibrated at ", *camera.calibratedSize,
               ", but the picture is ", picture,
               ". Resize the picture first, or leave this size out to use the numbers as they are");
    const std::vector<double>& given = camera.distortion;
    if (m_isFisheye && given.size() != 4)
        refuse("distortion", "a fisheye has 4 coefficients, and not ", given.size());
    if (!contains(kDistortionCounts, given.size()))
        refuse("distortion", "it takes 4, 5, 8, 12 or 14 coefficients, and not ", given.size());
    if (!std::all_of(given.begin(), given.end(), [](double k) { return std::isfinite(k); }))
        refuse("distortion", "it holds a value that is not finite");
    std::copy(given.begin(), given.end(), m_coefficients.begin());
    m_sensorTilt = sensorTiltOf(m_coefficients[12], m_coefficients[13]);

    const Matrix3x3 wanted = camera.newMatrix.value_or(m_matrix);
    requireCameraMatrix(m_matrix, "camera matrix");
    requireCameraMatrix(wanted, "new camera matrix");
    const Homography turn = camera.rectification ? joinedRows(*camera.rectification) : Homography{};
    try {
        m_pixelToRay = fromOutputToSource(joinedRows(wanted) * turn, Convention::Forward, {}, {});
    } catch (const Error&) {
        refuse("rectification", "it has no inverse, so it is no rotation");
    }
}

Point Undistortion::throughLens(Point ray) const {
    const auto& [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tiltX, tiltY] = m_coefficients;
    const auto [x, y] = ray;
    const double r2 = x * x + y * y;
    const double gain =
        (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
    return m_sensorTilt({x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2),
                         y * gain + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y + r2 * (s3 + r2 * s4)});
}

Point Undistortion::throughFisheye(Point ray) const {
    const auto& k = m_coefficients;
    const double radius = std::hypot(ray.x, ray.y);
    const double angle = std::atan(radius);
    const double a2 = angle * angle;
    const double bent = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
    const double gain = radius == 0 ? 1 : bent / radius;
    return {ray.x * gain, ray.y * gain};
}

Point Undistortion::operator()(Point pixel) const {
    // A fisheye's rays from behind the camera reach no pixel.
    if (m_isFisheye && m_pixelToRay.depthAt(pixel) <= 0)
        return {-std::numeric_limits<int>::max(), -std::numeric_limits<int>::max()};
    const Point ray = m_pixelToRay(pixel);
    const Point seen = m_isFisheye ? throughFisheye(ray) : throughLens(ray);
    // OpenCV leaves the skew out on this side.
    return {m_matrix[0][0] * seen.x + m_matrix[0][2], m_matrix[1][1] * seen.y + m_matrix[1][2]};
}

} // namespace warplens
