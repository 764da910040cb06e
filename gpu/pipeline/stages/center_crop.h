#pragma once

#include "gpu/pipeline/setting.h"

#include <cmath>

namespace warplens {

enum class CropOffset { Floor, Round, Truncate };

template <>
struct Names<CropOffset> {
    static constexpr Named<CropOffset> all[] = {{CropOffset::Floor, "floor"},
                                                {CropOffset::Round, "round"},
                                                {CropOffset::Truncate, "truncate"}};
};

} // namespace warplens

namespace warplens::stage {

struct CenterCrop {
    static constexpr std::string_view kName = "center-crop";
    static constexpr std::string_view kSummary = "Take the middle, and pad what is too small";

    TargetSize size{Size{224, 224}};
    CropOffset offset = CropOffset::Floor;
    Fill fill{0};
    bool operator==(const CenterCrop&) const = default;

    Settings settings() {
        return {setting("size", size, "Width and height, such as 224x224").bare(),
                setting("offset", offset,
                        "Of an odd margin: transformers takes the floor, and torchvision rounds to "
                        "even. Where transformers pads a tensor, it truncates."),
                fillSetting(fill)};
    }

    void lower(Lowering& lowering) const {
        const auto startOf = [&](Index length, Index kept) {
            const double half = static_cast<double>(length - kept) / 2;
            if (offset == CropOffset::Floor)
                return static_cast<Index>(std::floor(half));
            if (offset == CropOffset::Truncate)
                return static_cast<Index>(half);
            // When torchvision pads, the odd pixel goes last.
            return static_cast<Index>(half < 0 ? std::ceil(half) : std::nearbyint(half));
        };
        const Size kept = lowering.resolve(size);
        const Pixel corner{startOf(lowering.size().width, kept.width),
                           startOf(lowering.size().height, kept.height)};
        lowering.crop({corner.x, corner.y, corner.x + kept.width, corner.y + kept.height}, fill);
    }
};

} // namespace warplens::stage
