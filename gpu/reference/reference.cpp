#include "gpu/reference/reference.h"

#include "gpu/core/parallel.h"
#include "gpu/core/tensor.h"
#include "gpu/core/validate.h"
#include "gpu/reference/opencv4.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warplens::reference {
namespace {

/// Integers round half up and saturate; they cannot hold NaN, which becomes 0.
template <class T>
T toPixel(double value) {
    if constexpr (std::is_integral_v<T>) {
        if (std::isnan(value))
            return 0;
        value = std::clamp<double>(std::floor(value + 0.5), 0, std::numeric_limits<T>::max());
    }
    return static_cast<T>(value);
}

/// `plane` is one channel of one batch item.
template <class T>
double interpolate(const T* plane, const Strides& strides, const Footprint& footprint,
                   double fill) {
    if (footprint.isNotANumber())
        return std::numeric_limits<double>::quiet_NaN();
    double sum = -0.0; // the only zero that leaves a single tap of -0 as it is
    for (const Tap& row : footprint.y) {
        for (const Tap& column : footprint.x) {
            const double value =
                readsFill(column, row)
                    ? fill
                    : plane[row.source * strides.row + column.source * strides.column];
            sum += row.weight * column.weight * value;
        }
    }
    return sum;
}

/// Fills the output from `footprintAt(output item, output pixel)`.
template <class FootprintAt>
void evaluate(const TensorView& source, const Fill& fill, const Places& places,
              const MutableTensorView& output, const FootprintAt& footprintAt) {
    withSampledType(source.type, [&]<class T>(T) {
        parallelRows(output.shape, [&](Index item, Index row) {
            const Index sourceItem = item % source.shape.batch;
            for (Index column = 0; column < output.shape.width; ++column) {
                const Footprint footprint = footprintAt(item, places.at(column, row));
                for (Index channel = 0; channel < source.shape.channels; ++channel) {
                    const T* plane = source.values<T>() + source.offset(sourceItem, channel, 0, 0);
                    output.values<T>()[output.offset(item, channel, row, column)] = toPixel<T>(
                        interpolate(plane, source.strides, footprint, fillFor(fill, channel)));
                }
            }
        });
    });
}

} // namespace

double tapValue(const TensorView& source, Index item, Index channel, const Tap& column,
                const Tap& row, double fill) {
    if (readsFill(column, row))
        return fill;
    return valueAt(source, item, channel, row.source, column.source);
}

Footprint gridFootprint(const GridSample& sample, Size source, Index item, Pixel output) {
    const TensorView& grid = sample.grid;
    const float* point =
        grid.values<float>() + grid.offset(grid.shape.batch == 1 ? 0 : item, 0, output.y, output.x);
    return gridFootprint(sample.options, source, point[0], point[grid.strides.channel]);
}

Pixel sheetToSource(const SlicePlan& plan, Pixel sheet) {
    return {plan.x.start(sheet.x / plan.x.tileLength) + sheet.x % plan.x.tileLength,
            plan.y.start(sheet.y / plan.y.tileLength) + sheet.y % plan.y.tileLength};
}

void warpPerspective(const TensorView& source, const Perspective& warp, const Places& places,
                     const MutableTensorView& output) {
    evaluate(source, warp.fill, places, output,
             [&](Index, Pixel pixel) { return warpFootprint(warp, source.size(), pixel); });
}

void run(const TensorView& source, const Operation& operation, const Region& region,
         const MutableTensorView& output) {
    validate(source, operation, region, output);
    if (!traitsOf(source.type).isSampled)
        return throughSampledType(source, output,
                                  [&](const TensorView& in, const MutableTensorView& out) {
                                      run(in, operation, region, out);
                                  });
    runAt(source, operation, Places::of(region), output);
}

void runAt(const TensorView& source, const Operation& operation, const Places& places,
           const MutableTensorView& output) {
    const Size size = source.size();
    std::visit(
        Overloaded{[&](const Warp& warp) {
                       if (warp.arithmetic == Arithmetic::OpenCv4)
                           return warpAsOpenCv4(source, warp, places, output);
                       evaluate(source, warp.fill, places, output, [&](Index, Pixel pixel) {
                           return warpFootprint(warp, size, pixel);
                       });
                   },
                   [&](const GridSample& sample) {
                       evaluate(source, {0}, places, output, [&](Index item, Pixel pixel) {
                           return gridFootprint(sample, size, item, pixel);
                       });
                   },
                   [&](const TileBatch& batch) {
                       evaluate(source, batch.fill, places, output, [&](Index item, Pixel pixel) {
                           const Box box =
                               batch.plan.box(batch.firstTile + item / source.shape.batch);
                           return pixelFootprint({box.x0 + pixel.x, box.y0 + pixel.y}, size);
                       });
                   },
                   [&](const TileSheet& sheet) {
                       evaluate(source, sheet.fill, places, output, [&](Index, Pixel pixel) {
                           return pixelFootprint(sheetToSource(sheet.plan, pixel), size);
                       });
                   }},
        operation);
}

} // namespace warplens::reference
