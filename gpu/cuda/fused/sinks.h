// How a fused kernel changes a pixel's values and stores them.
#pragma once

#include "gpu/cuda/colour/value_rules.h"
#include "gpu/cuda/fused/fused_job.h"

namespace warplens::cuda {

/// The output as the canvas lies in it, in bytes.
struct Canvas {
    std::byte* data;
    Index perItem;
    Index perColumn;
    Index perChannel;
    int perRow;
    int width;
    int height;
    int channels;
    int valueBytes;
    /// As it is stored.
    Word fill[kMostFusedChannels];

    static Canvas of(const FusedLaunch& launch) {
        const FusedPass& pass = *launch.jobs.front().pass;
        const MutableTensorView view = pass.store.viewOf(launch.output, pass.canvas);
        const Index size = bytesPerValue(view.type);
        if (pass.canvas.height > 1 && std::abs(view.strides.row) * size >= Index{1} << 31)
            refuse("output", "on the GPU, its rows must lie less than 2 GiB apart");
        Canvas canvas{view.data,
                      view.strides.batch * size,
                      view.strides.column * size,
                      view.strides.channel * size,
                      static_cast<int>(view.strides.row * size),
                      static_cast<int>(pass.canvas.width),
                      static_cast<int>(pass.canvas.height),
                      static_cast<int>(view.shape.channels),
                      static_cast<int>(size),
                      {}};
        // A frame that needs no padding has no fill, and the others all have the same.
        for (const FusedJob& job : launch.jobs) {
            for (std::size_t c = 0; c < job.pass->fill.size(); ++c)
                canvas.fill[c] = bitsOf(job.pass->fill[c], view.type);
        }
        return canvas;
    }

    /// Calls `visit` with a zero of the unsigned type that is as wide as a value.
    template <class Visit>
    WARPLENS_PORTABLE void withWidth(const Visit& visit) const {
        if (valueBytes == 2)
            visit(std::uint16_t{});
        else if (valueBytes == 4)
            visit(Word{});
        else
            visit(std::uint8_t{});
    }

    /// Stores `bitsOf(channel)` in each channel of a pixel.
    template <class BitsOf>
    WARPLENS_PORTABLE void store(std::byte* pixel, const BitsOf& bitsOf) const {
        WARPLENS_KEEP_LOOP
        for (int c = 0; c < channels; ++c) {
            const Word bits = bitsOf(c);
            withWidth([&](auto zero) {
                storeTo(pixel + c * perChannel, static_cast<decltype(zero)>(bits));
            });
        }
    }

    /// Every `step`-th row from `first` on, of the column that starts at `top`.
    WARPLENS_PORTABLE void fillColumn(std::byte* top, int first, int end, int step) const {
        withWidth([&](auto zero) {
            WARPLENS_KEEP_LOOP
            for (int y = first; y < end; y += step) {
                WARPLENS_UNROLL
                for (int c = 0; c < kMostFusedChannels; ++c) {
                    if (c < channels)
                        storeTo(rowAt(top + c * perChannel, y, perRow),
                                static_cast<decltype(zero)>(fill[c]));
                }
            }
        });
    }
};

/// An index that is not a constant would move the pixel out of its registers.
template <class Number, int Channels>
WARPLENS_PORTABLE Number channelOf(const Values<Number, Channels>& pixel, Index channel) {
    Number value = pixel.of[0];
    WARPLENS_UNROLL
    for (int c = 1; c < Channels; ++c)
        value = channel == c ? pixel.of[c] : value;
    return value;
}

/// Takes bytes through the pass's table, or the formulas that stand for it.
template <int Channels>
struct ByteSink {
    Canvas canvas;
    ByteWay way;
    /// By the sampled channel, so that no value has to change its register.
    ByteFormula formulas[Channels];
    /// The first is from the pixel, and the others are from the first.
    Index channelOffsets[Channels];
    Word storedChannels;
    /// By the output's channel.
    const Word* table;
    int from[kMostFusedChannels];

    static ByteSink of(const FusedLaunch& launch) {
        const FusedJob& job = launch.jobs.front();
        const ByteFormulas& fitted = job.prepared->formulas;
        ByteSink sink{
            Canvas::of(launch), fitted.way, {}, {}, 0, job.table<Word>(job.prepared->values), {}};
        for (int c = 0; c < sink.canvas.channels; ++c) {
            const int sampled = sink.from[c] = job.pass->table.value().from[c];
            sink.formulas[sampled] = fitted.of[c];
            sink.channelOffsets[sampled] = c * sink.canvas.perChannel;
            sink.storedChannels |= 1U << sampled;
        }
        for (int c = 1; c < Channels; ++c)
            sink.channelOffsets[c] -= sink.channelOffsets[0];
        if (Channels == 3 && sink.canvas.channels != 3)
            sink.way = ByteWay::Table;
        return sink;
    }

