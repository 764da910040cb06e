// What is worked out once for a fused pass: which kernel runs it, and the tables that this reads.
#pragma once

#include "gpu/cuda/fused/byte_formula.h"
#include "gpu/fusion/plain_taps.h"

#include <array>

namespace warplens::cuda {

enum class SamplerKind {
    Nearest,
    TwoTaps,
    WholeFourTaps,
    FloatFourTaps,
    WordFilter,
    WholeFilter,
    FloatFilter,
    NearestWarp,
    BilinearWarp,
    BicubicWarp
};

/// Tables, one after another, so that they reach the device in one copy.
class TableBytes {
public:
    /// Gives the offset of the first value.
    std::size_t add(const void* values, std::size_t bytes) {
        const std::size_t offset = size();
        m_units.resize(m_units.size() + (bytes + sizeof(Unit) - 1) / sizeof(Unit));
        if (bytes > 0)
            std::memcpy(&m_units[offset / sizeof(Unit)], values, bytes);
        return offset;
    }
    template <class T>
    std::size_t add(const std::vector<T>& values) {
        return add(values.data(), values.size() * sizeof(T));
    }

    [[nodiscard]] const std::byte* data() const {
        return reinterpret_cast<const std::byte*>(m_units.data());
    }
    [[nodiscard]] std::size_t size() const { return m_units.size() * sizeof(Unit); }

private:
    using Unit = Vector<Word, 4>;
    std::vector<Unit> m_units;
};

/// One position of a resize with at most two taps. `second` is `first`, or the pixel after it.
struct alignas(16) TwoTaps {
    int first;
    int second;
    /// Whole numbers, or the bits of floats, as the weighing counts.
    Word weights[2];
};

/// OpenCV's bilinear taps by their formula. A table would cost a small job a wait for memory.
struct TapLine {
    static constexpr float kOne = 2048;

    /// In 32.32 fixed point. A step of 0 means that there is no such line.
    std::int64_t start = 0;
    std::int64_t step = 0;
    int firstRead = 0;
    int last = 0;

    [[nodiscard]] WARPLENS_PORTABLE TwoTaps at(int position) const {
        const float coordinate = static_cast<float>(start + position * step) * 0x1p-32F;
        const float whole = std::floor(coordinate);
        const auto weight = static_cast<Word>(nearestInt((coordinate - whole) * kOne));
        const int first = static_cast<int>(whole) - firstRead;
        return {within(first, last),
                within(first + (weight != 0 ? 1 : 0), last),
                {static_cast<Word>(kOne) - weight, weight}};
    }
};

/// One position of a resize with at most four taps, from `first` on.
struct alignas(16) FourTaps {
    Vector<Word, 4> weights;
    int first;
};

struct alignas(8) FilterSpan {
    int first;
    int count;
};

/// What a WordFilter's block holds in shared memory.
struct WordFilterRoom {
    static constexpr int kSide = 32;

    int channels = 0;
    /// In words, of one staged row.
    int rowWords = 0;
    /// In words, of one column of row sums, by the number of rows in the tile.
    std::array<int, kSide + 1> columnWords{};

    /// An odd pitch gives each lane a bank of its own.
    [[nodiscard]] int bytes(int tileRows) const {
        return channels * kSide * ((rowWords | 1) + (columnWords[tileRows] | 1)) *
               static_cast<int>(sizeof(Word));
    }
};

/// A ValueStep as a kernel reads it.
struct StepOnDevice {
    ChannelRule rules[kMostFusedChannels];
    int channels;
    int inputChannels;
    bool inputIsInteger;
    ChannelMix mix;
    Finish finish;
    GreyWeights grey;
};

struct PreparedPass {
    /// The offsets are among the TableBytes.
    struct Axis {
        /// Of TwoTaps, FourTaps or FilterSpans; or, for a WordFilter, of each position's first
        /// word.
        std::size_t positions = 0;
        std::size_t weights = 0;
        TapLine line{};
        /// For a WordFilter: how many words of four taps each position has.
        int words = 0;
    };

    /// A copy is the nearest kernel with no taps.
    SamplerKind kind = SamplerKind::Nearest;
    /// Pixels stay bytes until they are stored. Otherwise they are floats all the way.
    bool inBytes = false;
    /// Of the ByteTable's entries, or of the StepOnDevice.
    std::size_t values = 0;
    ByteFormulas formulas{};

    Axis across{};
    Axis down{};
    std::size_t usedRows = 0;
    /// For a WordFilter: into how many signed bytes each weight is split.
    int digits = 0;
    WordFilterRoom room{};
};

/// `sharedBytes` is the most that a block can be granted.
PreparedPass prepare(const FusedPass& pass, int sharedBytes, TableBytes& tables);

} // namespace warplens::cuda
