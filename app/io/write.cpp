#include "app/io/write.h"

#include "app/io/npy.h"
#include "app/io/tiff_codec.h"
#include "app/text/numbers.h"

#include <algorithm>
#include <cctype>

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
        return type != PixelType::F32 && (greyOrColour || shape.channels == 4) && side <= 1'000'000;
    return type == PixelType::U8 && greyOrColour && side <= 65500;
}

} // namespace

std::optional<FileFormat> formatByExtension(const Path& path) {
    std::string extension = path.extension().string();
    for (char& letter : extension)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    for (const auto& [known, format] : kExtensions) {
        if (extension == known)
            return format;
    }
    return std::nullopt;
}

std::string losslessExtension(PixelType type, const Shape& shape) {
    if (holds(FileFormat::Png, type, shape))
        return ".png";
    return holds(FileFormat::Tiff, type, shape) ? ".tif" : ".npy";
}

void requireFormatFits(const Path& path, PixelType type, const Shape& shape) {
    const std::optional<FileFormat> format = formatByExtension(path);
    if (!format)
        refuse(path.string(), "the name must end in .png, .jpg, .tif, .bmp or .npy");
    if (holds(*format, type, shape))
        return;
    const std::string lossless = losslessExtension(type, shape);
    refuse(path.string(), "a ", path.extension().string(), " file cannot hold ",
           shape.batch > 1 ? concat("a batch of ", shape.batch, " images")
                           : concat(shape.size(), " pixels with ",
                                    countOf(shape.channels, "channel"), " of ", nameOf(type)),
           "; use ", lossless, lossless == ".npy" ? "" : " or .npy");
}

void writeImage(AtomicFile& file, const Image& image) {
    const TensorView pixels = image.pixels.view();
    requireFormatFits(file.path(), pixels.type, pixels.shape);
    const FileFormat format = formatByExtension(file.path()).value();
    if (format == FileFormat::Npy) {
        writeNpyHeader(file, image.storedType, dimensionsOf(pixels.shape, image.layout));
        writeNpyValues(file, image.storedType, pixels, packingOf(image.layout));
    } else if (format == FileFormat::Tiff) {
        writeTiff(file, pixels);
    } else {
        encodeWithOpenCv(file, format, pixels);
    }
}

void writeImage(const Path& path, const Image& image, Overwrite overwrite) {
    AtomicFile file(path, overwrite);
    writeImage(file, image);
    file.commit();
}

} // namespace warplens
