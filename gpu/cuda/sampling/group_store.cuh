// How a thread of tiled_warp.cu writes its group of 8-bit pixels.
#pragma once

#include <cstdint>

namespace warplens::cuda {

/// Pixels that a thread stages or writes at a time.
constexpr int kGroup = 4;

/// Each value is the third byte of its word, where the blend leaves it.
constexpr int kValueShift = 16;

template <int Channels>
struct PixelGroup {
    unsigned values[kGroup * Channels];

    /// Four values, as they lie in memory.
    __device__ unsigned word(int index) const {
        const unsigned* four = values + 4 * index;
        return __byte_perm(__byte_perm(four[0], four[1], 0x62), __byte_perm(four[2], four[3], 0x62),
                           0x5410);
    }

    __device__ void storeAligned(std::uint8_t* out) const {
#pragma unroll
        for (int i = 0; i < Channels; ++i)
            reinterpret_cast<unsigned*>(out)[i] = word(i);
    }

    /// For a row of `Lanes` groups at any alignment. Each lane completes its first word from the
    /// lane before, so only the row's ends go by the byte. The whole warp calls this.
    template <int Lanes>
    __device__ void storeInRow(std::uint8_t* out, bool stores) const {
        unsigned before = __shfl_up_sync(~0U, word(Channels - 1), 1);
        if (!stores)
            return;
        const unsigned lane = threadIdx.x % Lanes;
        const unsigned lead = reinterpret_cast<std::uintptr_t>(out) % 4;
#pragma unroll
        for (int i = 0; i < Channels; before = word(i), ++i) {
            if (i > 0 || lane > 0 || lead == 0)
                reinterpret_cast<unsigned*>(out - lead)[i] =
                    __funnelshift_l(before, word(i), 8 * lead);
        }
        constexpr int kLast = kGroup * Channels - 1;
#pragma unroll
        for (unsigned i = 0; i < 3; ++i) {
            if (lane == 0 && lead > 0 && i + lead < 4)
                out[i] = values[i] >> kValueShift;
            if (lane == Lanes - 1 && i < lead)
                out[kLast - i] = values[kLast - i] >> kValueShift;
        }
    }

    /// For a group that starts at `column` of a region, which may cut it.
    __device__ void storeWithin(std::uint8_t* out, int column, int width) const {
#pragma unroll
        for (int i = 0; i < kGroup * Channels; ++i) {
            if (static_cast<unsigned>(column + i / Channels) < static_cast<unsigned>(width))
                out[i] = values[i] >> kValueShift;
        }
    }
};

} // namespace warplens::cuda
