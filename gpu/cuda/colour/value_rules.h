// A ValueChange, for one value. Compiles for the host too.
#pragma once

#include "gpu/cuda/sampling/narrow_values.h"
#include "gpu/pipeline/value_change.h"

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

WARPLENS_PORTABLE float changedValue(const ChannelRule& rule, const Finish& finish, float value) {
    // Most rules divide once or never, and an exact division takes ten instructions.
    if (rule.divide != 1)
        value /= rule.divide;
    value -= rule.mean;
    if (rule.deviation != 1)
        value /= rule.deviation;
    return finishValue(finish, value);
}

/// `read(channel)` gives the pixel of an input with `channels` channels.
template <class Read>
WARPLENS_PORTABLE float mixedValue(ChannelMix mix, const GreyWeights& grey, bool isInteger,
                                   Index channels, Index channel, const Read& read) {
    if (mix == ChannelMix::None)
        return read(channel);
    const auto whole = [&](Index from) { return static_cast<unsigned>(read(from)); };
    if (mix == ChannelMix::Grey && isInteger)
        return static_cast<float>((9798 * whole(0) + 19235 * whole(1) + 3735 * whole(2) + 16384) >>
                                  15);
    if (mix == ChannelMix::Grey || mix == ChannelMix::Weighted)
        return roundedProduct(read(0), grey.red) + roundedProduct(read(1), grey.green) +
               roundedProduct(read(2), grey.blue);
    if (channel == channels - 1)
        return read(channel);
    const unsigned colour = whole(channel);
    const unsigned alpha = whole(channels - 1);
    const unsigned result = mix == ChannelMix::MultiplyAlpha ? (colour * alpha + 127) / 255
                            : alpha == 0                     ? colour
                                                             : 255 * colour / alpha;
    return static_cast<float>(lesser(result, 255U));
}

} // namespace warplens::cuda
