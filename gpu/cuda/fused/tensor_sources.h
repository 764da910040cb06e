// How the fused kernels read tensors.
//
// A source's address is a part for the column plus a part for the row, so a sampler works each out
// once. `pixel(column, row)` reads one pixel, and `pair(columns, row)` two neighbours. A pair may
// be asked for only in the rows above `pairRows()`, and `safePair` serves the rest.
#pragma once

#include "gpu/cuda/fused/block.h"
#include "gpu/cuda/sampling/narrow_values.h"

namespace warplens::cuda {

/// From the frame's first item to the one that a block reads.
struct ItemShift {
    Index bytes = 0;
    /// The tile's origin.
    int x = 0;
    int y = 0;
};

template <class Pixel>
struct PlainPair {
    Pixel pixels[2];

    /// `sum` plus a channel's two values times the two 16-bit `weights`.
    [[nodiscard]] WARPLENS_PORTABLE Word weighBoth(int channel, Word weights, Word sum) const {
        return sum + (weights & 0xFFFF) * pixels[0].of[channel] +
               (weights >> 16) * pixels[1].of[channel];
    }
    /// One value times a weight, rounded once.
    template <class Weight>
    [[nodiscard]] WARPLENS_PORTABLE Weight weigh(int tap, int channel, Weight weight) const {
        return roundedProduct(static_cast<Weight>(pixels[tap].of[channel]), weight);
    }
};

/// For a source that gains nothing from reading two pixels at once.
template <class Source, class Column>
struct PairsByPixel {
    struct Columns {
        Column first;
        Column second;
    };

    /// `apart` is 1, or 0 for the same pixel twice.
    [[nodiscard]] WARPLENS_PORTABLE Columns columns(int x, int apart) const {
        return {self().column(x), self().column(x + apart)};
    }
    [[nodiscard]] WARPLENS_PORTABLE static constexpr int pairRows() { return 0x7FFFFFFF; }

    template <class Row>
    [[nodiscard]] WARPLENS_PORTABLE auto pair(const Columns& at, const Row& row) const {
        return pairOf(self().pixel(at.first, row), self().pixel(at.second, row));
    }
    template <class Row>
    [[nodiscard]] WARPLENS_PORTABLE auto safePair(const Columns& at, const Row& row) const {
        return pair(at, row);
    }
    template <class Pixel>
    [[nodiscard]] WARPLENS_PORTABLE static PlainPair<Pixel> pairOf(const Pixel& first,
                                                                   const Pixel& second) {
        return {{first, second}};
    }

private:
    [[nodiscard]] WARPLENS_PORTABLE const Source& self() const {
        return static_cast<const Source&>(*this);
    }
};

/// Interleaved RGB bytes. A pair is read as whole words at any alignment, in half the loads.
struct RgbBytes {
    using Number = int;
    static constexpr int kChannels = 3;

    struct Columns {
        Word offset;
        /// In bytes, from the first pixel to the second.
        Word apart;
    };

    /// The two values of each channel lie side by side, which is how one instruction weighs them.
    struct Pair {
        Word redsAndGreens;
        Word blues;

        [[nodiscard]] WARPLENS_PORTABLE Word weighBoth(int channel, Word weights, Word sum) const {
            return channel == 1
                       ? weighPair<true>(weights, redsAndGreens, sum)
                       : weighPair<false>(weights, channel == 0 ? redsAndGreens : blues, sum);
        }
        template <class Weight>
        [[nodiscard]] WARPLENS_PORTABLE Weight weigh(int tap, int channel, Weight weight) const {
            const Word bytes = channel < 2 ? redsAndGreens : blues;
            const auto index = static_cast<Word>(channel % 2 * 2 + tap);
            if constexpr (std::is_integral_v<Weight>)
                return static_cast<int>(byteOf(bytes, index)) * weight;
            else
                return std::fma(raisedByteOf(bytes, index), weight, -kRaised * weight);
        }
    };

    /// Once it is shifted this is the start of a word, and the first pixel lies `lead` after it.
    const std::byte* data;
    Word lead;
    Word pitch;
    /// The words of the last row may reach past the end of the frame's memory.
    int wordRows;

    static bool suits(const FusedPass& pass, const TensorView& pixels) {
        return pixels.shape.channels == kChannels && pixels.hasInterleavedRows() &&
               pixels.items(0, 1).spanBytes() < Index{1} << 31 &&
               pass.load == PixelMap{pass.load.origin};
    }

    static RgbBytes of(const FusedPass& pass, const Frame& frame) {
        constexpr Index kMostOverread = 12;
        const TensorView& view = frame.pixels;
        const Index lastRows =
            view.strides.row == 0 ? view.shape.height : ceilDiv(kMostOverread, view.strides.row);
        const Pixel origin = pass.load.origin;
        return {view.address(0, 0, origin.y, origin.x), 0, static_cast<Word>(view.strides.row),
                static_cast<int>(view.shape.height - origin.y - lastRows)};
    }

    WARPLENS_PORTABLE void shift(const ItemShift& by) {
        data += by.bytes + (by.y * pitch + by.x * kChannels);
        lead = reinterpret_cast<std::uintptr_t>(data) % sizeof(Word);
        data -= lead;
        wordRows -= by.y;
    }

    [[nodiscard]] WARPLENS_PORTABLE Word column(int x) const { return x * kChannels + lead; }
    [[nodiscard]] WARPLENS_PORTABLE Word row(int y) const { return y * pitch; }

