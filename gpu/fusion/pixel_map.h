#pragma once

#include "gpu/core/affine.h"
#include "gpu/core/tensor_view.h"

namespace warplens {

/// From whole pixels to whole pixels: a shift, a step, a flip, a quarter turn, or several of them.
struct PixelMap {
    Pixel origin{};
    Pixel perColumn{1, 0};
    Pixel perRow{0, 1};

    static PixelMap of(const Region& region) {
        return {{region.x, region.y}, {region.step, 0}, {0, region.step}};
    }
    /// The matrix holds whole numbers.
    static PixelMap of(const Affine& matrix) {
        const auto column = [&](int i) {
            return Pixel{static_cast<Index>(matrix.m[i]), static_cast<Index>(matrix.m[3 + i])};
        };
        return {column(2), column(0), column(1)};
    }
    static PixelMap transposing() { return {{}, {0, 1}, {1, 0}}; }

    [[nodiscard]] Pixel stepOf(Pixel by) const {
        return {by.x * perColumn.x + by.y * perRow.x, by.x * perColumn.y + by.y * perRow.y};
    }
    [[nodiscard]] Pixel operator()(Pixel pixel) const {
        return {origin.x + stepOf(pixel).x, origin.y + stepOf(pixel).y};
    }
    /// Applies `first`, then this.
    [[nodiscard]] PixelMap operator*(const PixelMap& first) const {
        return {(*this)(first.origin), stepOf(first.perColumn), stepOf(first.perRow)};
    }
    [[nodiscard]] bool transposes() const { return perColumn.x == 0; }

    /// The view whose pixel p is pixel `(*this)(p)` of `view`. Its strides may be negative.
    template <class View>
    [[nodiscard]] View viewOf(View view, Size size) const {
        const Strides strides = view.strides;
        view.data = view.address(0, 0, origin.y, origin.x);
        view.shape = view.shape.withSize(size);
        view.strides.column = perColumn.x * strides.column + perColumn.y * strides.row;
        view.strides.row = perRow.x * strides.column + perRow.y * strides.row;
        return view;
    }
    bool operator==(const PixelMap&) const = default;
};

} // namespace warplens
