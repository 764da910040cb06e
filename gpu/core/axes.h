// The order of an array's axes.
#pragma once

#include "gpu/core/names.h"

#include <optional>

namespace warplens {

enum class Layout { HW, HWC, CHW, NCHW, NHWC };

template <>
struct Names<Layout> {
    static constexpr Named<Layout> all[] = {{Layout::HW, "hw"},
                                            {Layout::HWC, "hwc"},
                                            {Layout::CHW, "chw"},
                                            {Layout::NCHW, "nchw"},
                                            {Layout::NHWC, "nhwc"}};
};

using Dimensions = std::vector<Index>;

/// If the lengths leave no real doubt. Files and Python both go by this; docs/formats.md states the
/// rule.
std::optional<Layout> guessLayout(const Dimensions& dimensions);
int rankOf(Layout layout);
Packing packingOf(Layout layout);

} // namespace warplens