    [[nodiscard]] WARPLENS_PORTABLE Values<int, 3> pixel(Word column, Word row) const {
        const std::byte* first = elementAt(data, column + row);
        return {{loadFrom<std::uint8_t>(first), loadFrom<std::uint8_t>(first + 1),
                 loadFrom<std::uint8_t>(first + 2)}};
    }

    [[nodiscard]] WARPLENS_PORTABLE Columns columns(int x, int apart) const {
        return {column(x), static_cast<Word>(apart * kChannels)};
    }
    [[nodiscard]] WARPLENS_PORTABLE int pairRows() const { return wordRows; }

    [[nodiscard]] WARPLENS_PORTABLE const Word* wordAt(Word offset) const {
        return elementAt(reinterpret_cast<const Word*>(data), offset / sizeof(Word));
    }

    [[nodiscard]] WARPLENS_PORTABLE Pair pair(const Columns& at, Word row) const {
        const Word offset = at.offset + row;
        const Word* words = wordAt(offset);
        const Word two = loadFrom<Word>(words + 1);
        const Word start = wordAcross(loadFrom<Word>(words), two, offset * 8);
        const Word three = loadWordIf(offset % 4 == 3 && at.apart != 0, words + 2, offset);
        const Word rest = wordAcross(two, three, offset * 8);
        return {pickBytes(start, rest, 0x1100 + at.apart * 0x1010),
                pickBytes(start, rest, 0x22 + at.apart * 0x10)};
    }
    [[nodiscard]] WARPLENS_PORTABLE Pair safePair(const Columns& at, Word row) const {
        return pairOf(pixel(at.offset, row), pixel(at.offset + at.apart, row));
    }
    [[nodiscard]] WARPLENS_PORTABLE static Pair pairOf(const Values<int, 3>& first,
                                                       const Values<int, 3>& second) {
        const auto both = [&](int c) {
            return static_cast<Word>(first.of[c] + second.of[c] * 256);
        };
        return {both(0) + both(1) * 65536, both(2)};
    }

    /// Four pixels from `x` on, as one word for each channel. The rule for pairs applies.
    [[nodiscard]] WARPLENS_PORTABLE Values<Word, 3> four(int x, Word row) const {
        const Word offset = column(x) + row;
        const Word* words = wordAt(offset);
        const Word read[] = {loadFrom<Word>(words), loadFrom<Word>(words + 1),
                             loadFrom<Word>(words + 2),
                             loadWordIf(offset % 4 != 0, words + 3, offset)};
        const auto run = [&](int i) { return wordAcross(read[i], read[i + 1], offset * 8); };
        const Word front = pickBytes(run(0), run(1), 0x4130);
        const Word back = pickBytes(run(1), run(2), 0x6352);
        return {{pickBytes(front, back, 0x5410), pickBytes(front, back, 0x7632),
                 pickBytes(pickBytes(run(0), run(1), 0x52), run(2), 0x7410)}};
    }
};

/// One to four channels with any strides, behind any flip or turn. A Number of int takes bytes, and
/// one of float any type.
template <class AnyNumber>
struct Strided : PairsByPixel<Strided<AnyNumber>, Index> {
    using Number = AnyNumber;
    static constexpr int kChannels = kMostFusedChannels;

    /// These are in bytes.
    const std::byte* data;
    Index perColumn;
    Index perRow;
    Index perChannel;
    /// The frame's own, which a tile's origin counts in.
    Index frameColumn;
    Index frameRow;
    int channels;
    PixelType type;

    static Strided of(const FusedPass& pass, const Frame& frame) {
        const TensorView view = pass.load.viewOf(frame.pixels, pass.loadedSize);
        const Index size = bytesPerValue(view.type);
        return {{},
                view.data,
                view.strides.column * size,
                view.strides.row * size,
                view.strides.channel * size,
                frame.pixels.strides.column * size,
                frame.pixels.strides.row * size,
                static_cast<int>(view.shape.channels),
                view.type};
    }

    WARPLENS_PORTABLE void shift(const ItemShift& by) {
        data += by.bytes + by.x * frameColumn + by.y * frameRow;
    }

    [[nodiscard]] WARPLENS_PORTABLE Index column(int x) const { return x * perColumn; }
    [[nodiscard]] WARPLENS_PORTABLE Index row(int y) const { return y * perRow; }

    [[nodiscard]] WARPLENS_PORTABLE Values<Number, kChannels> pixel(Index column, Index row) const {
        Values<Number, kChannels> pixel{};
        const auto read = [&](auto zero, const auto& valueOf) {
            const std::byte* address = data + column + row;
            WARPLENS_UNROLL
            for (int c = 0; c < kChannels; ++c) {
                if (c == 0 || c < channels)
                    pixel.of[c] = static_cast<Number>(
                        valueOf(loadFrom<decltype(zero)>(address + c * perChannel)));
            }
        };
        if constexpr (std::is_integral_v<Number>)
            read(std::uint8_t{}, [](int byte) { return byte; });
        else if (type == PixelType::F32)
            read(float{}, [](float value) { return value; });
        else if (type == PixelType::U8 || type == PixelType::I8)
            read(std::uint8_t{},
                 [&](int byte) { return type == PixelType::I8 ? (byte ^ 128) - 128 : byte; });
        else
            read(std::uint16_t{}, [&](std::uint16_t bits) {
                return type == PixelType::U16 ? static_cast<float>(bits)
                                              : widened(bits, type == PixelType::BF16);
            });
        return pixel;
    }
};

} // namespace warplens::cuda
