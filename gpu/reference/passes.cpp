#include "gpu/core/parallel.h"
#include "gpu/core/validate.h"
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

void decodeYuv(const TensorView& frame, const YuvDecode& decode, const Places& places,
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
        const Pixel pixel = places.at(sample.x, sample.y);
        const double luma =
            std::max<double>(sampleAt(planes.y, pixel.x, pixel.y), decode.leastLuma);
        const double sum = decode.luma * (luma - decode.lumaZero) +
                           fromChroma[channel].x * (chromaAt(planes.u, pixel) - decode.chromaZero) +
                           fromChroma[channel].y * (chromaAt(planes.v, pixel) - decode.chromaZero);
        return storedAs(output.type, sum / (1 << YuvDecode::kBits));
    });
}

/// `places` are those of a pass that samples its input. The others take every pixel.
void runPass(const TensorView& input, const Pass& pass, const Places& places,
             const MutableTensorView& output) {
    std::visit(
        Overloaded{[&](const Operation& operation) {
                       if (places.size() == pass.region.size())
                           return run(input, operation, pass.region, output);
                       validate(input, operation);
                       runAt(input, operation, places, output);
                   },
                   [&](const Perspective& warp) { warpPerspective(input, warp, places, output); },
                   [&](const YuvDecode& decode) { decodeYuv(input, decode, places, output); },
                   [&](const Separable& separable) {
                       resample(separable.oriented(input), separable, separable.oriented(output));
                   },
                   [&](const ValueChange& change) { changeValues(input, change, output); }},
        pass.work);
}

/// Drops the places that no tap reads, and points the taps at those that are left. The CPU backend
/// has UsedRows for this, which the reference must not share, as it could not show a fault there.
void keepOnlyRead(std::vector<Index>& places, TapTable& taps) {
    const int last = static_cast<int>(places.size()) - 1;
    std::vector<bool> isRead(places.size());
    for (const TapSpan& span : taps.spans) {
        for (int tap = span.first; tap < span.first + span.count; ++tap)
            isRead[std::clamp(tap, 0, last)] = true;
    }
    std::vector<Index> kept;
    std::vector<int> droppedBefore;
    for (int place = 0; place <= last; ++place) {
        droppedBefore.push_back(place - static_cast<int>(kept.size()));
        if (isRead[place])
            kept.push_back(places[place]);
    }
    for (TapSpan& span : taps.spans)
        span.first -= droppedBefore[std::clamp(span.first, 0, last)];
    places = std::move(kept);
}

bool samplesItsInput(const Pass& pass) {
    return !std::holds_alternative<Separable>(pass.work) &&
           !std::holds_alternative<ValueChange>(pass.work);
}

} // namespace

void runPasses(const TensorView& input, std::span<const Pass> passes,
               const MutableTensorView& output) {
    Tensor held;
    Pass pass = passes.front();
    for (Pass following : passes.subspan(1)) {
        Places places = Places::of(pass.region);
        if (auto* resize = std::get_if<Separable>(&following.work);
            resize && samplesItsInput(pass)) {
            keepOnlyRead(places.columns, resize->isTransposed ? resize->down : resize->across);
            keepOnlyRead(places.rows, resize->isTransposed ? resize->across : resize->down);
        }
        Tensor next(pass.type, pass.shape().withSize(places.size()), packingAfter(input));
        runPass(held.empty() ? input : held.view(), pass, places, next.mutableView());
        held = next;
        pass = std::move(following);
    }
    runPass(held.empty() ? input : held.view(), pass, Places::of(pass.region), output);
}

} // namespace warplens::reference
