// How the boxed kernels see their images, and how one of their blocks will make its tile.
#pragma once

#include "gpu/cuda/general/general_launch.h"
#include "gpu/cuda/sampling/alignment.h"
#include "gpu/cuda/sampling/pixel_blend.cuh"
#include "gpu/cuda/sampling/shared_rows.cuh"

namespace warplens::cuda {

/// Planar images count as one channel. Strides are in bytes.
struct BoxImages {
    const std::uint8_t* source;
    const std::uint8_t* sourceEnd;
    std::uint8_t* output;
    Index sourceItem;
    Index sourcePlane;
    Index sourcePitch;
    Index outputItem;
    Index outputPlane;
    unsigned planes;
    int pixelBytes;
    int width;
    int height;
    int tileWidth;
    int tileHeight;
    SharedRows tileRows;
    /// Shared memory holds the output tile, if that is gathered there, and then the source box.
    int tileBytes;
    int boxBytes;
    Axis x;
    Axis y;
    ChannelFill fill;
    /// Whether the fill can stand in a box as pixels do. A float's blend would not be exactly it.
    bool stagesFill;
    /// Whether a box across an edge is worth gathering. Under a strong shrink it has more pixels
    /// than the tile has taps.
    bool gathersBoxes = true;

    static bool suit(const TensorView& source, const TensorView& output) {
        const Index channels = source.shape.channels;
        const bool colour = bothInterleaved(source, output) && (channels == 3 || channels == 4);
        return (colour || bothPlanar(source, output)) &&
               source.shape.batch * channels <= kMaxBlocksYZ;
    }

    /// With no room for a box yet.
    static BoxImages of(const TensorView& source, const MutableTensorView& output, Size tile,
                        int threads, const Axis& x, const Axis& y, const ChannelFill& fill);

    [[nodiscard]] Extent tiles(Index depth) const {
        return {static_cast<unsigned>(ceilDiv(width, tileWidth)),
                static_cast<unsigned>(ceilDiv(height, tileHeight)), static_cast<unsigned>(depth)};
    }
};

/// Pixels that move in one wide access need no gathering to be stored well.
template <class Values>
constexpr bool kStoresDirectly = alignof(Values) == sizeof(Values) && sizeof(Values) >= 8;

/// Calls `visit` with the PixelValues of images that suit the boxed kernels.
template <class Visitor>
void withBoxedPixels(const TensorView& source, const TensorView& output, const Visitor& visit) {
    withSampledType(source.type, [&](auto zero) {
        using T = decltype(zero);
        if (source.strides.column == 1)
            visit(PixelValues<T, 1>{});
        else if (source.shape.channels == 3)
            visit(PixelValues<T, 3>{});
        else if (hasWholePixels(source) && hasWholePixels(output))
            visit(PixelValues<T, 4, true>{});
        else
            visit(PixelValues<T, 4>{});
    });
}

inline BoxImages BoxImages::of(const TensorView& source, const MutableTensorView& output, Size tile,
                               int threads, const Axis& x, const Axis& y, const ChannelFill& fill) {
    const Index valueBytes = bytesPerValue(source.type);
    const Index pixelBytes = source.strides.column * valueBytes;
    const auto tileRows =
        SharedRows::of(static_cast<int>(tile.width * pixelBytes), output.strides.row * valueBytes,
                       rowsAlignTo(output, kChunk), threads);
    int tileBytes = 0;
    withBoxedPixels(source, output, [&](auto values) {
        if (!kStoresDirectly<decltype(values)>)
            tileBytes = static_cast<int>(tileRows.bytes(static_cast<int>(tile.height)));
    });
    const auto* first = source.values<std::uint8_t>();
    return {first,
            first + source.spanBytes(),
            output.values<std::uint8_t>(),
            source.strides.batch * valueBytes,
            source.strides.channel * valueBytes,
            source.strides.row * valueBytes,
            output.strides.batch * valueBytes,
            output.strides.channel * valueBytes,
            static_cast<unsigned>(source.shape.channels / source.strides.column),
            static_cast<int>(pixelBytes),
            static_cast<int>(output.shape.width),
            static_cast<int>(output.shape.height),
            static_cast<int>(tile.width),
            static_cast<int>(tile.height),
            tileRows,
            tileBytes,
            0,
            x,
            y,
            fill,
            source.type == PixelType::F32 ? fill.isZero() : fill.isWhole()};
}

/// The positions that a tile's taps take along one axis, before padding.
struct TapSpan {
    int start;
    int extent;
};

/// The source pixels that a TapSpan reads. Padding may run them backwards, or hold them still.
struct SourceSpan {
    TapSpan taps;
    bool isFill;
    bool isHeld;     ///< every tap reads one pixel at the border
    bool isStraight; ///< it crosses no edge, so that the rest applies
    int lowest;
    int startInBox;
    int direction;

