// Blends several channels of one pixel at a time. It gives the same bits as sampler.h.
#pragma once

#include "gpu/cuda/sampling/alignment.h"
#include "gpu/cuda/sampling/fixed_warp.h"
#include "gpu/cuda/sampling/sampler.h"

#include "gpu/cuda/sampling/narrow_values.h"

namespace warplens::cuda {

/// One predicated load, with no branch around it and no select after it.
template <class T>
__device__ T loadIf(bool reads, const T* address, T otherwise) {
#define WARPLENS_LOAD_IF(type)                                                                     \
    "{.reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc." type " %0, [%1];}"
    if constexpr (std::is_same_v<T, float>) {
        asm(WARPLENS_LOAD_IF("f32") : "+f"(otherwise) : "l"(address), "r"(int{reads}));
        return otherwise;
    } else {
        unsigned value = otherwise;
        if constexpr (sizeof(T) == 1)
            asm(WARPLENS_LOAD_IF("u8") : "+r"(value) : "l"(address), "r"(int{reads}));
        else
            asm(WARPLENS_LOAD_IF("u16") : "+r"(value) : "l"(address), "r"(int{reads}));
        __builtin_assume(value <= std::numeric_limits<T>::max());
        return static_cast<T>(value);
    }
#undef WARPLENS_LOAD_IF
}

/// `Whole` pixels have four channels, are aligned to their size, and move in one access.
/// A tap of any float type as float32, or 0 if it lies outside.
template <class T>
__device__ float loadTap(bool reads, const T* address) {
    if constexpr (std::is_same_v<T, float>) {
        return loadIf(reads, address, 0.0F);
    } else {
        T tap;
        tap.bits = loadIf(reads, &address->bits, std::uint16_t{0});
        return static_cast<float>(tap);
    }
}

/// For a value that is not read again, and so need not stay in the cache.
template <class T>
__device__ void streamValue(T* address, float value) {
    if constexpr (std::is_same_v<T, float>)
        __stcs(address, value);
    else
        __stcs(&address->bits, T(value).bits);
}

template <class T, int Channels, bool Whole = false>
struct alignas(Whole ? Channels * sizeof(T) : sizeof(T)) PixelValues {
    using Value = T;
    using Word = std::conditional_t<sizeof(T) * Channels == 16, uint4,
                                    std::conditional_t<sizeof(T) * Channels == 8, uint2, unsigned>>;
    static constexpr int kChannels = Channels;
    static constexpr bool kWhole = Whole;

    T of[Channels];

    __device__ static PixelValues readOnly(const T* first, unsigned channelStride = 1) {
        PixelValues pixel;
        if constexpr (Whole) {
            const Word word = __ldg(reinterpret_cast<const Word*>(first));
            memcpy(&pixel, &word, sizeof word);
        } else {
#pragma unroll
            for (int c = 0; c < Channels; ++c)
                pixel.of[c] = __ldg(first + c * channelStride);
        }
        return pixel;
    }

    __device__ static PixelValues readOnlyIf(bool reads, const T* first, unsigned channelStride,
                                             PixelValues otherwise) {
        if constexpr (Whole) {
            Word word;
            memcpy(&word, &otherwise, sizeof word);
            if (reads)
                word = __ldg(reinterpret_cast<const Word*>(first));
            memcpy(&otherwise, &word, sizeof word);
        } else {
#pragma unroll
            for (int c = 0; c < Channels; ++c)
                otherwise.of[c] = loadIf(reads, first + c * channelStride, otherwise.of[c]);
        }
        return otherwise;
    }

    /// For a pixel that is one access wide. It is not read again, so it need not stay in the cache.
    __device__ void stream(T* first) const {
        Word word;
        memcpy(&word, this, sizeof word);
        __stcs(reinterpret_cast<Word*>(first), word);
    }

