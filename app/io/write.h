#pragma once

#include "app/io/files.h"
#include "app/io/image.h"

namespace warplens {

/// Those that can be written.
enum class FileFormat { Png, Jpeg, Tiff, Bmp, Npy };

std::optional<FileFormat> formatByExtension(const Path& path);

/// Refuses a name whose format cannot hold such pixels, and names the formats that can. The refusal
/// has the field "8 bits" if scaling to 8 bits would lift it.
void requireFormatFits(const Path& path, PixelType type, const Shape& shape);

/// ".png" where PNG holds such pixels exactly; otherwise ".tif" or ".npy".
std::string losslessExtension(PixelType type, const Shape& shape);

/// As SAHI names it: "{stem}_{x0}_{y0}_{x1}_{y1}", and the extension.
std::string tileFileName(const std::string& stem, const Box& box, const std::string& extension);

/// The extension decides the format. TIFF and npy keep the stored type, and npy the layout too.
void writeImage(AtomicFile& file, const Image& image);
void writeImage(const Path& path, const Image& image, Overwrite overwrite);

} // namespace warplens
