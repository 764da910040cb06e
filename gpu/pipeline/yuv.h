// YUV frames: where their samples lie, and the whole numbers that turn them into RGB.
#pragma once

#include "gpu/core/names.h"

namespace warplens {

enum class YuvFormat { Nv12, Nv21, I420, Yuyv, Uyvy, P010 };

template <>
struct Names<YuvFormat> {
    static constexpr Named<YuvFormat> all[] = {
        {YuvFormat::Nv12, "nv12"}, {YuvFormat::Nv21, "nv21"},   {YuvFormat::I420, "i420"},
        {YuvFormat::Yuyv, "yuyv"}, {YuvFormat::Uyvy, "uyvy"},   {YuvFormat::P010, "p010"},
        {YuvFormat::Yuyv, "yuy2"}, {YuvFormat::I420, "yuv420p"}};
};

/// True for 4:2:0, where two rows share their chroma, and false for 4:2:2.
constexpr bool halvesRows(YuvFormat format) {
    return format != YuvFormat::Yuyv && format != YuvFormat::Uyvy;
}

/// P010 holds its ten bits at the top of sixteen.
constexpr int unusedBitsOf(YuvFormat format) {
    return format == YuvFormat::P010 ? 6 : 0;
}

/// Where chroma comes from, for a pixel that has none of its own.
enum class ChromaReading { Nearest, BlendedFromCentre, BlendedFromLeft };

/// All in whole numbers, so that every backend gives the same bits:
///
///     red = (luma·(Y − lumaZero) + redFromV·(V − chromaZero)) / 2^kBits, rounded and saturated
struct YuvDecode {
    static constexpr int kBits = 20;

    YuvFormat format = YuvFormat::Nv12;
    Size size;
    ChromaReading chroma = ChromaReading::Nearest;
    /// OpenCV takes a luma below black as black, before chroma is added.
    int leastLuma = 0;
    int lumaZero = 0;
    int chromaZero = 0;
    int luma = 0;
    int redFromV = 0;
    int greenFromU = 0;
    int greenFromV = 0;
    int blueFromU = 0;
    bool operator==(const YuvDecode&) const = default;
};

/// The samples of one component. The steps are in samples.
struct YuvPlane {
    const std::byte* data = nullptr;
    Index column = 0;
    /// I420 has two chroma rows in each row of the frame, so rows are counted in pairs.
    Index rowPair = 0;
    Index oddRow = 0;
    Index firstRow = 0;

    template <class T>
    [[nodiscard]] constexpr const T* row(Index y) const {
        const Index counted = y + firstRow;
        return static_cast<const T*>(static_cast<const void*>(data)) + (counted >> 1) * rowPair +
               (counted & 1) * oddRow;
    }
};

struct YuvPlanes {
    YuvPlane y;
    YuvPlane u;
    YuvPlane v;
};

/// The size of the picture in a frame of this shape. Refuses a shape that is no such frame.
Size pictureSizeOf(YuvFormat format, const Shape& frame);

/// `frame` is one item, in host or device memory.
YuvPlanes planesOf(const YuvDecode& decode, const TensorView& frame);

} // namespace warplens
