// Pillow's and torchvision's resizes of bytes, four taps to an instruction.
//
// A weight of 22 bits is split into three signed bytes, whose sums are put together at the end, so
// the result is exact. A block stages a band of source rows as planes of bytes. Each lane takes one
// row, so that all lanes of a warp use the same weights. The row sums are bytes again, and are
// written with each column in one run, so the second pass is the same code with a lane for each
// column.
#pragma once

#include "gpu/cuda/fused/fused_kernel.h"

namespace warplens::cuda {

struct WordFilterSampler {
    static constexpr bool kTakesFloats = false;
    static constexpr bool kTakesLists = true;
    static constexpr int kWarps = 8;
    static constexpr int kThreads = kWarps * kLanes;
    static constexpr int kResidentThreads = 1024;
    static constexpr int kSide = WordFilterRoom::kSide;
    static constexpr int kBandWords = kLanes / 4;
    /// Taller tiles share fewer rows, but beyond this they leave a processor too few blocks.
    static constexpr int kAmpleBytes = 55 * 1024;

    struct Axis {
        const int* firstWords;
        const Vector<Word, 4>* weights;
        int words;
        int bits;
    };
    /// Lines of bytes in shared memory, one for each lane, and that for each channel.
    struct Lines {
        Word* first;
        int pitch;

        [[nodiscard]] WARPLENS_PORTABLE Word* line(int channel, int lane) const {
            return first + (channel * kLanes + lane) * pitch;
        }
    };

    Axis across;
    Axis down;
    int lastColumn;
    int lastRow;
    int channels;
    int digits;
    int rowPitch;
    int columnPitch;

    /// Takes the height of tile with which the device is done soonest.
    static TileLayout layoutFor(const FusedLaunch& launch) {
        const Size canvas = launch.jobs.front().pass->canvas;
        const Index columnsOfTiles = ceilDiv(canvas.width, kSide) * launch.items();
        TileLayout best{};
        Index leastCost = 0;
        for (int rows = 1; rows <= kSide; ++rows) {
            int bytes = 0;
            int words = 0;
            for (const FusedJob& job : launch.jobs) {
                bytes = std::max(bytes, job.prepared->room.bytes(rows));
                words = std::max(words, job.prepared->room.columnWords[rows]);
            }
            if (rows > 1 && (bytes > launch.sharedBytes || (rows > 16 && bytes > kAmpleBytes)))
                break;
            const Index blocks = columnsOfTiles * ceilDiv(canvas.height, rows);
            // In half bands, of which the second pass costs about one.
            const Index cost = (2 * ceilDiv(words, kBandWords) + 1) *
                               std::max(blocks, Index{3} * launch.processors);
            if (rows == 1 || cost < leastCost) {
                best = {{kLanes, kWarps}, rows, bytes};
                leastCost = cost;
            }
        }
        return best;
    }

    static WordFilterSampler of(const FusedJob& job, const FusedLaunch&, const TileLayout& layout) {
        const PreparedPass& prepared = *job.prepared;
        const auto axis = [&](const PreparedPass::Axis& tables, const TapTable& taps) {
            return Axis{job.table<int>(tables.positions),
                        job.table<Vector<Word, 4>>(tables.weights), tables.words, taps.bits};
        };
        return {axis(prepared.across, job.pass->resize()->across),
                axis(prepared.down, job.pass->resize()->down),
                static_cast<int>(job.pass->loadedSize.width) - 1,
                static_cast<int>(job.pass->loadedSize.height) - 1,
                prepared.room.channels,
                prepared.digits,
                prepared.room.rowWords | 1,
                prepared.room.columnWords[layout.rows] | 1};
    }

    template <class Block, class Source, class WriterOf>
    WARPLENS_PORTABLE void sample(const Block& block, const Source& source, const TilePlace& place,
                                  Word /*item*/, const WriterOf& writerOf) const {
        constexpr int kChannels = Source::kChannels;
        const Lines band{block.sharedWords(), rowPitch};
        const Lines sums{band.line(channels, 0), columnPitch};
        const int left = loadFrom<int>(across.firstWords + place.column(0));
        const int top = loadFrom<int>(down.firstWords + place.top);
        const int rowWords =
            loadFrom<int>(across.firstWords + place.column(kSide - 1)) + across.words - left;
        const int sourceRows =
            4 * (loadFrom<int>(down.firstWords + place.bottom - 1) + down.words - top);

        for (int first = 0; first < sourceRows; first += kLanes) {
            block.each([&](Thread thread) {
                stage(thread, source, left, rowWords, 4 * top + first, sourceRows - first, band);
            });
            block.sync();
            block.each([&](Thread thread) {
                WARPLENS_KEEP_LOOP
                for (int x = thread.y; x < kSide && place.x + x < place.width; x += kWarps) {
                    const auto pixel =
                        weigh<kChannels>(across, place.column(x), left, band, thread.x);
                    WARPLENS_UNROLL
                    for (int c = 0; c < kChannels; ++c) {
                        if (has<kChannels>(c) && first + thread.x < sourceRows)
                            reinterpret_cast<std::uint8_t*>(sums.line(c, x))[first + thread.x] =
                                static_cast<std::uint8_t>(pixel.of[c]);
                    }
                }
            });
            block.sync();
        }
        block.each([&](Thread thread) {
            const auto writer = writerOf(thread);
            WARPLENS_KEEP_LOOP
            for (int y = place.top + thread.y; y < place.bottom; y += kWarps) {
                const PixelOf<Source> pixels[] = {weigh<kChannels>(down, y, top, sums, thread.x)};
                writer.put(y, 1, pixels);
            }
        });
    }

