#pragma once

#include "gpu/core/number_text.h"
#include "gpu/pipeline/setting.h"

#include <algorithm>

namespace warplens::stage {

struct Pad {
    static constexpr std::string_view kName = "pad";
    static constexpr std::string_view kSummary = "Add margins, or fill up to a size";

    /// Left, top, right and bottom.
    using Margins = std::array<Index, 4>;

    std::variant<Margins, Size> extent = Margins{8, 8, 8, 8};
    Fill fill{0};
    bool operator==(const Pad&) const = default;

    Settings settings() {
        return {Setting{"margins",
                        "left,top,right,bottom; or a size such as 640x640, which pads at the right "
                        "and the bottom",
                        [this] { return extentText(); },
                        [this](std::string_view text) { readExtent(text); }}
                    .bare(),
                fillSetting(fill)};
    }

    void lower(Lowering& lowering) const {
        const Size input = lowering.size();
        if (const Margins* by = std::get_if<Margins>(&extent))
            return lowering.crop(
                {-(*by)[0], -(*by)[1], input.width + (*by)[2], input.height + (*by)[3]}, fill);
        const Size size = std::get<Size>(extent);
        if (size.width < input.width || size.height < input.height)
            refuse("margins", "the input of ", input, " does not fit into ", size,
                   "; resize or crop it first");
        lowering.crop(Box::whole(size), fill);
    }

private:
    [[nodiscard]] std::string extentText() const {
        const Margins* by = std::get_if<Margins>(&extent);
        return by ? concat((*by)[0], ',', (*by)[1], ',', (*by)[2], ',', (*by)[3])
                  : textOf(std::get<Size>(extent));
    }

    void readExtent(std::string_view text) {
        if (plainText(text).find_first_of("xX") != std::string::npos) {
            extent = parseSize(text, "margins");
            return;
        }
        const std::vector<Index> by = parseWholeList(text, "margins");
        if (by.size() != 4 || std::min({by[0], by[1], by[2], by[3]}) < 0)
            refuse(
                "margins", '"', printable(text),
                "\" is neither four margins from 0 up, as in 8,8,8,8, nor a size, as in 640x640");
        extent = Margins{by[0], by[1], by[2], by[3]};
    }
};

} // namespace warplens::stage
