// A warp by a homography. Compiles for the host too.
#pragma once

#include "gpu/cuda/general/general_launch.h"
#include "gpu/pipeline/pass.h"

namespace warplens::cuda {

template <class T, int Taps>
struct PerspectiveBody {
    TensorView source;
    MutableTensorView output;
    Region region;
    Homography outputToSource;
    Axis axisX;
    Axis axisY;
    ChannelFill fill;
    float cubicCoefficient;
    HardEdge edge;

    WARPLENS_PORTABLE void operator()(Index item, Index row, Index column) const {
        const auto x = static_cast<double>(region.pixelX(column));
        const auto y = static_cast<double>(region.pixelY(row));
        const double* m = outputToSource.m.data();
        const double depth = std::fma(m[6], x, std::fma(m[7], y, m[8]));
        const Point at{std::fma(m[0], x, std::fma(m[1], y, m[2])) / depth,
                       std::fma(m[3], x, std::fma(m[4], y, m[5])) / depth};
        T* pixel = output.values<T>() + output.offset(item, 0, row, column);
        if (edge.excludes(at, {source.shape.width, source.shape.height})) {
            for (Index channel = 0; channel < source.shape.channels; ++channel)
                pixel[channel * output.strides.channel] = toPixel<T>(fill[channel]);
            return;
        }
        samplePixel<T, Taps>(source, item, axisX, axisY, positionAt<Taps>(at.x, axisX),
                             positionAt<Taps>(at.y, axisY), fill, pixel, output.strides.channel,
                             cubicCoefficient);
    }
};

template <class T, class Launcher>
void launchPerspectiveOf(const TensorView& source, const Perspective& warp, const Region& region,
                         const MutableTensorView& output, const Launcher& launch) {
    forEachFillGroup(source, output, warp.fill, [&](auto in, auto out, ChannelFill fill) {
        withTaps(warp.mode, [&](auto taps) {
            launch(generalLaunchShape(out.shape),
                   PerspectiveBody<T, decltype(taps)::value>{
                       in, out, region, warp.outputToSource, Axis::of(in.shape.width, warp.padding),
                       Axis::of(in.shape.height, warp.padding), fill,
                       static_cast<float>(warp.cubicCoefficient),
                       warp.edge.value_or(HardEdge{HUGE_VAL, HUGE_VAL})});
        });
    });
}

template <class Launcher>
void launchPerspective(const TensorView& source, const Perspective& warp, const Region& region,
                       const MutableTensorView& output, const Launcher& launch) {
    withSampledType(source.type, [&](auto zero) {
        launchPerspectiveOf<decltype(zero)>(source, warp, region, output, launch);
    });
}

} // namespace warplens::cuda
