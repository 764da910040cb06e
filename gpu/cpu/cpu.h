// Highway SIMD with run-time dispatch, on all cores.
#pragma once

#include "gpu/core/operation.h"

#include <string>

namespace warplens::cpu {

/// Evaluates `window` of the result into `output`. All views are in host memory.
void run(const TensorView& source, const Operation& operation, const Window& window,
         const MutableTensorView& output);

/// The instruction set in use, such as "AVX2".
std::string instructionSet();

} // namespace warplens::cpu
