// The sampler for pixels whose taps all lie inside the image. It gives the general sampler's bits.
// Highway includes this once for each instruction set.
//
// A row of taps is one run of bytes, and plain loads fetch it faster than gathers do. So the rows
// of many pixels are first copied side by side, and then blended as vectors.
#if defined(WARPLENS_INTERIOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPLENS_INTERIOR_INL_H
#undef WARPLENS_INTERIOR_INL_H
#else
#define WARPLENS_INTERIOR_INL_H
#endif

#include "gpu/cpu/sampler-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {

/// A copy of a row of taps reads fewer than this many bytes past them.
constexpr int kOverreadBytes = 8;

/// The taps of a run of pixels, as pieces of one word or two.
template <class T, int Channels, int Taps>
class TapRows {
public:
    HWY_INLINE void copy(const std::byte* plane, Index rowBytes, const std::int32_t* offsets,
                         Index count) {
        for (int j = 0; j < Taps; ++j, plane += rowBytes) {
#pragma GCC unroll 8
            for (Index i = 0; i < count; ++i) {
                const std::byte* row = plane + offsets[i];
                for (int piece = 0; piece < kPieces; ++piece)
                    std::memcpy(&m_words[j][piece][i * kWordsInPiece], row + piece * kPieceBytes,
                                kPieceBytes);
            }
        }
    }

    /// Blends a vector of pixels from `at` on.
    HWY_INLINE void blend(Index at, const FloatVector (&across)[Taps],
                          const FloatVector (&down)[Taps], FloatVector (&sums)[Channels]) const {
#pragma GCC unroll 4
        for (int j = 0; j < Taps; ++j) {
            IntegerVector words[kPieces * kWordsInPiece];
#pragma GCC unroll 8
            for (int piece = 0; piece < kPieces; ++piece) {
                const std::int32_t* first = &m_words[j][piece][at * kWordsInPiece];
                if constexpr (kWordsInPiece == 1)
                    words[piece] = hn::Load(Integers(), first);
                else
                    hn::LoadInterleaved2(Integers(), first, words[2 * piece], words[2 * piece + 1]);
            }
#pragma GCC unroll 4
            for (int c = 0; c < Channels; ++c) {
                const auto tap = [&](int i) HWY_ATTR {
                    const int value = i * Channels + c;
                    return TapReader<T>::unpack(words[value / kValuesInWord],
                                                value % kValuesInWord);
                };
                if constexpr (Taps == 1) {
                    sums[c] = tap(0);
                } else {
                    auto rowSum = tap(0) * across[0];
#pragma GCC unroll 4
                    for (int i = 1; i < Taps; ++i)
                        rowSum = hn::MulAdd(tap(i), across[i], rowSum);
                    sums[c] = j == 0 ? rowSum * down[0] : hn::MulAdd(rowSum, down[j], sums[c]);
                }
            }
        }
    }

private:
    static constexpr int kValuesInWord = 4 / sizeof(T);
    static constexpr int kWordsInPiece = Taps * Channels > kValuesInWord ? 2 : 1;
    static constexpr Index kPieceBytes = 4 * kWordsInPiece;
    static constexpr int kPieces = ceilDiv(Taps * Channels * sizeof(T), kPieceBytes);

    HWY_ALIGN std::int32_t m_words[Taps][kPieces][kRunLength * kWordsInPiece];
};

template <class T, int Channels>
HWY_INLINE void storePixels(const FloatVector (&values)[Channels], T* out) {
    const hn::Rebind<T, Floats> d;
    const auto pixels = [&](int channel) HWY_ATTR { return toPixels<T>(values[channel]); };
    if constexpr (Channels == 1)
        hn::StoreU(pixels(0), d, out);
    else if constexpr (Channels == 3)
        hn::StoreInterleaved3(pixels(0), pixels(1), pixels(2), d, out);
    else
        hn::StoreInterleaved4(pixels(0), pixels(1), pixels(2), pixels(3), d, out);
}

/// `Channels` is 1 for planar images. The part is a whole number of vectors.
template <class T, int Channels, int Taps>
HWY_NOINLINE void sampleInterior(const SampledImage& image, const AxisRun& xs, const AxisRun& ys,
                                 RunPart part, const MutableTensorView& output) {
    const Integers d;
    const TensorView& source = image.source;
    const Index count = part.end - part.begin;
    const Index rowBytes = source.strides.row * Index{sizeof(T)};
    const auto before = hn::Set(d, Taps == 4 ? 1 : 0);
    HWY_ALIGN std::int32_t offsets[kRunLength];
    for (Index i = 0; i < count; i += kLanes)
        hn::Store((hn::Load(d, &ys.whole[part.begin + i]) - before) *
                          hn::Set(d, static_cast<std::int32_t>(rowBytes)) +
                      (hn::Load(d, &xs.whole[part.begin + i]) - before) *
                          hn::Set(d, Channels * sizeof(T)),
                  d, offsets + i);

    TapRows<T, Channels, Taps> rows;
    for (Index plane = 0; plane < source.shape.channels; plane += Channels) {
        rows.copy(source.address(0, plane, 0, 0), rowBytes, offsets, count);
        T* out = output.values<T>() + output.offset(0, plane, 0, part.begin);
        for (Index i = 0; i < count; i += kLanes) {
            FloatVector across[Taps];
            FloatVector down[Taps];
            setWeights<Taps>(hn::Load(Floats(), &xs.fraction[part.begin + i]), across);
            setWeights<Taps>(hn::Load(Floats(), &ys.fraction[part.begin + i]), down);
            FloatVector sums[Channels];
            rows.blend(i, across, down, sums);
            storePixels<T, Channels>(sums, out + i * Channels);
        }
    }
}

template <class T, int Channels>
RunSampler interiorSamplerFor(Interpolation mode) {
    if (mode == Interpolation::Nearest)
        return sampleInterior<T, Channels, 1>;
    return mode == Interpolation::Bilinear ? sampleInterior<T, Channels, 2>
                                           : sampleInterior<T, Channels, 4>;
}

/// Null for images that it does not suit.
inline RunSampler interiorSamplerFor(const TensorView& source, const TensorView& output,
                                     Interpolation mode) {
    const Index channels = source.shape.channels;
    const bool planar = source.strides.column == 1 && output.strides.column == 1;
    const bool colour = source.hasInterleavedRows() && output.hasInterleavedRows() &&
                        (channels == 3 || channels == 4);
    if (!(planar || colour) || source.strides.row < kOverreadBytes ||
        source.channels(0, 1).spanBytes() > std::numeric_limits<std::int32_t>::max())
        return nullptr;
    return withSampledType(source.type, [&]<class T>(T) HWY_ATTR {
        return planar          ? interiorSamplerFor<T, 1>(mode)
               : channels == 3 ? interiorSamplerFor<T, 3>(mode)
                               : interiorSamplerFor<T, 4>(mode);
    });
}

} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
