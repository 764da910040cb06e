#include "app/explain/placement.h"

namespace warplens::explain {

Pipeline PlacedResize::stages(Size source, Size output, const Fill& fill, Rounding rounding) const {
    LikeOptions options{.like = std::string(spec->name),
                        .size = output,
                        .fill = fill,
                        .place = to,
                        .flip = flip,
                        .rounding = rounding,
                        .alpha = alpha};
    if (from != Box::whole(source))
        options.crop = from;
    Pipeline stages = stagesOf(options);
    if (auto* crop = stages.front().as<stage::Crop>())
        crop->fill = {0}; // it lies within the source
    if (options.crop || flip || to == Box::whole(output) || to != letterboxPlace(source, output))
        return stages;
    return {{stage::Letterbox{{output}, stages.front().as<stage::Resize>()->method, fill}}};
}

Warp PlacedResize::nearestWarp(Size output) const {
    return {outputToSourceOf(*this, spec->anchoring), output,
            spec->filter < Filter::Area ? static_cast<Interpolation>(spec->filter)
                                        : Interpolation::Bilinear,
            WarpPadding::Border};
}

Affine flipMatrix(std::optional<FlipAxes> axes, const Box& frame) {
    const Affine corner =
        Affine::translation(static_cast<double>(frame.x0), static_cast<double>(frame.y0));
    return axes ? corner * stage::Flip{*axes}.moveWithin(frame.size()).outputToInput() *
                      corner.inverted().value()
                : Affine{};
}

std::string_view flipText(FlipAxes axes) {
    return axes == FlipAxes::Horizontal ? "left to right"
           : axes == FlipAxes::Both     ? "both ways"
                                        : "top to bottom";
}

Affine outputToSourceOf(const Placement& placement, Anchoring anchoring) {
    const auto& [from, to, flip] = placement;
    const auto along = [&](Index fromStart, Index fromEnd, Index toStart, Index toEnd) {
        const Index less = anchoring == Anchoring::Corners ? 1 : 0;
        const Index steps = toEnd - toStart - less;
        const double scale = steps == 0 ? 0
                                        : static_cast<double>(fromEnd - fromStart - less) /
                                              static_cast<double>(steps);
        // Less a half turns rounding into floor.
        const double shift = anchoring == Anchoring::Centres  ? scale / 2 - 0.5
                             : anchoring == Anchoring::Origin ? -0.5
                                                              : 0;
        return std::pair(scale, static_cast<double>(fromStart) + shift -
                                    scale * static_cast<double>(toStart));
    };
    const auto [scaleX, shiftX] = along(from.x0, from.x1, to.x0, to.x1);
    const auto [scaleY, shiftY] = along(from.y0, from.y1, to.y0, to.y1);
    const Affine plain{{scaleX, 0, shiftX, 0, scaleY, shiftY}};
    return !flip              ? plain
           : flip->comesFirst ? flipMatrix(flip->axes, from) * plain
                              : plain * flipMatrix(flip->axes, to);
}

Box letterboxPlace(Size source, Size output) {
    return stage::Letterbox{}.placeOf(source, output);
}

Affine letterboxMatrix(Size source, Size output) {
    return stage::Letterbox{}.matrixOf(source, output);
}

} // namespace warplens::explain
