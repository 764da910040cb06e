#include "app/io/read.h"

#include "app/io/formats/formats.h"
#include "app/io/formats/npy.h"
#include "app/io/georeference.h"
#include "app/io/palette.h"
#include "app/text/format.h"
#include "app/text/grid_text.h"
#include "app/text/matrix_text.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"
#include "gpu/core/parallel.h"
#include "gpu/core/validate.h"

#include <algorithm>

namespace warplens {
namespace {

using namespace std::string_view_literals;

constexpr Index kMaxMatrixFileBytes = 1'000'000;
constexpr Index kMaxGridTableBytes = 16'000'000;

struct KnownFormat {
    std::string_view name;
    std::string_view extensions;
    bool isArray;
    bool (*matches)(std::string_view start);
    Decoded (*read)(FileReader&, const ReadOptions&);
    /// Null if the size costs as much as the pixels.
    Outline (*outline)(FileReader&) = nullptr;
};

bool isTiff(std::string_view start) {
    return start.starts_with("II*\0"sv) || start.starts_with("MM\0*"sv) ||
           start.starts_with("II+\0"sv) || start.starts_with("MM\0+"sv);
}

/// Two letters alone would match one raw dump in 65,000, and the header's length rules those out.
bool isBmp(std::string_view start) {
    return start.starts_with("BM") && littleEndianAt(start, 14, 4) <= 124;
}

bool isPnm(std::string_view start) {
    return start.size() > 2 && start[0] == 'P' &&
           "123456fF"sv.find(start[1]) != std::string_view::npos &&
           " \t\r\n#"sv.find(start[2]) != std::string_view::npos;
}

/// Safetensors comes first, as its first bytes are a length, which can look like anything.
constexpr KnownFormat kKnownFormats[] = {
    {"safetensors", ".safetensors", true, looksLikeSafetensors, readSafetensors},
    {"PNG", ".png", false, [](std::string_view s) { return s.starts_with("\x89PNG"); }, readPng,
     pngOutline},
    {"JPEG", ".jpg .jpeg", false, [](std::string_view s) { return s.starts_with("\xFF\xD8\xFF"); },
     readJpeg, jpegOutline},
    {"TIFF", ".tif .tiff", false, isTiff, readTiff, tiffOutline},
    {"AVIF", ".avif", false, looksLikeAvif, readAvif, avifOutline},
    {"JPEG 2000", ".jp2 .j2k .j2c .jpc .jpf .jpx", false, looksLikeJpeg2000, readJpeg2000,
     jpeg2000Outline},
    {"EXR", ".exr", false, [](std::string_view s) { return s.starts_with("v/1\x01"); }, readExr},
    {"WebP", ".webp", false,
     [](std::string_view s) { return s.starts_with("RIFF") && s.find("WEBP") == 8; }, readWebp},
    {"BMP", ".bmp", false, isBmp, readBmp},
    {"PNM", ".pbm .pgm .ppm .pnm .pfm", false, isPnm, readPnm},
    {kFlowFormat, ".flo", false, [](std::string_view s) { return s.starts_with("PIEH"); }, readFlo},
    {"npy", ".npy", true, [](std::string_view s) { return s.starts_with(kNpyMagic); }, readNpy},
    {"npz", ".npz", true,
     [](std::string_view s) { return s.starts_with("PK\3\4") || s.starts_with("PK\5\6"); },
     readNpz},
    {"ONNX tensor", ".pb", true, looksLikeOnnxTensor, readOnnxTensor}};

const KnownFormat* sniff(FileReader& file) {
    const std::string start = file.readText(0, 128);
    const auto* found =
        std::find_if(std::begin(kKnownFormats), std::end(kKnownFormats),
                     [&](const KnownFormat& format) { return format.matches(start); });
    return found == std::end(kKnownFormats) ? nullptr : found;
}

[[noreturn]] void refuseUnknown(FileReader& file) {
    const std::string start = file.readText(0, 12);
    const std::string extension = lowerCase(Path(file.name()).extension().string());
    if (start.starts_with('\x80') &&
        (extension == ".pkl" || extension == ".pickle" || extension.starts_with(".pt")))
        refuse(file.name(),
               "it is a pickle, and pickles are never loaded; save the array with numpy.save");
    const char* other = start.starts_with("GIF8")                              ? "a GIF"
                        : start.find("ftyp") == 4                              ? "a HEIC or video"
                        : start.starts_with("\xFF\x0A") && extension == ".jxl" ? "a JPEG XL"
                        : start.find("JXL ") == 4                              ? "a JPEG XL"
                        : start.starts_with("\x89HDF")                         ? "an HDF5"
                        : start.starts_with("\x1F\x8B\x08")                    ? "a gzip"
                                                                               : nullptr;
    if (other)
        refuse(file.name(), "it is ", other,
               " file, which cannot be read; save it as PNG, TIFF or npy");
    std::string names;
    for (const KnownFormat& format : kKnownFormats)
        names += fmt::format("{}{}", names.empty() ? "" : ", ", format.name);
    askFor("raw", file.name(), "it is in none of the known formats (" + names + ')');
}

/// From a pixel of the upright image to the stored one. EXIF and TIFF number the eight ways alike.
Affine uprightToStored(int orientation, Size stored) {
    Affine turn = orientation <= 4 ? Affine{} : Affine{{0, 1, 0, 1, 0, 0}};
    if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8)
        turn = Affine{{-1, 0, static_cast<double>(stored.width - 1), 0, 1, 0}} * turn;
    if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7)
        turn = Affine{{1, 0, 0, 0, -1, static_cast<double>(stored.height - 1)}} * turn;
    return turn;
}

