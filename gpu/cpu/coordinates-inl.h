// Turns a matrix or a grid into an AxisRun. Highway includes this once for each instruction set.
#if defined(WARPLENS_COORDINATES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPLENS_COORDINATES_INL_H
#undef WARPLENS_COORDINATES_INL_H
#else
#define WARPLENS_COORDINATES_INL_H
#endif

#include "gpu/cpu/axis_run.h"

#include <algorithm>
#include <cmath>
#include <hwy/highway.h>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace warplens::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE hn::Vec<D> floorModulo(D d, hn::Vec<D> value, hn::Vec<D> period) {
    const auto rest = hn::NegMulAdd(period, hn::Floor(value / period), value);
    return hn::IfThenElse(rest < hn::Zero(d), rest + period, rest);
}

/// Brings a whole number of any size into 32 bits without changing what its taps read.
template <class D>
HWY_INLINE hn::Vec<D> foldWhole(D d, hn::Vec<D> whole, std::int32_t period) {
    using Real = hn::TFromD<D>;
    if (period == 0)
        return hn::Clamp(whole, hn::Set(d, Real{-0x1p30}), hn::Set(d, Real{0x1p30}));
    const auto length = hn::Set(d, static_cast<Real>(period));
    return hn::Clamp(floorModulo(d, whole, length), hn::Zero(d), length);
}

/// coordinate = slope·x + intercept, in f64 and from the absolute x, so that a pixel's value does
/// not depend on the region that it is evaluated in.
HWY_INLINE void warpAxisRun(double slope, double intercept, Index firstX, Index step, Index count,
                            Interpolation mode, const Axis& axis, AxisRun& run) {
    const hn::ScalableTag<double> d;
    const hn::Rebind<float, decltype(d)> floats;
    const hn::Rebind<std::int32_t, decltype(d)> integers;
    const auto lanes = static_cast<Index>(hn::Lanes(d));
    const std::int32_t period = axis.period();
    const auto rounding = hn::Set(d, mode == Interpolation::Nearest ? 0.5 : 0.0);
    const auto advance = hn::Set(d, static_cast<double>(lanes * step));
    auto x = hn::MulAdd(hn::Iota(d, 0), hn::Set(d, static_cast<double>(step)),
                        hn::Set(d, static_cast<double>(firstX)));
    for (Index i = 0; i < count; i += lanes, x += advance) {
        const auto u = hn::MulAdd(hn::Set(d, slope), x, hn::Set(d, intercept)) + rounding;
        const auto whole = hn::Floor(u);
        hn::Store(hn::DemoteTo(floats, u - whole), floats, &run.fraction[i]);
        hn::Store(hn::DemoteTo(integers, foldWhole(d, whole, period)), integers, &run.whole[i]);
    }
}

using Floats = hn::ScalableTag<float>;
using Integers = hn::ScalableTag<std::int32_t>;
using FloatVector = hn::Vec<Floats>;
using IntegerVector = hn::Vec<Integers>;

/// One source coordinate of a warp, along the runs of a row.
///
/// At step 1 runs are anchored to multiples of kRunLength in the output. The anchor's coordinate is
/// in f64, and a table gives the way from there as a whole part and a fraction, which f32 holds
/// well.
class WarpAxis {
public:
    /// `row` is the matrix's row for this axis.
    WarpAxis(const double* row, Interpolation mode, const Axis& axis, Index step)
        : m_row(row), m_mode(mode), m_axis(axis), m_step(step),
          m_usesTable(step == 1 && std::abs(row[0]) < 0x1p20) {
        for (std::size_t i = 0; m_usesTable && i < m_whole.size(); ++i) {
            const double way = row[0] * static_cast<double>(i);
            m_whole[i] = static_cast<std::int32_t>(std::floor(way));
            m_fraction[i] = static_cast<float>(way - m_whole[i]);
        }
    }

    /// `count` is a whole number of vectors.
    HWY_INLINE void fill(Index firstX, double y, Index count, AxisRun& run) const {
        const double intercept = m_row[1] * y + m_row[2];
        const Index skipped = firstX % kRunLength;
        const double anchor = m_row[0] * static_cast<double>(firstX - skipped) + intercept +
                              (m_mode == Interpolation::Nearest ? 0.5 : 0);
        const double whole = std::floor(anchor);
        const double period = m_axis.period();
        const double folded = period == 0 ? whole : whole - period * std::floor(whole / period);
        const double last = folded + m_whole.back();
        if (!m_usesTable || std::abs(whole) > 0x1p29 ||
            (period > 0 && (std::min(folded, last) < 0 || std::max(folded, last) >= period))) {
            warpAxisRun(m_row[0], intercept, firstX, m_step, count, m_mode, m_axis, run);
            return;
        }
        const Floats d;
        const auto one = hn::Set(d, 1.0F);
        const auto anchorWhole = hn::Set(Integers(), static_cast<std::int32_t>(folded));
        const auto anchorFraction = hn::Set(d, static_cast<float>(anchor - whole));
        for (Index i = 0; i < count; i += static_cast<Index>(hn::Lanes(d))) {
            const auto sum = anchorFraction + hn::LoadU(d, &m_fraction[skipped + i]);
            const auto carries = sum >= one;
            hn::Store(sum - hn::IfThenElseZero(carries, one), d, &run.fraction[i]);
            // A true mask is −1.
            hn::Store(anchorWhole + hn::LoadU(Integers(), &m_whole[skipped + i]) -
                          hn::BitCast(Integers(), hn::VecFromMask(d, carries)),
                      Integers(), &run.whole[i]);
        }
    }

