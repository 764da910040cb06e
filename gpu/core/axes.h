#pragma once

#include "gpu/core/geometry.h"

#include <optional>
#include <span>
#include <string_view>

namespace warplens {

/// "hw", "chw", "hwc", "nchw" or "nhwc", if the lengths leave no real doubt. Files and Python both
/// go by this; docs/formats.md states the rule.
std::optional<std::string_view> evidentAxes(std::span<const Index> lengths);

} // namespace warplens
