// Chooses a general kernel's body and launch shape. The launcher is a parameter, so that tests run
// this very code on the host.
#pragma once

#include "gpu/cuda/general/general_bodies.h"
#include "gpu/cuda/general/opencv4_body.h"
#include "gpu/cuda/sampling/narrow_values.h"

#include <algorithm>

namespace warplens::cuda {

constexpr Extent kGeneralBlock{32, 8, 1};

inline LaunchShape generalLaunchShape(const Shape& output) {
    return {{static_cast<unsigned>(ceilDiv(output.width, kGeneralBlock.x)),
             static_cast<unsigned>(std::min(ceilDiv(output.height, kGeneralBlock.y), kMaxBlocksYZ)),
             static_cast<unsigned>(std::min(output.batch, kMaxBlocksYZ))},
            kGeneralBlock};
}

/// The region's part of the grid; a single item is repeated for the whole batch.
inline TensorView gridForRegion(const GridSample& sample, const Region& region) {
    TensorView grid = sample.grid.crop(region);
    if (grid.shape.batch == 1)
        grid.strides.batch = 0;
    return grid;
}

template <class Visitor>
void withTaps(Interpolation mode, const Visitor& visit) {
    switch (mode) {
    case Interpolation::Nearest: return visit(std::integral_constant<int, 1>{});
    case Interpolation::Bilinear: return visit(std::integral_constant<int, 2>{});
    case Interpolation::Bicubic: return visit(std::integral_constant<int, 4>{});
    }
}

/// Calls `visit(source, output, fill)` once, or once for each group of channels that one
/// ChannelFill can serve.
template <class Visitor>
void forEachFillGroup(const TensorView& source, const MutableTensorView& output, const Fill& fill,
                      const Visitor& visit) {
    const Index channels = source.shape.channels;
    const Index group = fill.size() == 1 ? channels : ChannelFill::kCapacity;
    for (Index first = 0; first < channels; first += group) {
        const Index count = std::min(group, channels - first);
        visit(source.channels(first, count), output.channels(first, count),
              ChannelFill::of(fill, first, count));
    }
}

template <class T, class Launcher>
struct GeneralDispatch {
    const TensorView& source;
    const Region& region;
    const MutableTensorView& output;
    const Launcher& launch;

    void operator()(const Warp& warp) const {
        if (warp.arithmetic == Arithmetic::Float)
            return warpWith<WarpBody>(warp, warp.fill);
        Fill rounded = warp.fill;
        for (double& value : rounded)
            value = std::is_integral_v<T> ? std::nearbyint(value) : value;
        warpWith<OpenCv4WarpBody>(warp, rounded);
    }

    template <template <class, int> class Body>
    void warpWith(const Warp& warp, const Fill& values) const {
        forEachFillGroup(source, output, values, [&](auto in, auto out, ChannelFill fill) {
            withTaps(warp.mode, [&](auto taps) {
                launch(generalLaunchShape(out.shape),
                       Body<T, decltype(taps)::value>{in, out, region, warp.outputToSource,
                                                      Axis::of(in.shape.width, warp.padding),
                                                      Axis::of(in.shape.height, warp.padding),
                                                      fill});
            });
        });
    }

    void operator()(const GridSample& sample) const {
        withTaps(sample.options.mode, [&](auto taps) {
            launch(generalLaunchShape(output.shape),
                   GridBody<T, decltype(taps)::value>{
                       source, output, gridForRegion(sample, region),
                       GridAxis::of(source.shape.width, sample.options),
                       GridAxis::of(source.shape.height, sample.options)});
        });
    }

    void operator()(const TileBatch& batch) const {
        tiles(batch.plan, batch.fill, false, batch.firstTile);
    }

    void operator()(const TileSheet& sheet) const { tiles(sheet.plan, sheet.fill, true, 0); }

    void tiles(const SlicePlan& plan, const Fill& values, bool isSheet, Index firstTile) const {
        forEachFillGroup(source, output, values, [&](auto in, auto out, ChannelFill fill) {
            launch(generalLaunchShape(out.shape),
                   TileBody<T>{in, out, region, plan, isSheet, firstTile, fill});
        });
    }
};

/// `launch(shape, body)` must call runThread(body, place) for every thread of the shape.
template <class Launcher>
void launchGeneral(const TensorView& source, const Operation& operation, const Region& region,
                   const MutableTensorView& output, const Launcher& launch) {
    if (!traitsOf(source.type).isSampled)
        return withFloatType(source.type, [&](auto zero) {
            GeneralDispatch<decltype(zero), Launcher>{source, region, output,
                                                      launch}(std::get<GridSample>(operation));
        });
    withSampledType(source.type, [&](auto zero) {
        std::visit(GeneralDispatch<decltype(zero), Launcher>{source, region, output, launch},
                   operation);
    });
}

} // namespace warplens::cuda
