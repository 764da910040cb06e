#include "app/document/grid_recipe.h"

namespace warplens {

std::span<const PresetParameter> presetParameters() {
    using enum GridBase;
    static constexpr auto kAll = std::to_array<PresetParameter>({
        {Lens, "k1", "k1", "Radial distortion in r²: barrel above 0, pincushion below", -1, 1,
         0.25},
        {Lens, "k2", "k2", "Radial distortion in r⁴", -1, 1, 0},
        {Swirl, "angle", "Angle °", "The turn at the centre", -720, 720, 120},
        {Swirl, "radius", "Radius", "Where the turn fades out, in normalised units", 0.05, 2, 1},
        {Ripple, "amplitude", "Amplitude", "The largest displacement, in pixels", 0, 40, 4},
        {Ripple, "wavelength", "Wavelength", "The length of a wave, in pixels", 4, 400, 100},
        {Perspective, "tilt_x", "Tilt x", "How much the right side recedes", -1, 1, 0.3},
        {Perspective, "tilt_y", "Tilt y", "How much the bottom recedes", -1, 1, 0},
        {Polar, "reach", "Radius", "The radius in the last column, in normalised units", 0.05, 2,
         1},
        {Polar, "start", "Start °", "The angle in the first row", -180, 180, 0},
    });
    return kAll;
}

double GridRecipe::parameter(const PresetParameter& which) const {
    const auto found = parameters.find(which.key);
    return found == parameters.end() ? which.initial : found->second;
}

} // namespace warplens
