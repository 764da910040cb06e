#include "app/render/montage.h"

#include "gpu/core/parallel.h"

#include <cmath>

namespace warplens {
namespace {

/// `colourOver` gets a channel, and the samples that one pixel of its cell covers.
template <class ColourOver>
Montage drawnMontage(const Shape& shape, Size room, const ColourOver& colourOver) {
    Montage montage(shape, room);
    const Size cell = montage.cell;
    const auto span = [](Index place, Index pixels, Index samples) {
        const Index first = place * samples / pixels;
        return std::pair(first, std::max((place + 1) * samples / pixels, first + 1));
    };
    parallelFor(shape.channels, 1, [&](Index begin, Index end) {
        for (Index channel = begin; channel < end; ++channel) {
            const Box box = montage.cellOf(channel);
            for (Index y = 0; y < cell.height; ++y) {
                const auto [top, bottom] = span(y, cell.height, shape.height);
                Colour* row =
                    &montage.sheet.colours[(box.y0 + y) * montage.sheet.region.width + box.x0];
                for (Index x = 0; x < cell.width; ++x) {
                    const auto [left, right] = span(x, cell.width, shape.width);
                    row[x] = colourOver(channel, Box{left, top, right, bottom});
                }
            }
        }
    });
    return montage;
}

} // namespace

Montage::Montage(const Shape& lengths, Size room) : shape(lengths) {
    double largest = -HUGE_VAL;
    for (Index across = 1; across <= std::min(shape.channels, room.width); ++across) {
        const Size each{room.width / across - kGap,
                        room.height / ceilDiv(shape.channels, across) - kGap};
        const double scale =
            std::min(static_cast<double>(each.width) / static_cast<double>(shape.width),
                     static_cast<double>(each.height) / static_cast<double>(shape.height));
        if (scale > largest)
            std::tie(largest, columns) = std::pair(scale, across);
    }
    const auto scaled = [&](Index length) {
        return std::max<Index>(1, static_cast<Index>(largest * static_cast<double>(length)));
    };
    cell = {scaled(shape.width), scaled(shape.height)};
    sheet =
        Picture(Region::whole({columns * (cell.width + kGap) - kGap,
                               ceilDiv(shape.channels, columns) * (cell.height + kGap) - kGap}));
    sheet.opaque = false;
}

Box Montage::cellOf(Index channel) const {
    const Pixel corner{channel % columns * (cell.width + kGap),
                       channel / columns * (cell.height + kGap)};
    return {corner.x, corner.y, corner.x + cell.width, corner.y + cell.height};
}

std::optional<ValuePosition> Montage::valueAt(Pixel inSheet) const {
    const Index channel =
        inSheet.y / (cell.height + kGap) * columns + inSheet.x / (cell.width + kGap);
    const Pixel inCell{inSheet.x % (cell.width + kGap), inSheet.y % (cell.height + kGap)};
    if (!sheet.region.size().contains(inSheet) || channel >= shape.channels ||
        !cell.contains(inCell))
        return std::nullopt;
    return ValuePosition{
        0, channel, {inCell.x * shape.width / cell.width, inCell.y * shape.height / cell.height}};
}

Montage montageOf(const TensorView& values, const ValueRange& range, Size room) {
    return drawnMontage(values.shape, room, [&](Index channel, const Box& under) {
        return greyOf(valueAt(values, 0, channel, under.y0, under.x0), range);
    });
}

Montage differenceMontage(const TensorView& first, const TensorView& second, HeatmapMode mode,
                          double scale, bool isCalm, Size room) {
    return drawnMontage(first.shape, room, [&](Index channel, const Box& under) {
        double worst = 0;
        for (Index y = under.y0; y < under.y1; ++y) {
            for (Index x = under.x0; x < under.x1; ++x) {
                const double a = valueAt(first, 0, channel, y, x);
                const double b = valueAt(second, 0, channel, y, x);
                if (a == b || (std::isnan(a) && std::isnan(b)))
                    continue;
                if (!std::isfinite(a - b))
                    return colourOf(DiffClass::NonFiniteMismatch);
                worst = std::abs(a - b) > std::abs(worst) ? a - b : worst;
            }
        }
        return heatColour(worst == 0 ? 0 : worst / scale, mode, isCalm);
    });
}

} // namespace warplens
