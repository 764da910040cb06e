#pragma once

#include "gpu/pipeline/setting.h"

#include <cmath>

namespace warplens::stage {

struct Cast {
    static constexpr std::string_view kName = "to";
    static constexpr std::string_view kSummary = "Change the type or the order of the axes";

    std::optional<PixelType> type{};
    std::optional<Layout> layout{};
    /// With this it is ONNX's QuantizeLinear.
    std::optional<double> scale{};
    double zero = 0;
    Rounding rounding = Rounding::Round;
    bool operator==(const Cast&) const = default;

    Settings settings() {
        const auto dropWhatNoLongerApplies = [this] {
            scale = givesWhole() ? scale : std::nullopt;
            zero = scale ? zero : 0;
            rounding = givesWhole() && !scale ? rounding : Rounding::Round;
        };
        Setting roundingChoice = setting("rounding", rounding,
                                         "round takes a half upward, and truncate drops the "
                                         "fraction as a cast does. Both saturate.");
        roundingChoice.choices.pop_back();
        return {
            setting("type", type, "Of the values")
                .bare(Setting::Form::OptionalBare)
                .then(dropWhatNoLongerApplies),
            setting("layout", layout,
                    "Of the array that is written: chw and nchw hold each channel as a plane")
                .bare(Setting::Form::OptionalBare),
            setting("scale", scale,
                    "Quantises as ONNX does: divide by this, round to even, and add the zero point")
                .onlyIf(givesWhole(), "integer types")
                .then(dropWhatNoLongerApplies),
            setting("zero", zero, "The zero point").onlyIf(scale.has_value(), "scale="),
            std::move(roundingChoice)
                .onlyIf(givesWhole() && !scale, "integer types without scale=")};
    }

    void lower(Lowering& lowering) const {
        if (layout == Layout::HW && (lowering.channels() > 1 || lowering.input().shape.batch > 1))
            refuse("layout", "hw holds one image of one channel, and the input's shape is ",
                   lowering.input().shape);
        if (type && (scale || numberTypeOf(*type) != lowering.input().type))
            lowering.changeValues(changeTo(numberTypeOf(*type), lowering.channels()),
                                  numberTypeOf(*type));
        if (layout)
            lowering.setLayout(*layout);
    }

private:
    [[nodiscard]] bool givesWhole() const { return type && isInteger(*type); }

    [[nodiscard]] ValueChange changeTo(NumberType wanted, Index channels) const {
        if (rounding == Rounding::None)
            refuse("rounding", "an integer must be rounded or truncated");
        ValueChange change = ValueChange::copying(channels);
        change.finish = Finish::to(wanted, scale                            ? Finish::Kind::HalfEven
                                           : rounding == Rounding::Truncate ? Finish::Kind::Truncate
                                                                            : Finish::Kind::HalfUp);
        if (!scale)
            return change;
        if (!(*scale > 1e-37 && *scale < 1e38))
            refuse("scale", "it must be a float32 above 0, not ", *scale);
        if (zero != std::floor(zero) || zero < change.finish.lowest || zero > change.finish.highest)
            refuse("zero", zero, " is not a value of ", nameOf(wanted));
        change.finish.zero = static_cast<float>(zero);
        for (ChannelRule& rule : change.channels)
            rule.divide = static_cast<float>(*scale);
        return change;
    }
};

} // namespace warplens::stage