    /// For columns that never fall, at step 1. A coordinate's rounding goes by its run, so each is
    /// picked from what `fill` gives for that.
    HWY_INLINE void pick(std::span<const Index> columns, double y, AxisRun& picked) const {
        const auto lanes = static_cast<Index>(hn::Lanes(Floats()));
        AxisRun run;
        for (std::size_t i = 0; i < columns.size();) {
            const Index first = columns[i];
            const Index count = kRunLength - first % kRunLength;
            fill(first, y, ceilDiv(count, lanes) * lanes, run);
            for (; i < columns.size() && columns[i] < first + count; ++i) {
                picked.whole[i] = run.whole[columns[i] - first];
                picked.fraction[i] = run.fraction[columns[i] - first];
            }
        }
    }

private:
    static constexpr std::size_t kTableLength = kRunLength + hn::MaxLanes(Floats());

    const double* m_row;
    Interpolation m_mode;
    Axis m_axis;
    Index m_step;
    bool m_usesTable;
    std::array<std::int32_t, kTableLength> m_whole{};
    std::array<float, kTableLength> m_fraction{};
};

HWY_INLINE FloatVector unnormalise(FloatVector g, float length, const GridOptions& options) {
    const Floats d;
    // Keeps a huge finite value from overflowing into a different class.
    g = hn::IfThenElse(hn::IsFinite(g), hn::Clamp(g, hn::Set(d, -1e29F), hn::Set(d, 1e29F)), g);
    if (options.mode != Interpolation::Nearest)
        return hn::MulAdd(g, hn::Set(d, (options.alignCorners ? length - 1 : length) / 2),
                          hn::Set(d, (length - 1) / 2));
    // Near a tie the pixel depends on each rounding, so nearest keeps PyTorch's order.
    const auto one = hn::Set(d, 1.0F);
    const auto half = hn::Set(d, 0.5F);
    return options.alignCorners ? (g + one) * half * hn::Set(d, length - 1)
                                : ((g + one) * hn::Set(d, length) - one) * half;
}

HWY_INLINE FloatVector reflect(FloatVector u, float length, bool alignCorners) {
    const Floats d;
    const float low = alignCorners ? 0.0F : -0.5F;
    const float span = alignCorners ? length - 1 : length;
    const auto inside = hn::And(u >= hn::Set(d, low), u <= hn::Set(d, low + span));
    if (span == 0 || hn::AllTrue(d, inside))
        return u;
    const auto period = hn::Set(d, 2 * span);
    const auto phase = floorModulo(d, hn::Abs(u - hn::Set(d, low)), period);
    const auto mirrored = hn::Set(d, low) + hn::Min(phase, period - phase);
    return hn::IfThenElse(inside, u, hn::IfThenElseZero(hn::IsFinite(u), mirrored));
}

/// `run.fraction` holds the grid values on entry.
HWY_INLINE void gridAxisRun(const GridOptions& options, Index count, const Axis& axis,
                            AxisRun& run) {
    const Floats d;
    const auto length = static_cast<float>(axis.length);
    const std::int32_t period = axis.period();
    const bool padsCoordinate =
        options.mode != Interpolation::Bicubic && options.padding != GridPadding::Zeros;
    for (Index i = 0; i < count; i += static_cast<Index>(hn::Lanes(d))) {
        auto u = unnormalise(hn::Load(d, &run.fraction[i]), length, options);
        if (padsCoordinate) {
            if (options.padding == GridPadding::Reflection)
                u = reflect(u, length, options.alignCorners);
            u = hn::Clamp(hn::IfThenZeroElse(hn::IsNaN(u), u), hn::Zero(d), hn::Set(d, length - 1));
        }
        const auto whole = options.mode == Interpolation::Nearest ? hn::Round(u) : hn::Floor(u);
        // Infinity minus itself is the NaN that a coordinate that is not finite must give.
        hn::Store(u - whole, d, &run.fraction[i]);
        const auto finite = hn::IfThenElse(hn::IsFinite(u), whole, hn::Set(d, -8.0F));
        const auto folded = hn::ConvertTo(Integers(), foldWhole(d, finite, period));
        // A period above 2^24 may have been rounded up on its way through f32.
        hn::Store(period == 0 ? folded : hn::Min(folded, hn::Set(Integers(), period)), Integers(),
                  &run.whole[i]);
    }
}

} // namespace warplens::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
