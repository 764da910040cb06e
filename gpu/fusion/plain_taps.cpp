#include "gpu/fusion/plain_taps.h"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr int kOpenCvBits = 11;

/// The largest sums of one position's positive weights, and of its negative ones.
std::pair<double, double> lobesOf(const TapTable& table) {
    std::pair<double, double> largest{};
    for (const TapSpan& span : table.spans) {
        double above = 0;
        double below = 0;
        for (int tap = 0; tap < span.count; ++tap) {
            const double weight = table.weights[span.firstWeight + tap];
            (weight > 0 ? above : below) += std::abs(weight);
        }
        largest = {std::max(largest.first, above), std::max(largest.second, below)};
    }
    return largest;
}

bool advances(const TapTable& table) {
    const auto goesBack = [](const TapSpan& one, const TapSpan& next) {
        return next.first < one.first || next.first + next.count < one.first + one.count;
    };
    return std::ranges::adjacent_find(table.spans, goesBack) == table.spans.end();
}

bool hasOnlyPairs(const TapTable& table) {
    return std::ranges::all_of(table.spans, [](const TapSpan& span) { return span.count == 2; });
}

void dropIdleTaps(TapTable& table) {
    if (table.mostTaps != 2)
        return;
    TapTable pruned = table;
    pruned.mostTaps = 1;
    for (TapSpan& span : pruned.spans) {
        if (span.count == 2 && table.weights[span.firstWeight + 1] == 0)
            span.count = 1;
        else if (span.count == 2 && table.weights[span.firstWeight] == 0)
            span = {span.first + 1, 1, span.firstWeight + 1};
        pruned.mostTaps = std::max(pruned.mostTaps, span.count);
    }
    if (advances(pruned))
        table = std::move(pruned);
}

} // namespace

bool sumsFitIn32Bits(const Separable& separable) {
    if (separable.weighing == Weighing::FixedOnce) {
        // 16-bit pixels have 16-bit weights, and never fit.
        const auto [acrossAbove, acrossBelow] = lobesOf(separable.across);
        const auto [downAbove, downBelow] = lobesOf(separable.down);
        return 255.5 * (acrossAbove * downAbove + acrossBelow * downBelow) < 0x1p31;
    }
    return countsInWholeNumbers(separable.weighing) ||
           (separable.weighing != Weighing::FloatEachPass && !separable.needsFloat64());
}

bool tapsAdvance(const Separable& separable) {
    return advances(separable.across) && advances(separable.down);
}

Separable withPlainTaps(Separable separable, PixelType type) {
    separable.isTransposed = false;
    if (type != PixelType::U8)
        return separable;
    const bool halves = separable.weighing == Weighing::BlockMean && separable.blockRoundsUp &&
                        hasOnlyPairs(separable.across) && hasOnlyPairs(separable.down);
    if (halves)
        separable.weighing = Weighing::OpenCvLinear;
    for (TapTable* table : {&separable.across, &separable.down}) {
        if (halves) {
            table->bits = kOpenCvBits;
            std::ranges::fill(table->weights, 1 << (kOpenCvBits - 1));
        }
        if (separable.weighing != Weighing::BlockMean)
            dropIdleTaps(*table);
    }
    return separable;
}

WholeWeighing WholeWeighing::of(const Separable& separable) {
    const auto halfOf = [](int bits) { return 1 << bits >> 1; };
    const int across = separable.across.bits;
    const int down = separable.down.bits;
    switch (separable.weighing) {
    case Weighing::FixedEachPass: return {halfOf(across), across, 0, 255, 0, halfOf(down), down};
    case Weighing::OpenCvLinear: return {.rowShift = 4, .termShift = 16, .half = 2, .shift = 2};
    case Weighing::FixedOnce: return {.half = halfOf(across + down), .shift = across + down};
    default: return {};
    }
}

UsedRows UsedRows::of(const TapTable& down, Index height) {
    UsedRows used{{}, down.spans};
    int next = down.spans.front().first;
    for (TapSpan& span : used.spans) {
        for (next = std::max(next, span.first); next < span.first + span.count; ++next)
            used.rows.push_back(std::clamp(next, 0, static_cast<int>(height) - 1));
        span.first = static_cast<int>(used.rows.size()) - span.count;
    }
    return used;
}

} // namespace warplens
