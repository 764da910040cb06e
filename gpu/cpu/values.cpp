#include "gpu/core/parallel.h"
#include "gpu/cpu/passes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warplens::cpu {
namespace {

/// A row is worked on in pieces of this many values, which stay in the cache.
constexpr Index kPiece = 1024;

void applyRule(const ChannelRule& rule, std::span<float> values) {
    if (rule.onlyCopies())
        return;
    for (float& value : values)
        value = (value / rule.divide - rule.mean) / rule.deviation;
}

void applyFinish(const Finish finish, std::span<float> values) {
    const auto makeWhole = [&](const auto& round) {
        for (float& value : values)
            value = std::clamp((std::isnan(value) ? 0 : round(value)) + finish.zero, finish.lowest,
                               finish.highest);
    };
    switch (finish.kind) {
    case Finish::Kind::None: break;
    case Finish::Kind::HalfUp:
        // Adding a half first would itself round.
        return makeWhole([](float value) {
            return std::floor(value) + (value - std::floor(value) >= 0.5F ? 1.0F : 0);
        });
    case Finish::Kind::HalfEven:
        return makeWhole([](float value) { return std::nearbyint(value); });
    case Finish::Kind::Truncate: return makeWhole([](float value) { return std::trunc(value); });
    case Finish::Kind::Float16:
        std::transform(values.begin(), values.end(), values.begin(),
                       [](float value) -> float { return Float16(value); });
        break;
    case Finish::Kind::Bfloat16:
        std::transform(values.begin(), values.end(), values.begin(),
                       [](float value) -> float { return Bfloat16(value); });
        break;
    }
}

template <class T>
void load(const TensorView& input, const ValueChange& change, Index channel, Pixel start,
          std::span<float> values) {
    const T* pixel = input.values<T>() + input.offset(0, 0, start.y, start.x);
    const ChannelMix mix = change.mix;
    const Strides strides = input.strides;
    const Index last = input.shape.channels - 1;
    const auto each = [&](const auto& valueOf) {
        for (float& value : values) {
            value = static_cast<float>(
                valueOf([&](Index from) { return pixel[from * strides.channel]; }));
            pixel += strides.column;
        }
    };
    if constexpr (std::is_integral_v<T>) {
        if (mix == ChannelMix::Grey)
            return each([](const auto& at) {
                return (Index{9798} * at(0) + Index{19235} * at(1) + Index{3735} * at(2) + 16384) >>
                       15;
            });
        if (mix == ChannelMix::MultiplyAlpha && channel != last)
            return each([&](const auto& at) { return (at(channel) * at(last) + 127) / 255; });
        if (mix == ChannelMix::DivideAlpha && channel != last)
            return each([&](const auto& at) {
                return at(last) == 0 ? at(channel) : std::min(255 * at(channel) / at(last), 255);
            });
    }
    if (mix == ChannelMix::Grey || mix == ChannelMix::Weighted)
        return each([grey = change.grey](const auto& at) {
            const auto term = [&](Index from, float by) {
                return static_cast<float>(at(from)) * by;
            };
            return term(0, grey.red) + term(1, grey.green) + term(2, grey.blue);
        });
    each([&](const auto& at) { return at(channel); });
}

/// Bytes have only 256 values, so all the arithmetic of a channel is one table.
template <class T>
void lookUp(const TensorView& input, const ValueChange& change, const MutableTensorView& output) {
    std::vector<std::array<T, 256>> tables(change.channels.size());
    for (std::size_t channel = 0; channel < tables.size(); ++channel) {
        std::array<float, 256> values{};
        std::iota(values.begin(), values.end(), 0.0F);
        applyRule(change.channels[channel], values);
        applyFinish(change.finish, values);
        std::transform(values.begin(), values.end(), tables[channel].begin(),
                       [](float value) { return static_cast<T>(value); });
    }
    parallelRows(output.shape, [&](Index, Index y) {
        const Index inStep = input.strides.column;
        const Index outStep = output.strides.column;
        for (Index channel = 0; channel < output.shape.channels; ++channel) {
            const auto* in =
                input.values<std::uint8_t>() + input.offset(0, change.channels[channel].from, y, 0);
            T* out = output.values<T>() + output.offset(0, channel, y, 0);
            const T* table = tables[channel].data();
            for (Index x = 0, width = output.shape.width; x < width; ++x)
                out[x * outStep] = table[in[x * inStep]];
        }
    });
}

} // namespace

void changeValues(const TensorView& input, const ValueChange& change,
                  const MutableTensorView& output) {
    if (input.type == PixelType::U8 && change.mix == ChannelMix::None)
        return withPixelType(output.type, [&]<class T>(T) { lookUp<T>(input, change, output); });
    parallelRows(output.shape, [&](Index, Index y) {
        std::array<float, kPiece> buffer;
        for (Index x = 0; x < output.shape.width; x += kPiece) {
            const std::span<float> values(buffer.data(), std::min(kPiece, output.shape.width - x));
            for (Index channel = 0; channel < output.shape.channels; ++channel) {
                const ChannelRule& rule = change.channels[channel];
                withPixelType(input.type, [&]<class T>(T) {
                    load<T>(input, change, rule.from, {x, y}, values);
                });
                applyRule(rule, values);
                applyFinish(change.finish, values);
                withPixelType(output.type, [&]<class T>(T) {
                    T* out = output.values<T>() + output.offset(0, channel, y, x);
                    for (Index i = 0, step = output.strides.column; i < std::ssize(values); ++i)
                        out[i * step] = static_cast<T>(values[i]);
                });
            }
        }
    });
}

} // namespace warplens::cpu
