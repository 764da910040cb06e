// The one operation that runs every library's resize.
#pragma once

#include "gpu/core/tensor_view.h"

#include <utility>
#include <vector>

namespace warplens {

/// The taps of one output position. One that lies beyond the input reads the pixel at its edge.
struct TapSpan {
    int first;
    int count;
    Index firstWeight;
};

/// The taps along one axis.
struct TapTable {
    std::vector<TapSpan> spans;
    std::vector<float> weights;
    /// Above 0, the weights are whole numbers that stand for fractions of 2^bits.
    int bits = 0;
    int mostTaps = 0;
    /// Position i lies near `start + i·step` of the whole input, where the spans count from
    /// `firstRead`. A kernel may use that in place of the table, once it is seen to give the same.
    double start = 0;
    double step = 1;
    Index firstRead = 0;
};

/// How taps are weighed and added. Each row is summed first, and then the rows' sums are.
enum class Weighing {
    Float,         ///< as exactly as the backend can; an integer result rounds half up
    FloatEachPass, ///< the same, and a row's sum is rounded too
    Float32, ///< each product and sum is rounded to float32; an integer result rounds half to even
    FixedEachPass, ///< in whole numbers; a row's sum is rounded and saturated, as the result is
    FixedOnce,     ///< in whole numbers, rounded only at the end
    OpenCvLinear,  ///< in whole numbers; each row drops its low bits before it is added
    BlockMean      ///< the taps are added in float32, and the sum is divided by their number
};

struct Separable {
    /// Beyond this many taps on an axis, a sum in float32 would lose more than rounding does.
    static constexpr int kMostFloat32Taps = 256;

    TapTable across;
    TapTable down;
    Weighing weighing = Weighing::Float;
    /// Columns take the place of rows in the weighing. The tables are already swapped for that.
    bool isTransposed = false;
    /// For BlockMean: the taps of a block that the input's edge does not cut short. OpenCV
    /// multiplies such a sum by the reciprocal, or shifts it if `blockRoundsUp`.
    int blockArea = 0;
    bool blockRoundsUp = false;
    /// Of the whole input, which bounds the error of a coordinate in float32.
    Index longestInputSide = 0;

    [[nodiscard]] bool needsFloat64() const {
        return across.mostTaps > kMostFloat32Taps || down.mostTaps > kMostFloat32Taps;
    }
    /// The input or the output, as the tables see it.
    template <class View>
    [[nodiscard]] View oriented(View view) const {
        if (isTransposed) {
            std::swap(view.shape.width, view.shape.height);
            std::swap(view.strides.column, view.strides.row);
        }
        return view;
    }
};

/// Calls `visit` with the weighing as a constant. Floats are never rounded to whole numbers, so
/// only three weighings are compiled for them.
template <class T, class Visitor>
void withWeighing(Weighing weighing, const Visitor& visit) {
    const auto offer = [&](auto constant) {
        if (weighing == decltype(constant)::value)
            visit(constant);
    };
    offer(std::integral_constant<Weighing, Weighing::Float>{});
    offer(std::integral_constant<Weighing, Weighing::Float32>{});
    offer(std::integral_constant<Weighing, Weighing::BlockMean>{});
    if constexpr (std::is_integral_v<T>)
        offer(std::integral_constant<Weighing, Weighing::FixedOnce>{});
    if constexpr (sizeof(T) == 2)
        offer(std::integral_constant<Weighing, Weighing::FloatEachPass>{});
    if constexpr (sizeof(T) == 1) {
        offer(std::integral_constant<Weighing, Weighing::FixedEachPass>{});
        offer(std::integral_constant<Weighing, Weighing::OpenCvLinear>{});
    }
}

} // namespace warplens
