// What each pass makes of one pixel. The values come through a function, so that the bounds of a
// verdict can follow a single value through a pipeline.
#pragma once

#include "gpu/pipeline/pass.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warplens::reference {

inline double roundedToFloat32(double value) {
    return static_cast<float>(value);
}

/// Rounds half up and saturates, if the type is an integer. It cannot hold NaN, which becomes 0.
inline double storedAs(PixelType type, double value) {
    if (!isInteger(type))
        return roundedToFloat32(value);
    return std::isnan(value)
               ? 0
               : std::clamp(std::floor(value + 0.5), 0.0, type == PixelType::U8 ? 255.0 : 65535.0);
}

/// `read(column, row)` gives the input as the tables see it, and clamps both to its edge.
template <class Read>
double separableValue(const Separable& separable, PixelType type, Pixel at, const Read& read) {
    const TapSpan& columns = separable.across.spans[at.x];
    const TapSpan& rows = separable.down.spans[at.y];
    const Weighing weighing = separable.weighing;
    const bool inFloat32 = (weighing == Weighing::Float32 || weighing == Weighing::BlockMean) &&
                           !separable.needsFloat64();
    const auto step = [&](double value) { return inFloat32 ? roundedToFloat32(value) : value; };

    double total = -0.0; // the only zero that leaves a single tap of -0 as it is
    for (int j = 0; j < rows.count; ++j) {
        double sum = -0.0;
        for (int i = 0; i < columns.count; ++i)
            sum = step(sum + step(separable.across.weights[columns.firstWeight + i] *
                                  read(columns.first + i, rows.first + j)));
        if (weighing == Weighing::FloatEachPass || weighing == Weighing::FixedEachPass)
            sum = storedAs(type, std::ldexp(sum, -separable.across.bits));
        const double weight = separable.down.weights[rows.firstWeight + j];
        total = weighing == Weighing::OpenCvLinear
                    ? total + std::floor(weight * std::floor(sum / 16) / 65536)
                    : step(total + step(weight * sum));
    }

    const auto toEven = [&](double value) {
        return storedAs(type, isInteger(type) ? std::nearbyint(value) : value);
    };
    switch (weighing) {
    case Weighing::Float:
    case Weighing::FloatEachPass: return storedAs(type, total);
    case Weighing::Float32: return toEven(total);
    case Weighing::FixedEachPass: return storedAs(type, std::ldexp(total, -separable.down.bits));
    case Weighing::FixedOnce:
        return storedAs(type, std::ldexp(total, -separable.across.bits - separable.down.bits));
    case Weighing::OpenCvLinear: return storedAs(type, total / 4);
    case Weighing::BlockMean: break;
    }
    const double taps = static_cast<double>(columns.count) * rows.count;
    if (taps != separable.blockArea)
        return toEven(step(total / taps));
    return separable.blockRoundsUp ? storedAs(type, total / taps)
                                   : toEven(step(total * step(1 / taps)));
}

/// `read(channel)` gives the pixel of an input with `channels` channels.
template <class Read>
double mixedValue(const ValueChange& change, PixelType type, Index channels, Index channel,
                  const Read& read) {
    const ChannelMix mix = change.mix;
    if (mix == ChannelMix::Grey && isInteger(type))
        return std::floor((9798 * read(0) + 19235 * read(1) + 3735 * read(2) + 16384) / 32768);
    if (mix == ChannelMix::Grey || mix == ChannelMix::Weighted) {
        const auto weighed = [&](Index colour, float weight) {
            return roundedToFloat32(read(colour) * weight);
        };
        const GreyWeights& grey = change.grey;
        return roundedToFloat32(roundedToFloat32(weighed(0, grey.red) + weighed(1, grey.green)) +
                                weighed(2, grey.blue));
    }
    if (mix == ChannelMix::None || channel == channels - 1)
        return read(channel);
    const double alpha = read(channels - 1);
    if (mix == ChannelMix::MultiplyAlpha)
        return std::floor(read(channel) * alpha / 255 + 0.5);
    return alpha == 0 ? read(channel) : std::min(std::floor(255 * read(channel) / alpha), 255.0);
}

inline double ruledValue(const ChannelRule& rule, double value) {
    return roundedToFloat32(roundedToFloat32(roundedToFloat32(value / rule.divide) - rule.mean) /
                            rule.deviation);
}

inline double finishedValue(const Finish& finish, double value) {
    switch (finish.kind) {
    case Finish::Kind::None: return value;
    case Finish::Kind::Float16: return Float16(static_cast<float>(value));
    case Finish::Kind::Bfloat16: return Bfloat16(static_cast<float>(value));
    case Finish::Kind::HalfUp: value = std::floor(value + 0.5); break;
    case Finish::Kind::HalfEven: value = std::nearbyint(value); break;
    case Finish::Kind::Truncate: value = std::trunc(value); break;
    }
    return std::clamp<double>((std::isnan(value) ? 0 : value) + finish.zero, finish.lowest,
                              finish.highest);
}

} // namespace warplens::reference
