#pragma once

#include "gpu/pipeline/resize_method.h"
#include "gpu/pipeline/setting.h"

#include <algorithm>
#include <cmath>

namespace warplens {

enum class BoxAlignment { Centre, TopLeft };

template <>
struct Names<BoxAlignment> {
    static constexpr Named<BoxAlignment> all[] = {{BoxAlignment::Centre, "center"},
                                                  {BoxAlignment::TopLeft, "top-left"},
                                                  {BoxAlignment::Centre, "centre"}};
};

} // namespace warplens

namespace warplens::stage {

struct Letterbox {
    static constexpr std::string_view kName = "letterbox";
    static constexpr std::string_view kSummary = "Resize to fit and pad the rest, as YOLO does";
    /// The `like` of a letterbox that is one warp: its size is not rounded, and its edge blends
    /// into the fill.
    static constexpr std::string_view kAsWarp = "letterbox-affine";

    TargetSize size{Size{640, 640}};
    ResizeMethod method{};
    Fill fill{114};
    BoxAlignment align = BoxAlignment::Centre;
    std::optional<Index> stride{};
    Arithmetic arithmetic = Arithmetic::Float;
    bool operator==(const Letterbox&) const = default;

    Settings settings() {
        const bool isWarp = method.like == kAsWarp;
        Settings all = method.settings(kAsWarp);
        all.front() = std::move(all.front()).then([this] {
            if (method.like == kAsWarp)
                stride.reset();
            else
                arithmetic = Arithmetic::Float;
        });
        all.insert(all.begin(), setting("size", size, "Width and height, such as 640x640").bare());
        all.insert(all.end() - 1,
                   {fillSetting(fill),
                    setting("align", align, "Where the picture lies in the padding"),
                    setting("stride", stride,
                            "Pad only as far as a multiple of this, as Ultralytics' auto does")
                        .whenUnset("none: pad to the whole size")
                        .onlyIf(!isWarp, "a library's resize"),
                    setting("arithmetic", arithmetic,
                            "Exact coordinates, or the very bits of OpenCV 4's cv::warpAffine")
                        .onlyIf(isWarp, "like=letterbox-affine")});
        return all;
    }

    /// Where the resized picture lies in the output. As in Ultralytics, the sides round to even,
    /// and an odd pixel of padding goes last.
    [[nodiscard]] Box placeOf(Size input, Size& output) const {
        const double factor =
            std::min(static_cast<double>(output.width) / static_cast<double>(input.width),
                     static_cast<double>(output.height) / static_cast<double>(input.height));
        const auto along = [&](Index length, Index& room) {
            const Index resized =
                std::max<Index>(1, std::llrint(static_cast<double>(length) * factor));
            const Index padding = stride ? (room - resized) % *stride : room - resized;
            const Index start = align == BoxAlignment::Centre ? padding / 2 : 0;
            room = resized + padding;
            return std::pair(start, start + resized);
        };
        const auto [x0, x1] = along(input.width, output.width);
        const auto [y0, y1] = along(input.height, output.height);
        return {x0, y0, x1, y1};
    }

    /// Output → input of the letterbox as one warp.
    [[nodiscard]] Affine matrixOf(Size input, Size output) const {
        const double shrink =
            std::max(static_cast<double>(input.width) / static_cast<double>(output.width),
                     static_cast<double>(input.height) / static_cast<double>(output.height));
        if (align == BoxAlignment::Centre)
            return turnAboutCentre(0, shrink, output, input);
        return {{shrink, 0, shrink / 2 - 0.5, 0, shrink, shrink / 2 - 0.5}};
    }

    void lower(Lowering& lowering) const {
        Size output = lowering.resolve(size);
        if (method.like == kAsWarp)
            return lowering.blend(method.rounding, [&] {
                lowering.addWarp({matrixOf(lowering.size(), output), output,
                                  Interpolation::Bilinear, WarpPadding::Constant, fill,
                                  arithmetic});
            });
        const Box place = placeOf(lowering.size(), output);
        lowering.blend(method.rounding, [&] { method.addResize(lowering, place.size()); });
        lowering.crop({-place.x0, -place.y0, output.width - place.x0, output.height - place.y0},
                      fill);
    }
};

} // namespace warplens::stage