    __device__ SourceSpan(const Axis& axis, TapSpan taps) : taps(taps) {
        const int last = taps.start + taps.extent - 1;
        const int from = axis.indexAt(axis.phaseOf(taps.start));
        const int to = axis.indexAt(axis.phaseOf(last));
        const bool fills = axis.padding == WarpPadding::Constant;
        isFill = fills && (taps.start >= axis.length || last < 0);
        isHeld = !fills && axis.period == 0 && from == to;
        direction = (to > from) - (to < from);
        lowest = min(from, to);
        startInBox = from - lowest;
        isStraight = fills ? from == taps.start && to == last
                           : isHeld || (abs(to - from) == taps.extent - 1 &&
                                        (direction > 0 || axis.padding != WarpPadding::Wrap));
    }

    /// The pixels that a box needs along this axis.
    [[nodiscard]] __device__ int boxExtent() const { return isHeld ? 1 : taps.extent; }

    /// As it lies in a box that is staged with its padding applied.
    __device__ void unfold() {
        startInBox = 0;
        direction = isHeld ? 0 : 1;
    }
};

enum class TilePath { CopiedBox, PaddedBox, Fill, FromGlobal, FromGlobalAndFill };

/// One thread works this out for its block, as it costs as much as several pixels do.
struct alignas(16) TilePlan {
    const std::uint8_t* source; ///< the first byte of a CopiedBox, or else the image's
    std::uint8_t* output;
    SharedRows boxRows;
    TapSpan boxAcross;
    TapSpan boxDown;
    /// The first tap of position (x, y) is at `origin + y·rowStep + x·columnStep` in shared memory,
    /// modulo 2^32.
    unsigned origin;
    int rowStep;
    int columnStep;
    int columns;
    int rows;
    int plane;
    TilePath path;

    /// `boxRows` must hold the box, unless `mayStage` is false.
    template <int Taps>
    __device__ static TilePlan of(const BoxImages& images, unsigned item, unsigned plane,
                                  SourceSpan x, SourceSpan y, const SharedRows& boxRows,
                                  bool mayStage) {
        const int tileX = blockIdx.x * images.tileWidth;
        const int tileY = blockIdx.y * images.tileHeight;
        const std::uint8_t* image =
            images.source + item * images.sourceItem + plane * images.sourcePlane;
        const std::uint8_t* corner =
            image + y.lowest * images.sourcePitch + Index{x.lowest} * images.pixelBytes;
        const std::uint8_t* end =
            corner + (y.boxExtent() - 1) * images.sourcePitch + boxRows.chunksPerRow * kChunk;
        const bool straight = x.isStraight && y.isStraight;
        const bool readsFill = !straight && images.x.padding == WarpPadding::Constant;
        const bool copies =
            mayStage && straight && corner - kChunk >= images.source && end <= images.sourceEnd;
        const bool gathers = mayStage && images.gathersBoxes && (images.stagesFill || !readsFill);
        if (!copies) {
            x.unfold();
            y.unfold();
        }

        const auto term = [](const SourceSpan& span, unsigned step) {
            return (span.startInBox - span.direction * (span.taps.start + (Taps == 4))) * step;
        };
        return {copies ? corner : image,
                images.output + item * images.outputItem + plane * images.outputPlane +
                    tileY * images.tileRows.globalPitch + Index{tileX} * images.pixelBytes,
                boxRows,
                {x.taps.start, x.boxExtent()},
                {y.taps.start, y.boxExtent()},
                images.tileBytes + (copies ? misalignment(corner) : 0) + term(y, boxRows.pitch) +
                    term(x, images.pixelBytes),
                y.direction * boxRows.pitch,
                x.direction * images.pixelBytes,
                min(images.tileWidth, images.width - tileX),
                min(images.tileHeight, images.height - tileY),
                static_cast<int>(plane),
                x.isFill || y.isFill ? TilePath::Fill
                : copies             ? TilePath::CopiedBox
                : gathers            ? TilePath::PaddedBox
                : readsFill          ? TilePath::FromGlobalAndFill
                                     : TilePath::FromGlobal};
    }
};

} // namespace warplens::cuda
