// Pads, reads and blends the taps of a run. Highway includes this once for each instruction set.
#if defined(WARPLENS_SAMPLER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPLENS_SAMPLER_INL_H
#undef WARPLENS_SAMPLER_INL_H
#else
#define WARPLENS_SAMPLER_INL_H
#endif

#include "gpu/cpu/coordinates-inl.h"

#include <algorithm>
#include <cstring>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {

constexpr int kLanes = static_cast<int>(hn::MaxLanes(Floats()));

/// The taps along one axis for a vector of output pixels.
template <int Taps>
struct AxisTaps {
    // g++ would compile a default one for the baseline, where NEON's vectors cannot be made.
    HWY_INLINE AxisTaps() {}

    IntegerVector index[Taps]; ///< always inside the image
    FloatVector weight[Taps];
    hn::Mask<Floats> outside[Taps];
    bool readsFill = false;
};

HWY_INLINE IntegerVector padTap(IntegerVector tap, const Axis& axis) {
    const Integers d;
    const auto last = hn::Set(d, axis.length - 1);
    if (axis.period() == 0)
        return hn::Clamp(tap, hn::Zero(d), last);
    const auto period = hn::Set(d, axis.period());
    tap += hn::IfThenElseZero(tap < hn::Zero(d), period);
    // Twice, as a tap reaches two past a period that may itself be two.
    tap -= hn::IfThenZeroElse(tap < period, period);
    tap -= hn::IfThenZeroElse(tap < period, period);
    const auto mirror = hn::Set(d, axis.period() - (axis.padding == WarpPadding::Reflect ? 1 : 0));
    return hn::IfThenElse(tap > last, mirror - tap, tap);
}

template <int Taps>
HWY_INLINE void setWeights(FloatVector a, FloatVector (&weight)[Taps]) {
    const Floats d;
    const auto one = hn::Set(d, 1.0F);
    const auto b = one - a;
    if constexpr (Taps == 2) {
        weight[0] = b;
        weight[1] = a;
    } else if constexpr (Taps == 4) {
        // Factored, so that a weight near zero keeps its sign and its precision.
        const auto outer = hn::Set(d, -0.75F) * a * b;
        const auto slope = hn::Set(d, 1.25F);
        weight[0] = outer * b;
        weight[1] = b * hn::NegMulAdd(slope * a, a, one + a);
        weight[2] = a * hn::NegMulAdd(slope * b, b, one + b);
        weight[3] = outer * a;
    }
}

template <int Taps>
HWY_INLINE void placeTaps(const AxisRun& run, Index at, const Axis& axis, AxisTaps<Taps>& taps) {
    const Integers d;
    const auto first = hn::Load(d, &run.whole[at]) - hn::Set(d, Taps == 4 ? 1 : 0);
    const bool interior =
        hn::AllFalse(d, hn::Or(first<hn::Zero(d), first> hn::Set(d, axis.length - Taps)));
    taps.readsFill = !interior && axis.padding == WarpPadding::Constant;
    for (int k = 0; k < Taps; ++k) {
        const auto position = first + hn::Set(d, k);
        taps.index[k] = interior ? position : padTap(position, axis);
        taps.outside[k] = hn::RebindMask(Floats(), position != taps.index[k]);
    }
    setWeights<Taps>(hn::Load(Floats(), &run.fraction[at]), taps.weight);
}

/// Reads 32 bits at each tap: one float, or as many neighbouring integer channels as fit.
template <class T>
class TapReader {
public:
    explicit TapReader(const TensorView& source)
        : m_rowBytes(source.strides.row * kBytes), m_columnBytes(source.strides.column * kBytes),
          m_lastPixel((source.shape.height - 1) * m_rowBytes +
                      (source.shape.width - 1) * m_columnBytes),
          m_gathers(m_lastPixel >= 4 &&
                    m_lastPixel < std::numeric_limits<std::int32_t>::max() - 4) {}

