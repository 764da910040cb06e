// An affine or a perspective warp, with one matrix for all items or one for each.
#pragma once

#include "gpu/cuda/fused/fused_kernel.h"
#include "gpu/cuda/fused/warp_mapping.h"
#include "gpu/cuda/sampling/sampler.h"

namespace warplens::cuda {

template <int Taps>
struct WarpSampler {
    static constexpr bool kTakesFloats = true;
    static constexpr bool kTakesLists = Taps == 2;
    static constexpr int kThreads = 128;
    static constexpr int kResidentThreads = Taps == 4 ? 768 : 1024;
    /// Enough loads to keep memory busy.
    static constexpr int kRowsAtOnce = Taps == 4 ? 1 : 2;
    static constexpr int kBefore = Taps == 4 ? 1 : 0;
    /// A half turns floor into nearest, and a little more sends every exact tie upward.
    static constexpr double kBias = Taps == 1 ? 0.5 + 0x1p-20 : 0;

    WarpMapping mapping;
    Axis across;
    Axis down;
    float fill[kMostFusedChannels];
    SampleRounding rounding;

    /// If the warp turns, a warp of threads that is two rows high crosses fewer source rows.
    static TileLayout layoutFor(const FusedLaunch& launch) {
        const auto& m = launch.jobs.front().pass->warp()->warp.outputToSource.m;
        const bool isLevel = !launch.matrices.data && 8 * std::abs(m[3]) < std::abs(m[4]);
        const int width = isLevel ? kLanes : kLanes / 2;
        return {
            {width, kThreads / width},
            kThreads / width *
                launch.rowsForEachThread(kRowsAtOnce, Taps == 1 || launch.matrices.data ? 8 : 16)};
    }

    static WarpSampler of(const FusedJob& job, const FusedLaunch& launch, const TileLayout&) {
        const FusedPass& pass = *job.pass;
        const Perspective& warp = pass.warp()->warp;
        WarpSampler sampler{WarpMapping::of(pass, launch.matrices),
                            Axis::of(pass.loadedSize.width, warp.padding),
                            Axis::of(pass.loadedSize.height, warp.padding),
                            {},
                            SampleRounding::to(pass.sampledType)};
        for (Index c = 0; c < pass.loadedChannels; ++c)
            sampler.fill[c] = static_cast<float>(fillFor(warp.fill, c));
        return sampler;
    }

    template <class Block, class Source, class WriterOf>
    WARPLENS_PORTABLE void sample(const Block& block, const Source& source, const TilePlace& place,
                                  Word item, const WriterOf& writerOf) const {
        constexpr int kRows = kGivesBytes<Source> ? kRowsAtOnce : 1;
        const auto room = [](int length) {
            return static_cast<Word>(within(length - (Taps - 1), ColumnOfPositions::kReach - 1));
        };
        const Word columns = room(across.length);
        const Word rows = room(Taps == 1 ? down.length : lesser(down.length, source.pairRows()));
        const int step = block.size().y;
        block.each([&](Thread thread) {
            if (static_cast<Word>(place.x + thread.x) >= static_cast<Word>(place.width))
                return;
            const ColumnOfPositions column = mapping.columnAt(place.x + thread.x, item, kBias);
            const auto writer = writerOf(thread);
            WARPLENS_KEEP_LOOP
            for (int y = place.top + thread.y; y < place.bottom; y += kRows * step) {
                SamplePosition at[kRows];
                const auto each = [&](const auto& work) {
                    WARPLENS_UNROLL
                    for (int r = 0; r < kRows; ++r)
                        work(r, y + r * step);
                };
                if (column.isFixed())
                    each([&](int r, int row) { at[r] = column.fixedAt(row); });
                else
                    each([&](int r, int row) {
                        at[r] = column.dividedAt(mapping.rowAt(row), kBias);
                    });
                bool isInside = kGivesBytes<Source>;
                each([&](int r, int) {
                    isInside &= (static_cast<Word>(at[r].x.whole) - kBefore < columns) &
                                (static_cast<Word>(at[r].y.whole) - kBefore < rows);
                });

                Patch<Source> patches[kRows];
                bool readsSource[kRows];
                if (isInside) {
                    each([&](int r, int) {
                        patches[r] = readInside(source, at[r]);
                        readsSource[r] = true;
                    });
                } else {
                    if (!column.isFixed())
                        each([&](int r, int row) { bringNear(column, mapping.rowAt(row), at[r]); });
                    each([&](int r, int) {
                        readsSource[r] = readAnywhere(source, at[r], patches[r]);
                    });
                }
                PixelOf<Source> pixels[kRows];
                each([&](int r, int) {
                    pixels[r] = blend<Source>(patches[r], at[r], readsSource[r]);
                });
                writer.put(y, step, pixels);
            }
        });
    }

