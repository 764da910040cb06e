// How the fused kernels read YUV. Only the pixels that are sampled are ever decoded.
#pragma once

#include "gpu/cuda/fused/tensor_sources.h"

namespace warplens::cuda {

/// What a column or a row of the loaded picture adds to the address in each plane.
struct YuvOffsets {
    Word luma;
    Word chroma[2];
};

/// Where a frame's samples lie, in bytes.
struct YuvAddress {
    /// The frame's axis that the picture's columns, or its rows, run along.
    struct Axis {
        int origin;
        int step;
        /// 1 if two pixels share their chroma, and else 0.
        int shares;
        Word luma;
        Word chroma[2];
        /// I420's rows come two to a row of the frame, which may have a gap after them.
        Word afterPair[2];

        [[nodiscard]] WARPLENS_PORTABLE int inFrame(int position) const {
            return origin + position * step;
        }
        [[nodiscard]] WARPLENS_PORTABLE Word chromaAt(int plane, int sample) const {
            return sample * chroma[plane] + (sample >> 1) * afterPair[plane];
        }
        [[nodiscard]] WARPLENS_PORTABLE YuvOffsets at(int position) const {
            const int pixel = inFrame(position);
            return {pixel * luma, {chromaAt(0, pixel >> shares), chromaAt(1, pixel >> shares)}};
        }
    };

    const std::byte* luma;
    const std::byte* chroma[2];
    Axis across;
    Axis down;
    bool isTurned;

    static YuvAddress of(const FusedPass& pass, const Frame& frame) {
        const YuvPlanes planes = frame.planesFor(*pass.yuv);
        const Index size = bytesPerValue(frame.pixels.type);
        const auto bytes = [&](Index samples) { return static_cast<Word>(samples * size); };
        const PixelMap& load = pass.load;
        const auto narrow = [](Index value) { return static_cast<int>(value); };
        Axis x{narrow(load.origin.x),  narrow(load.perColumn.x + load.perRow.x),         1,
               bytes(planes.y.column), {bytes(planes.u.column), bytes(planes.v.column)}, {}};
        Axis y{narrow(load.origin.y),
               narrow(load.perColumn.y + load.perRow.y),
               halvesRows(pass.yuv->format) ? 1 : 0,
               bytes(planes.y.oddRow),
               {},
               {}};
        YuvAddress address{planes.y.data, {}, {}, {}, load.transposes()};
        for (const int i : {0, 1}) {
            const YuvPlane& plane = i == 0 ? planes.u : planes.v;
            const Index first = plane.firstRow;
            const Index toOdd = first % 2 == 0 ? plane.oddRow : plane.rowPair - plane.oddRow;
            address.chroma[i] =
                plane.data + (first / 2 * plane.rowPair + first % 2 * plane.oddRow) * size;
            y.chroma[i] = bytes(toOdd);
            y.afterPair[i] = bytes(plane.rowPair - 2 * toOdd);
            if (std::max(plane.rowPair / (y.shares + 1), planes.y.rowPair) / 2 * size *
                    pass.yuv->size.height >=
                Index{1} << 32)
                refuse("frame", "on the GPU, a plane of YUV must be smaller than 4 GiB");
        }
        address.across = address.isTurned ? y : x;
        address.down = address.isTurned ? x : y;
        return address;
    }

    WARPLENS_PORTABLE void shift(const ItemShift& by) {
        luma += by.bytes;
        chroma[0] += by.bytes;
        chroma[1] += by.bytes;
        across.origin += isTurned ? by.y : by.x;
        down.origin += isTurned ? by.x : by.y;
    }
};

template <class Sample>
WARPLENS_PORTABLE int yuvSampleAt(const std::byte* plane, Word offset) {
    return loadFrom<Sample>(elementAt(plane, offset)) >>
           (sizeof(Sample) == 2 ? unusedBitsOf(YuvFormat::P010) : 0);
}

/// To bytes, with each chroma sample repeated.
template <class Sample>
struct YuvBytes : PairsByPixel<YuvBytes<Sample>, YuvOffsets> {
    using Number = int;
    static constexpr int kChannels = 3;

    YuvAddress address;
    int leastLuma;
    int luma;
    int redFromV;
    int greenFromU;
    int greenFromV;
    int blueFromU;
    /// The zeros of luma and of chroma, and the half that rounds, for each of red, green and blue.
    int offsets[3];

    static YuvBytes of(const FusedPass& pass, const Frame& frame) {
        const YuvDecode& d = *pass.yuv;
        const auto offset = [&](int fromChroma) {
            return (1 << (YuvDecode::kBits - 1)) - d.luma * d.lumaZero - fromChroma * d.chromaZero;
        };
        return {{},
                YuvAddress::of(pass, frame),
                d.leastLuma,
                d.luma,
                d.redFromV,
                d.greenFromU,
                d.greenFromV,
                d.blueFromU,
                {offset(d.redFromV), offset(d.greenFromU + d.greenFromV), offset(d.blueFromU)}};
    }

    WARPLENS_PORTABLE void shift(const ItemShift& by) { address.shift(by); }
    [[nodiscard]] WARPLENS_PORTABLE YuvOffsets column(int x) const { return address.across.at(x); }
    [[nodiscard]] WARPLENS_PORTABLE YuvOffsets row(int y) const { return address.down.at(y); }

