#pragma once

#include "gpu/pipeline/setting.h"

namespace warplens {

enum class QuarterTurns { One, Two, Three };

template <>
struct Names<QuarterTurns> {
    static constexpr Named<QuarterTurns> all[] = {
        {QuarterTurns::One, "90"}, {QuarterTurns::Two, "180"}, {QuarterTurns::Three, "270"}};
};

} // namespace warplens

namespace warplens::stage {

struct Turn {
    static constexpr std::string_view kName = "turn";
    static constexpr std::string_view kSummary = "Turn clockwise by quarters";

    QuarterTurns turns = QuarterTurns::One;
    bool operator==(const Turn&) const = default;

    Settings settings() { return {setting("degrees", turns, "Clockwise").bare()}; }

    void lower(Lowering& lowering) const {
        const auto [width, height] = lowering.size();
        if (turns == QuarterTurns::One)
            lowering.add(Move{{0, height - 1}, {1, -1}, true}, Size{height, width});
        else if (turns == QuarterTurns::Two)
            lowering.add(Move{{width - 1, height - 1}, {-1, -1}}, Size{width, height});
        else
            lowering.add(Move{{width - 1, 0}, {-1, 1}, true}, Size{height, width});
    }
};

} // namespace warplens::stage
