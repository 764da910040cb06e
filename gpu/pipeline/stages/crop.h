#pragma once

#include "gpu/pipeline/setting.h"

namespace warplens::stage {

struct Crop {
    static constexpr std::string_view kName = "crop";
    static constexpr std::string_view kSummary = "Take a box, which may reach past the edge";

    Box box{0, 0, 224, 224};
    Fill fill{0};
    bool operator==(const Crop&) const = default;

    Settings settings() {
        return {
            setting("box", box, "x0,y0,x1,y1, where x1 and y1 are just past the last pixel").bare(),
            fillSetting(fill)};
    }

    void lower(Lowering& lowering) const {
        if (box.empty())
            refuse("box", textOf(box), " is empty: x1 and y1 are its far edges, not its size");
        lowering.crop(box, fill);
    }
};

} // namespace warplens::stage
