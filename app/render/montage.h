// Every channel of a picture in a cell of its own.
#pragma once

#include "app/render/heatmap.h"

namespace warplens {

struct Montage {
    /// Between two cells, in the sheet's pixels.
    static constexpr Index kGap = 2;

    /// Lays the cells out as large as they fit in `room`. Nothing is drawn yet.
    Montage(const Shape& shape, Size room);

    [[nodiscard]] Box cellOf(Index channel) const;
    /// The channel, and the sample of the picture, that a pixel of the sheet shows.
    [[nodiscard]] std::optional<ValuePosition> valueAt(Pixel inSheet) const;

    Shape shape;
    Index columns = 1;
    Size cell{1, 1};
    Picture sheet{Region{}};
};

/// `values` is one batch item.
Montage montageOf(const TensorView& values, const ValueRange& range, Size room);

/// Each pixel of a cell shows the largest difference under it, so that one bad value stays in
/// sight.
Montage differenceMontage(const TensorView& first, const TensorView& second, HeatmapMode mode,
                          double scale, bool isCalm, Size room);

} // namespace warplens
