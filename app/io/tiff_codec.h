// TIFF files of plain samples, through libtiff. OpenCV scrambles planar ones, multiplies alpha in,
// refuses a fifth band and writes float colour with loss, all without a word.
#pragma once

#include "app/io/files.h"
#include "app/io/image.h"

namespace warplens {

/// Nothing for a file whose samples are not its values, such as a palette or YCbCr one.
std::optional<Image> readPlainTiff(const Path& path);

void writeTiff(AtomicFile& file, const TensorView& pixels);

} // namespace warplens
