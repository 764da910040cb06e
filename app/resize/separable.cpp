#include "app/resize/separable.h"

#include "app/resize/resize.h"
#include "gpu/core/parallel.h"
#include "gpu/core/tensor.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace warplens {
namespace {

struct WeightedIndex {
    Index index;
    double weight;
};
using Contributions = std::vector<WeightedIndex>;

double cubicWeight(double distance, double a) {
    const double t = std::abs(distance);
    return t < 1   ? ((a + 2) * t - (a + 3)) * t * t + 1
           : t < 2 ? (((t - 5) * t + 8) * t - 4) * a
                   : 0;
}

double sinc(double t) {
    return t == 0 ? 1 : std::sin(t * std::numbers::pi) / (t * std::numbers::pi);
}

/// The filter is widened by the shrink, cut at the image's edge, and normalised again.
Contributions antialiased(Behaviour behaviour, Index length, double scale, Index position) {
    using enum Behaviour;
    const int reach = behaviour == PillowLanczos || behaviour == Pillow12Lanczos ? 3
                      : behaviour == PillowBicubic || behaviour == Pillow12Bicubic ||
                              behaviour == TorchBicubicAntialias
                          ? 2
                          : 1;
    const double width = std::max(scale, 1.0);
    const double centre = (static_cast<double>(position) + 0.5) * scale;
    const auto edge = [&](int side) {
        return std::clamp<Index>(std::llround(std::floor(centre + side * reach * width + 0.5)), 0,
                                 length);
    };
    Contributions taps;
    double sum = 0;
    for (Index index = edge(-1); index < edge(1); ++index) {
        const double t = std::abs((static_cast<double>(index) - centre + 0.5) / width);
        taps.push_back({index, t >= reach   ? 0
                               : reach == 1 ? 1 - t
                               : reach == 2 ? cubicWeight(t, -0.5)
                                            : sinc(t) * sinc(t / 3)});
        sum += taps.back().weight;
    }
    for (WeightedIndex& tap : taps)
        tap.weight /= sum;
    return taps;
}

/// PyTorch works out its coordinates in float32, which decides nearest's near-ties.
Contributions sampledAsTorch(const BehaviourTraits& traits, Index length, Index resized,
                             Index position) {
    const auto at = static_cast<float>(position);
    const auto last = length - 1;
    const float scale = static_cast<float>(length) / static_cast<float>(resized);
    if (traits.filter == Filter::Nearest) {
        const float exact =
            traits.anchoring == Anchoring::Origin ? at * scale : (at + 0.5F) * scale;
        return {{std::min(static_cast<Index>(exact), last), 1}};
    }
    const float u = traits.anchoring == Anchoring::Centres ? std::fma(scale, at + 0.5F, -0.5F)
                    : resized > 1 ? static_cast<float>(last) / static_cast<float>(resized - 1) * at
                                  : 0;
    const int reach = traits.filter == Filter::Bicubic ? 2 : 1;
    const auto whole = static_cast<Index>(std::floor(u));
    Contributions taps;
    for (Index index = whole + 1 - reach; index <= whole + reach; ++index) {
        const double t = std::abs(static_cast<double>(index) - u);
        taps.push_back(
            {std::clamp<Index>(index, 0, last), reach == 2 ? cubicWeight(t, -0.75) : 1 - t});
    }
    return taps;
}

/// For the positions first, first + step and so on, of an axis that goes from `length` to
/// `resized`.
std::vector<Contributions> planAxis(Behaviour behaviour, Index length, Index resized, Index first,
                                    Index count, Index step) {
    const BehaviourTraits& traits = traitsOf(behaviour);
    const double scale = static_cast<double>(length) / static_cast<double>(resized);
    std::vector<Contributions> plan(count);
    // Pillow's nearest adds the scale up, and its ties fall as that sum rounds.
    double running = scale / 2;
    Index reached = 0;
    for (Index i = 0; i < count; ++i) {
        const Index position = first + i * step;
        if (traits.filter == Filter::Antialias) {
            plan[i] = antialiased(behaviour, length, scale, position);
        } else if (traits.filter == Filter::Area) {
            const Index begin = position * length / resized;
            const Index end = ceilDiv((position + 1) * length, resized);
            for (Index index = begin; index < end; ++index)
                plan[i].push_back({index, 1 / static_cast<double>(end - begin)});
        } else if (traits.library == Library::Torch) {
            plan[i] = sampledAsTorch(traits, length, resized, position);
        } else {
            for (; reached < position; ++reached)
                running += scale;
            plan[i] = {{std::min(static_cast<Index>(running), length - 1), 1}};
        }
    }
    return plan;
}

/// Pillow weighs bytes with 22-bit fractions. Their sums are exact in a double.
void roundWeightsAsPillow(std::vector<Contributions>& plan) {
    for (Contributions& taps : plan) {
        for (WeightedIndex& tap : taps)
            tap.weight = std::round(tap.weight * 0x1p22) / 0x1p22;
    }
}

void mirrorTaps(std::vector<Contributions>& plan, Index length) {
    for (Contributions& taps : plan) {
        for (WeightedIndex& tap : taps)
            tap.index = length - 1 - tap.index;
    }
}

template <class T>
double roundedTo(double value) {
    if constexpr (std::is_integral_v<T>)
        return std::clamp<double>(std::floor(value + 0.5), 0, std::numeric_limits<T>::max());
    else
        return value;
}

template <class T>
double weighedSum(const T* values, Index stride, const Contributions& taps) {
    double sum = 0;
    for (const WeightedIndex& tap : taps)
        sum += tap.weight * values[tap.index * stride];
    return sum;
}

template <class View>
View transposed(View view) {
    std::swap(view.shape.width, view.shape.height);
    std::swap(view.strides.column, view.strides.row);
    return view;
}

void resizeRowsThenColumns(const TensorView& source, bool mirrorsX, bool mirrorsY,
                           Behaviour behaviour, Size size, const Window& window,
                           const MutableTensorView& output) {
    auto columns =
        planAxis(behaviour, source.shape.width, size.width, window.x, window.width, window.step);
    auto rows =
        planAxis(behaviour, source.shape.height, size.height, window.y, window.height, window.step);
    if (mirrorsX)
        mirrorTaps(columns, source.shape.width);
    if (mirrorsY)
        mirrorTaps(rows, source.shape.height);
    const bool isPillow = traitsOf(behaviour).library == Library::Pillow;
    if (isPillow && source.type == PixelType::U8) {
        roundWeightsAsPillow(columns);
        roundWeightsAsPillow(rows);
    }
    // Only the rows that are read are resized; the taps are numbered anew to match.
    std::vector<Index> needed;
    std::vector<Index> slotOf(source.shape.height, -1);
    for (Contributions& taps : rows) {
        for (WeightedIndex& tap : taps) {
            if (slotOf[tap.index] < 0) {
                slotOf[tap.index] = std::ssize(needed);
                needed.push_back(tap.index);
            }
            tap.index = slotOf[tap.index];
        }
    }
    Tensor narrowed(PixelType::F32, source.shape.withSize({window.width, std::ssize(needed)}),
                    Packing::Planar);
    const MutableTensorView& between = narrowed.mutableView();
    const Index channels = source.shape.channels;
    withPixelType(source.type, [&]<class T>(T) {
        parallelRows(between.shape, [&](Index, Index slot) {
            for (Index channel = 0; channel < channels; ++channel) {
                const T* in = source.values<T>() + source.offset(0, channel, needed[slot], 0);
                float* out = between.values<float>() + between.offset(0, channel, slot, 0);
                for (Index x = 0; x < window.width; ++x) {
                    const double sum = weighedSum(in, source.strides.column, columns[x]);
                    out[x] = static_cast<float>(isPillow ? roundedTo<T>(sum) : sum);
                }
            }
        });
        parallelRows(output.shape, [&](Index, Index y) {
            for (Index channel = 0; channel < channels; ++channel) {
                const float* in = between.values<float>() + between.offset(0, channel, 0, 0);
                for (Index x = 0; x < window.width; ++x)
                    output.values<T>()[output.offset(0, channel, y, x)] = static_cast<T>(
                        roundedTo<T>(weighedSum(in + x, between.strides.row, rows[y])));
            }
        });
    });
}

} // namespace

void resizeSeparably(const TensorView& source, Flip first, Behaviour behaviour, Size size,
                     const Window& window, const MutableTensorView& output) {
    if (behaviour >= Behaviour::PillowBilinear && behaviour <= Behaviour::PillowLanczos &&
        pillowStartsWithColumns(source.size(), size))
        resizeRowsThenColumns(transposed(source), reversesY(first), reversesX(first), behaviour,
                              {size.height, size.width},
                              {window.y, window.x, window.height, window.width, window.step},
                              transposed(output));
    else
        resizeRowsThenColumns(source, reversesX(first), reversesY(first), behaviour, size, window,
                              output);
}

} // namespace warplens
