#pragma once

#include "gpu/core/validate.h"
#include "gpu/pipeline/setting.h"

#include <cmath>

namespace warplens::stage {

struct Normalize {
    static constexpr std::string_view kName = "normalize";
    static constexpr std::string_view kSummary = "Divide, take off a mean, and divide again";

    /// Each is one value for all channels, or one for each.
    std::vector<double> divide{1};
    std::vector<double> mean{0};
    std::vector<double> deviation{1};
    bool operator==(const Normalize&) const = default;

    Settings settings() {
        return {
            setting("divide", divide, "First: 255 brings bytes to 0 to 1"),
            setting("mean", mean, "Is taken off next: one value, or one for each channel"),
            setting("std", deviation, "Is divided by last: one value, or one for each channel")};
    }

    void lower(Lowering& lowering) const {
        ValueChange change = ValueChange::copying(lowering.channels());
        const auto take = [&](const std::vector<double>& values, float ChannelRule::*part,
                              const std::string& field) {
            validateChannelValues(values, lowering.channels(), field);
            const bool divides = part != &ChannelRule::mean;
            for (ChannelRule& rule : change.channels) {
                const double value = fillFor(values, rule.from);
                if (!(std::abs(value) < 1e38) || (divides && std::abs(value) < 1e-37))
                    refuse(field, "it must be a finite float32", divides ? " other than 0" : "",
                           ", not ", value);
                rule.*part = static_cast<float>(value);
            }
        };
        take(divide, &ChannelRule::divide, "divide");
        take(mean, &ChannelRule::mean, "mean");
        take(deviation, &ChannelRule::deviation, "std");
        lowering.changeValues(change, NumberType::F32);
    }
};

} // namespace warplens::stage
