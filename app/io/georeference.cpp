#include "app/io/georeference.h"

#include <cmath>

namespace warplens {
namespace {

constexpr std::size_t kTiePointValues = 6;
constexpr std::size_t kMatrixValues = 16;
constexpr std::size_t kCameraValues = 92;

/// Whether raster (0, 0) is the first pixel's centre, and not its corner.
bool pixelIsPoint(const Georeference& place) {
    constexpr int kRasterTypeKey = 1025;
    constexpr int kPixelIsPoint = 2;
    // After a header of four numbers, each key is its id, a location, a count and its value.
    for (std::size_t at = 4; at + 4 <= place.keys.size(); at += 4) {
        if (place.keys[at] == kRasterTypeKey)
            return place.keys[at + 3] == kPixelIsPoint;
    }
    return false;
}

void moveScaledTiePoint(const Georeference& from, const Affine& toSource, Georeference& to) {
    const std::vector<double>& tie = from.tiePoints;
    const double across = from.pixelScale[0];
    // GDAL takes north to be up whatever the sign.
    const double down = -std::abs(from.pixelScale[1]);
    const double rise = from.pixelScale.size() > 2 ? from.pixelScale[2] : 0;
    const auto [a, b, x, c, d, y] =
        (Affine{{across, 0, tie[3] - tie[0] * across, 0, down, tie[4] - tie[1] * down}} * toSource)
            .m;
    if (b == 0 && c == 0 && a > 0 && d < 0) {
        to.pixelScale = {a, -d, rise};
        to.tiePoints = {0, 0, tie[2], x, y, tie[5]};
    } else {
        to.matrix = {a, b, 0, x, c, d, 0, y, 0, 0, rise, tie[5] - tie[2] * rise, 0, 0, 0, 1};
    }
}

std::vector<double> movedMatrix(std::vector<double> matrix, const Affine& toSource) {
    const auto& m = toSource.m;
    for (std::size_t row = 0; row < kMatrixValues; row += 4) {
        const double alongI = matrix[row];
        const double alongJ = matrix[row + 1];
        matrix[row] = alongI * m[0] + alongJ * m[3];
        matrix[row + 1] = alongI * m[1] + alongJ * m[4];
        matrix[row + 3] += alongI * m[2] + alongJ * m[5];
    }
    return matrix;
}

std::vector<double> movedControlPoints(std::vector<double> points, const Affine& toOutput) {
    for (std::size_t at = 0; at + kTiePointValues <= points.size(); at += kTiePointValues) {
        const Point raster = toOutput({points[at], points[at + 1]});
        points[at] = raster.x;
        points[at + 1] = raster.y;
    }
    return points;
}

/// The model has an offset and a scale for each axis, so it cannot follow a turn.
std::vector<double> movedCamera(std::vector<double> camera, const Affine& toOutput) {
    enum { kRowOffset = 2, kColumnOffset = 3, kRowScale = 7, kColumnScale = 8 };
    const auto& m = toOutput.m;
    if (camera.size() != kCameraValues || m[1] != 0 || m[3] != 0)
        return {};
    camera[kColumnOffset] = m[0] * camera[kColumnOffset] + m[2];
    camera[kRowOffset] = m[4] * camera[kRowOffset] + m[5];
    camera[kColumnScale] *= m[0];
    camera[kRowScale] *= m[4];
    return camera;
}

} // namespace

SharedGeoreference moved(const SharedGeoreference& source, const Affine& outputToSource) {
    const std::optional<Affine> sourceToOutput = outputToSource.inverted();
    if (!source || !sourceToOutput)
        return nullptr;
    const double centre = pixelIsPoint(*source) ? 0 : 0.5;
    const auto inRasterSpace = [&](const Affine& inPixels) {
        return Affine::translation(centre, centre) * inPixels *
               Affine::translation(-centre, -centre);
    };
    Georeference place{source->keys, source->keyNumbers, source->keyTexts};
    if (source->pixelScale.size() >= 2 && source->pixelScale[0] != 0 &&
        source->pixelScale[1] != 0 && source->tiePoints.size() >= kTiePointValues)
        moveScaledTiePoint(*source, inRasterSpace(outputToSource), place);
    else if (source->matrix.size() == kMatrixValues)
        place.matrix = movedMatrix(source->matrix, inRasterSpace(outputToSource));
    else
        place.tiePoints = movedControlPoints(source->tiePoints, inRasterSpace(*sourceToOutput));
    // A camera model always counts from the first pixel's centre.
    place.camera = movedCamera(source->camera, *sourceToOutput);
    if (place.tiePoints.empty() && place.matrix.empty() && place.camera.empty())
        return nullptr;
    return std::make_shared<const Georeference>(std::move(place));
}

SharedGeoreference shifted(const SharedGeoreference& source, Pixel corner) {
    return moved(source,
                 Affine::translation(static_cast<double>(corner.x), static_cast<double>(corner.y)));
}

} // namespace warplens
