#include "app/io/write.h"

#include "app/io/formats/formats.h"
#include "app/io/formats/npy.h"
#include "app/io/meaning.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>

namespace warplens {
namespace {

constexpr std::array<std::pair<std::string_view, FileFormat>, 7> kExtensions{
    {{".png", FileFormat::Png},
     {".tif", FileFormat::Tiff},
     {".npy", FileFormat::Npy},
     {".tiff", FileFormat::Tiff},
     {".jpg", FileFormat::Jpeg},
     {".jpeg", FileFormat::Jpeg},
     {".bmp", FileFormat::Bmp}}};

bool holds(FileFormat format, PixelType type, const Shape& shape) {
    const bool greyOrColour = shape.channels == 1 || shape.channels == 3;
    const Index side = std::max(shape.width, shape.height);
    if (format == FileFormat::Npy || shape.batch > 1)
        return format == FileFormat::Npy;
    if (format == FileFormat::Tiff)
        return shape.channels <= 65535;
    if (format == FileFormat::Png)
        return isInteger(type) && shape.channels <= 4 && side <= 1'000'000;
    return type == PixelType::U8 && greyOrColour && side <= 65500 &&
           (format != FileFormat::Bmp || shape.values() < 2'000'000'000);
}

} // namespace

std::optional<FileFormat> formatByExtension(const Path& path) {
    const std::string extension = lowerCase(path.extension().string());
    for (const auto& [known, format] : kExtensions) {
        if (extension == known)
            return format;
    }
    return std::nullopt;
}

std::string losslessExtension(PixelType type, const Shape& shape) {
    // Many programs read two channels of PNG as four.
    if (holds(FileFormat::Png, type, shape) && shape.channels != 2)
        return ".png";
    return holds(FileFormat::Tiff, type, shape) ? ".tif" : ".npy";
}

std::string losslessExtension(const Image& image, std::optional<Size> size) {
    const Shape shape = image.pixels.shape().withSize(size.value_or(image.pixels.size()));
    if (!holds(FileFormat::Tiff, image.pixels.type(), shape) ||
        (image.storedType.kind == 'b' && shape.channels > 1))
        return ".npy";
    const bool isPicture = shape.channels != 2 || image.facts.bands == pictureBands(2);
    return isPicture && holds(FileFormat::Png, image.pixels.type(), shape) &&
                   meaningLostIn(FileFormat::Png, image).empty()
               ? ".png"
               : ".tif";
}

std::string tileFileName(const std::string& stem, const Box& box, const std::string& extension) {
    return fmt::format("{}_{}_{}_{}_{}{}", stem, box.x0, box.y0, box.x1, box.y1, extension);
}

void requireFormatFits(const Path& path, PixelType type, const Shape& shape) {
    const std::optional<FileFormat> format = formatByExtension(path);
    if (!format)
        refuse(path.string(), "the name must end in .png, .jpg, .tif, .bmp or .npy");
    if (holds(*format, type, shape))
        return;
    const std::string lossless = losslessExtension(type, shape);
    throw Error(ErrorKind::Input,
                fmt::format("{}: a {} file cannot hold {}; use {}{}", path.string(),
                            path.extension().string(),
                            shape.batch > 1
                                ? fmt::format("a batch of {} images", shape.batch)
                                : fmt::format("{} pixels with {} of {}", shape.size(),
                                              countOf(shape.channels, "channel"), nameOf(type)),
                            lossless, lossless == ".npy" ? "" : " or .npy"),
                holds(*format, PixelType::U8, shape) ? "8 bits" : path.string());
}

void writeImage(AtomicFile& file, const Image& image, int jpegQuality) {
    const TensorView pixels = image.pixels.view();
    requireFormatFits(file.path(), pixels.type, pixels.shape);
    switch (const FileFormat format = formatByExtension(file.path()).value()) {
    case FileFormat::Png: writePng(file, asHeldBy(format, image)); break;
    case FileFormat::Tiff: writeTiff(file, asHeldBy(format, image)); break;
    case FileFormat::Bmp: writeBmp(file, asHeldBy(format, image)); break;
    case FileFormat::Jpeg:
        writeJpeg(file, asHeldBy(format, image).pixels.view(), jpegQuality);
        break;
    case FileFormat::Npy:
        writeNpyHeader(file, image.storedType, dimensionsOf(pixels.shape, image.layout));
        writeNpyValues(file, image);
    }
}

void writeImage(const Path& path, const Image& image, Overwrite overwrite) {
    AtomicFile file(path, overwrite);
    writeImage(file, image);
    file.commit();
}

} // namespace warplens
