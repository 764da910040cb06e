#include "app/io/read.h"

#include "app/io/npy.h"
#include "app/io/opencv_codec.h"
#include "app/io/tiff_codec.h"
#include "app/io/write.h"
#include "app/text/matrix_text.h"

#include <algorithm>

namespace warplens {
namespace {

using namespace std::string_view_literals;

constexpr Index kMaxMatrixFileBytes = 1'000'000;

std::optional<FileFormat> sniff(FileReader& file) {
    const std::string start = file.readText(0, 8);
    for (const auto& [magic, format] : {std::pair("\x89PNG"sv, FileFormat::Png),
                                        {"\xFF\xD8\xFF"sv, FileFormat::Jpeg},
                                        {"II*\0"sv, FileFormat::Tiff},
                                        {"MM\0*"sv, FileFormat::Tiff},
                                        {"II+\0"sv, FileFormat::Tiff},
                                        {"MM\0+"sv, FileFormat::Tiff},
                                        {"BM"sv, FileFormat::Bmp},
                                        {kNpyMagic, FileFormat::Npy}}) {
        if (start.starts_with(magic))
            return format;
    }
    return std::nullopt;
}

Image readArray(FileReader& file, std::optional<Layout> layout) {
    const NpyHeader header = readNpyHeader(file);
    const std::string shape = formatDimensions(header.dimensions);
    const auto rank = std::ssize(header.dimensions);
    if (rank < 2 || rank > 4)
        refuse(file.name(), "its shape is ", shape, ", and an image has 2, 3 or 4 axes");
    if (layout && rankOf(*layout) != rank)
        refuse(file.name(), "its shape ", shape, " does not fit the layout ", nameOf(*layout));
    if (!layout)
        layout = guessLayout(header.dimensions);
    if (!layout)
        throw Error(ErrorKind::Input,
                    concat(file.name(), ": its shape ", shape,
                           " could have the channels first (chw) or last (hwc)"),
                    "layout");
    return readNpyPixels(file, header, *layout);
}

} // namespace

Image readImage(const Path& path, std::optional<Layout> layout) {
    FileReader file(path);
    const std::optional<FileFormat> format = sniff(file);
    if (!format)
        refuse(file.name(), "it is not a PNG, JPEG, TIFF, BMP or npy file");
    if (format == FileFormat::Npy)
        return readArray(file, layout);
    if (format == FileFormat::Tiff) {
        if (auto image = readPlainTiff(path))
            return *image;
    }
    return decodeWithOpenCv(file, *format);
}

Image readGrid(const Path& path) {
    FileReader file(path);
    const NpyHeader header = readNpyHeader(file);
    const Dimensions& sides = header.dimensions;
    if (sides.size() < 3 || sides.size() > 4 || sides.back() != 2) {
        const bool channelsFirst = sides.size() >= 3 && sides[sides.size() - 3] == 2;
        refuse(file.name(), "a grid has the shape (H, W, 2) or (N, H, W, 2), not ",
               formatDimensions(sides), channelsFirst ? "; move the axis of 2 to the end" : "");
    }
    Image grid = readNpyPixels(file, header, sides.size() == 3 ? Layout::HWC : Layout::NHWC);
    if (grid.pixels.type() != PixelType::F32) {
        Tensor floats(PixelType::F32, grid.pixels.shape(), Packing::Interleaved, file.name());
        withPixelType(grid.pixels.type(), [&]<class T>(T) {
            std::copy_n(grid.pixels.view().values<T>(), floats.shape().values(),
                        floats.mutableView().values<float>());
        });
        grid.pixels = floats;
    }
    return grid;
}

Affine readMatrix(const Path& path) {
    FileReader file(path);
    if (sniff(file) != FileFormat::Npy)
        return parseMatrix(readTextFile(path, kMaxMatrixFileBytes), file.name());
    NpyHeader header = readNpyHeader(file);
    Dimensions sides = header.dimensions;
    std::erase(sides, 1);
    if (sides != Dimensions{2, 3} && sides != Dimensions{3, 3} && sides != Dimensions{6})
        refuse(file.name(), "a matrix has the shape (2, 3) or (3, 3), not ",
               formatDimensions(header.dimensions));
    header.dimensions = sides.size() == 1 ? Dimensions{1, 6} : sides;
    const ExactArray array = readNpyExactly(file, header, Layout::HW);
    std::vector<double> numbers;
    for (Index i = 0; i < std::ssize(array.values); ++i)
        numbers.push_back(array.at(0, 0, i / header.dimensions[1], i % header.dimensions[1]));
    return matrixFromNumbers(numbers, file.name());
}

bool hasImageExtension(const Path& path) {
    return formatByExtension(path).has_value();
}

} // namespace warplens
