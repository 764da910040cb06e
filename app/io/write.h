#pragma once

#include "app/io/opencv_codec.h"

namespace warplens {

std::optional<FileFormat> formatByExtension(const Path& path);

/// Refuses a name whose format cannot hold such pixels, and names the formats that can.
void requireFormatFits(const Path& path, PixelType type, const Shape& shape);

/// ".png" where PNG holds such pixels exactly; otherwise ".tif" or ".npy".
std::string losslessExtension(PixelType type, const Shape& shape);

/// The extension decides the format. An npy file gets the image's layout and stored type.
void writeImage(AtomicFile& file, const Image& image);
void writeImage(const Path& path, const Image& image, Overwrite overwrite);

} // namespace warplens
