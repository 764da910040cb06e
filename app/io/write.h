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
/// The first of those that also keeps the image's type and all that its values mean.
/// `size` is for a result that is like the image, but of another size.
std::string losslessExtension(const Image& image, std::optional<Size> size = {});

/// As SAHI names it: "{stem}_{x0}_{y0}_{x1}_{y1}", and the extension.
std::string tileFileName(const std::string& stem, const Box& box, const std::string& extension);

constexpr int kUsualJpegQuality = 95;

/// The extension decides the format. TIFF and npy keep the stored type, and npy the layout too.
/// Each format keeps as much of the values' meaning as it can; meaning.h says what it cannot.
void writeImage(AtomicFile& file, const Image& image, int jpegQuality = kUsualJpegQuality);
void writeImage(const Path& path, const Image& image, Overwrite overwrite);

} // namespace warplens
