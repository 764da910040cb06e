#pragma once

#include "gpu/pipeline/setting.h"

namespace warplens {

enum class FlipAxes { Horizontal, Vertical, Both };

template <>
struct Names<FlipAxes> {
    static constexpr Named<FlipAxes> all[] = {{FlipAxes::Horizontal, "horizontal"},
                                              {FlipAxes::Vertical, "vertical"},
                                              {FlipAxes::Both, "both"}};
};

} // namespace warplens

namespace warplens::stage {

struct Flip {
    static constexpr std::string_view kName = "flip";
    static constexpr std::string_view kSummary = "Mirror the picture";

    FlipAxes axes = FlipAxes::Horizontal;
    bool operator==(const Flip&) const = default;

    Settings settings() {
        return {
            setting("axes", axes, "horizontal swaps left and right, and vertical top and bottom")
                .bare()};
    }

    [[nodiscard]] Move moveWithin(Size size) const {
        const bool across = axes != FlipAxes::Vertical;
        const bool down = axes != FlipAxes::Horizontal;
        return {{across ? size.width - 1 : 0, down ? size.height - 1 : 0},
                {across ? -1 : 1, down ? -1 : 1}};
    }

    void lower(Lowering& lowering) const {
        lowering.add(moveWithin(lowering.size()), lowering.size());
    }
};

} // namespace warplens::stage