    /// The taps of one sample.
    template <class Source>
    struct Patch {
        using Pair = decltype(Source::pairOf(PixelOf<Source>{}, PixelOf<Source>{}));
        std::conditional_t<Taps == 1, PixelOf<Source>, Pair> of[Taps][(Taps + 1) / 2];
    };

    WARPLENS_PORTABLE void bringNear(const ColumnOfPositions& column, double y,
                                     SamplePosition& at) const {
        constexpr Word kReach = ColumnOfPositions::kReach;
        if (static_cast<Word>(at.x.whole) + kReach - 1 >= 2 * kReach - 1 ||
            static_cast<Word>(at.y.whole) + kReach - 1 >= 2 * kReach - 1)
            at = {column.farAt(0, y, kBias, across.period), column.farAt(1, y, kBias, down.period)};
    }

    template <class Source>
    WARPLENS_PORTABLE static Patch<Source> readInside(const Source& source,
                                                      const SamplePosition& at) {
        Patch<Source> patch;
        if constexpr (Taps == 1) {
            patch.of[0][0] = source.pixel(source.column(at.x.whole), source.row(at.y.whole));
        } else {
            WARPLENS_UNROLL
            for (int i = 0; i < Taps * Taps; i += 2)
                patch.of[i / Taps][i % Taps / 2] =
                    source.pair(source.columns(at.x.whole - kBefore + i % Taps, 1),
                                source.row(at.y.whole - kBefore + i / Taps));
        }
        return patch;
    }

    /// The index that each tap reads, and whether it is the fill instead.
    struct PaddedTaps {
        int index[Taps];
        bool isFill[Taps];
        bool readsSource = false;

        WARPLENS_PORTABLE PaddedTaps(int whole, const Axis& axis) {
            WARPLENS_UNROLL
            for (int i = 0; i < Taps; ++i) {
                const int tap = whole - kBefore + i;
                index[i] = within(tap, axis.length - 1);
                isFill[i] = axis.padding == WarpPadding::Constant && index[i] != tap;
                readsSource |= !isFill[i];
            }
            if (axis.period == 0)
                return;
            WARPLENS_UNROLL
            for (int i = 0; i < Taps; ++i)
                index[i] = axis.indexAt(axis.phaseOf(whole - kBefore + i));
        }
    };

    /// Says whether any tap lies in the source.
    template <class Source>
    WARPLENS_PORTABLE bool readAnywhere(const Source& source, const SamplePosition& at,
                                        Patch<Source>& patch) const {
        const PaddedTaps columns(at.x.whole, across);
        const PaddedTaps rows(at.y.whole, down);
        const auto tap = [&](int j, int i) {
            PixelOf<Source> pixel =
                source.pixel(source.column(columns.index[i]), source.row(rows.index[j]));
            WARPLENS_UNROLL
            for (int c = 0; c < Source::kChannels; ++c) {
                if (rows.isFill[j] || columns.isFill[i])
                    pixel.of[c] = static_cast<typename Source::Number>(fill[c]);
            }
            return pixel;
        };
        if constexpr (Taps == 1) {
            patch.of[0][0] = tap(0, 0);
        } else {
            WARPLENS_UNROLL
            for (int i = 0; i < Taps * Taps; i += 2)
                patch.of[i / Taps][i % Taps / 2] =
                    Source::pairOf(tap(i / Taps, i % Taps), tap(i / Taps, i % Taps + 1));
        }
        return columns.readsSource && rows.readsSource;
    }

