#pragma once

#include "app/render/picture.h"
#include "gpu/compare/error_map.h"

namespace warplens {

enum class HeatmapMode { Absolute, Signed, Classes };

template <>
struct Names<DiffClass> {
    static constexpr auto all =
        std::to_array<Named<DiffClass>>({{DiffClass::Equal, "equal"},
                                         {DiffClass::Rounding, "rounding"},
                                         {DiffClass::Tie, "tie"},
                                         {DiffClass::Mismatch, "mismatch"},
                                         {DiffClass::NonFiniteMismatch, "non-finite mismatch"}});
};

Colour colourOf(DiffClass diffClass);

/// `share` is the error over the scale: from 0 to 1, or from −1 to 1 for Signed. Only 0 is black.
/// The `isCalm` ramp is dim and grey, for errors that pass.
Colour heatColour(double share, HeatmapMode mode, bool isCalm = false);

/// `scale` is the error that gets the brightest colour.
Picture renderHeatmap(const ErrorMap& map, HeatmapMode mode, double scale, bool isCalm = false);

} // namespace warplens
