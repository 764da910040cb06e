// A resize of bytes with up to four taps on an axis. A thread slides down its column, and keeps the
// sums of the last four source rows, so that it sums each row once.
#pragma once

#include "gpu/cuda/fused/near_samplers.h"

namespace warplens::cuda {

template <class Sum>
WARPLENS_PORTABLE Sum weightOfBits(Word bits) {
    if constexpr (std::is_integral_v<Sum>)
        return static_cast<Sum>(bits);
    else
        return floatOfBits(bits);
}

/// `Sum` is int for the weighings in whole numbers, and else float.
template <class Sum>
struct FourTapSampler : StripSampler {
    static constexpr bool kTakesFloats = false;
    static constexpr int kResidentThreads = 1024;
    static constexpr bool kIsWhole = std::is_integral_v<Sum>;

    const FourTaps* columns;
    const FourTaps* rows;
    int lastColumn;
    int lastRow;
    WholeWeighing whole;
    SampleRounding rounding;

    static TileLayout layoutFor(const FusedLaunch& launch) { return layoutWith(launch, 1, 16); }

    static FourTapSampler of(const FusedJob& job, const FusedLaunch&, const TileLayout& layout) {
        const Separable& resize = *job.pass->resize();
        return {StripSampler::of(layout),
                job.table<FourTaps>(job.prepared->across.positions),
                job.table<FourTaps>(job.prepared->down.positions),
                static_cast<int>(job.pass->loadedSize.width) - 1,
                static_cast<int>(job.pass->loadedSize.height) - 1,
                WholeWeighing::of(resize),
                SampleRounding::to(PixelType::U8, resize.weighing != Weighing::Float)};
    }

    WARPLENS_PORTABLE static FourTaps tapsAt(const FourTaps* taps) {
        return {loadFrom<Vector<Word, 4>>(&taps->weights), loadFrom<int>(&taps->first)};
    }

    template <class Block, class Source, class WriterOf>
    WARPLENS_PORTABLE void sample(const Block& block, const Source& source, const TilePlace& place,
                                  Word /*item*/, const WriterOf& writerOf) const {
        eachStrip(block, place, [&](Thread thread, int top, int bottom) {
            FourTaps next = tapsAt(rows + top);
            const FourTaps across = tapsAt(columns + place.column(thread.x));
            const auto pairFrom = [&](int tap) {
                const int x = within(across.first + tap, lastColumn);
                return source.columns(x, within(across.first + tap + 1, lastColumn) - x);
            };
            const decltype(pairFrom(0)) at[] = {pairFrom(0), pairFrom(2)};
            const auto sumsOf = [&](int y, auto isSafe) {
                const auto row = source.row(within(y, lastRow));
                if constexpr (decltype(isSafe)::value)
                    return sumRow<Source::kChannels>(source.safePair(at[0], row),
                                                     source.safePair(at[1], row), across.weights);
                else
                    return sumRow<Source::kChannels>(source.pair(at[0], row),
                                                     source.pair(at[1], row), across.weights);
            };
            const auto writer = writerOf(thread);

            Values<Sum, Source::kChannels> held[4] = {};
            int firstHeld = next.first - 4;
            const auto slide = [&](int first, auto isSafe) {
                WARPLENS_KEEP_LOOP
                for (int y = first > firstHeld + 4 ? first : firstHeld + 4; y < first + 4; ++y) {
                    WARPLENS_UNROLL
                    for (int j = 0; j < 3; ++j)
                        held[j] = held[j + 1];
                    held[3] = sumsOf(y, isSafe);
                }
            };
            WARPLENS_KEEP_LOOP
            for (int y = top; y < bottom; ++y) {
                const FourTaps down = next;
                next = tapsAt(rows + lesser(y + 1, bottom - 1));
                if (std::is_same_v<Source, RgbBytes> && down.first + 3 >= source.pairRows()) {
                    slide(down.first, std::true_type{});
                } else if (down.first - firstHeld < 3) {
                    slide(down.first, std::false_type{});
                } else {
                    // All at once, so that their loads wait together.
                    WARPLENS_UNROLL
                    for (int j = 0; j < 4; ++j)
                        held[j] = sumsOf(down.first + j, std::false_type{});
                }
                firstHeld = down.first;
                const PixelOf<Source> pixels[] = {sumColumn(held, down.weights)};
                writer.put(y, 1, pixels);
            }
        });
    }

    template <int Channels, class Pair>
    [[nodiscard]] WARPLENS_PORTABLE Values<Sum, Channels>
    sumRow(const Pair& left, const Pair& right, const Vector<Word, 4>& weights) const {
        Values<Sum, Channels> sums;
        WARPLENS_UNROLL
        for (int c = 0; c < Channels; ++c) {
            const auto term = [&](int i) {
                return (i < 2 ? left : right).weigh(i % 2, c, weightOfBits<Sum>(weights.of[i]));
            };
            if constexpr (kIsWhole)
                sums.of[c] = whole.afterRow(term(0) + term(1) + term(2) + term(3));
            else
                sums.of[c] = term(0) + term(1) + term(2) + term(3);
        }
        return sums;
    }

    /// OpenCV's linear weighing, which alone shifts each term, never has more than two taps.
    template <int Channels>
    [[nodiscard]] WARPLENS_PORTABLE Values<int, Channels>
    sumColumn(const Values<Sum, Channels> (&held)[4], const Vector<Word, 4>& weights) const {
        Values<int, Channels> pixel;
        WARPLENS_UNROLL
        for (int c = 0; c < Channels; ++c) {
            const auto term = [&](int j) {
                return roundedProduct(held[j].of[c], weightOfBits<Sum>(weights.of[j]));
            };
            const Sum total = term(0) + term(1) + term(2) + term(3);
            if constexpr (kIsWhole)
                pixel.of[c] = within((total + whole.half) >> whole.shift, 255);
            else
                pixel.of[c] = rounding.as<int>(total);
        }
        return pixel;
    }
};

} // namespace warplens::cuda
