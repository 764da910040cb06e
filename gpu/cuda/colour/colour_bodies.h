// YUV decoding and changes of values, for one output pixel. Compiles for the host too.
#pragma once

#include "gpu/cuda/colour/narrow_values.h"
#include "gpu/cuda/general/general_launch.h"
#include "gpu/pipeline/pass.h"

namespace warplens::cuda {

WARPLENS_PORTABLE float finishValue(const Finish& finish, float value) {
    if (finish.kind == Finish::Kind::None)
        return value;
    if (!finish.givesWhole()) {
        const bool isBrain = finish.kind == Finish::Kind::Bfloat16;
        return widened(narrowed(value, isBrain), isBrain);
    }
    const float below = std::floor(value);
    const float whole = finish.kind == Finish::Kind::HalfEven   ? std::nearbyint(value)
                        : finish.kind == Finish::Kind::Truncate ? std::trunc(value)
                        : value - below >= 0.5F                 ? below + 1
                                                                : below;
    return clampTo((std::isnan(whole) ? 0 : whole) + finish.zero, finish.lowest, finish.highest);
}

struct ValueBody {
    TensorView source;
    MutableTensorView output;
    const ChannelRule* rules;
    ChannelMix mix;
    Finish finish;

    WARPLENS_PORTABLE void operator()(Index item, Index row, Index column) const {
        const Index pixel = source.offset(item, 0, row, column);
        for (Index channel = 0; channel < output.shape.channels; ++channel) {
            const ChannelRule rule = rules[channel];
            const float value =
                (mixed(pixel, rule.from) / rule.divide - rule.mean) / rule.deviation;
            storeValue(output, output.offset(item, channel, row, column),
                       finishValue(finish, value));
        }
    }

    [[nodiscard]] WARPLENS_PORTABLE float at(Index pixel, Index channel) const {
        return loadValue(source, pixel + channel * source.strides.channel);
    }
    [[nodiscard]] WARPLENS_PORTABLE unsigned wholeAt(Index pixel, Index channel) const {
        return static_cast<unsigned>(at(pixel, channel));
    }

    [[nodiscard]] WARPLENS_PORTABLE float mixed(Index pixel, Index channel) const {
        if (mix == ChannelMix::Grey && isInteger(source.type))
            return static_cast<float>((9798 * wholeAt(pixel, 0) + 19235 * wholeAt(pixel, 1) +
                                       3735 * wholeAt(pixel, 2) + 16384) >>
                                      15);
        if (mix == ChannelMix::Grey)
            return roundedProduct(at(pixel, 0), 0.299F) + roundedProduct(at(pixel, 1), 0.587F) +
                   roundedProduct(at(pixel, 2), 0.114F);
        const Index last = source.shape.channels - 1;
        if (mix == ChannelMix::None || channel == last)
            return at(pixel, channel);
        const unsigned colour = wholeAt(pixel, channel);
        const unsigned alpha = wholeAt(pixel, last);
        const unsigned result = mix == ChannelMix::MultiplyAlpha ? (colour * alpha + 127) / 255
                                : alpha == 0                     ? colour
                                                                 : 255 * colour / alpha;
        return static_cast<float>(result < 255 ? result : 255);
    }
};

template <class In>
struct YuvBody {
    YuvPlanes planes;
    MutableTensorView output;
    Region region;
    YuvDecode decode;

    WARPLENS_PORTABLE void operator()(Index item, Index row, Index column) const {
        const Index x = region.pixelX(column);
        const Index y = region.pixelY(row);
        const int luma = sample(planes.y, x, y);
        // All in sixteenths, which blended chroma needs.
        const std::int64_t grey =
            std::int64_t{16} * decode.luma *
            ((luma < decode.leastLuma ? decode.leastLuma : luma) - decode.lumaZero);
        const std::int64_t u = chroma(planes.u, x, y) - 16 * decode.chromaZero;
        const std::int64_t v = chroma(planes.v, x, y) - 16 * decode.chromaZero;
        const Index first = output.offset(item, 0, row, column);
        store(first, grey + decode.redFromV * v);
        store(first + output.strides.channel, grey + decode.greenFromU * u + decode.greenFromV * v);
        store(first + 2 * output.strides.channel, grey + decode.blueFromU * u);
    }

    [[nodiscard]] WARPLENS_PORTABLE int sample(const YuvPlane& plane, Index x, Index y) const {
        return plane.row<In>(y)[x * plane.column] >> unusedBitsOf(decode.format);
    }

    [[nodiscard]] WARPLENS_PORTABLE int chroma(const YuvPlane& plane, Index x, Index y) const {
        const bool isShared = halvesRows(decode.format);
        const Index row = isShared ? y >> 1 : y;
        if (decode.chroma == ChromaReading::Nearest)
            return 16 * sample(plane, x >> 1, row);
        const Index otherRow =
            isShared ? clampTo<Index>(row + 2 * (y & 1) - 1, 0, decode.size.height / 2 - 1) : row;
        const Index otherColumn =
            clampTo<Index>((x >> 1) + 2 * (x & 1) - 1, 0, decode.size.width / 2 - 1);
        const int quarters =
            decode.chroma == ChromaReading::BlendedFromLeft ? 2 * static_cast<int>(x & 1) : 1;
        return (4 - quarters) * (3 * sample(plane, x >> 1, row) + sample(plane, x >> 1, otherRow)) +
               quarters *
                   (3 * sample(plane, otherColumn, row) + sample(plane, otherColumn, otherRow));
    }

    WARPLENS_PORTABLE void store(Index offset, std::int64_t sum) const {
        constexpr int kBits = YuvDecode::kBits + 4;
        const auto value = static_cast<int>((sum + (1 << (kBits - 1))) >> kBits);
        storeValue(
            output, offset,
            static_cast<float>(clampTo(value, 0, output.type == PixelType::U8 ? 255 : 65535)));
    }
};

/// `rules` are the change's own, in the memory that the kernel reads.
template <class Launcher>
void launchValues(const TensorView& source, const ValueChange& change, const ChannelRule* rules,
                  const MutableTensorView& output, const Launcher& launch) {
    launch(generalLaunchShape(output.shape),
           ValueBody{source, output, rules, change.mix, change.finish});
}

template <class Launcher>
void launchYuv(const TensorView& frame, const YuvDecode& decode, const Region& region,
               const MutableTensorView& output, const Launcher& launch) {
    const YuvPlanes planes = planesOf(decode, frame);
    if (frame.type == PixelType::U8)
        launch(generalLaunchShape(output.shape),
               YuvBody<std::uint8_t>{planes, output, region, decode});
    else
        launch(generalLaunchShape(output.shape),
               YuvBody<std::uint16_t>{planes, output, region, decode});
}

} // namespace warplens::cuda
