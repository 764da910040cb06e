// Views with 32-bit offsets, which cost half the instructions and registers.
#pragma once

#include "gpu/core/operation.h"
#include "gpu/cuda/sampling/alignment.h"

#include <limits>

namespace warplens::cuda {

inline bool itemFitsInt(const TensorView& view) {
    return view.items(0, 1).spanBytes() / bytesPerValue(view.type) <
               std::numeric_limits<int>::max() &&
           (view.shape.batch == 1 || view.strides.batch <= std::numeric_limits<unsigned>::max());
}

/// Whether a grid's points can be read as float2.
inline bool holdsPairs(const TensorView& grid) {
    return grid.hasInterleavedRows() && grid.strides.row % 2 == 0 && grid.strides.batch % 2 == 0 &&
           reinterpret_cast<std::uintptr_t>(grid.data) % sizeof(float2) == 0;
}

/// Whether it has floats of any width, a grid of pairs, and offsets that fit an int.
inline bool isNarrowFloatGrid(const TensorView& source, const TensorView& grid,
                              const TensorView& output) {
    return !isInteger(source.type) && holdsPairs(grid) && itemFitsInt(source) &&
           itemFitsInt(grid) && itemFitsInt(output);
}

inline bool isPlanarBilinear(const TensorView& source, const GridOptions& options,
                             const TensorView& grid, const TensorView& output) {
    return options.mode == Interpolation::Bilinear && bothPlanar(source, output) &&
           isNarrowFloatGrid(source, grid, output);
}

/// Keeps the compiler from working a pointer out again from its parts for every access.
template <class T>
__device__ T* settled(T* pointer) {
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

/// A skewed kernel moves each row's threads left by this, so that a warp stores whole sectors.
__device__ inline int skewOf(const float* row) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(row) % kSectorBytes / sizeof(float));
}

inline constexpr int kMostSkew = kSectorBytes / sizeof(float) - 1;

/// A view whose offsets within one batch item fit an int.
template <class T>
struct NarrowView {
    T* data;
    unsigned itemStride;
    int channel;
    int row;
    int column;

    template <class View>
    static NarrowView of(const View& view) {
        const Strides& strides = view.strides;
        return {view.template values<std::remove_const_t<T>>(),
                static_cast<unsigned>(strides.batch), static_cast<int>(strides.channel),
                static_cast<int>(strides.row), static_cast<int>(strides.column)};
    }

    __device__ T* item(unsigned index) const { return data + std::size_t{index} * itemStride; }
};

struct GridView : NarrowView<const float> {
    bool pairs;

    static GridView of(const TensorView& grid) { return {NarrowView::of(grid), holdsPairs(grid)}; }

    /// Point `i` of the item at `first` lies in column `x` and in row `rowOf(i)`.
    template <int Count, class RowOf>
    __device__ void read(const float* first, unsigned x, const RowOf& rowOf,
                         float2 (&points)[Count]) const {
        const auto at = [&](int i) { return first + (x * column + unsigned(rowOf(i)) * row); };
        if (pairs) {
#pragma unroll
            for (int i = 0; i < Count; ++i)
                points[i] = __ldg(reinterpret_cast<const float2*>(at(i)));
        } else {
#pragma unroll
            for (int i = 0; i < Count; ++i)
                points[i] = {__ldg(at(i)), __ldg(at(i) + unsigned(channel))};
        }
    }
};

/// Shares the channels out among blocks, `perThread` to each.
struct ChannelGroups {
    int channels;
    unsigned count;
    /// In 32 bits, rounded up, which divides any block's z exactly.
    unsigned reciprocal;

    static ChannelGroups of(Index channels, int perThread) {
        const Index count = ceilDiv(channels, perThread);
        return {static_cast<int>(channels), static_cast<unsigned>(count),
                static_cast<unsigned>(ceilDiv(Index{1} << 32, count))};
    }

    __device__ unsigned item() const {
        return count == 1 ? blockIdx.z : __umulhi(blockIdx.z, reciprocal);
    }
    /// The last group overlaps the one before it rather than being short; both write the same bits.
    __device__ int firstChannel(int perThread) const {
        return min(static_cast<int>(blockIdx.z - item() * count) * perThread, channels - perThread);
    }
};

} // namespace warplens::cuda
