#include "gpu/core/parallel.h"
#include "gpu/cpu/passes.h"
#include "gpu/cpu/rounding.h"

namespace warplens::cpu {
namespace {

/// Neighbouring output rows share input rows, whose sums a thread keeps within this.
constexpr Index kRowCacheBytes = 16 << 20;

/// Resizes a run of output rows. `Sum` is what the weighing adds in.
template <class T, Weighing How, class Sum>
class RowResizer {
public:
    RowResizer(const TensorView& input, const Separable& separable, std::span<const Sum> weights,
               const MutableTensorView& output)
        : m_input(input), m_separable(separable), m_weights(weights), m_output(output),
          m_length(output.shape.width * output.shape.channels),
          m_heldRows(std::clamp<Index>(kRowCacheBytes / (m_length * Index{sizeof(Sum)}), 1,
                                       separable.down.mostTaps),
                     -1),
          m_rows(m_heldRows.size() * m_length), m_total(m_length) {}

    void write(Index y) {
        const TapSpan& span = m_separable.down.spans[y];
        Sum* total = m_total.data();
        const Index length = m_length;
        std::fill_n(total, length, -Sum{});
        for (int tap = 0; tap < span.count; ++tap) {
            const Sum* sums =
                rowSums(std::clamp<Index>(span.first + tap, 0, m_input.shape.height - 1));
            const auto weight = static_cast<Sum>(m_separable.down.weights[span.firstWeight + tap]);
            for (Index i = 0; i < length; ++i) {
                if constexpr (How == Weighing::OpenCvLinear)
                    total[i] += weight * sums[i] >> 16;
                else
                    total[i] += weight * sums[i];
            }
        }
        store(y, span.count);
    }

private:
    const Sum* rowSums(Index y) {
        const Index slot = y % std::ssize(m_heldRows);
        Sum* sums = m_rows.data() + slot * m_length;
        if (std::exchange(m_heldRows[slot], y) == y)
            return sums;
        const Index channels = m_input.shape.channels;
        if (channels == 3)
            sumRow<3>(y, 0, sums);
        for (Index channel = 0; channels != 3 && channel < channels; ++channel)
            sumRow<1>(y, channel, sums + channel);
        return sums;
    }

    template <int Channels>
    void sumRow(Index y, Index firstChannel, Sum* sums) const {
        const T* row = m_input.values<T>() + m_input.offset(0, firstChannel, y, 0);
        const Strides strides = m_input.strides;
        const Index last = m_input.shape.width - 1;
        const Index channels = m_input.shape.channels;
        const int bits = m_separable.across.bits;
        for (const TapSpan span : m_separable.across.spans) {
            const Sum* weights = m_weights.data() + span.firstWeight;
            Sum sum[Channels];
            std::fill_n(sum, Channels, -Sum{});
            const auto add = [&](int tap, Index column) {
                for (int channel = 0; channel < Channels; ++channel)
                    sum[channel] +=
                        weights[tap] *
                        static_cast<Sum>(row[column * strides.column + channel * strides.channel]);
            };
            if (span.first >= 0 && span.first + span.count - 1 <= last) {
                for (int tap = 0; tap < span.count; ++tap)
                    add(tap, span.first + tap);
            } else {
                for (int tap = 0; tap < span.count; ++tap)
                    add(tap, std::clamp<Index>(span.first + tap, 0, last));
            }
            for (int channel = 0; channel < Channels; ++channel)
                sums[channel] = afterRow(sum[channel], bits);
            sums += channels;
        }
    }

    static Sum afterRow(Sum sum, [[maybe_unused]] int bits) {
        if constexpr (How == Weighing::FloatEachPass)
            return roundedUp<T>(sum);
        else if constexpr (How == Weighing::FixedEachPass)
            return shifted(sum, bits);
        else if constexpr (How == Weighing::OpenCvLinear)
            return sum >> 4;
        else
            return sum;
    }

    static T shifted(Sum sum, int bits) {
        return saturated<T>((sum + (Sum{1} << bits >> 1)) >> bits);
    }

    [[nodiscard]] T blockMean(Sum total, Index taps) const {
        const auto count = static_cast<Sum>(taps);
        if (taps != m_separable.blockArea)
            return roundedToEven<T>(total / count);
        return m_separable.blockRoundsUp ? roundedUp<T>(total / count)
                                         : roundedToEven<T>(total * (1 / count));
    }

    void store(Index y, [[maybe_unused]] Index rows) const {
        [[maybe_unused]] const int bits =
            m_separable.down.bits + (How == Weighing::FixedOnce ? m_separable.across.bits : 0);
        const auto finished = [&](Sum total, [[maybe_unused]] Index x) {
            if constexpr (How == Weighing::Float || How == Weighing::FloatEachPass)
                return roundedUp<T>(total);
            else if constexpr (How == Weighing::Float32)
                return roundedToEven<T>(total);
            else if constexpr (How == Weighing::BlockMean)
                return blockMean(total, rows * m_separable.across.spans[x].count);
            else
                return shifted(total, How == Weighing::OpenCvLinear ? 2 : bits);
        };
        T* out = m_output.values<T>() + m_output.offset(0, 0, y, 0);
        const Sum* total = m_total.data();
        const Shape shape = m_output.shape;
        const Strides strides = m_output.strides;
        if (How != Weighing::BlockMean && m_output.hasInterleavedRows()) {
            for (Index i = 0; i < shape.width * shape.channels; ++i)
                out[i] = finished(total[i], 0);
            return;
        }
        for (Index channel = 0; channel < shape.channels; ++channel) {
            for (Index x = 0; x < shape.width; ++x)
                out[x * strides.column + channel * strides.channel] =
                    finished(total[x * shape.channels + channel], x);
        }
    }

    const TensorView& m_input;
    const Separable& m_separable;
    std::span<const Sum> m_weights;
    const MutableTensorView& m_output;
    Index m_length;
    std::vector<Index> m_heldRows;
    std::vector<Sum> m_rows;
    std::vector<Sum> m_total;
};

template <class T, Weighing How, class Sum>
void resampleIn(const TensorView& input, const Separable& separable,
                const MutableTensorView& output) {
    const std::vector<Sum> weights(separable.across.weights.begin(),
                                   separable.across.weights.end());
    const Index rows = output.shape.height;
    const Index grain = std::max(ceilDiv(rowGrain(output.shape), separable.across.mostTaps),
                                 ceilDiv(rows, Index{4} * cpuThreadCount()));
    parallelFor(rows, grain, [&](Index begin, Index end) {
        RowResizer<T, How, Sum> resizer(input, separable, weights, output);
        for (Index y = begin; y < end; ++y)
            resizer.write(y);
    });
}

} // namespace

void resample(const TensorView& input, const Separable& separable,
              const MutableTensorView& output) {
    withSampledType(input.type, [&]<class T>(T) {
        withWeighing<T>(separable.weighing, [&](auto constant) {
            constexpr Weighing kHow = decltype(constant)::value;
            if constexpr (kHow == Weighing::FixedOnce)
                resampleIn<T, kHow, std::int64_t>(input, separable, output);
            else if constexpr (kHow == Weighing::FixedEachPass || kHow == Weighing::OpenCvLinear)
                resampleIn<T, kHow, std::int32_t>(input, separable, output);
            // Pillow's 16-bit rows round where float32 would be a level off.
            else if (kHow == Weighing::FloatEachPass || separable.needsFloat64())
                resampleIn<T, kHow, double>(input, separable, output);
            else
                resampleIn<T, kHow, float>(input, separable, output);
        });
    });
}

} // namespace warplens::cpu
