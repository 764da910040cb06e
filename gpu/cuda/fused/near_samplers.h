// Copies, and resizes with one or two taps on an axis. These wait for memory, so a thread issues
// the loads of several rows before it uses the first.
#pragma once

#include "gpu/cuda/fused/fused_kernel.h"

namespace warplens::cuda {

/// Each thread takes a strip: some rows, one below the other.
struct StripSampler {
    static constexpr int kThreads = 128;
    static constexpr bool kTakesLists = true;

    int stripRows;

    /// A strong shrink waits for memory, which short strips keep busiest. An enlargement is limited
    /// by its instructions, of which long strips need fewest.
    static TileLayout layoutWith(const FusedLaunch& launch, int rowsAtOnce, int mostRows) {
        const FusedPass& pass = *launch.jobs.front().pass;
        const Index shrink = pass.loadedSize.area() / pass.sampledSize.area();
        const int most = std::min(shrink < 2 ? 16 : shrink < 6 ? 8 : 4, mostRows);
        const int width = pass.canvas.width >= 256 ? kThreads : kThreads / 2;
        return {{width, kThreads / width},
                kThreads / width * launch.rowsForEachThread(rowsAtOnce, most)};
    }
    static StripSampler of(const TileLayout& layout) { return {layout.rows / layout.threads.y}; }

    /// Calls `work(thread, top, bottom)` for each thread whose warp has something to sample.
    template <class Block, class Work>
    WARPLENS_PORTABLE void eachStrip(const Block& block, const TilePlace& place,
                                     const Work& work) const {
        block.each([&](Thread thread) {
            const int top = place.top + thread.y * stripRows;
            if (top < place.bottom && place.x + (thread.x & -kLanes) < place.width)
                work(thread, top, lesser(top + stripRows, place.bottom));
        });
    }
};

/// One axis of a resize with at most two taps.
struct TwoTapAxis {
    /// Null if there is a line, or no resize at all.
    const TwoTaps* table;
    TapLine line;

    static TwoTapAxis of(const FusedJob& job, const PreparedPass::Axis& axis) {
        const bool hasTable = job.pass->resize() && axis.line.step == 0;
        return {hasTable ? job.table<TwoTaps>(axis.positions) : nullptr, axis.line};
    }

    [[nodiscard]] WARPLENS_PORTABLE TwoTaps at(int position) const {
        if (table)
            return loadFrom<TwoTaps>(table + position);
        return line.step == 0 ? TwoTaps{position, position, {}} : line.at(position);
    }
};

/// The taps of a strip's rows. Each lane of a warp finds those of one row, and hands them round.
class StripTaps {
public:
    WARPLENS_PORTABLE StripTaps(const TwoTapAxis& axis, Thread thread, int top, int bottom)
        : m_axis(axis), m_top(top), m_last(bottom - 1),
          m_own(axis.at(lesser(top + thread.x % kLanes, m_last))) {}

    /// A row past the strip has the taps of the last.
    [[nodiscard]] WARPLENS_PORTABLE TwoTaps at(int y) const {
#ifdef __CUDA_ARCH__
        const auto from = [&](auto value) { return __shfl_sync(~0U, value, y - m_top); };
        return {from(m_own.first),
                from(m_own.second),
                {from(m_own.weights[0]), from(m_own.weights[1])}};
#else
        return m_axis.at(lesser(y, m_last));
#endif
    }
    [[nodiscard]] WARPLENS_PORTABLE int firstAt(int y) const {
#ifdef __CUDA_ARCH__
        return __shfl_sync(~0U, m_own.first, y - m_top);
#else
        return at(y).first;
#endif
    }

private:
    [[maybe_unused]] const TwoTapAxis& m_axis;
    [[maybe_unused]] int m_top;
    int m_last;
    [[maybe_unused]] TwoTaps m_own;
};

struct NearestSampler : StripSampler {
    static constexpr bool kTakesFloats = true;
    static constexpr int kResidentThreads = 1536;
    static constexpr int kRowsAtOnce = 4;

    TwoTapAxis columns;
    TwoTapAxis rows;

    static TileLayout layoutFor(const FusedLaunch& launch) {
        return layoutWith(launch, kRowsAtOnce, 8);
    }

    static NearestSampler of(const FusedJob& job, const FusedLaunch&, const TileLayout& layout) {
        return {StripSampler::of(layout), TwoTapAxis::of(job, job.prepared->across),
                TwoTapAxis::of(job, job.prepared->down)};
    }

    template <class Block, class Source, class WriterOf>
    WARPLENS_PORTABLE void sample(const Block& block, const Source& source, const TilePlace& place,
                                  Word /*item*/, const WriterOf& writerOf) const {
        constexpr int kRows = kGivesBytes<Source> ? kRowsAtOnce : 1;
        eachStrip(block, place, [&](Thread thread, int top, int bottom) {
            const StripTaps down(rows, thread, top, bottom);
            const auto column = source.column(columns.at(place.column(thread.x)).first);
            const auto writer = writerOf(thread);
            WARPLENS_KEEP_LOOP
            for (int y = top; y < bottom; y += kRows) {
                PixelOf<Source> pixels[kRows];
                WARPLENS_UNROLL
                for (int r = 0; r < kRows; ++r)
                    pixels[r] = source.pixel(column, source.row(down.firstAt(y + r)));
                writer.put(y, 1, pixels);
            }
        });
    }
};

struct TwoTapSampler : StripSampler {
    static constexpr bool kTakesFloats = true;
    static constexpr int kResidentThreads = 1280;
    static constexpr int kRowsAtOnce = 2;

