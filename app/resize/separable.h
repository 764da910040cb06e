#pragma once

#include "app/resize/behaviour.h"

namespace warplens {

/// PyTorch's and Pillow's resizes to `size`: one pass along the rows and one down the columns. Only
/// `window` is computed. The source is read as if it were flipped by `first`.
void resizeSeparably(const TensorView& source, Flip first, Behaviour behaviour, Size size,
                     const Window& window, const MutableTensorView& output);

} // namespace warplens
