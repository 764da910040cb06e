// What the parts of a fused kernel share. A block makes one tile of the canvas, and each of its
// threads some pixels of one column, which go from its registers straight to the output. What a
// thread works out for its column then serves many rows.
//
// The parts are written for a `Block`, whose `each(work)` runs `work(thread)` for every thread, and
// whose `sync()` is a barrier. On the host `each` is a loop, so tests run this very code with no
// GPU. What a thread keeps from one `each` to the next lives in a `Block::PerThread`.
#pragma once

#include "gpu/cuda/runtime/words.h"
#include "gpu/fusion/fused_pass.h"

namespace warplens::cuda {

constexpr int kLanes = 32;

/// A thread's place in its block.
struct Thread {
    int x;
    int y;
};

/// `Number` is int for bytes, and else float.
template <class Number, int Channels>
struct Values {
    Number of[Channels];
};

template <class Source>
using PixelOf = Values<typename Source::Number, Source::kChannels>;

template <class Source>
constexpr bool kGivesBytes = std::is_same_v<typename Source::Number, int>;

/// Where a tile lies in the sampled picture, which it may overhang on any side.
struct TilePlace {
    int x;
    /// The rows that the picture has of it. There is at least one.
    int top;
    int bottom;
    /// Of the picture.
    int width;
    int height;

    /// The nearest that the picture has. What is sampled in place of the fill is never stored.
    [[nodiscard]] WARPLENS_PORTABLE int column(int inTile) const {
        return within(x + inTile, width - 1);
    }
};

/// What a sampler asks of its launch.
struct TileLayout {
    Thread threads;
    int rows;
    int sharedBytes = 0;
};

/// How a sum in float32 becomes a value of the sampled type.
struct SampleRounding {
    /// 0 for floats, which stay as they are.
    float highest;
    bool tiesToEven;

    static SampleRounding to(PixelType type, bool tiesToEven = false) {
        return {type == PixelType::U8 ? 255.0F : type == PixelType::U16 ? 65535.0F : 0, tiesToEven};
    }

    template <class Number>
    [[nodiscard]] WARPLENS_PORTABLE Number as(float sum) const {
        if constexpr (std::is_integral_v<Number>) {
            return within(tiesToEven ? nearestInt(sum) : floorInt(sum + 0.5F), 255);
        } else {
            const float whole = tiesToEven ? std::nearbyint(sum) : std::floor(sum + 0.5F);
            return highest == 0 ? sum : std::fmin(std::fmax(whole, 0.0F), highest);
        }
    }
};

/// The weight of a tap that a position does not have. It must not turn an infinity into NaN.
constexpr Word kNoTap = 0x80000000;

} // namespace warplens::cuda
