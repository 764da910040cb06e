#pragma once

#include "app/resize/behaviour.h"

namespace warplens {

/// The library's own call that resizes `image`, as one Python expression.
std::string resizeCall(Behaviour behaviour, Size size, const std::string& image = "image");

/// Python that turns `image` into `output` with the library that `resize` imitates.
std::string resizeCode(const Resize& resize, Size source, Size output);

} // namespace warplens
