#include "app/document/value_map.h"

#include "app/document/stored_numbers.h"
#include "gpu/core/parallel.h"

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

double relativeStorageError(StoredType type) {
    // For float32, several operations' worth: scaling, shifting and the blend itself.
    return type == StoredType::bfloat16() ? 0x1p-8
           : !type.isFloat()              ? 0
           : type.bytes == 2              ? 0x1p-11
                                          : 2e-6;
}

} // namespace

Index reversedChannel(Index channel, Index channels) {
    const Index colours = channels == 4 ? 3 : channels;
    return channel < colours ? colours - 1 - channel : channel;
}

Index ValueMap::partnerOf(Index channel) const {
    return reversed ? reversedChannel(channel, std::ssize(gain)) : channel;
}

Tensor ValueMap::undo(const Tensor& mapped) const {
    Tensor plain(PixelType::F32, mapped.shape(), mapped.view().packing());
    withPixelType(mapped.type(), [&]<class T>(T) {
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

double ValueMap::undoingErrorAt(const Image& file, Index channel, double value) const {
    const Index stored = partnerOf(channel);
    if (!file.storedType.isFloat())
        return onlyShifts() ? 0 : 0.5 / std::abs(gain[stored]);
    // Adding the bias leaves an error of its size even where the sum is near zero.
    const double magnitude = std::abs(value * gain[stored]) + std::abs(bias[stored]);
    return relativeStorageError(file.storedType) *
           std::min(magnitude, file.range.largestMagnitude()) / std::abs(gain[stored]);
}

void validate(const ValueMap& map, Index channels, const std::string& field) {
    if (std::ssize(map.gain) != channels || std::ssize(map.bias) != channels)
        refuse(field, "its gain and bias are not for ", channels, " channels");
    for (Index channel = 0; channel < channels; ++channel) {
        if (!std::isnormal(map.gain[channel]) || !std::isfinite(map.bias[channel]))
            refuse(field, "its gain and bias must be finite, and no gain may be 0");
    }
}

double storageError(const Image& image) {
    return relativeStorageError(image.storedType) * image.range.largestMagnitude();
}

void snapToWhole(const MutableTensorView& values, double error) {
    convertValues<float, float>(values, values, std::identity(), [=](Index, float value) {
        return std::abs(value - std::nearbyint(value)) <= error ? std::nearbyint(value) : value;
    });
}

Tensor asFloat(const Tensor& pixels) {
    if (pixels.type() == PixelType::F32)
        return pixels;
    Tensor copy(PixelType::F32, pixels.shape(), pixels.view().packing());
    withPixelType(pixels.type(), [&]<class T>(T) {
        convertValues<T, float>(pixels.view(), copy.mutableView(), std::identity(),
                                [](Index, T value) { return value; });
    });
    return copy;
}

void makeWhole(const MutableTensorView& values, StoredType type, bool truncates) {
    const NumberTraits& limits = traitsOf(numberTypeOf(type));
    convertValues<float, float>(values, values, std::identity(), [&](Index, double value) {
        const double whole = truncates ? std::trunc(value) : std::floor(value + 0.5);
        return std::isnan(whole) ? 0 : std::clamp(whole, limits.lowest, limits.highest);
    });
}

void truncateInto(const TensorView& exact, const MutableTensorView& output) {
    withPixelType(output.type, [&]<class T>(T) {
        convertValues<float, T>(exact, output, std::identity(), [](Index, float value) {
            return std::fmin(std::fmax(std::floor(value), 0.0F), std::numeric_limits<T>::max());
        });
    });
}

} // namespace warplens