    template <class Source>
    [[nodiscard]] WARPLENS_PORTABLE PixelOf<Source> blend(const Patch<Source>& patch,
                                                          const SamplePosition& at,
                                                          [[maybe_unused]] bool readsSource) const {
        using Number = typename Source::Number;
        PixelOf<Source> pixel;
        WARPLENS_UNROLL
        for (int c = 0; c < Source::kChannels; ++c) {
            if constexpr (Taps == 1) {
                pixel.of[c] = patch.of[0][0].of[c];
                if constexpr (!kGivesBytes<Source>)
                    pixel.of[c] = rounding.as<float>(pixel.of[c]);
            } else if constexpr (Taps == 2 && kGivesBytes<Source>) {
                // Four weights of 15 bits that add up to exactly one, and are off by 0.02 of a
                // level.
                constexpr Word kOne = 1 << 15;
                const Word right = at.x.fractionBits >> 17;
                const Word below = at.y.fractionBits >> 17;
                const Word lower = below + (right * below >> 15) * 0xFFFF;
                const Word upper = kOne + right * 0xFFFF - lower;
                pixel.of[c] =
                    static_cast<int>(patch.of[1][0].weighBoth(
                                         c, lower, patch.of[0][0].weighBoth(c, upper, kOne / 2)) >>
                                     15);
            } else if constexpr (kGivesBytes<Source>) {
                pixel.of[c] = blendCubicBytes(patch, at, c);
            } else {
                float values[Taps][Taps];
                WARPLENS_UNROLL
                for (int i = 0; i < Taps * Taps; ++i)
                    values[i / Taps][i % Taps] =
                        patch.of[i / Taps][i % Taps / 2].pixels[i % 2].of[c];
                // A pixel that reads nothing but the fill gets it exactly, not times a sum of
                // weights.
                pixel.of[c] =
                    rounding.as<Number>(readsSource ? cuda::blend(values, AxisWeights<Taps>(at.x),
                                                                  AxisWeights<Taps>(at.y))
                                                    : fill[c]);
            }
        }
        return pixel;
    }

    /// Along a row the weights have 16 bits and no sign: the outer two are never above 0, and are
    /// subtracted. That is off by 0.01 of a level.
    template <class AnyPatch>
    WARPLENS_PORTABLE static int blendCubicBytes(const AnyPatch& patch, const SamplePosition& at,
                                                 int c) {
        constexpr float kOne = 1 << 15;
        const AxisWeights<4> columns(at.x, kOne);
        const AxisWeights<4> rows(at.y, 1 / kOne);
        // Beside 2²³, a float's lowest bits are the nearest whole number.
        const auto whole = [](float weight) { return bitsOfFloat(weight + kRaised) & 0xFFFF; };
        const Word outer[] = {whole(-columns.of[0]), whole(-columns.of[3]) << 16};
        const Word inner[] = {whole(columns.of[1]) << 16, whole(columns.of[2])};
        float sum = 0.5F;
        WARPLENS_UNROLL
        for (int j = 0; j < 4; ++j) {
            const auto weigh = [&](const Word(&weights)[2]) {
                return patch.of[j][1].weighBoth(c, weights[1],
                                                patch.of[j][0].weighBoth(c, weights[0], 0));
            };
            sum = std::fma(static_cast<float>(static_cast<int>(weigh(inner) - weigh(outer))),
                           rows.of[j], sum);
        }
        return within(floorInt(sum), 255);
    }
};

} // namespace warplens::cuda