    [[nodiscard]] WARPLENS_PORTABLE Values<int, 3> pixel(const YuvOffsets& column,
                                                         const YuvOffsets& row) const {
        const int stored = yuvSampleAt<Sample>(address.luma, column.luma + row.luma);
        const int u = yuvSampleAt<Sample>(address.chroma[0], column.chroma[0] + row.chroma[0]);
        const int v = yuvSampleAt<Sample>(address.chroma[1], column.chroma[1] + row.chroma[1]);
        const int y = stored < leastLuma ? leastLuma : stored;
        const auto byte = [](int sum) { return within(sum >> YuvDecode::kBits, 255); };
        return {{byte(offsets[0] + luma * y + redFromV * v),
                 byte(offsets[1] + luma * y + greenFromU * u + greenFromV * v),
                 byte(offsets[2] + luma * y + blueFromU * u)}};
    }
};

/// A column or a row, with the second nearest chroma sample and its share in quarters.
struct BlendedYuvOffsets {
    YuvOffsets own;
    Word other[2];
    int quarters;
};

/// To either depth, with any reading of chroma.
struct YuvNumbers : PairsByPixel<YuvNumbers, BlendedYuvOffsets> {
    using Number = float;
    static constexpr int kChannels = 3;

    YuvAddress address;
    YuvDecode decode;
    int highest;

    static YuvNumbers of(const FusedPass& pass, const Frame& frame) {
        return {{},
                YuvAddress::of(pass, frame),
                *pass.yuv,
                pass.loadedType == PixelType::U8 ? 255 : 65535};
    }

    WARPLENS_PORTABLE void shift(const ItemShift& by) { address.shift(by); }
    [[nodiscard]] WARPLENS_PORTABLE BlendedYuvOffsets column(int x) const {
        return along(address.across, x, !address.isTurned);
    }
    [[nodiscard]] WARPLENS_PORTABLE BlendedYuvOffsets row(int y) const {
        return along(address.down, y, address.isTurned);
    }

    [[nodiscard]] WARPLENS_PORTABLE BlendedYuvOffsets along(const YuvAddress::Axis& axis,
                                                            int position, bool isAlongRow) const {
        if (decode.chroma == ChromaReading::Nearest)
            return {axis.at(position), {}, 0};
        const int pixel = axis.inFrame(position);
        const auto samples =
            static_cast<int>((isAlongRow ? decode.size.width : decode.size.height) / 2);
        const int other =
            axis.shares == 0 ? pixel : within((pixel >> 1) + 2 * (pixel & 1) - 1, samples - 1);
        const bool sitsLeft = isAlongRow && decode.chroma == ChromaReading::BlendedFromLeft;
        return {axis.at(position),
                {axis.chromaAt(0, other), axis.chromaAt(1, other)},
                sitsLeft ? 2 * (pixel & 1) : 1};
    }

    [[nodiscard]] WARPLENS_PORTABLE Values<float, 3> pixel(const BlendedYuvOffsets& column,
                                                           const BlendedYuvOffsets& row) const {
        const int luma = sampleAt(address.luma, column.own.luma + row.own.luma);
        // All in sixteenths, which blended chroma needs.
        const int grey =
            16 * ((luma < decode.leastLuma ? decode.leastLuma : luma) - decode.lumaZero);
        const Index base = Index{decode.luma} * grey + (1 << (kBits - 1));
        const int u = chromaOf(0, column, row) - 16 * decode.chromaZero;
        const int v = chromaOf(1, column, row) - 16 * decode.chromaZero;
        return {{finished(base + Index{decode.redFromV} * v),
                 finished(base + Index{decode.greenFromU} * u + Index{decode.greenFromV} * v),
                 finished(base + Index{decode.blueFromU} * u)}};
    }

    static constexpr int kBits = YuvDecode::kBits + 4;

    [[nodiscard]] WARPLENS_PORTABLE int sampleAt(const std::byte* plane, Word offset) const {
        return decode.format == YuvFormat::P010 ? yuvSampleAt<std::uint16_t>(plane, offset)
                                                : yuvSampleAt<std::uint8_t>(plane, offset);
    }

    [[nodiscard]] WARPLENS_PORTABLE int chromaOf(int plane, const BlendedYuvOffsets& column,
                                                 const BlendedYuvOffsets& row) const {
        const auto sample = [&](Word offset) { return sampleAt(address.chroma[plane], offset); };
        const int nearest = sample(column.own.chroma[plane] + row.own.chroma[plane]);
        if (decode.chroma == ChromaReading::Nearest)
            return 16 * nearest;
        const auto blended = [](int quarters, int own, int other) {
            return (4 - quarters) * own + quarters * other;
        };
        return blended(
            column.quarters,
            blended(row.quarters, nearest, sample(column.own.chroma[plane] + row.other[plane])),
            blended(row.quarters, sample(column.other[plane] + row.own.chroma[plane]),
                    sample(column.other[plane] + row.other[plane])));
    }

    [[nodiscard]] WARPLENS_PORTABLE float finished(Index sum) const {
        return static_cast<float>(within(static_cast<int>(sum >> kBits), highest));
    }
};

} // namespace warplens::cuda
