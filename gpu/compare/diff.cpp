#include "gpu/compare/diff.h"

#include "gpu/core/error.h"
#include "gpu/core/parallel.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

namespace warplens {
namespace {

void considerWorst(DiffStatistics& statistics, const ErrorCell& cell, const ValuePosition& at) {
    const auto order = [](const ValuePosition& p) {
        return std::tuple(p.item, p.pixel.y, p.pixel.x);
    };
    if (cell.worseThan(statistics.worstCell) ||
        (!statistics.worstCell.worseThan(cell) && order(at) < order(statistics.worst))) {
        statistics.worstCell = cell;
        statistics.worst = at;
    }
}

DiffClass classify(double error, const ValuePosition& at, const Tolerance& tolerance) {
    if (error <= tolerance.absolute)
        return DiffClass::Rounding;
    return tolerance.beyond ? tolerance.beyond(at, error) : DiffClass::Mismatch;
}

/// Adds one pixel to the statistics and returns its worst channel.
template <class A, class B>
ErrorCell comparePixel(const A* first, Index firstStride, const B* second, Index secondStride,
                       Index channels, ValuePosition at, const Tolerance& tolerance,
                       DiffStatistics& statistics) {
    constexpr double kFloatMax = std::numeric_limits<float>::max();
    ErrorCell worst;
    Index worstChannel = 0;
    double largest = 0;
    for (at.channel = 0; at.channel < channels; ++at.channel) {
        const double a = first[at.channel * firstStride];
        const double b = second[at.channel * secondStride];
        if (a == b || (std::isnan(a) && std::isnan(b)))
            continue;
        ErrorCell cell{0, DiffClass::NonFiniteMismatch};
        if (const double error = std::abs(a - b); std::isfinite(error)) {
            cell = {static_cast<float>(std::clamp(a - b, -kFloatMax, kFloatMax)),
                    classify(error, at, tolerance)};
            largest = std::max(largest, error);
            statistics.errorSum += error;
            statistics.squaredErrorSum += error * error;
        }
        if (cell.worseThan(worst)) {
            worst = cell;
            worstChannel = at.channel;
        }
    }
    ++statistics.pixelsByClass[static_cast<int>(worst.diffClass)];
    if (largest > 0) {
        statistics.maxError = std::max(statistics.maxError, largest);
        ++statistics.histogram.counts[ErrorHistogram::binOf(largest)];
    }
    if (worst.diffClass != DiffClass::Equal)
        considerWorst(statistics, worst, {at.item, worstChannel, at.pixel});
    return worst;
}

template <class A, class B>
DiffStatistics compareRows(const TensorView& first, const TensorView& second,
                           const Tolerance& tolerance, Index beginRow, Index endRow,
                           ErrorMap& map) {
    const Window& window = map.window;
    const Shape& shape = first.shape;
    DiffStatistics statistics;
    statistics.values = (endRow - beginRow) * shape.width * shape.channels * shape.batch;
    for (Index item = 0; item < shape.batch; ++item) {
        for (Index row = beginRow; row < endRow; ++row) {
            for (Index column = 0; column < shape.width; ++column) {
                const ErrorCell cell = comparePixel(
                    first.values<A>() + first.offset(item, 0, row, column), first.strides.channel,
                    second.values<B>() + second.offset(item, 0, row, column),
                    second.strides.channel, shape.channels,
                    {item, 0, {window.pixelX(column), window.pixelY(row)}}, tolerance, statistics);
                if (ErrorCell& kept = map.cells[row * window.width + column]; cell.worseThan(kept))
                    kept = cell;
            }
        }
    }
    return statistics;
}

} // namespace

int ErrorHistogram::binOf(double error) {
    return std::clamp(std::ilogb(error) - kLowestExponent, 0, kBins - 1);
}

double ErrorHistogram::lowerEdge(int bin) {
    return std::ldexp(1, bin + kLowestExponent);
}

Index DiffStatistics::pixels() const {
    return std::accumulate(pixelsByClass.begin(), pixelsByClass.end(), Index{0});
}

double DiffStatistics::meanError() const {
    return values > 0 ? errorSum / static_cast<double>(values) : 0;
}

double DiffStatistics::rmsError() const {
    return values > 0 ? std::sqrt(squaredErrorSum / static_cast<double>(values)) : 0;
}

void DiffStatistics::merge(const DiffStatistics& other) {
    for (int i = 0; i < kDiffClassCount; ++i)
        pixelsByClass[i] += other.pixelsByClass[i];
    for (int i = 0; i < ErrorHistogram::kBins; ++i)
        histogram.counts[i] += other.histogram.counts[i];
    values += other.values;
    maxError = std::max(maxError, other.maxError);
    errorSum += other.errorSum;
    squaredErrorSum += other.squaredErrorSum;
    considerWorst(*this, other.worstCell, other.worst);
}

void requireSameShape(const Shape& first, const Shape& second) {
    if (first != second)
        refuse("diff", "the shapes differ: ", first, " and ", second,
               " (batch, channels, height, width)");
}

Diff diff(const TensorView& first, const TensorView& second, const Tolerance& tolerance,
          const Window& window) {
    requireSameShape(first.shape, second.shape);
    requireSameShape(first.shape, first.shape.withSize(window.size()));
    Diff result{{}, ErrorMap(window)};
    // Merged in order afterwards, so that the sums do not depend on which thread came first.
    const Index grain = rowGrain(first.shape);
    std::vector<DiffStatistics> parts(ceilDiv(window.height, grain));
    withPixelType(first.type, [&]<class A>(A) {
        withPixelType(second.type, [&]<class B>(B) {
            parallelFor(window.height, grain, [&](Index begin, Index end) {
                parts[begin / grain] =
                    compareRows<A, B>(first, second, tolerance, begin, end, result.map);
            });
        });
    });
    for (const DiffStatistics& part : parts)
        result.statistics.merge(part);
    return result;
}

} // namespace warplens