    HWY_INLINE IntegerVector read(const std::byte* plane, Index channels, IntegerVector row,
                                  IntegerVector column) const {
        if (!m_gathers)
            return readByLane(plane, channels, row, column);
        const Integers d;
        const auto* words = reinterpret_cast<const std::int32_t*>(plane);
        const auto offset = row * hn::Set(d, static_cast<std::int32_t>(m_rowBytes)) +
                            column * hn::Set(d, static_cast<std::int32_t>(m_columnBytes));
        if constexpr (sizeof(T) == 4) {
            return hn::GatherOffset(d, words, offset);
        } else {
            // The last pixels are read from a little earlier, to stay inside the buffer.
            const auto lastWord = static_cast<std::int32_t>(m_lastPixel + channels * kBytes - 4);
            const auto start = hn::Min(offset, hn::Set(d, lastWord));
            const hn::RebindToUnsigned<Integers> bits;
            return hn::BitCast(d, hn::BitCast(bits, hn::GatherOffset(d, words, start)) >>
                                      hn::BitCast(bits, hn::ShiftLeft<3>(offset - start)));
        }
    }

    static HWY_INLINE FloatVector unpack(IntegerVector word, int channel) {
        if constexpr (sizeof(T) == 4) {
            return hn::BitCast(Floats(), word);
        } else {
            const auto value = hn::ShiftRightSame(word, channel * 8 * static_cast<int>(sizeof(T)));
            return hn::ConvertTo(Floats(),
                                 value & hn::Set(Integers(), std::numeric_limits<T>::max()));
        }
    }

private:
    static constexpr Index kBytes = sizeof(T);

    /// For planes too small to hold a word, or too large for 32-bit offsets.
    HWY_NOINLINE IntegerVector readByLane(const std::byte* plane, Index channels, IntegerVector row,
                                          IntegerVector column) const {
        HWY_ALIGN std::int32_t rows[kLanes];
        HWY_ALIGN std::int32_t columns[kLanes];
        HWY_ALIGN std::int32_t words[kLanes] = {};
        hn::Store(row, Integers(), rows);
        hn::Store(column, Integers(), columns);
        for (int lane = 0; lane < kLanes; ++lane)
            std::memcpy(&words[lane],
                        plane + rows[lane] * m_rowBytes + columns[lane] * m_columnBytes,
                        channels * kBytes);
        return hn::Load(Integers(), words);
    }

    Index m_rowBytes;
    Index m_columnBytes;
    Index m_lastPixel;
    bool m_gathers;
};

/// Integers round half up and saturate; NaN becomes 0.
template <class T>
HWY_INLINE auto toPixels(FloatVector value) {
    if constexpr (std::is_integral_v<T>) {
        const auto number = hn::IfThenZeroElse(hn::IsNaN(value), value + hn::Set(Floats(), 0.5F));
        // Truncation differs from floor only below zero, where the demotion saturates anyway.
        return hn::DemoteTo(hn::Rebind<T, Floats>(), hn::ConvertTo(Integers(), number));
    } else {
        return value;
    }
}

template <class T>
HWY_INLINE void storeValues(FloatVector value, T* out, Index stride, Index count) {
    HWY_ALIGN T lanes[kLanes];
    T* target = stride == 1 && count == kLanes ? out : lanes;
    hn::StoreU(toPixels<T>(value), hn::Rebind<T, Floats>(), target);
    for (Index lane = 0; target != out && lane < count; ++lane)
        out[lane * stride] = lanes[lane];
}

