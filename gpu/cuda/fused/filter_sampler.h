// A resize with any number of taps. A block sums the source rows under its tile, a band at a time,
// into shared memory, and adds each band to the totals that its threads hold. So no row is summed
// twice within a tile, and no shrink is too strong.
#pragma once

#include "gpu/cuda/fused/fused_kernel.h"

namespace warplens::cuda {

/// `Sum` is int for the weighings in whole numbers, and else float.
template <class Sum>
struct FilterSampler {
    static constexpr bool kTakesFloats = true;
    static constexpr bool kTakesLists = !std::is_integral_v<Sum>;
    static constexpr int kWarps = 8;
    static constexpr int kThreads = kWarps * kLanes;
    static constexpr int kResidentThreads = 1024;
    /// A thread has this many rows of its column, in the band and in the tile.
    static constexpr int kRows = 4;
    static constexpr int kBandRows = kRows * kWarps;
    static constexpr bool kIsWhole = std::is_integral_v<Sum>;

    using Sums = Vector<Sum, kMostFusedChannels>;
    struct Totals {
        Sums of[kRows];
    };

    const FilterSpan* columns;
    const Sum* columnWeights;
    const FilterSpan* rows;
    const Sum* rowWeights;
    const int* usedRows;
    int lastColumn;
    WholeWeighing whole;
    SampleRounding rounding;
    /// Above 0 for Weighing::BlockMean.
    int blockArea;
    bool blockRoundsUp;

    /// A small job is over soonest in many short tiles, though those share more of their rows.
    static TileLayout layoutFor(const FusedLaunch& launch) {
        const Size canvas = launch.jobs.front().pass->canvas;
        const Index columnsOfTiles = ceilDiv(canvas.width, kLanes) * launch.items();
        int rows = kBandRows;
        while (rows > 2 &&
               columnsOfTiles * ceilDiv(canvas.height, rows) < Index{16} * launch.processors)
            rows /= 2;
        return {{kLanes, kWarps}, rows, kBandRows * kLanes * sizeof(Sums)};
    }

    static FilterSampler of(const FusedJob& job, const FusedLaunch&, const TileLayout&) {
        const PreparedPass& prepared = *job.prepared;
        const Separable& resize = *job.pass->resize();
        return {job.table<FilterSpan>(prepared.across.positions),
                job.table<Sum>(prepared.across.weights),
                job.table<FilterSpan>(prepared.down.positions),
                job.table<Sum>(prepared.down.weights),
                job.table<int>(prepared.usedRows),
                static_cast<int>(job.pass->loadedSize.width) - 1,
                WholeWeighing::of(resize),
                SampleRounding::to(job.pass->sampledType, resize.weighing != Weighing::Float),
                resize.weighing == Weighing::BlockMean ? resize.blockArea : 0,
                resize.blockRoundsUp};
    }

    /// The only zero that leaves a single tap of −0 as it is.
    WARPLENS_PORTABLE static Sums noSums() { return {{-Sum{}, -Sum{}, -Sum{}, -Sum{}}}; }

    template <class Block, class Source, class WriterOf>
    WARPLENS_PORTABLE void sample(const Block& block, const Source& source, const TilePlace& place,
                                  Word /*item*/, const WriterOf& writerOf) const {
        auto* band = reinterpret_cast<Sums*>(block.sharedWords());
        const auto lastSpan = loadFrom<FilterSpan>(rows + place.bottom - 1);
        const int end = lastSpan.first + lastSpan.count;
        typename Block::template PerThread<FilterSpan> across;
        typename Block::template PerThread<Totals> totals;
        block.each([&](Thread thread) {
            across[thread] = loadFrom<FilterSpan>(columns + place.column(thread.x));
            for (Sums& total : totals[thread].of)
                total = noSums();
        });
        for (int first = loadFrom<FilterSpan>(rows + place.top).first; first < end;
             first += kBandRows) {
            const int count = lesser(kBandRows, end - first);
            block.each([&](Thread thread) {
                if (thread.y * kRows < count)
                    sumRows(thread, source, place, across[thread], usedRows + first, count, band);
            });
            block.sync();
            block.each([&](Thread thread) {
                addBand<Source::kChannels>(thread, place, first, count, band, totals[thread]);
            });
            if (first + kBandRows < end)
                block.sync();
        }
        block.each([&](Thread thread) {
            const auto writer = writerOf(thread);
            Totals& own = totals[thread];
            WARPLENS_KEEP_LOOP
            for (int y = place.top + thread.y; y < place.bottom; y += kWarps) {
                const PixelOf<Source> pixels[] = {
                    finished<Source>(own.of[0], across[thread].count, rows + y)};
                writer.put(y, 1, pixels);
                WARPLENS_UNROLL
                for (int r = 1; r < kRows; ++r)
                    own.of[r - 1] = own.of[r];
            }
        });
    }

