// Several passes as one, with no image between them:
//
//     load (YUV, a crop) → sample (copy, resize or warp) → change values → store (a pad, a flip)
#pragma once

#include "gpu/fusion/pixel_map.h"
#include "gpu/pipeline/pass.h"

#include <optional>

namespace warplens {

/// A fused pass keeps a whole pixel in registers.
constexpr int kMostFusedChannels = 4;

/// One item or a batch, in host or in device memory.
struct Frame {
    TensorView pixels;
    /// For YUV whose planes lie apart. `pixels` is then the luma.
    std::optional<YuvPlanes> planes{};

    [[nodiscard]] YuvPlanes planesFor(const YuvDecode& decode) const {
        return planes ? *planes : planesOf(decode, pixels);
    }
    [[nodiscard]] Frame item(Index index) const { return {pixels.items(index, 1), planes}; }
    /// Planes that lie apart are always read whole.
    [[nodiscard]] Frame crop(const Region& region) const {
        return planes ? *this : Frame{pixels.crop(region)};
    }
};

/// A warp, affine or not, of which `region` is wanted.
struct PointSampling {
    Perspective warp;
    Region region;
    /// The place in the pipeline of the stage that it comes from.
    std::size_t stage = 0;
};

struct ValueStep {
    ValueChange change;
    PixelType inputType;
    Index inputChannels;
};

/// A byte has only 256 values, so all that is done to a channel is one table, and is exact.
struct ByteTable {
    static constexpr Index kEntries = 256;

    /// For each output channel: which sampled channel it reads, and its entries as they are stored.
    std::vector<int> from;
    std::vector<std::uint32_t> bits;
    /// The output is the bytes themselves.
    bool changesNothing = false;
};

struct FusedPass {
    std::optional<YuvDecode> yuv{};
    /// Of the input, once it is decoded.
    PixelType loadedType = PixelType::U8;
    Index loadedChannels = 0;
    /// From the picture that the sampler reads to the input.
    PixelMap load{};
    Size loadedSize{};

    /// A resize here always weighs rows first; `load` and `store` transpose it if need be.
    std::variant<std::monostate, Separable, PointSampling> sampler{};
    PixelType sampledType = PixelType::U8;
    Size sampledSize{};

    std::vector<ValueStep> steps{};
    /// The same as `steps`, if the sampled values are bytes and no channels are mixed.
    std::optional<ByteTable> table{};

    /// The canvas is the output, turned as the sampled picture is. That picture lies on it either
    /// wholly or not at all, with its first pixel at `corner`.
    Size canvas{};
    Pixel corner{};
    /// Around the picture, for each output channel, as the output holds it; empty if there is none.
    std::vector<double> fill{};
    /// From the canvas to the output.
    PixelMap store{};

    /// Of one item of the output.
    Shape shape{};
    PixelType type = PixelType::U8;

    [[nodiscard]] const Separable* resize() const { return std::get_if<Separable>(&sampler); }
    [[nodiscard]] const PointSampling* warp() const { return std::get_if<PointSampling>(&sampler); }
};

/// The bytes of a value that `type` holds, in the low end of a word.
inline std::uint32_t bitsOf(double value, PixelType type) {
    return withPixelType(type, [&]<class T>(T) {
        const auto stored = static_cast<T>(static_cast<float>(value));
        std::uint32_t bits = 0;
        std::memcpy(&bits, &stored, sizeof stored);
        return bits;
    });
}

} // namespace warplens
