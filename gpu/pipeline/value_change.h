#pragma once

#include "gpu/core/numbers.h"

namespace warplens {

/// One output channel is (input channel `from` / divide − mean) / deviation, each step in float32.
struct ChannelRule {
    int from = 0;
    float divide = 1;
    float mean = 0;
    float deviation = 1;

    [[nodiscard]] constexpr bool onlyCopies() const {
        return divide == 1 && mean == 0 && deviation == 1;
    }
    bool operator==(const ChannelRule&) const = default;
};

/// What is read in place of a single channel.
enum class ChannelMix {
    None,
    Grey,          ///< OpenCV's, of the first three channels
    Weighted,      ///< the first three channels times GreyWeights, each step in float32
    MultiplyAlpha, ///< Pillow's, of bytes whose last channel is alpha
    DivideAlpha
};

struct GreyWeights {
    float red = 0.299F;
    float green = 0.587F;
    float blue = 0.114F;
    bool operator==(const GreyWeights&) const = default;
};

/// How a value becomes one that a type can hold.
struct Finish {
    enum class Kind { None, HalfUp, HalfEven, Truncate, Float16, Bfloat16 };

    Kind kind = Kind::None;
    /// These are for whole numbers. `zero` is added after rounding, and NaN becomes it.
    float zero = 0;
    float lowest = 0;
    float highest = 0;

    /// `whole` applies if the type is an integer.
    static Finish to(NumberType type, Kind whole = Kind::HalfUp) {
        const NumberTraits& traits = traitsOf(type);
        if (traits.isInteger())
            return {whole, 0, static_cast<float>(traits.lowest),
                    static_cast<float>(traits.highest)};
        return {type == NumberType::F16    ? Kind::Float16
                : type == NumberType::BF16 ? Kind::Bfloat16
                                           : Kind::None};
    }
    [[nodiscard]] constexpr bool givesWhole() const {
        return kind == Kind::HalfUp || kind == Kind::HalfEven || kind == Kind::Truncate;
    }
    bool operator==(const Finish&) const = default;
};

/// All that is done to a pixel without looking at its neighbours.
struct ValueChange {
    std::vector<ChannelRule> channels;
    ChannelMix mix = ChannelMix::None;
    Finish finish{};
    /// No stage asked for it: it takes values into float32 to be sampled, or back to their type.
    bool isIncidental = false;
    GreyWeights grey{};

    static ValueChange copying(Index count) {
        ValueChange change{std::vector<ChannelRule>(count)};
        for (int channel = 0; channel < count; ++channel)
            change.channels[channel].from = channel;
        return change;
    }
    [[nodiscard]] bool hasArithmetic() const {
        bool found = mix != ChannelMix::None;
        for (const ChannelRule& rule : channels)
            found = found || !rule.onlyCopies();
        return found;
    }
    bool operator==(const ValueChange&) const = default;
};

} // namespace warplens