    template <class Fill>
    __device__ static PixelValues filled(const Fill& fill, int first, int step = 1) {
        PixelValues pixel;
#pragma unroll
        for (int c = 0; c < Channels; ++c) {
            const auto value = fill[first + c * step];
            pixel.of[c] =
                std::is_integral_v<decltype(value)> ? static_cast<T>(value) : toPixel<T>(value);
        }
        return pixel;
    }
};

/// Whether the four taps of a bicubic row are better read as words than as so many single bytes.
template <class Values, int Taps>
constexpr bool kReadsWords = alignof(Values) == 1 && sizeof(Values) > 1 && Taps == 4;

/// Tap `index` of the four at `first`. `load` reads a word, up to 3 bytes before them and 4 after.
/// The compiler shares the loads among the four calls.
template <class Values, class Loader>
__device__ Values tapFromWords(const std::uint8_t* first, int index, const Loader& load) {
    const unsigned lead = reinterpret_cast<std::uintptr_t>(first) % 4;
    const auto* words = reinterpret_cast<const unsigned*>(first - lead);
    Values tap;
#pragma unroll
    for (int c = 0; c < Values::kChannels; ++c) {
        const int at = index * Values::kChannels + c;
        tap.of[c] =
            __byte_perm(__funnelshift_r(load(words + at / 4), load(words + at / 4 + 1), 8 * lead),
                        0, 0x4440 + at % 4);
    }
    return tap;
}

/// The same for three floats in global memory, through loads of 16 bytes that reach up to that far
/// before and after the taps.
__device__ inline PixelValues<float, 3> tapFromQuads(const float* first, int index) {
    const unsigned lead = reinterpret_cast<std::uintptr_t>(first) / sizeof(float) % 4;
    const auto loaded = [&](int at) {
        return PixelValues<float, 4, true>::readOnly(first - lead + at / 4 * 4).of[at % 4];
    };
    const auto byPairs = [&](int at) {
        const float near = loaded(at);
        const float far = loaded(at + 2);
        return (lead & 2) != 0 ? far : near;
    };
    PixelValues<float, 3> tap;
#pragma unroll
    for (int c = 0; c < 3; ++c) {
        const float near = byPairs(3 * index + c);
        const float far = byPairs(3 * index + c + 1);
        tap.of[c] = (lead & 1) != 0 ? far : near;
    }
    return tap;
}

/// `read(row, column)` gives a tap.
///
/// Integers are not converted. Their bits are already a float, 2^-149 times as large, and weights
/// scaled by powers of two make up for that without changing any rounding.
template <class Values, int Taps, class Position, class Reader>
__device__ Values blendTaps(Position x, Position y, const Reader& read) {
    using T = typename Values::Value;
    if constexpr (Taps == 1) {
        return read(0, 0);
    } else {
        constexpr bool kScaled = std::is_integral_v<T>;
        // In fixed point a fraction comes times 2^32, and two such weights are whole numbers.
        constexpr bool kAsTheyCome =
            kScaled && Taps == 2 && std::is_same_v<Position, FixedPosition>;
        constexpr float kAcross = kAsTheyCome ? 0x1p32F : kScaled ? 0x1p100F : 1;
        constexpr float kDown = kAsTheyCome ? 0x1p32F : 1;
        constexpr float kRest = kScaled ? 0x1p149 / kAcross / kDown : 1;
        float taps[Values::kChannels][Taps][Taps];
#pragma unroll
        for (int tap = 0; tap < Taps * Taps; ++tap) {
            const Values pixel = read(tap / Taps, tap % Taps);
#pragma unroll
            for (int c = 0; c < Values::kChannels; ++c)
                taps[c][tap / Taps][tap % Taps] =
                    kScaled ? __uint_as_float(pixel.of[c]) : pixel.of[c];
        }
        const AxisWeights<Taps> across(x, kAcross);
        const AxisWeights<Taps> down(y, kDown);
        Values result;
#pragma unroll
        for (int c = 0; c < Values::kChannels; ++c)
            result.of[c] = toPixel<T>(blend(taps[c], across, down) * kRest);
        return result;
    }
}

/// The same wherever the taps lie. `read(row offset, column offset)` gives a source pixel. There is
/// no branch, so that the loads of several calls can be in flight together.
template <class Values, int Taps, class Row, class Column, class Position, class Reader>
__device__ Values blendPaddedTaps(const AxisTaps<Taps, Column>& columns,
                                  const AxisTaps<Taps, Row>& rows, Position x, Position y,
                                  const float (&fill)[Values::kChannels], const Reader& read) {
    float taps[Values::kChannels][Taps][Taps];
#pragma unroll
    for (int j = 0; j < Taps; ++j) {
#pragma unroll
        for (int i = 0; i < Taps; ++i) {
            const Values pixel = read(rows.offset[j], columns.offset[i]);
#pragma unroll
            for (int c = 0; c < Values::kChannels; ++c)
                taps[c][j][i] = rows.readsFill[j] || columns.readsFill[i] ? fill[c] : pixel.of[c];
        }
    }
    Values result;
#pragma unroll
    for (int c = 0; c < Values::kChannels; ++c)
        result.of[c] = finishPadded<typename Values::Value>(taps[c], columns, rows, x, y, fill[c]);
    return result;
}

} // namespace warplens::cuda
