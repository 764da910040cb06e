#include "app/resize/separable.h"

#include "app/resize/resize.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"
#include "gpu/core/tensor.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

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
    const int reach = filterRadius(behaviour);
    const double width = std::max(scale, 1.0);
    const double centre = (static_cast<double>(position) + 0.5) * scale;
    const auto edge = [&](int side) {
        return std::clamp<Index>(std::llround(std::floor(centre + side * reach * width + 0.5)), 0,
                                 length);
    };
    const Index begin = edge(-1);
    const Index end = edge(1);
    Contributions taps;
    taps.reserve(end - begin);
    double sum = 0;
    for (Index index = begin; index < end; ++index) {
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

/// The taps of an axis that goes from `length` to `resized`, for one run of positions at a time.
/// Runs keep the tables small, however long the axis is.
class AxisPlanner {
public:
    AxisPlanner(Behaviour behaviour, Index length, Index resized, Index first, Index step)
        : m_behaviour(behaviour), m_length(length), m_resized(resized),
          m_scale(static_cast<double>(length) / static_cast<double>(resized)), m_next(first),
          m_step(step) {}

    /// How many positions to ask for at a time.
    [[nodiscard]] Index runLength() const {
        constexpr Index kTapsInARun = 1 << 19;
        const Filter filter = traitsOf(m_behaviour).filter;
        const double widened = filter < Filter::Area ? 1 : std::max(m_scale, 1.0);
        const auto taps = static_cast<Index>(2 * filterRadius(m_behaviour) * widened) + 2;
        requireMemory(static_cast<double>(2 * sizeof(WeightedIndex) * std::min(taps, m_length)),
                      "size",
                      concat("the weights that shrink ", m_length, " pixels to ", m_resized));
        return ceilDiv(kTapsInARun, taps);
    }

    std::vector<Contributions> next(Index count) {
        const Index first = std::exchange(m_next, m_next + count * m_step);
        const BehaviourTraits& traits = traitsOf(m_behaviour);
        std::vector<Contributions> plan(count);
        if (traits.library == Library::Pillow && traits.filter == Filter::Nearest) {
            // Pillow adds the scale up, and its ties fall as that sum rounds.
            for (Index i = 0; i < count; ++i) {
                for (; m_reached < first + i * m_step; ++m_reached)
                    m_running += m_scale;
                plan[i] = {{std::min(static_cast<Index>(m_running), m_length - 1), 1}};
            }
            return plan;
        }
        parallelFor(count, 4096, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i)
                plan[i] = tapsAt(traits, first + i * m_step);
        });
        return plan;
    }

private:
    [[nodiscard]] Contributions tapsAt(const BehaviourTraits& traits, Index position) const {
        if (traits.filter == Filter::Antialias)
            return antialiased(m_behaviour, m_length, m_scale, position);
        if (traits.filter != Filter::Area)
            return sampledAsTorch(traits, m_length, m_resized, position);
        const Index begin = position * m_length / m_resized;
        const Index end = ceilDiv((position + 1) * m_length, m_resized);
        Contributions taps;
        taps.reserve(end - begin);
        for (Index index = begin; index < end; ++index)
            taps.push_back({index, 1 / static_cast<double>(end - begin)});
        return taps;
    }

    Behaviour m_behaviour;
    Index m_length;
    Index m_resized;
    double m_scale;
    Index m_next;
    Index m_step;
    Index m_reached = 0;
    double m_running = m_scale / 2;
};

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

/// Resizes the rows that `rows` reads, and then the columns of that.
void applyPlans(const TensorView& source, const std::vector<Contributions>& columns,
                std::vector<Contributions> rows, bool isPillow, const MutableTensorView& output) {
    Index lowest = source.shape.height;
    Index highest = 0;
    for (const Contributions& taps : rows) {
        lowest = std::min({lowest, taps.front().index, taps.back().index});
        highest = std::max({highest, taps.front().index, taps.back().index});
    }
    // Only the rows that are read are resized; the taps are numbered anew to match.
    std::vector<Index> needed;
    std::vector<Index> slots(highest - lowest + 1, -1);
    for (Contributions& taps : rows) {
        for (WeightedIndex& tap : taps) {
            Index& slot = slots[tap.index - lowest];
            if (slot < 0) {
                slot = std::ssize(needed);
                needed.push_back(tap.index);
            }
            tap.index = slot;
        }
    }
    const Index width = output.shape.width;
    Tensor narrowed(PixelType::F32, source.shape.withSize({width, std::ssize(needed)}),
                    Packing::Planar);
    const MutableTensorView& between = narrowed.mutableView();
    const Index channels = source.shape.channels;
    withPixelType(source.type, [&]<class T>(T) {
        parallelRows(between.shape, [&](Index, Index slot) {
            for (Index channel = 0; channel < channels; ++channel) {
                const T* in = source.values<T>() + source.offset(0, channel, needed[slot], 0);
                float* out = between.values<float>() + between.offset(0, channel, slot, 0);
                for (Index x = 0; x < width; ++x) {
                    const double sum = weighedSum(in, source.strides.column, columns[x]);
                    out[x] = static_cast<float>(isPillow ? roundedTo<T>(sum) : sum);
                }
            }
        });
        parallelRows(output.shape, [&](Index, Index y) {
            for (Index channel = 0; channel < channels; ++channel) {
                const float* in = between.values<float>() + between.offset(0, channel, 0, 0);
                for (Index x = 0; x < width; ++x)
                    output.values<T>()[output.offset(0, channel, y, x)] = static_cast<T>(
                        roundedTo<T>(weighedSum(in + x, between.strides.row, rows[y])));
            }
        });
    });
}

void resizeRowsThenColumns(const TensorView& source, bool mirrorsX, bool mirrorsY,
                           Behaviour behaviour, Size size, const Window& window,
                           const MutableTensorView& output) {
    const bool isPillow = traitsOf(behaviour).library == Library::Pillow;
    const auto nextRun = [&](AxisPlanner& planner, Index remaining, bool mirrors, Index length) {
        std::vector<Contributions> plan = planner.next(std::min(planner.runLength(), remaining));
        if (mirrors)
            mirrorTaps(plan, length);
        if (isPillow && source.type == PixelType::U8)
            roundWeightsAsPillow(plan);
        return plan;
    };
    const Size from = source.size();
    AxisPlanner across(behaviour, from.width, size.width, window.x, window.step);
    for (Index left = 0; left < window.width;) {
        const auto columns = nextRun(across, window.width - left, mirrorsX, from.width);
        AxisPlanner down(behaviour, from.height, size.height, window.y, window.step);
        for (Index top = 0; top < window.height;) {
            auto rows = nextRun(down, window.height - top, mirrorsY, from.height);
            const Window part{left, top, std::ssize(columns), std::ssize(rows)};
            applyPlans(source, columns, std::move(rows), isPillow, output.crop(part));
            top += part.height;
        }
        left += std::ssize(columns);
    }
}

} // namespace

int filterRadius(Behaviour behaviour) {
    using enum Behaviour;
    return behaviour == PillowLanczos || behaviour == Pillow12Lanczos ? 3
           : behaviour == PillowBicubic || behaviour == Pillow12Bicubic ||
                   behaviour == TorchBicubicAntialias
               ? 2
               : 1;
}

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
