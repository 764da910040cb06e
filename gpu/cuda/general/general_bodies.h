// The general kernels: one thread for each output pixel, for any type, strides, size and region.
// Each body is what one thread does for one pixel. Compiles for the host too.
#pragma once

#include "gpu/cuda/sampling/sampler.h"

namespace warplens::cuda {

template <class T, int Taps>
struct WarpBody {
    TensorView source;
    MutableTensorView output;
    Region region;
    Affine outputToSource;
    Axis axisX;
    Axis axisY;
    ChannelFill fill;

    WARPLENS_PORTABLE void operator()(Index item, Index row, Index column) const {
        const auto x = static_cast<double>(region.pixelX(column));
        const auto y = static_cast<double>(region.pixelY(row));
        const double* m = outputToSource.m.data();
        samplePixel<T, Taps>(source, item, axisX, axisY, warpPosition<Taps>(m, x, y, axisX),
                             warpPosition<Taps>(m + 3, x, y, axisY), fill,
                             output.values<T>() + output.offset(item, 0, row, column),
                             output.strides.channel);
    }
};

template <class T, int Taps>
struct GridBody {
    TensorView source;
    MutableTensorView output;
    TensorView grid; ///< cropped to the region, with one item for each of the source's
    GridAxis axisX;
    GridAxis axisY;
    ChannelFill zeros{};

    WARPLENS_PORTABLE void operator()(Index item, Index row, Index column) const {
        const float* point = grid.values<float>() + grid.offset(item, 0, row, column);
        samplePixel<T, Taps>(source, item, axisX.taps, axisY.taps, axisX.position<Taps>(point[0]),
                             axisY.position<Taps>(point[grid.strides.channel]), zeros,
                             output.values<T>() + output.offset(item, 0, row, column),
                             output.strides.channel);
    }
};

template <class T>
struct TileBody {
    TensorView source;
    MutableTensorView output;
    Region region;
    SlicePlan plan;
    bool isSheet;
    Index firstTile;
    ChannelFill fill;

    WARPLENS_PORTABLE void operator()(Index item, Index row, Index column) const {
        Pixel at{region.pixelX(column), region.pixelY(row)};
        TileCell cell;
        if (isSheet) {
            cell = {at.x / plan.x.tileLength, at.y / plan.y.tileLength};
            at = {at.x - cell.column * plan.x.tileLength, at.y - cell.row * plan.y.tileLength};
        } else {
            cell = plan.cell(firstTile + item / source.shape.batch);
        }
        at = {at.x + plan.x.start(cell.column), at.y + plan.y.start(cell.row)};
        const bool inside = source.size().contains(at);
        const Index sourceItem = item % source.shape.batch;
        for (Index channel = 0; channel < source.shape.channels; ++channel)
            output.values<T>()[output.offset(item, channel, row, column)] =
                inside ? source.values<T>()[source.offset(sourceItem, channel, at.y, at.x)]
                       : toPixel<T>(fill[channel]);
    }
};

/// What one thread of a general kernel does. It loops because CUDA limits blocks in y and z.
template <class Body>
WARPLENS_PORTABLE void runThread(const Body& body, const ThreadPlace& place) {
    const Shape& shape = body.output.shape;
    if (place.x >= shape.width)
        return;
    for (Index item = place.z; item < shape.batch; item += place.countZ) {
        for (Index row = place.y; row < shape.height; row += place.countY)
            body(item, row, place.x);
    }
}

} // namespace warplens::cuda
