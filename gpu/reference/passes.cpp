#include "gpu/core/parallel.h"
#include "gpu/reference/pixel_definitions.h"
#include "gpu/reference/reference.h"

namespace warplens::reference {
namespace {

/// Sets every value of `output` to `valueOf(channel, pixel)`, which its type can hold.
template <class ValueOf>
void setEach(const MutableTensorView& output, const ValueOf& valueOf) {
    parallelRows(output.shape, [&](Index, Index y) {
        for (Index x = 0; x < output.shape.width; ++x) {
            for (Index channel = 0; channel < output.shape.channels; ++channel) {
                const auto value = static_cast<float>(valueOf(channel, Pixel{x, y}));
                withPixelType(output.type, [&]<class T>(T) {
                    output.values<T>()[output.offset(0, channel, y, x)] = static_cast<T>(value);
                });
            }
        }
    });
}

void resample(const TensorView& input, const Separable& separable,
              const MutableTensorView& output) {
    withSampledType(input.type, [&]<class T>(T) {
        setEach(output, [&](Index channel, Pixel pixel) {
            return separableValue(separable, input.type, pixel, [&](Index x, Index y) -> double {
                return input.values<T>()[input.offset(
                    0, channel, std::clamp<Index>(y, 0, input.shape.height - 1),
                    std::clamp<Index>(x, 0, input.shape.width - 1))];
            });
        });
    });
}

void changeValues(const TensorView& input, const ValueChange& change,
                  const MutableTensorView& output) {
    setEach(output, [&](Index channel, Pixel pixel) {
        const ChannelRule& rule = change.channels[channel];
        const double mixed =
            mixedValue(change, input.type, input.shape.channels, rule.from,
                       [&](Index from) { return valueAt(input, 0, from, pixel.y, pixel.x); });
        return finishedValue(change.finish, ruledValue(rule, mixed));
    });
}

void decodeYuv(const TensorView& frame, const YuvDecode& decode, const Region& region,
               const MutableTensorView& output) {
    const YuvPlanes planes = planesOf(decode, frame);
    const auto sampleAt = [&](const YuvPlane& plane, Index x, Index y) -> double {
        if (frame.type == PixelType::U8)
            return plane.row<std::uint8_t>(y)[x * plane.column];
        return plane.row<std::uint16_t>(y)[x * plane.column] >> unusedBitsOf(decode.format);
    };
    const Index rowsPerSample = halvesRows(decode.format) ? 2 : 1;
    const auto chromaAt = [&](const YuvPlane& plane, Pixel pixel) {
        if (decode.chroma == ChromaReading::Nearest)
            return sampleAt(plane, pixel.x / 2, pixel.y / rowsPerSample);
        const Point place{static_cast<double>(pixel.x), static_cast<double>(pixel.y)};
        const Point at{decode.chroma == ChromaReading::BlendedFromLeft ? place.x / 2
                                                                       : place.x / 2 - 0.25,
                       rowsPerSample == 1 ? place.y : place.y / 2 - 0.25};
        const Footprint taps =
            pointFootprint(at, {decode.size.width / 2, decode.size.height / rowsPerSample},
                           Interpolation::Bilinear, WarpPadding::Border);
        double sum = 0;
        for (const Tap& row : taps.y) {
            for (const Tap& column : taps.x)
                sum += row.weight * column.weight * sampleAt(plane, column.source, row.source);
        }
        return sum;
    };
    const std::array<Point, 3> fromChroma{{{0, 1.0 * decode.redFromV},
                                           {1.0 * decode.greenFromU, 1.0 * decode.greenFromV},
                                           {1.0 * decode.blueFromU, 0}}};
    setEach(output, [&](Index channel, Pixel sample) {
        const Pixel pixel{region.pixelX(sample.x), region.pixelY(sample.y)};
        const double luma =
            std::max<double>(sampleAt(planes.y, pixel.x, pixel.y), decode.leastLuma);
        const double sum = decode.luma * (luma - decode.lumaZero) +
                           fromChroma[channel].x * (chromaAt(planes.u, pixel) - decode.chromaZero) +
                           fromChroma[channel].y * (chromaAt(planes.v, pixel) - decode.chromaZero);
        return storedAs(output.type, sum / (1 << YuvDecode::kBits));
    });
}

} // namespace

void runPass(const TensorView& input, const Pass& pass, const MutableTensorView& output) {
    std::visit(
        Overloaded{
            [&](const Operation& operation) { run(input, operation, pass.region, output); },
            [&](const Perspective& warp) { warpPerspective(input, warp, pass.region, output); },
            [&](const YuvDecode& decode) { decodeYuv(input, decode, pass.region, output); },
            [&](const Separable& separable) {
                resample(separable.oriented(input), separable, separable.oriented(output));
            },
            [&](const ValueChange& change) { changeValues(input, change, output); }},
        pass.work);
}

} // namespace warplens::reference
