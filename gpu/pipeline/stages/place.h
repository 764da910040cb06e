#pragma once

#include "gpu/pipeline/setting.h"

namespace warplens::stage {

struct Place {
    static constexpr std::string_view kName = "place";
    static constexpr std::string_view kSummary = "Put the picture at a point on a canvas";

    Pixel corner{};
    TargetSize size{};
    Fill fill{0};
    bool operator==(const Place&) const = default;

    Settings settings() {
        return {
            setting("corner", corner,
                    "x,y on the canvas of the picture's first pixel; it may lie outside")
                .bare(),
            setting("size", size,
                    "Of the canvas, such as 640x640, or source for that of the pipeline's source"),
            fillSetting(fill)};
    }

    void lower(Lowering& lowering) const {
        const Size canvas = lowering.resolve(size);
        lowering.crop({-corner.x, -corner.y, canvas.width - corner.x, canvas.height - corner.y},
                      fill);
    }
};

} // namespace warplens::stage
