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

/// Keeps the sign, and never turns a difference into none.
float cellError(double difference) {
    using Limits = std::numeric_limits<float>;
    return static_cast<float>(std::copysign(
        std::clamp<double>(std::abs(difference), Limits::denorm_min(), Limits::max()), difference));
}

/// Adds one pixel to the statistics and returns its worst channel.
template <class Real>
ErrorCell comparePixel(const Real* first, const Real* second, Index channels, ValuePosition at,
                       const Tolerance& tolerance, DiffStatistics& statistics) {
    ErrorCell worst;
    Index worstChannel = 0;
    double largest = 0;
    for (at.channel = 0; at.channel < channels; ++at.channel) {
        const Real a = first[at.channel];
        const Real b = second[at.channel];
        if (a == b || (std::isnan(a) && std::isnan(b)))
            continue;
        ErrorCell cell{0, DiffClass::NonFiniteMismatch};
        if (const auto difference = static_cast<double>(a - b); std::isfinite(difference)) {
            const double error = std::abs(difference);
            const auto smaller = static_cast<double>(std::min(std::abs(a), std::abs(b)));
            cell = {cellError(difference), error <= tolerance.plainBound(smaller)
                                               ? DiffClass::Rounding
                                               : DiffClass::Mismatch};
            largest = std::max(largest, error);
            statistics.errorSum += error;
            statistics.squaredErrorSum += error * error;
        }
        // A channel that could not be the worst even as a mismatch needs no closer look.
        if (tolerance.rule && cell.diffClass != DiffClass::Rounding && cell.worseThan(worst))
            cell.diffClass = tolerance.rule->classOf({at, a, b});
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

template <class Real>
DiffStatistics compareRows(const NumberView& first, const NumberView& second,
                           const Tolerance& tolerance, Index beginRow, Index endRow,
                           ErrorMap& map) {
    const Region& region = map.region;
    const Shape& shape = first.shape;
    DiffStatistics statistics;
    statistics.values = (endRow - beginRow) * shape.width * shape.channels * shape.batch;
    // Rows are widened in runs that stay in the cache, so that one loop serves all pairs of types.
    const Index runPixels = std::min(shape.width, ceilDiv(1024, shape.channels));
    std::vector<Real> a(runPixels * shape.channels);
    std::vector<Real> b(a.size());
    for (Index item = 0; item < shape.batch; ++item) {
        for (Index row = beginRow; row < endRow; ++row) {
            for (Index left = 0; left < shape.width; left += runPixels) {
                const Index pixels = std::min(runPixels, shape.width - left);
                first.read(item, row, left, std::span(a).first(pixels * shape.channels));
                second.read(item, row, left, std::span(b).first(pixels * shape.channels));
                for (Index i = 0; i < pixels; ++i) {
                    const ErrorCell cell =
                        comparePixel(&a[i * shape.channels], &b[i * shape.channels], shape.channels,
                                     {item, 0, {region.pixelX(left + i), region.pixelY(row)}},
                                     tolerance, statistics);
                    ErrorCell& kept = map.cells[row * region.width + left + i];
                    if (cell.worseThan(kept))
                        kept = cell;
                }
            }
        }
    }
    return statistics;
}

bool fitsDouble(NumberType type) {
    return type != NumberType::U64 && type != NumberType::I64;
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

Diff diff(const NumberView& first, const NumberView& second, const Tolerance& tolerance,
          const Region& region) {
    requireSameShape(first.shape, second.shape);
    requireSameShape(first.shape, first.shape.withSize(region.size()));
    Diff result{{}, ErrorMap(region)};
    // Merged in order afterwards, so that the sums do not depend on which thread came first.
    const Index grain = rowGrain(first.shape);
    std::vector<DiffStatistics> parts(ceilDiv(region.height, grain));
    const auto compare = fitsDouble(first.type) && fitsDouble(second.type) ? compareRows<double>
                                                                           : compareRows<Number>;
    parallelFor(region.height, grain, [&](Index begin, Index end) {
        parts[begin / grain] = compare(first, second, tolerance, begin, end, result.map);
    });
    for (const DiffStatistics& part : parts)
        result.statistics.merge(part);
    return result;
}

double boundAtWorst(const NumberView& first, const NumberView& second, const Tolerance& tolerance,
                    const Region& region, const DiffStatistics& statistics) {
    if (statistics.worstCell.diffClass == DiffClass::Equal)
        return tolerance.absolute;
    const ValuePosition& at = statistics.worst;
    const Index x = (at.pixel.x - region.x) / region.step;
    const Index y = (at.pixel.y - region.y) / region.step;
    return tolerance.boundAt(
        {at, first.at(at.item, at.channel, y, x), second.at(at.item, at.channel, y, x)});
}

} // namespace warplens