void turnUpright(Decoded& decoded, const std::string& file) {
    FileFacts& facts = decoded.facts;
    const Size size = decoded.values.shape().size();
    const Affine turn = uprightToStored(facts.orientation, size);
    const auto upright = [&](const StoredArray& values) {
        const Strides stored = Strides::packed(values.shape(), Packing::Interleaved);
        const auto offsetOf = [&](double x, double y) {
            return static_cast<Index>(x) * stored.column + static_cast<Index>(y) * stored.row;
        };
        const auto& m = turn.m;
        return values.rearranged(
            values.shape().withSize(facts.orientation <= 4 ? size : Size{size.height, size.width}),
            offsetOf(m[2], m[5]),
            {stored.batch, stored.channel, offsetOf(m[1], m[4]), offsetOf(m[0], m[3])}, file);
    };
    decoded.values = upright(decoded.values);
    if (facts.mask)
        facts.mask = std::make_shared<const StoredArray>(upright(*facts.mask));
    facts.georeference = moved(facts.georeference, turn);
}

Decoded decode(FileReader& file, const ReadOptions& options) {
    const KnownFormat* format = options.raw ? nullptr : sniff(file);
    if (!format && !options.raw)
        refuseUnknown(file);
    Decoded decoded = format ? format->read(file, options) : readRaw(file, *options.raw, options);
    FileFacts& facts = decoded.facts;
    facts.format = format ? format->name : kRawFormat;
    facts.isArray = !format || format->isArray;
    if (facts.pages > 1)
        facts.notes.push_back(options.page == ReadOptions::kAllPages
                                  ? "all pages"
                                  : fmt::format("page {} of {}", options.page, facts.pages));
    if (facts.keys.size() > 1)
        facts.notes.push_back(
            fmt::format("array \"{}\" of {}", printable(facts.key), facts.keys.size()));
    facts.hasPalette = facts.palette != nullptr;
    if (facts.hasPalette)
        facts.notes.emplace_back(options.paletteIndices ? "palette indices" : "palette colours");
    if (facts.bits > 0)
        facts.notes.push_back(fmt::format("{}-bit values", facts.bits));
    if (facts.nodata)
        facts.notes.push_back("nodata " + printable(facts.nodataText));
    if (facts.mask)
        facts.notes.emplace_back("a mask of valid pixels");
    if (facts.georeference)
        facts.notes.emplace_back("georeferenced");
    if (facts.orientation > 1)
        facts.notes.push_back(fmt::format("orientation {}{}", facts.orientation,
                                          options.ignoresOrientation ? " ignored" : " applied"));
    if (facts.orientation > 1 && !options.ignoresOrientation)
        turnUpright(decoded, file.name());
    return decoded;
}

} // namespace

Image readImage(const Path& path, const ReadOptions& options) {
    FileReader file(path);
    const Decoded decoded = decode(file, options);
    if (decoded.facts.palette && !options.paletteIndices)
        return paletteColours(decoded.values, decoded.facts, file.name());
    Image image = decoded.values.toImage(file.name());
    image.facts = decoded.facts;
    if (const std::optional<double> nodata = image.facts.nodata; nodata && std::isfinite(*nodata)) {
        if (const StoredRange data = storedRange(image, nodata); !data.isEmpty())
            image.rangeOfData = {static_cast<double>(data.lowest),
                                 static_cast<double>(data.highest)};
    }
    return image;
}

