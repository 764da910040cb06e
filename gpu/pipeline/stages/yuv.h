#pragma once

#include "gpu/pipeline/setting.h"

#include <cmath>

namespace warplens {

enum class YuvMatrix { Bt601, Bt709, Bt2020 };
enum class YuvRange { Limited, Full };
enum class ChromaFilter { Nearest, Bilinear };
enum class ChromaSiting { Centre, Left };
enum class YuvArithmetic { Standard, OpenCv };
enum class YuvDepth { Sixteen, Eight };

template <>
struct Names<YuvMatrix> {
    static constexpr Named<YuvMatrix> all[] = {
        {YuvMatrix::Bt601, "bt601"}, {YuvMatrix::Bt709, "bt709"}, {YuvMatrix::Bt2020, "bt2020"}};
};

template <>
struct Names<YuvRange> {
    static constexpr Named<YuvRange> all[] = {{YuvRange::Limited, "limited"},
                                              {YuvRange::Full, "full"}};
};

template <>
struct Names<ChromaFilter> {
    static constexpr Named<ChromaFilter> all[] = {{ChromaFilter::Nearest, "nearest"},
                                                  {ChromaFilter::Bilinear, "bilinear"}};
};

template <>
struct Names<ChromaSiting> {
    static constexpr Named<ChromaSiting> all[] = {{ChromaSiting::Centre, "center"},
                                                  {ChromaSiting::Left, "left"},
                                                  {ChromaSiting::Centre, "centre"}};
};

template <>
struct Names<YuvArithmetic> {
    static constexpr Named<YuvArithmetic> all[] = {{YuvArithmetic::Standard, "standard"},
                                                   {YuvArithmetic::OpenCv, "opencv"}};
};

template <>
struct Names<YuvDepth> {
    static constexpr Named<YuvDepth> all[] = {{YuvDepth::Sixteen, "16"}, {YuvDepth::Eight, "8"}};
};

} // namespace warplens

namespace warplens::stage {

struct Yuv {
    static constexpr std::string_view kName = "yuv";
    static constexpr std::string_view kSummary = "Turn a camera's or a decoder's frame into RGB";

    YuvFormat format = YuvFormat::Nv12;
    YuvMatrix matrix = YuvMatrix::Bt601;
    YuvRange range = YuvRange::Limited;
    ChromaFilter chroma = ChromaFilter::Nearest;
    ChromaSiting siting = ChromaSiting::Centre;
    YuvDepth depth = YuvDepth::Sixteen;
    YuvArithmetic like = YuvArithmetic::Standard;
    bool operator==(const Yuv&) const = default;

    Settings settings() {
        const auto dropWhatNoLongerApplies = [this] {
            siting = chroma == ChromaFilter::Bilinear ? siting : ChromaSiting::Centre;
            depth = format == YuvFormat::P010 ? depth : YuvDepth::Sixteen;
        };
        return {
            setting("format", format, "How the frame's samples are laid out")
                .bare()
                .then(dropWhatNoLongerApplies),
            setting("matrix", matrix,
                    "bt601 is usual for small video and JPEG, bt709 for HD, and bt2020 for HDR"),
            setting(
                "range", range,
                "limited: luma runs from 16 to 235, as in video. full: from 0 to 255, as in JPEG."),
            setting("chroma", chroma, "Repeat each chroma sample, or blend between them")
                .then(dropWhatNoLongerApplies),
            setting("siting", siting,
                    "A chroma sample lies between its two columns, as in JPEG, or on the left one, "
                    "as in H.264")
                .onlyIf(chroma == ChromaFilter::Bilinear, "chroma=bilinear"),
            setting("bits", depth, "Of the RGB, whose white is 65535 or 255")
                .onlyIf(format == YuvFormat::P010, "p010"),
            setting("like", like,
                    "standard: the matrix as its standard defines it. opencv: the very bits of "
                    "cv::cvtColor.")};
    }

    void lower(Lowering& lowering) const {
        const bool isDeep = format == YuvFormat::P010;
        const TensorFormat& frame = lowering.input();
        if (const NumberType needed = isDeep ? NumberType::U16 : NumberType::U8;
            frame.type != needed)
            refuse("format", nameOf(format), " is held in ", nameOf(needed), ", and the input is ",
                   nameOf(frame.type));
        const bool givesWords = isDeep && depth == YuvDepth::Sixteen;
        YuvDecode decode =
            like == YuvArithmetic::OpenCv ? asOpenCv() : asDefined(givesWords ? 65535 : 255);
        decode.format = format;
        decode.size = pictureSizeOf(format, frame.shape);
        if (chroma == ChromaFilter::Bilinear)
            decode.chroma = siting == ChromaSiting::Left ? ChromaReading::BlendedFromLeft
                                                         : ChromaReading::BlendedFromCentre;
        lowering.add(decode, {Shape{frame.shape.batch, 3}.withSize(decode.size),
                              givesWords ? NumberType::U16 : NumberType::U8, frame.layout});
    }

private:
    [[nodiscard]] YuvDecode asOpenCv() const {
        if (format == YuvFormat::P010 || matrix != YuvMatrix::Bt601 || range != YuvRange::Limited ||
            chroma != ChromaFilter::Nearest)
            refuse(
                "like",
                "cvtColor decodes only 8 bits, as bt601 of limited range with the nearest chroma");
        return {.size = {},
                .leastLuma = 16,
                .lumaZero = 16,
                .chromaZero = 128,
                .luma = 1220542,
                .redFromV = 1673527,
                .greenFromU = -409993,
                .greenFromV = -852492,
                .blueFromU = 2116026};
    }

    [[nodiscard]] YuvDecode asDefined(double white) const {
        // The shares of red and of blue in the luma.
        constexpr std::pair<double, double> kShares[] = {
            {0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
        const auto [red, blue] = kShares[static_cast<int>(matrix)];
        const int level = format == YuvFormat::P010 ? 4 : 1;
        const bool isFull = range == YuvRange::Full;
        const auto fixed = [&](double weight, int limitedSpan) {
            const int span = isFull ? 256 * level - 1 : limitedSpan * level;
            return static_cast<int>(
                std::lround(std::ldexp(weight * white / span, YuvDecode::kBits)));
        };
        const double green = 1 - red - blue;
        return {.size = {},
                .lumaZero = isFull ? 0 : 16 * level,
                .chromaZero = 128 * level,
                .luma = fixed(1, 219),
                .redFromV = fixed(2 * (1 - red), 224),
                .greenFromU = fixed(-2 * blue * (1 - blue) / green, 224),
                .greenFromV = fixed(-2 * red * (1 - red) / green, 224),
                .blueFromU = fixed(2 * (1 - blue), 224)};
    }
};

} // namespace warplens::stage
