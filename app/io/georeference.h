// Where an image lies on the ground, in GeoTIFF's terms.
#pragma once

#include "gpu/core/affine.h"

#include <memory>
#include <string>
#include <vector>

namespace warplens {

/// Each list is a tag's values, and is empty if the file has no such tag.
struct Georeference {
    /// The coordinate system. It is only ever copied.
    std::vector<std::uint16_t> keys{};
    std::vector<double> keyNumbers{};
    std::string keyTexts{};

    /// A pixel's size in x, y and z. With it, the first tie point places the image.
    std::vector<double> pixelScale{};
    /// Raster i, j, k and ground x, y, z for each. Without a scale they are control points.
    std::vector<double> tiePoints{};
    /// 4×4, row by row, for an image that is turned or sheared.
    std::vector<double> matrix{};
    /// A satellite camera's rational polynomials.
    std::vector<double> camera{};
};

using SharedGeoreference = std::shared_ptr<const Georeference>;

/// The georeference of an image whose pixel p shows the source at `outputToSource(p)`. What cannot
/// follow such a move is left out, and the result is null if nothing is left to place the image.
SharedGeoreference moved(const SharedGeoreference& source, const Affine& outputToSource);
/// That of a part whose first pixel is the source's `corner`.
SharedGeoreference shifted(const SharedGeoreference& source, Pixel corner);

} // namespace warplens
