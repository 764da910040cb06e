#pragma once

#include "gpu/core/tensor.h"

#include <cstdint>

namespace warplens::cuda {

inline bool bothPlanar(const TensorView& source, const TensorView& output) {
    return source.strides.column == 1 && output.strides.column == 1;
}

inline bool bothInterleaved(const TensorView& source, const TensorView& output) {
    return source.hasInterleavedRows() && output.hasInterleavedRows();
}

/// From one pixel to the next in a row.
inline Index pixelBytes(const TensorView& view) {
    return view.strides.column * bytesPerValue(view.type);
}

/// Whether every row of every plane starts at a multiple of `bytes`.
inline bool rowsAlignTo(const TensorView& view, Index bytes) {
    const Strides& strides = view.strides;
    const Index steps = strides.row | (view.shape.batch > 1 ? strides.batch : 0) |
                        (view.hasInterleavedRows() ? 0 : strides.channel);
    return (reinterpret_cast<std::uintptr_t>(view.data) | steps * bytesPerValue(view.type)) %
               bytes ==
           0;
}

/// Whether each pixel can move in one access.
inline bool hasWholePixels(const TensorView& view) {
    return view.shape.channels == 4 && view.hasInterleavedRows() &&
           rowsAlignTo(view, 4 * bytesPerValue(view.type));
}

/// Memory is written in sectors. One that two warps each write a part of costs more.
inline constexpr unsigned kSectorBytes = 32;

inline bool rowsAlignToSectors(const TensorView& view) {
    return rowsAlignTo(view, kSectorBytes);
}

} // namespace warplens::cuda
