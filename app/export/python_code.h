#pragma once

#include "gpu/pipeline/program.h"

#include <string>

namespace warplens {

/// Python that turns `image` into `output`: NumPy arrays for OpenCV, or tensors if `forTorch`.
std::string pythonCode(const Program& program, bool forTorch);

} // namespace warplens