    /// A source of three channels has them all.
    template <int Channels>
    [[nodiscard]] WARPLENS_PORTABLE bool has(int channel) const {
        return Channels == 3 || channel < channels;
    }

    /// Each warp takes four rows, with a lane for each word.
    template <class Source>
    WARPLENS_PORTABLE void stage(Thread thread, const Source& source, int left, int words,
                                 int firstRow, int rowsLeft, const Lines& band) const {
        constexpr int kRows = kLanes / kWarps;
        constexpr int kChannels = Source::kChannels;
        using Planes = Values<Word, kChannels>;
        const int firstLine = thread.y * kRows;
        if (firstLine >= rowsLeft)
            return;
        const auto rowOf = [&](int r) { return lesser(firstRow + firstLine + r, lastRow); };
        WARPLENS_KEEP_LOOP
        for (int word = thread.x; word < words; word += kLanes) {
            const int x = 4 * (left + word);
            const auto put = [&](int r, const Planes& planes) {
                WARPLENS_UNROLL
                for (int c = 0; c < kChannels; ++c) {
                    if (has<kChannels>(c))
                        band.line(c, firstLine + r)[word] = planes.of[c];
                }
            };
            if constexpr (std::is_same_v<Source, RgbBytes>) {
                // Pixels past the end of a row are those of the next, and have no weight.
                if (rowOf(kRows - 1) < source.pairRows() && lastColumn >= 3) {
                    Planes planes[kRows];
                    WARPLENS_UNROLL
                    for (int r = 0; r < kRows; ++r)
                        planes[r] = source.four(lesser(x, lastColumn), source.row(rowOf(r)));
                    WARPLENS_UNROLL
                    for (int r = 0; r < kRows; ++r)
                        put(r, planes[r]);
                    continue;
                }
            }
            WARPLENS_UNROLL_TWICE
            for (int r = 0; r < kRows; ++r) {
                const auto row = source.row(rowOf(r));
                Planes planes{};
                WARPLENS_UNROLL
                for (int i = 0; i < 4; ++i) {
                    const auto pixel = source.pixel(source.column(lesser(x + i, lastColumn)), row);
                    WARPLENS_UNROLL
                    for (int c = 0; c < kChannels; ++c)
                        planes.of[c] += static_cast<Word>(pixel.of[c]) << 8 * i;
                }
                put(r, planes);
            }
        }
    }

    /// One position of a lane's line, which starts at word `origin` of the axis.
    template <int Channels>
    [[nodiscard]] WARPLENS_PORTABLE Values<int, Channels>
    weigh(const Axis& axis, int position, int origin, const Lines& lines, int lane) const {
        const Vector<Word, 4>* weights = axis.weights + Index{position} * axis.words;
        const Word* line =
            lines.line(0, lane) + (loadFrom<int>(axis.firstWords + position) - origin);
        return digits == 3 ? weighDigits<Channels, 3>(axis, weights, line, kLanes * lines.pitch)
                           : weighDigits<Channels, 2>(axis, weights, line, kLanes * lines.pitch);
    }

    template <int Channels, int Digits>
    [[nodiscard]] WARPLENS_PORTABLE Values<int, Channels>
    weighDigits(const Axis& axis, const Vector<Word, 4>* weights, const Word* line,
                int plane) const {
        int sums[Channels][3] = {};
        const auto add = [&](int word) {
            const auto parts = loadFrom<Vector<Word, Digits == 3 ? 4 : 2>>(weights + word);
            WARPLENS_UNROLL
            for (int c = 0; c < Channels; ++c) {
                const Word bytes = has<Channels>(c) ? line[c * plane + word] : 0;
                WARPLENS_UNROLL
                for (int digit = 0; digit < Digits; ++digit)
                    sums[c][digit] = weighFour(parts.of[digit], bytes, sums[c][digit]);
            }
        };
        int left = axis.words;
        WARPLENS_KEEP_LOOP
        for (; left >= 4; left -= 4, weights += 4, line += 4) {
            WARPLENS_UNROLL
            for (int word = 0; word < 4; ++word)
                add(word);
        }
        if (left >= 2) {
            add(left - 2);
            add(left - 1);
        }
        if (left % 2 != 0)
            add(0);
        Values<int, Channels> pixel;
        WARPLENS_UNROLL
        for (int c = 0; c < Channels; ++c)
            pixel.of[c] = within(
                ((sums[c][2] * 256 + sums[c][1]) * 256 + sums[c][0] + (1 << axis.bits >> 1)) >>
                    axis.bits,
                255);
        return pixel;
    }
};

} // namespace warplens::cuda
