#include "app/engine/file_diff.h"

#include "app/io/stored_array.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"

#include <algorithm>
#include <limits>

namespace warplens {
namespace {

/// NaN for a non-finite mismatch, and 0 only for equal values.
float differenceOf(long double a, long double b) {
    using Limits = std::numeric_limits<float>;
    if (a == b || (std::isnan(a) && std::isnan(b)))
        return 0;
    if (!std::isfinite(a) || !std::isfinite(b))
        return Limits::quiet_NaN();
    return static_cast<float>(std::copysign(
        std::clamp<long double>(std::abs(a - b), Limits::denorm_min(), Limits::max()), a - b));
}

} // namespace

double fileTolerance(const Image& a, const Image& b) {
    if (!a.storedType.isFloat() && !b.storedType.isFloat())
        return 0;
    return 1e-5 * std::max(a.range.largestMagnitude(), b.range.largestMagnitude());
}

Diff diffFiles(const InputFile& a, const InputFile& b, double tolerance) {
    const std::array pixels{a.image->pixels.view(), b.image->pixels.view()};
    const Shape& shape = pixels[0].shape;
    const Window whole = Window::whole(shape.size());
    requireMemory(PixelType::U8, Shape{1, sizeof(ErrorCell)}.withSize(shape.size()),
                  a.path.string());
    if (!a.image->original && !b.image->original)
        return diff(pixels[0], pixels[1], {tolerance}, whole);

    // Subtracted as stored; the small result then loses nothing that matters in float32.
    Tensor differences(PixelType::F32, shape, Packing::Planar, a.path.string());
    const MutableTensorView& out = differences.mutableView();
    parallelRows(shape, [&](Index item, Index y) {
        for (Index channel = 0; channel < shape.channels; ++channel) {
            for (Index x = 0; x < shape.width; ++x) {
                out.values<float>()[out.offset(item, channel, y, x)] =
                    differenceOf(storedValueAt(*a.image, item, channel, y, x),
                                 storedValueAt(*b.image, item, channel, y, x));
            }
        }
    });
    const std::byte zero{0};
    return diff(differences.view(), {&zero, PixelType::U8, shape, {}}, {tolerance}, whole);
}

} // namespace warplens
