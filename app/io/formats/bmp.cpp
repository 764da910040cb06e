// Through OpenCV, whose channels are in BGR order.

#include "app/io/formats/formats.h"
#include "gpu/core/memory_budget.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <climits>
#include <cstring>

namespace warplens {
namespace {

void swapRedAndBlue(cv::Mat& image) {
    if (image.channels() >= 3)
        cv::cvtColor(image, image, image.channels() == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGBA);
}

void checkBmpHeader(FileReader& file) {
    constexpr Index kOldHeader = 12;
    const std::string head = file.readText(0, 38);
    const bool old = littleEndianAt(head, 14, 4) == kOldHeader;
    // A negative height puts the top row first.
    const Size size =
        old ? Size{littleEndianAt(head, 18, 2), littleEndianAt(head, 20, 2)}
            : Size{littleEndianAt(head, 18, 4),
                   std::abs(Index{static_cast<std::int32_t>(littleEndianAt(head, 22, 4))})};
    const Index compression = old ? 0 : littleEndianAt(head, 30, 4);
    const bool runLengths = compression == 1 || compression == 2;
    const Index rowBytes = ceilDiv(size.width * littleEndianAt(head, old ? 24 : 28, 2), 32) * 4;
    const double needed = runLengths
                              ? static_cast<double>(littleEndianAt(head, 34, 4))
                              : static_cast<double>(rowBytes) * static_cast<double>(size.height);
    if (file.size() < 30 || needed > static_cast<double>(file.size() - littleEndianAt(head, 10, 4)))
        refuse(file.name(), "the file is cut short");
    if (file.size() > INT_MAX)
        refuse(file.name(), "it is larger than the 2 GB that a BMP file may be");
    requireMemory(PixelType::U16, Shape{1, 4}.withSize(size), file.name());
}

} // namespace

Decoded readBmp(FileReader& file, const ReadOptions&) {
    [[maybe_unused]] static const auto previousLevel =
        cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    checkBmpHeader(file);
    cv::Mat image;
    try {
        image = cv::imread(file.name(), cv::IMREAD_UNCHANGED);
    } catch (const cv::Exception& error) {
        refuse(file.name(), "it cannot be decoded: OpenCV requires ", error.err);
    }
    if (image.empty())
        refuse(file.name(), "the file is damaged or cut short");
    swapRedAndBlue(image);
    const StoredArray values({}, {1, image.channels(), image.rows, image.cols}, file.name());
    std::memcpy(values.bytes().data(), image.data, values.bytes().size());
    return {values};
}

void writeBmp(AtomicFile& file, const TensorView& pixels) {
    Tensor copy = Tensor::copyOf(pixels, Packing::Interleaved);
    cv::Mat image(static_cast<int>(pixels.shape.height), static_cast<int>(pixels.shape.width),
                  CV_8UC(static_cast<int>(pixels.shape.channels)), copy.mutableView().data);
    swapRedAndBlue(image);
    std::vector<uchar> encoded;
    if (!cv::imencode(".bmp", image, encoded))
        refuse(file.path().string(), "it cannot hold an image of ", pixels.size(), "; use .png");
    file.write(std::as_bytes(std::span(encoded)));
}

} // namespace warplens
