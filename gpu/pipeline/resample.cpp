#include "gpu/pipeline/resample.h"

#include "gpu/core/memory_budget.h"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

void fillTaps(const AxisResize& axis, Index position, ResizeTaps& taps) {
    taps.weights.clear();
    axis.spec->rule(axis, position, taps);
}

void requireTableMemory(const AxisResize& axis, Index positions) {
    const ResizeSpec& spec = *axis.spec;
    const bool widens =
        spec.filter == Filter::Area || spec.filter == Filter::Antialias || axis.options.antialiases;
    const double radius =
        std::max(spec.kernel.radius, 0.5) * (widens ? std::max(axis.shrink(), 1.0) : 1) +
        (spec.library == Library::Skimage ? 4 * axis.sigma() : 0);
    const double taps = std::min(2 * radius + 2, 4.0 * static_cast<double>(axis.from) + 8);
    // A vector that grows holds its old and its new values for a moment.
    requireMemory(3 * taps * (static_cast<double>(positions) * sizeof(float) + sizeof(double)),
                  "size", concat("the weights that take ", axis.from, " pixels to ", axis.to));
}

int bitsThatFit(const AxisResize& axis) {
    constexpr int kMostBits = 22;
    requireTableMemory(axis, 1);
    double largest = 0;
    ResizeTaps taps;
    for (Index position = 0; position < axis.to; ++position) {
        fillTaps(axis, position, taps);
        largest = std::max(largest, *std::max_element(taps.weights.begin(), taps.weights.end()));
    }
    int bits = 0;
    while (bits < kMostBits && std::floor(0.5 + std::ldexp(largest, bits + 1)) < 32768)
        ++bits;
    return bits;
}

/// Sets `first` and `count` to the input positions that the table reads.
TapTable tableFor(const AxisResize& axis, Weighing weighing, Index start, Index positions,
                  Index step, Index& first, Index& count) {
    requireTableMemory(axis, positions);
    const bool isWhole = weighing != Weighing::Float32;
    TapTable table{{}, {}, isWhole ? axis.bits : 0};
    table.spans.reserve(positions);
    const double one = std::ldexp(1, axis.bits);
    const auto stored = [&](double weight) {
        if (axis.bits == 0)
            return weight;
        const double whole = axis.spec->library == Library::OpenCv ? std::nearbyint(weight * one)
                                                                   : std::round(weight * one);
        return isWhole ? whole : whole / one;
    };
    first = axis.from - 1;
    Index last = 0;
    ResizeTaps taps;
    for (Index i = 0; i < positions; ++i) {
        fillTaps(axis, start + i * step, taps);
        const TapSpan span{static_cast<int>(taps.first), static_cast<int>(taps.weights.size()),
                           std::ssize(table.weights)};
        table.spans.push_back(span);
        for (const double weight : taps.weights)
            table.weights.push_back(static_cast<float>(stored(weight)));
        table.mostTaps = std::max(table.mostTaps, span.count);
        first = std::clamp<Index>(taps.first, 0, first);
        last = std::clamp<Index>(taps.first + span.count - 1, last, axis.from - 1);
    }
    count = last - first + 1;
    for (TapSpan& span : table.spans)
        span.first -= static_cast<int>(first);
    return table;
}

} // namespace

Resample Resample::of(const ResizeSpec& spec, const ResizeOptions& options, PixelType type,
                      const Shape& input, Size to, std::optional<Point> factor) {
    Resample resample{{&spec, input.width, to.width, {}, options, true},
                      {&spec, input.height, to.height, {}, options, false}};
    if (factor) {
        resample.x.factor = factor->x;
        resample.y.factor = factor->y;
    }
    // As OpenCV has it, which inverts the scale.
    const auto shrinkOf = [](const AxisResize& axis) {
        return 1 /
               axis.factor.value_or(static_cast<double>(axis.to) / static_cast<double>(axis.from));
    };
    const Point shrink{shrinkOf(resample.x), shrinkOf(resample.y)};
    const ResizeSpec* other = spec.substitute ? spec.substitute(shrink, input.channels) : nullptr;
    const ResizeSpec& used = other ? *other : spec;
    const TypeWeighing weighing = used.weighings.at(static_cast<int>(type));
    for (AxisResize* axis : {&resample.x, &resample.y}) {
        axis->spec = &used;
        axis->bits =
            weighing.bits == TypeWeighing::kBitsThatFit ? bitsThatFit(*axis) : weighing.bits;
    }
    resample.named = &spec;
    resample.weighing = weighing.weighing;
    resample.startsWithColumns = used.startsWithColumns && used.startsWithColumns(input.size(), to);
    resample.blockRoundsUp =
        isInteger(type) && shrink == Point{2, 2} && input.channels != 2 && input.channels <= 4;
    return resample;
}

Affine Resample::outputToInput() const {
    const auto along = [](const AxisResize& axis) {
        const bool alignsCorners = axis.spec->anchoring == Anchoring::Corners ||
                                   axis.options.coordinates == OnnxCoordinates::AlignCorners;
        if (!alignsCorners)
            return std::pair(axis.shrink(), axis.shrink() / 2 - 0.5);
        return std::pair(
            axis.to > 1 ? static_cast<double>(axis.from - 1) / static_cast<double>(axis.to - 1) : 0,
            0.0);
    };
    const auto [scaleX, shiftX] = along(x);
    const auto [scaleY, shiftY] = along(y);
    return {{scaleX, 0, shiftX, 0, scaleY, shiftY}};
}

ResizeTaps tapsOf(const AxisResize& axis, Index position) {
    requireTableMemory(axis, 1);
    ResizeTaps taps;
    fillTaps(axis, position, taps);
    return taps;
}

Separable separableFor(const Resample& resample, const Region& region, Region& read) {
    read.step = 1;
    Separable separable;
    separable.across = tableFor(resample.x, resample.weighing, region.x, region.width, region.step,
                                read.x, read.width);
    separable.down = tableFor(resample.y, resample.weighing, region.y, region.height, region.step,
                              read.y, read.height);
    const Affine line = resample.outputToInput();
    const Point start = line({static_cast<double>(region.x), static_cast<double>(region.y)});
    const auto locate = [&](TapTable& table, double first, double shrink, Index firstRead) {
        table.start = first;
        table.step = shrink * static_cast<double>(region.step);
        table.firstRead = firstRead;
    };
    locate(separable.across, start.x, line.m[0], read.x);
    locate(separable.down, start.y, line.m[4], read.y);
    separable.weighing = resample.weighing;
    separable.isTransposed = resample.startsWithColumns;
    if (separable.isTransposed)
        std::swap(separable.across, separable.down);
    if (resample.weighing == Weighing::BlockMean)
        separable.blockArea = static_cast<int>(
            std::min(std::round(resample.x.shrink()) * std::round(resample.y.shrink()), 2e9));
    separable.blockRoundsUp = resample.blockRoundsUp;
    separable.longestInputSide = std::max(resample.x.from, resample.y.from);
    return separable;
}

} // namespace warplens
