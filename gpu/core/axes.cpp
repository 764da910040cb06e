#include "gpu/core/axes.h"

#include <algorithm>

namespace warplens {
namespace {

constexpr Index kMostColours = 4;
/// No image has a side this short, though feature maps do.
constexpr Index kLongestTinySide = 16;
constexpr Index kMostUsualAspect = 4;

std::optional<Layout> layoutOfBatch(Index first, Index middle, Index last) {
    if (first <= kMostColours && last > kMostColours)
        return Layout::NCHW;
    if (last <= kMostColours && last != 2 && std::min(first, middle) > kLongestTinySide)
        return Layout::NHWC;
    // Feature maps are channels first by custom, unless the shape looks like an image with its
    // channels last: a square one, or one with more rows and columns than channels.
    const bool mayEndInChannels = first == middle || last < std::min(first, middle);
    const bool hasUsualAspect = std::max(middle, last) <= kMostUsualAspect * std::min(middle, last);
    if (middle == last || (!mayEndInChannels && hasUsualAspect))
        return Layout::NCHW;
    return std::nullopt;
}

} // namespace

std::optional<Layout> guessLayout(const Dimensions& dimensions) {
    if (dimensions.size() == 2)
        return Layout::HW;
    if (dimensions.size() == 3 &&
        (dimensions[0] <= kMostColours) != (dimensions[2] <= kMostColours))
        return dimensions[0] <= kMostColours ? Layout::CHW : Layout::HWC;
    return dimensions.size() == 4 ? layoutOfBatch(dimensions[1], dimensions[2], dimensions[3])
                                  : std::nullopt;
}

int rankOf(Layout layout) {
    return static_cast<int>(nameOf(layout).size());
}

Packing packingOf(Layout layout) {
    return layout == Layout::HWC || layout == Layout::NHWC ? Packing::Interleaved : Packing::Planar;
}

} // namespace warplens
