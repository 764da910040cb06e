// Highway SIMD with run-time dispatch, on all cores.
#pragma once

#include "gpu/pipeline/pass.h"

#include <string>

namespace warplens::cpu {

/// Evaluates `region` of the result into `output`. All views are in host memory.
void run(const TensorView& source, const Operation& operation, const Region& region,
         const MutableTensorView& output);

void runPass(const TensorView& input, const Pass& pass, const MutableTensorView& output);

/// The instruction set in use, such as "AVX2".
std::string instructionSet();

} // namespace warplens::cpu