template <class T, int Taps>
HWY_INLINE FloatVector blend(const IntegerVector (&words)[Taps][Taps], int channelInWord,
                             const AxisTaps<Taps>& x, const AxisTaps<Taps>& y, FloatVector fill) {
    auto sum = hn::Zero(Floats());
    for (int j = 0; j < Taps; ++j) {
        auto rowSum = hn::Zero(Floats());
        for (int i = 0; i < Taps; ++i) {
            auto value = TapReader<T>::unpack(words[j][i], channelInWord);
            if (x.readsFill)
                value = hn::IfThenElse(x.outside[i], fill, value);
            if (y.readsFill)
                value = hn::IfThenElse(y.outside[j], fill, value);
            if constexpr (Taps == 1)
                return value;
            else
                rowSum = i == 0 ? value * x.weight[0] : hn::MulAdd(value, x.weight[i], rowSum);
        }
        sum = j == 0 ? rowSum * y.weight[0] : hn::MulAdd(rowSum, y.weight[j], sum);
    }
    return sum;
}

/// The pixels that read nothing but the fill. They get it exactly, not times a sum of weights.
template <int Taps>
HWY_INLINE hn::Mask<Floats> whollyOutside(const AxisTaps<Taps>& x, const AxisTaps<Taps>& y) {
    auto result = hn::FirstN(Floats(), 0);
    for (const AxisTaps<Taps>* axis : {&x, &y}) {
        if (!axis->readsFill)
            continue;
        auto all = axis->outside[0];
        for (int k = 1; k < Taps; ++k)
            all = hn::And(all, axis->outside[k]);
        result = hn::Or(result, all);
    }
    if constexpr (Taps > 1)
        result = hn::AndNot(hn::IsNaN(x.weight[0] + y.weight[0]), result);
    return result;
}

/// One batch item of the source, ready to be sampled.
struct SampledImage {
    TensorView source;
    Axis x;
    Axis y;
    const Fill& fill;
};

/// Writes part of a run into `output`, which is one row of at most kRunLength pixels.
template <class T, int Taps>
HWY_NOINLINE void sampleRun(const SampledImage& image, const AxisRun& xs, const AxisRun& ys,
                            RunPart part, const MutableTensorView& output) {
    const TensorView& source = image.source;
    const TapReader<T> reader(source);
    const Index channelsPerWord = source.strides.channel == 1 ? 4 / sizeof(T) : 1;

    for (Index at = part.begin; at < part.end; at += kLanes) {
        AxisTaps<Taps> x;
        AxisTaps<Taps> y;
        placeTaps(xs, at, image.x, x);
        placeTaps(ys, at, image.y, y);
        const auto onlyFill = whollyOutside(x, y);
        const bool readsSource = !hn::AllTrue(Floats(), onlyFill);
        const Index count = std::min<Index>(kLanes, part.end - at);

        for (Index first = 0; first < source.shape.channels; first += channelsPerWord) {
            const Index channels = std::min(channelsPerWord, source.shape.channels - first);
            const std::byte* plane = source.address(0, first, 0, 0);
            IntegerVector words[Taps][Taps];
            for (int j = 0; j < Taps; ++j) {
                for (int i = 0; i < Taps; ++i)
                    words[j][i] = readsSource ? reader.read(plane, channels, y.index[j], x.index[i])
                                              : hn::Zero(Integers());
            }
            for (int k = 0; k < channels; ++k) {
                const auto fill =
                    hn::Set(Floats(), static_cast<float>(fillFor(image.fill, first + k)));
                storeValues(hn::IfThenElse(onlyFill, fill, blend<T>(words, k, x, y, fill)),
                            output.values<T>() + output.offset(0, first + k, 0, at),
                            output.strides.column, count);
            }
        }
    }
}

using RunSampler = void (*)(const SampledImage&, const AxisRun&, const AxisRun&, RunPart,
                            const MutableTensorView&);

template <class T>
RunSampler samplerFor(Interpolation mode) {
    if (mode == Interpolation::Nearest)
        return sampleRun<T, 1>;
    return mode == Interpolation::Bilinear ? sampleRun<T, 2> : sampleRun<T, 4>;
}

inline RunSampler samplerFor(PixelType type, Interpolation mode) {
    if (type == PixelType::U8)
        return samplerFor<std::uint8_t>(mode);
    return type == PixelType::U16 ? samplerFor<std::uint16_t>(mode) : samplerFor<float>(mode);
}

} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