    TwoTapAxis columns;
    TwoTapAxis rows;
    Weighing weighing;
    /// For Weighing::FixedOnce.
    int shift;
    SampleRounding rounding;

    static TileLayout layoutFor(const FusedLaunch& launch) {
        return layoutWith(launch, kRowsAtOnce, 16);
    }

    static TwoTapSampler of(const FusedJob& job, const FusedLaunch&, const TileLayout& layout) {
        const Separable& resize = *job.pass->resize();
        return {StripSampler::of(layout),
                TwoTapAxis::of(job, job.prepared->across),
                TwoTapAxis::of(job, job.prepared->down),
                resize.weighing,
                WholeWeighing::of(resize).shift,
                SampleRounding::to(job.pass->sampledType, resize.weighing != Weighing::Float)};
    }

    template <class Block, class Source, class WriterOf>
    WARPLENS_PORTABLE void sample(const Block& block, const Source& source, const TilePlace& place,
                                  Word /*item*/, const WriterOf& writerOf) const {
        constexpr int kRows = kGivesBytes<Source> ? kRowsAtOnce : 1;
        eachStrip(block, place, [&](Thread thread, int top, int bottom) {
            const StripTaps strip(rows, thread, top, bottom);
            const TwoTaps across = columns.at(place.column(thread.x));
            const auto at = source.columns(across.first, across.second - across.first);
            const auto writer = writerOf(thread);
            WARPLENS_KEEP_LOOP
            for (int y = top; y < bottom; y += kRows) {
                TwoTaps down[kRows];
                decltype(source.pair(at, source.row(0))) taps[kRows][2];
                WARPLENS_UNROLL
                for (int r = 0; r < kRows; ++r)
                    down[r] = strip.at(y + r);
                const auto readAll = [&](const auto& pairIn) {
                    WARPLENS_UNROLL
                    for (int r = 0; r < kRows; ++r) {
                        taps[r][0] = pairIn(source.row(down[r].first));
                        taps[r][1] = pairIn(source.row(down[r].second));
                    }
                };
                if (!std::is_same_v<Source, RgbBytes> || down[kRows - 1].second < source.pairRows())
                    readAll([&](const auto& row) { return source.pair(at, row); });
                else
                    readAll([&](const auto& row) { return source.safePair(at, row); });

                PixelOf<Source> pixels[kRows];
                blend(taps, across, down, pixels);
                writer.put(y, 1, pixels);
            }
        });
    }

    template <class Pair, class Number, int Channels, int Rows>
    WARPLENS_PORTABLE void blend(const Pair (&taps)[Rows][2], const TwoTaps& across,
                                 const TwoTaps (&down)[Rows],
                                 Values<Number, Channels> (&pixels)[Rows]) const {
        const auto each = [&](const auto& valueOf) {
            WARPLENS_UNROLL
            for (int i = 0; i < Rows * Channels; ++i)
                pixels[i / Channels].of[i % Channels] = static_cast<Number>(
                    valueOf(taps[i / Channels], i % Channels, down[i / Channels].weights));
        };
        if constexpr (std::is_integral_v<Number>) {
            const Word both = across.weights[0] | across.weights[1] << 16;
            if (weighing == Weighing::OpenCvLinear)
                return each([&](const Pair(&pairs)[2], int c, const Word(&weights)[2]) {
                    const auto term = [&](int j) {
                        return (pairs[j].weighBoth(c, both, 0) >> 4) * weights[j] >> 16;
                    };
                    return (term(0) + term(1) + 2) >> 2;
                });
            if (weighing == Weighing::FixedOnce)
                return each([&](const Pair(&pairs)[2], int c, const Word(&weights)[2]) {
                    return (pairs[0].weighBoth(c, both, 0) * weights[0] +
                            pairs[1].weighBoth(c, both, 0) * weights[1] + (1U << shift >> 1)) >>
                           shift;
                });
        }
        // With the roundings of the other resizes' kernels, so that any may compute a region.
        each([&](const Pair(&pairs)[2], int c, const Word(&weights)[2]) {
            const auto sumOf = [](Word secondWeight, float first, float second) {
                return !std::is_integral_v<Number> && secondWeight == kNoTap ? first
                                                                             : first + second;
            };
            const auto term = [&](int j) {
                return roundedProduct(sumOf(across.weights[1],
                                            pairs[j].weigh(0, c, floatOfBits(across.weights[0])),
                                            pairs[j].weigh(1, c, floatOfBits(across.weights[1]))),
                                      floatOfBits(weights[j]));
            };
            return rounding.as<Number>(sumOf(weights[1], term(0), term(1)));
        });
    }
};

} // namespace warplens::cuda
