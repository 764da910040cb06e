#include "app/explain/value_map.h"

#include "gpu/core/parallel.h"
#include "gpu/pipeline/stages/channels.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warplens {
namespace {

/// Sets each value of `to` to `convert(channel, value)`, reading channel `channelOf(channel)`.
template <class From, class To, class ChannelOf, class Convert>
void convertValues(const TensorView& from, const MutableTensorView& to, const ChannelOf& channelOf,
                   const Convert& convert) {
    parallelRows(to.shape, [&](Index item, Index y) {
        for (Index channel = 0; channel < to.shape.channels; ++channel) {
            const Index read = channelOf(channel);
            const From* in = from.values<From>() + from.offset(item, read, y, 0);
            To* out = to.values<To>() + to.offset(item, channel, y, 0);
            for (Index x = 0; x < to.shape.width; ++x)
                out[x * to.strides.column] =
                    static_cast<To>(convert(read, in[x * from.strides.column]));
        }
    });
}

} // namespace

Index ValueMap::partnerOf(Index channel) const {
    return reversed ? reversedChannel(channel, std::ssize(gain)) : channel;
}

Tensor ValueMap::undo(const Tensor& mapped) const {
    Tensor plain(PixelType::F32, mapped.shape(), mapped.view().packing());
    withSampledType(mapped.type(), [&]<class T>(T) {
        convertValues<T, float>(
            mapped.view(), plain.mutableView(), [&](Index channel) { return partnerOf(channel); },
            [&](Index channel, T value) { return (value - bias[channel]) / gain[channel]; });
    });
    return plain;
}

bool ValueMap::onlyShifts() const {
    return std::all_of(gain.begin(), gain.end(), [](double factor) { return factor == 1; });
}

double ValueMap::undoingError(double storageError, bool isWhole) const {
    const double stored = isWhole && !onlyShifts() ? 0.5 : storageError;
    double worst = 0;
    for (const double channelGain : gain)
        worst = std::max(worst, stored / std::abs(channelGain));
    return worst;
}

double relativeStorageError(StoredType type) {
    // For float32, several operations' worth: scaling, shifting and the blend itself.
    return type == StoredType::bfloat16() ? 0x1p-8
           : !type.isFloat()              ? 0
           : type.bytes == 2              ? 0x1p-11
                                          : 2e-6;
}

Tensor asFloat(const Tensor& pixels) {
    if (pixels.type() == PixelType::F32)
        return pixels;
    Tensor copy(PixelType::F32, pixels.shape(), pixels.view().packing());
    withSampledType(pixels.type(), [&]<class T>(T) {
        convertValues<T, float>(pixels.view(), copy.mutableView(), std::identity(),
                                [](Index, T value) { return value; });
    });
    return copy;
}

} // namespace warplens