Size readImageSize(const Path& path) {
    FileReader file(path);
    const KnownFormat* format = sniff(file);
    if (!format || !format->outline)
        return readImage(path).pixels.size();
    const auto [size, orientation] = format->outline(file);
    validateSize(size, file.name());
    return orientation > 4 ? Size{size.height, size.width} : size;
}

namespace {

/// With the axis of 2 last, as grid_sample takes it, or else first, as flow networks give it.
Image readPairs(const Path& path, ReadOptions options) {
    options.layout.reset();
    options.channelsLast = true;
    Image grid = readImage(path, options);
    const Dimensions sides = dimensionsOf(grid.pixels.shape(), grid.layout);
    if (sides.size() >= 3 && sides.back() == 2)
        return grid;
    if (!grid.facts.isArray || sides.size() < 3 || sides[sides.size() - 3] != 2)
        refuse(path.string(), "a grid has the shape (H, W, 2) or (N, H, W, 2), not ",
               formatDimensions(sides), "; the axis of 2 may also come before H");
    options.layout = withChannelsSwapped(grid.layout);
    grid = {};
    return readImage(path, options);
}

} // namespace

Image readGrid(const Path& path, const ReadOptions& options) {
    if (FileReader file(path); !options.raw && !sniff(file)) {
        const GridText table = parseGridText(readTextFile(path, kMaxGridTableBytes), file.name());
        Tensor points(PixelType::F32, Shape{1, 2}.withSize(table.size), Packing::Interleaved,
                      file.name());
        std::copy(table.points.begin(), table.points.end(), points.mutableView().values<float>());
        return Image::of(points);
    }
    Image grid = readPairs(path, options);
    const TensorView pairs = grid.pixels.view();
    if (pairs.type != PixelType::F32 || packingOf(grid.layout) == Packing::Planar) {
        Tensor floats(PixelType::F32, pairs.shape, Packing::Interleaved, path.string());
        const MutableTensorView& out = floats.mutableView();
        parallelRows(pairs.shape, [&](Index item, Index y) {
            for (Index i = 0; i < 2 * pairs.shape.width; ++i)
                out.values<float>()[out.offset(item, i % 2, y, i / 2)] =
                    static_cast<float>(valueAt(pairs, item, i % 2, y, i / 2));
        });
        grid.pixels = floats;
    }
    // A grid is float32 wherever it is used.
    grid.original.reset();
    return grid;
}

std::vector<std::string> readKeys(const Path& path) {
    FileReader file(path);
    const KnownFormat* format = sniff(file);
    if (format && format->read == readNpz)
        return npzKeys(file);
    return format && format->read == readSafetensors ? safetensorsKeys(file)
                                                     : std::vector<std::string>();
}

Affine readMatrix(const Path& path) {
    FileReader file(path);
    if (file.readText(0, std::ssize(kNpyMagic)) != kNpyMagic)
        return parseMatrix(readTextFile(path, kMaxMatrixFileBytes), file.name());
    NpyHeader header = readNpyHeader(file);
    Dimensions sides = header.dimensions;
    std::erase(sides, 1);
    if (sides != Dimensions{2, 3} && sides != Dimensions{3, 3} && sides != Dimensions{6})
        refuse(file.name(), "a matrix has the shape (2, 3) or (3, 3), not ",
               formatDimensions(header.dimensions));
    header.dimensions = sides.size() == 1 ? Dimensions{1, 6} : sides;
    const StoredArray array = readNpyValues(file, header, Layout::HW);
    const Index width = array.shape().width;
    std::vector<double> numbers(array.shape().values());
    for (Index i = 0; i < std::ssize(numbers); ++i)
        numbers[i] = static_cast<double>(array.at(0, 0, i / width, i % width));
    return matrixFromNumbers(numbers, file.name());
}

std::vector<std::string> imageExtensions() {
    std::vector<std::string> all;
    for (const KnownFormat& format : kKnownFormats) {
        for (const std::string_view extension : splitAny(format.extensions, " "))
            all.emplace_back(extension);
    }
    return all;
}

bool hasImageExtension(const Path& path) {
    static const std::vector<std::string> kAll = imageExtensions();
    return contains(kAll, lowerCase(path.extension().string()));
}

} // namespace warplens
