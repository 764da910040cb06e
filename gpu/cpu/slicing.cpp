// Slicing is a row copy, and memcpy is already the best SIMD there is for that.

#include "gpu/core/parallel.h"
#include "gpu/cpu/operations.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace warplens::cpu {
namespace {

/// `count` samples of a source row, `step` apart, bound for one output row.
struct Segment {
    Index sourceItem;
    Pixel from;
    Index step;
    Index count;
    Index outputItem;
    Pixel to;
};

template <class T>
void copySegment(const TensorView& source, const Fill& fill, const Segment& segment,
                 const MutableTensorView& output) {
    const Index channels = source.shape.channels;
    const Index inside =
        source.size().contains(segment.from)
            ? std::min(segment.count, ceilDiv(source.shape.width - segment.from.x, segment.step))
            : 0;
    const Index inStride = source.strides.column * segment.step;
    const Index outStride = output.strides.column;
    const bool oneRun =
        segment.step == 1 && source.hasInterleavedRows() && output.hasInterleavedRows();

    for (Index channel = 0; channel < channels; ++channel) {
        T* out = output.values<T>() +
                 output.offset(segment.outputItem, channel, segment.to.y, segment.to.x);
        if (inside > 0 && (channel == 0 || !oneRun)) {
            const T* in = source.values<T>() + source.offset(segment.sourceItem, channel,
                                                             segment.from.y, segment.from.x);
            if (oneRun || (inStride == 1 && outStride == 1)) {
                std::memcpy(out, in, inside * outStride * sizeof(T));
            } else {
                for (Index i = 0; i < inside; ++i)
                    out[i * outStride] = in[i * inStride];
            }
        }
        if (inside == segment.count)
            continue;
        const double value = fillFor(fill, channel);
        const auto padding = static_cast<T>(std::is_integral_v<T> ? std::round(value) : value);
        for (Index i = inside; i < segment.count; ++i)
            out[i * outStride] = padding;
    }
}

} // namespace

void evaluate(const TensorView& source, const TileBatch& batch, const Region& region,
              const MutableTensorView& output) {
    withSampledType(source.type, [&]<class T>(T) {
        parallelRows(output.shape, [&](Index item, Index row) {
            const Box box = batch.plan.box(batch.firstTile + item / source.shape.batch);
            copySegment<T>(source, batch.fill,
                           {item % source.shape.batch,
                            {box.x0 + region.x, box.y0 + region.pixelY(row)},
                            region.step,
                            region.width,
                            item,
                            {0, row}},
                           output);
        });
    });
}

void evaluate(const TensorView& source, const TileSheet& sheet, const Region& region,
              const MutableTensorView& output) {
    const AxisPlan& across = sheet.plan.x;
    const AxisPlan& down = sheet.plan.y;
    withSampledType(source.type, [&]<class T>(T) {
        parallelRows(output.shape, [&](Index item, Index row) {
            const Index sheetY = region.pixelY(row);
            const Index y = down.start(sheetY / down.tileLength) + sheetY % down.tileLength;
            for (Index column = 0; column < region.width;) {
                const Index inTile = region.pixelX(column) % across.tileLength;
                const Index x = across.start(region.pixelX(column) / across.tileLength) + inTile;
                const Index count = std::min(region.width - column,
                                             ceilDiv(across.tileLength - inTile, region.step));
                copySegment<T>(source, sheet.fill,
                               {item, {x, y}, region.step, count, item, {column, row}}, output);
                column += count;
            }
        });
    });
}

} // namespace warplens::cpu