    template <class Source>
    WARPLENS_PORTABLE void sumRows(Thread thread, const Source& source, const TilePlace& place,
                                   const FilterSpan& span, const int* bandRows, int count,
                                   Sums* band) const {
        decltype(source.row(0)) sourceRows[kRows];
        Sums sums[kRows];
        int lowest = 0;
        WARPLENS_UNROLL
        for (int r = 0; r < kRows; ++r) {
            lowest = loadFrom<int>(bandRows + lesser(thread.y * kRows + r, count - 1));
            sourceRows[r] = source.row(lowest);
            sums[r] = noSums();
        }
        const auto add = [&](Sums& sum, const auto& pair, int tap, Sum weight) {
            WARPLENS_UNROLL
            for (int c = 0; c < Source::kChannels; ++c)
                sum.of[c] += pair.weigh(tap, c, weight);
        };
        const Sum* weights = columnWeights + place.column(thread.x);
        const auto columnOf = [&](int tap) { return within(span.first + tap, lastColumn); };
        int tap = 0;
        if constexpr (std::is_same_v<Source, RgbBytes>) {
            // The table is padded with weights of 0, which do no harm to bytes.
            const int pairedTaps = lowest < source.pairRows() ? span.count : 0;
            WARPLENS_KEEP_LOOP
            for (; tap < pairedTaps; tap += 2, weights += 2 * place.width) {
                const auto at = source.columns(columnOf(tap), columnOf(tap + 1) - columnOf(tap));
                const Sum one = loadFrom<Sum>(weights);
                const Sum other = loadFrom<Sum>(weights + place.width);
                WARPLENS_UNROLL
                for (int r = 0; r < kRows; ++r) {
                    const auto pair = source.pair(at, sourceRows[r]);
                    add(sums[r], pair, 0, one);
                    add(sums[r], pair, 1, other);
                }
            }
        }
        WARPLENS_KEEP_LOOP
        for (; tap < span.count; ++tap, weights += place.width) {
            const Sum weight = loadFrom<Sum>(weights);
            const auto column = source.column(columnOf(tap));
            WARPLENS_UNROLL
            for (int r = 0; r < kRows; ++r)
                add(sums[r], PlainPair<PixelOf<Source>>{{source.pixel(column, sourceRows[r])}}, 0,
                    weight);
        }
        WARPLENS_UNROLL
        for (int r = 0; r < kRows; ++r) {
            if constexpr (kIsWhole) {
                for (Sum& sum : sums[r].of)
                    sum = whole.afterRow(sum);
            }
            band[(thread.y * kRows + r) * kLanes + thread.x] = sums[r];
        }
    }

    template <int Channels>
    WARPLENS_PORTABLE void addBand(Thread thread, const TilePlace& place, int first, int count,
                                   const Sums* band, Totals& totals) const {
        WARPLENS_UNROLL
        for (int r = 0; r < kRows; ++r) {
            const int y = place.top + thread.y + r * kWarps;
            if (y >= place.bottom)
                break;
            const auto span = loadFrom<FilterSpan>(rows + y);
            const int end = lesser(span.count, first + count - span.first);
            WARPLENS_UNROLL_TWICE
            for (int tap = first > span.first ? first - span.first : 0; tap < end; ++tap) {
                const Sum weight = loadFrom<Sum>(rowWeights + y + Index{tap} * place.height);
                const Sums sums = band[(span.first + tap - first) * kLanes + thread.x];
                WARPLENS_UNROLL
                for (int c = 0; c < Channels; ++c) {
                    if constexpr (kIsWhole)
                        totals.of[r].of[c] += weight * sums.of[c] >> whole.termShift;
                    else
                        totals.of[r].of[c] += roundedProduct(weight, sums.of[c]);
                }
            }
        }
    }

    template <class Source>
    [[nodiscard]] WARPLENS_PORTABLE PixelOf<Source> finished(const Sums& total, int columnTaps,
                                                             const FilterSpan* span) const {
        using Number = typename Source::Number;
        const int taps = blockArea == 0 ? 0 : columnTaps * loadFrom<FilterSpan>(span).count;
        const bool roundsUp = blockArea != 0 && blockRoundsUp && taps == blockArea;
        PixelOf<Source> pixel;
        WARPLENS_UNROLL
        for (int c = 0; c < Source::kChannels; ++c) {
            Sum sum = total.of[c];
            if constexpr (kIsWhole) {
                pixel.of[c] = static_cast<Number>(within((sum + whole.half) >> whole.shift, 255));
            } else {
                const auto count = static_cast<float>(taps);
                if (blockArea != 0)
                    sum = taps == blockArea ? roundedProduct(sum, 1 / count) : sum / count;
                pixel.of[c] =
                    SampleRounding{rounding.highest, rounding.tiesToEven && !roundsUp}.as<Number>(
                        sum);
            }
        }
        return pixel;
    }
};

} // namespace warplens::cuda
