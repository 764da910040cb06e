#include "gpu/core/parallel.h"
#include "gpu/cpu/passes.h"
#include "gpu/cpu/rounding.h"

namespace warplens::cpu {
namespace {

/// Neighbouring output rows share input rows, whose sums a thread keeps within this.
constexpr Index kRowCacheBytes = 16 << 20;

/// Resizes a run of output rows. `Sum` is what the weighing adds in.
template <class T, Weighing How, class Sum>
class RowResizer final : public BandResizer {
public:
    RowResizer(RowSource& input, const Separable& separable)
        : m_input(input), m_separable(separable),
          m_weights(separable.across.weights.begin(), separable.across.weights.end()),
          m_length(std::ssize(separable.across.spans) * input.shape().channels),
          m_heldRows(std::clamp<Index>(kRowCacheBytes / (m_length * Index{sizeof(Sum)}), 1,
                                       separable.down.mostTaps),
                     -1),
          m_rows(m_heldRows.size() * m_length), m_total(m_length) {}

    void write(Index firstRow, const MutableTensorView& band) override {
        for (Index y = 0; y < band.shape.height; ++y)
            writeRow(firstRow + y, band.crop({0, y, band.shape.width, 1}));
    }

private:
    void writeRow(Index y, const MutableTensorView& output) {
        const TapSpan& span = m_separable.down.spans[y];
        Sum* total = m_total.data();
        const Index length = m_length;
        std::fill_n(total, length, -Sum{});
        for (int tap = 0; tap < span.count; ++tap) {
            const Sum* sums =
                rowSums(std::clamp<Index>(span.first + tap, 0, m_input.shape().height - 1));
            const auto weight = static_cast<Sum>(m_separable.down.weights[span.firstWeight + tap]);
            for (Index i = 0; i < length; ++i) {
                if constexpr (How == Weighing::OpenCvLinear)
                    total[i] += weight * sums[i] >> 16;
                else
                    total[i] += weight * sums[i];
            }
        }
        store(output, span.count);
    }

    const Sum* rowSums(Index y) {
        const Index slot = y % std::ssize(m_heldRows);
        Sum* sums = m_rows.data() + slot * m_length;
        if (std::exchange(m_heldRows[slot], y) == y)
            return sums;
        const TensorView row = m_input.rows(y, 1);
        const Index channels = row.shape.channels;
        if (channels == 3)
            sumRow<3>(row, 0, sums);
        for (Index channel = 0; channels != 3 && channel < channels; ++channel)
            sumRow<1>(row, channel, sums + channel);
        return sums;
    }

    template <int Channels>
    void sumRow(const TensorView& input, Index firstChannel, Sum* sums) const {
        const T* row = input.values<T>() + input.offset(0, firstChannel, 0, 0);
        const Strides strides = input.strides;
        const Index last = input.shape.width - 1;
        const Index channels = input.shape.channels;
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

    void store(const MutableTensorView& output, [[maybe_unused]] Index rows) const {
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
        T* out = output.values<T>();
        const Sum* total = m_total.data();
        const Shape shape = output.shape;
        const Strides strides = output.strides;
        if (How != Weighing::BlockMean && output.hasInterleavedRows()) {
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

    RowSource& m_input;
    const Separable& m_separable;
    std::vector<Sum> m_weights;
    Index m_length;
    std::vector<Index> m_heldRows;
    std::vector<Sum> m_rows;
    std::vector<Sum> m_total;
};

} // namespace

std::unique_ptr<BandResizer> makeResizer(RowSource& source, const Separable& separable) {
    std::unique_ptr<BandResizer> made;
    withSampledType(source.type(), [&]<class T>(T) {
        withWeighing<T>(separable.weighing, [&](auto constant) {
            constexpr Weighing kHow = decltype(constant)::value;
            const auto summingIn = [&]<class Sum>(Sum) {
                made = std::make_unique<RowResizer<T, kHow, Sum>>(source, separable);
            };
            if constexpr (kHow == Weighing::FixedOnce)
                summingIn(std::int64_t{});
            else if constexpr (kHow == Weighing::FixedEachPass || kHow == Weighing::OpenCvLinear)
                summingIn(std::int32_t{});
            // Pillow's 16-bit rows round where float32 would be a level off.
            else if (kHow == Weighing::FloatEachPass || separable.needsFloat64())
                summingIn(double{});
            else
                summingIn(float{});
        });
    });
    return made;
}

void resample(const TensorView& input, const Separable& separable,
              const MutableTensorView& output) {
    const Index rows = output.shape.height;
    const Index grain = std::max(ceilDiv(rowGrain(output.shape), separable.across.mostTaps),
                                 ceilDiv(rows, Index{4} * cpuThreadCount()));
    parallelFor(rows, grain, [&](Index begin, Index end) {
        RowSource source(input);
        makeResizer(source, separable)
            ->write(begin, output.crop({0, begin, output.shape.width, end - begin}));
    });
}

} // namespace warplens::cpu