    /// Stores in one column.
    class Writer {
    public:
        WARPLENS_PORTABLE Writer(const ByteSink& sink, std::byte* top)
            : m_sink(sink), m_first(keptAddress(top + sink.channelOffsets[0])) {}

        /// The pixels lie `step` rows apart from `y` on. Those from `end` on are left out.
        template <int Count>
        WARPLENS_PORTABLE void put(int y, int step, int end,
                                   const Values<int, Channels> (&pixels)[Count]) const {
            const ByteWay way = m_sink.way;
            if (way == ByteWay::Float16)
                putAs<ByteWay::Float16, std::uint16_t>(y, step, end, pixels);
            else if (way == ByteWay::Float32)
                putAs<ByteWay::Float32, Word>(y, step, end, pixels);
            else if (way == ByteWay::Unchanged)
                putAs<ByteWay::Unchanged, std::uint8_t>(y, step, end, pixels);
            else if (way == ByteWay::Bfloat16)
                putAs<ByteWay::Bfloat16, std::uint16_t>(y, step, end, pixels);
            else if (way == ByteWay::Whole)
                putAs<ByteWay::Whole, std::uint8_t>(y, step, end, pixels);
            else
                lookUp(y, step, end, pixels);
        }

    private:
        template <ByteWay Way, class Stored, int Count>
        WARPLENS_PORTABLE void putAs(int y, int step, int end,
                                     const Values<int, Channels> (&pixels)[Count]) const {
            WARPLENS_UNROLL
            for (int i = 0; i < Count; ++i, y += step) {
                std::byte* first = rowAt(m_first, y, m_sink.canvas.perRow);
                WARPLENS_UNROLL
                for (int c = 0; c < Channels; ++c) {
                    const auto bits = static_cast<Stored>(
                        m_sink.formulas[c].template bitsOf<Way>(pixels[i].of[c]));
                    if (y < end && (Channels == 3 || (m_sink.storedChannels >> c & 1) != 0))
                        storeTo(c == 0 ? first : first + m_sink.channelOffsets[c], bits);
                }
            }
        }

        template <int Count>
        WARPLENS_PORTABLE void lookUp(int y, int step, int end,
                                      const Values<int, Channels> (&pixels)[Count]) const {
            std::byte* top = m_first - m_sink.channelOffsets[0];
            WARPLENS_UNROLL
            for (int i = 0; i < Count; ++i, y += step) {
                if (y < end)
                    m_sink.canvas.store(rowAt(top, y, m_sink.canvas.perRow), [&](int c) {
                        return loadFrom<Word>(m_sink.table + c * ByteTable::kEntries +
                                              channelOf(pixels[i], m_sink.from[c]));
                    });
            }
        }

        const ByteSink& m_sink;
        std::byte* m_first;
    };
};

/// Takes floats through the pass's steps, one after another.
struct NumberSink {
    using Pixel = Values<float, kMostFusedChannels>;

    Canvas canvas;
    const StepOnDevice* steps;
    int stepCount;
    PixelType type;

    static NumberSink of(const FusedLaunch& launch) {
        const FusedJob& job = launch.jobs.front();
        return {Canvas::of(launch), job.table<StepOnDevice>(job.prepared->values),
                static_cast<int>(job.pass->steps.size()), job.pass->type};
    }

    WARPLENS_PORTABLE void store(std::byte* address, Pixel pixel) const {
        WARPLENS_KEEP_LOOP
        for (const StepOnDevice* step = steps; step != steps + stepCount; ++step) {
            const Pixel before = pixel;
            WARPLENS_UNROLL
            for (int c = 0; c < kMostFusedChannels; ++c) {
                if (c < step->channels)
                    pixel.of[c] = changedValue(
                        step->rules[c], step->finish,
                        mixedValue(step->mix, step->grey, step->inputIsInteger, step->inputChannels,
                                   step->rules[c].from,
                                   [&](Index from) { return channelOf(before, from); }));
            }
        }
        canvas.store(address, [&](int c) { return storedBits(channelOf(pixel, c), type); });
    }

    struct Writer {
        const NumberSink& sink;
        std::byte* top;

        /// Its code is long, so samplers give it one pixel at a time.
        template <int Channels>
        WARPLENS_PORTABLE void put(int y, int /*step*/, int end,
                                   const Values<float, Channels> (&pixels)[1]) const {
            Pixel pixel{};
            WARPLENS_UNROLL
            for (int c = 0; c < Channels; ++c)
                pixel.of[c] = pixels[0].of[c];
            if (y < end)
                sink.store(rowAt(top, y, sink.canvas.perRow), pixel);
        }
    };
};

} // namespace warplens::cuda
