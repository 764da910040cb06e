// The sampler of the boxed kernels, for planar images and 3 or 4 interleaved channels.
//
// Turned, a warp's taps lie in many cache lines, and narrow pixels make narrow stores; either
// limits a plain kernel long before memory does. So a block copies the source box of its output
// tile into shared memory, samples from there into a shared copy of the tile, and writes that out.
// Both copies move 16 bytes a thread. A box across an edge of the source is gathered pixel by
// pixel, with its padding applied. A tile whose box does not fit reads its taps from global memory.
#pragma once

#include "gpu/cuda/sampling/narrow_view.cuh"
#include "gpu/cuda/staged/box_plan.cuh"

#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 4
#define __maxnreg__(registers)
#endif

namespace warplens::cuda {

/// A warp makes patches of 8×4 pixels, which touch few source rows at any angle, from left to
/// right.
constexpr int kPatchWidth = 8;
/// Tile widths are multiples of this many patches.
constexpr int kMostPatchesAtOnce = 4;

/// Asking for no more than these keeps enough blocks resident to hide the copies' latency in.
constexpr int registersPerThread(int channels, int taps) {
    return taps == 4 ? (channels == 1 ? 48 : 80) : channels == 1 ? 40 : 56;
}

/// Calls `sample(x, y)` for each of this thread's pixels, `Batch` times before it stores the first.
/// `coordinates.along(column, row)` gives a cursor, whose `next()` steps from patch to patch.
template <int Batch, class Values, class Coordinates, class Sampler>
__device__ void walkTile(const BoxImages& images, const TilePlan& plan, std::uint8_t* shared,
                         const Coordinates& coordinates, const Sampler& sample) {
    constexpr bool kDirect = kStoresDirectly<Values>;
    const int column = threadIdx.x % kPatchWidth;
    const int columns = plan.columns - column;
    const int rows = plan.rows;
    std::uint8_t* tile = kDirect ? plan.output : shared + misalignment(plan.output);
#pragma unroll 1
    for (int row = threadIdx.x / kPatchWidth; row < rows; row += blockDim.x / kPatchWidth) {
        auto cursor = coordinates.along(column, row);
        auto* out =
            column + reinterpret_cast<Values*>(kDirect ? tile + row * images.tileRows.globalPitch
                                                       : tile + row * images.tileRows.pitch);
#pragma unroll 1
        for (int left = columns; left > 0;
             left -= Batch * kPatchWidth, out += Batch * kPatchWidth) {
            Values values[Batch];
#pragma unroll
            for (int k = 0; k < Batch; ++k) {
                const auto [x, y] = cursor.next();
                values[k] = sample(x, y);
            }
#pragma unroll
            for (int k = 0; k < Batch; ++k) {
                if constexpr (!kDirect)
                    out[k * kPatchWidth] = values[k];
                else if (k == 0 || k * kPatchWidth < left)
                    values[k].stream(out[k * kPatchWidth].of);
            }
        }
    }
}

/// The whole block calls this. A warp takes 32 columns of several rows at a time.
template <class Values>
__device__ void gatherBox(const BoxImages& images, const TilePlan& plan, std::uint8_t* box) {
    using T = typename Values::Value;
    constexpr int kInFlight = Values::kChannels == 1 ? 8 : 4;
    const Values fill = Values::filled(images.fill, plan.plane);
    const TapSpan columns = plan.boxAcross;
    const TapSpan rows = plan.boxDown;
    const int pitch = plan.boxRows.pitch;
    const bool fills = images.x.padding == WarpPadding::Constant;
#pragma unroll 1
    for (int column = threadIdx.x % 32; column < columns.extent; column += 32) {
        const int x = images.x.pad(columns.start + column);
        const std::uint8_t* top = plan.source + Index{x} * Index{sizeof(Values)};
#pragma unroll 1
        for (int first = threadIdx.x / 32 * kInFlight; first < rows.extent;
             first += blockDim.x / 32 * kInFlight) {
            Values pixels[kInFlight];
            int phase = images.y.phaseOf(rows.start + first);
#pragma unroll
            for (int k = 0; k < kInFlight; ++k, phase = images.y.lessOnePeriod(phase + 1)) {
                const auto* pixel = top + unsigned(images.y.indexAt(phase)) * images.sourcePitch;
                pixels[k] = Values::readOnlyIf((x >= 0) & (!fills | images.y.holds(phase)),
                                               reinterpret_cast<const T*>(pixel), 1, fill);
            }
#pragma unroll
            for (int k = 0; k < kInFlight; ++k) {
                if (first + k < rows.extent)
                    reinterpret_cast<Values*>(box + (first + k) * pitch)[column] = pixels[k];
            }
        }
    }
}

/// The whole block calls this, after a barrier that follows the plan.
/// `coordinates.rowsRead(column)` leaves out chunks of the box that no tap can reach.
template <class Values, int Taps, class Coordinates>
__device__ void makeTile(const BoxImages& images, const TilePlan& plan, std::uint8_t* shared,
                         const Coordinates& coordinates) {
    using T = typename Values::Value;
    constexpr int kChannels = Values::kChannels;
    constexpr int kBatch = Taps == 4 ? 1 : kChannels == 1 || Taps == 1 ? kMostPatchesAtOnce : 2;
    const TilePath path = plan.path;

    if (path == TilePath::Fill) {
        const Values fill = Values::filled(images.fill, plan.plane);
        walkTile<kMostPatchesAtOnce, Values>(images, plan, shared, coordinates,
                                             [&](auto, auto) { return fill; });
    } else if (path == TilePath::FromGlobal || path == TilePath::FromGlobalAndFill) {
        const auto* image = reinterpret_cast<const T*>(plan.source);
        const auto read = [&](std::size_t row, unsigned column) {
            return Values::readOnly(settled(image + row) + column);
        };
        const auto fromGlobal = [&](const auto& blendAt) {
            walkTile<(kBatch + 1) / 2, Values>(
                images, plan, shared, coordinates, [&](auto x, auto y) {
                    return blendAt(AxisTaps<Taps, unsigned>(x.whole, images.x, kChannels),
                                   AxisTaps<Taps, std::size_t>(y.whole, images.y,
                                                               images.sourcePitch / sizeof(T)),
                                   x, y);
                });
        };
        if (path == TilePath::FromGlobal) {
            fromGlobal([&](const auto& columns, const auto& rows, auto x, auto y) {
                return blendTaps<Values, Taps>(
                    x, y, [&](int j, int i) { return read(rows.offset[j], columns.offset[i]); });
            });
        } else {
            float fill[kChannels];
#pragma unroll
            for (int c = 0; c < kChannels; ++c)
                fill[c] = images.fill[plan.plane + c];
            fromGlobal([&](const auto& columns, const auto& rows, auto x, auto y) {
                return blendPaddedTaps<Values>(columns, rows, x, y, fill, read);
            });
        }
    } else {
        std::uint8_t* box = shared + images.tileBytes;
        if (path == TilePath::PaddedBox) {
            gatherBox<Values>(images, plan, box);
        } else {
            const SharedRows boxRows = plan.boxRows;
            // With narrow pixels a chunk is too coarse for leaving some out to pay.
            const bool trims = sizeof(Values) >= 4 && plan.columnStep > 0 && plan.rowStep > 0;
            boxRows.load(plan.source, plan.boxDown.extent, box, [&](int column) {
                return trims ? coordinates.rowsRead(column) : RowRange::all();
            });
        }
        __syncthreads();
        const unsigned origin = plan.origin;
        const int rowStep = plan.rowStep;
        const auto fromBox = [&](auto columnStep) {
            walkTile<kBatch, Values>(images, plan, shared, coordinates, [&](auto x, auto y) {
                const std::uint8_t* corner = shared + (origin + unsigned(y.whole) * rowStep +
                                                       unsigned(x.whole) * columnStep);
                return blendTaps<Values, Taps>(x, y, [&](int j, int i) {
                    const std::uint8_t* row = corner + j * rowStep;
                    if constexpr (kReadsWords<Values, Taps> &&
                                  !std::is_same_v<decltype(columnStep), int>)
                        return tapFromWords<Values>(row, i,
                                                    [](const unsigned* word) { return *word; });
                    else
                        return *reinterpret_cast<const Values*>(row + i * columnStep);
                });
            });
        };
        // A step that the compiler knows becomes part of each load.
        if (Taps > 1 && plan.columnStep > 0)
            fromBox(std::integral_constant<int, sizeof(Values)>{});
        else
            fromBox(plan.columnStep);
    }
    if constexpr (!kStoresDirectly<Values>) {
        __syncthreads();
        images.tileRows.store<T>(shared, plan.columns * sizeof(Values), plan.rows, plan.output);
    }
}

} // namespace warplens::cuda
