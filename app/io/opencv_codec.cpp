#include "app/io/opencv_codec.h"

#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <climits>

namespace warplens {
namespace {

constexpr Index kPngGreyWithAlpha = 4;
constexpr int kJpegQuality = 95;

/// What a file's own structure says, before anything is decoded.
struct Outline {
    Size size{1, 1};
    bool whole = true;
    bool greyWithAlpha = false;
    bool mayHaveAlpha = true;
};

/// 0 past the end.
Index bigEndian(std::string_view bytes, Index at, int length) {
    Index value = 0;
    for (Index i = at; i < at + length && at + length <= std::ssize(bytes); ++i)
        value = value << 8 | static_cast<std::uint8_t>(bytes[i]);
    return value;
}

Outline pngOutline(std::string_view bytes) {
    Outline outline{{bigEndian(bytes, 16, 4), bigEndian(bytes, 20, 4)},
                    false,
                    bigEndian(bytes, 25, 1) == kPngGreyWithAlpha,
                    bigEndian(bytes, 25, 1) >= kPngGreyWithAlpha};
    // A chunk is its length, its type, its data and a checksum.
    for (Index at = 8; at + 12 <= std::ssize(bytes) && !outline.whole;
         at += 12 + bigEndian(bytes, at, 4)) {
        outline.whole = bytes.substr(at + 4, 4) == "IEND";
        outline.mayHaveAlpha |= bytes.substr(at + 4, 4) == "tRNS";
    }
    return outline;
}

Outline jpegOutline(std::string_view bytes) {
    Outline outline{.whole = false, .mayHaveAlpha = false};
    for (std::size_t at = 2; !outline.whole && (at = bytes.find('\xFF', at)) < bytes.size() - 1;) {
        const auto start = static_cast<Index>(at);
        const Index marker = bigEndian(bytes, start + 1, 1);
        outline.whole = marker == 0xD9;
        if (marker >= 0xC0 && marker <= 0xC2)
            outline.size = {bigEndian(bytes, start + 7, 2), bigEndian(bytes, start + 5, 2)};
        // Segments are stepped over, as a thumbnail inside one has an end marker of its own.
        const bool isSegment = marker >= 0xC0 && marker != 0xFF && (marker < 0xD0 || marker > 0xD9);
        at += isSegment ? 2 + bigEndian(bytes, start + 2, 2) : 1;
    }
    return outline;
}

Outline bmpOutline(std::string_view bytes) {
    constexpr Index kSmallestFile = 58;
    std::string length(bytes.substr(2, 4));
    std::reverse(length.begin(), length.end());
    return {.whole = std::ssize(bytes) >= std::max(bigEndian(length, 0, 4), kSmallestFile)};
}

void swapRedAndBlue(cv::Mat& image) {
    // In bands, because an in-place conversion first copies its input.
    constexpr Index kBandRows = 8;
    if (image.channels() < 3)
        return;
    parallelFor(image.rows, kBandRows, [&](Index top, Index bottom) {
        cv::Mat band = image.rowRange(static_cast<int>(top), static_cast<int>(bottom));
        cv::cvtColor(band, band, image.channels() == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGBA);
    });
}

Tensor adopt(const cv::Mat& image) {
    const PixelType type = image.depth() == CV_8U    ? PixelType::U8
                           : image.depth() == CV_16U ? PixelType::U16
                                                     : PixelType::F32;
    const Shape shape{1, image.channels(), image.rows, image.cols};
    return {std::make_shared<cv::Mat>(image),
            {reinterpret_cast<std::byte*>(image.data), type, shape,
             Strides::packed(shape, Packing::Interleaved)}};
}

cv::Mat decode(const std::string& bytes, const Outline& outline) {
    // UNCHANGED keeps alpha, but skips the EXIF rotation.
    const int flags =
        outline.mayHaveAlpha ? cv::IMREAD_UNCHANGED : cv::IMREAD_ANYCOLOR | cv::IMREAD_ANYDEPTH;
    // The decoder fills this if it is of the right type, and otherwise replaces it untouched.
    cv::Mat image(static_cast<int>(outline.size.height), static_cast<int>(outline.size.width),
                  CV_8UC3);
    preferHugePages(image.data, outline.size.width * outline.size.height * 3);
    if (cv::imdecode(cv::_InputArray(reinterpret_cast<const uchar*>(bytes.data()),
                                     static_cast<int>(bytes.size())),
                     flags, &image)
            .empty())
        return {};
    if (outline.greyWithAlpha && image.channels() == 4) {
        cv::Mat pair(image.size(), CV_MAKETYPE(image.depth(), 2));
        cv::mixChannels(image, pair, {0, 0, 3, 1});
        return pair;
    }
    if (!image.empty() && image.depth() != CV_8U && image.depth() != CV_16U)
        image.convertTo(image, CV_32F);
    swapRedAndBlue(image);
    return image;
}

} // namespace

Image decodeWithOpenCv(FileReader& file, FileFormat format) {
    [[maybe_unused]] static const auto previousLevel =
        cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    if (file.size() > INT_MAX)
        refuse(file.name(), "it is larger than the 2 GB that the decoder takes");
    const std::string bytes = file.readText(0, file.size());
    const Outline outline = format == FileFormat::Png    ? pngOutline(bytes)
                            : format == FileFormat::Jpeg ? jpegOutline(bytes)
                            : format == FileFormat::Bmp  ? bmpOutline(bytes)
                                                         : Outline{};
    if (!outline.whole)
        refuse(file.name(), "the file is cut short");
    requireMemory(PixelType::U8, Shape{1, 4}.withSize(outline.size), file.name());

    cv::Mat image;
    try {
        image = decode(bytes, outline);
    } catch (const cv::Exception& error) {
        refuse(file.name(), "it cannot be decoded: OpenCV requires ", error.err);
    }
    if (image.empty())
        refuse(file.name(), "it cannot be decoded: the file is damaged or cut short");
    return Image::of(adopt(image));
}

void encodeWithOpenCv(AtomicFile& file, FileFormat format, const TensorView& pixels) {
    Tensor copy = Tensor::copyOf(pixels, Packing::Interleaved);
    cv::Mat image(static_cast<int>(pixels.shape.height), static_cast<int>(pixels.shape.width),
                  CV_MAKETYPE(pixels.type == PixelType::U8 ? CV_8U : CV_16U,
                              static_cast<int>(pixels.shape.channels)),
                  copy.mutableView().data);
    swapRedAndBlue(image);
    const char* extension = format == FileFormat::Png    ? ".png"
                            : format == FileFormat::Jpeg ? ".jpg"
                                                         : ".bmp";
    std::vector<uchar> encoded;
    try {
        if (!cv::imencode(extension, image, encoded, {cv::IMWRITE_JPEG_QUALITY, kJpegQuality}))
            encoded.clear();
    } catch (const cv::Exception&) {
        encoded.clear();
    }
    if (encoded.empty())
        refuse(file.path().string(), "this format cannot hold an image of ", pixels.size(),
               "; use .tif or .npy");
    file.write(std::as_bytes(std::span(encoded)));
}

} // namespace warplens
