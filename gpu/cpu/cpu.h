// Highway SIMD with run-time dispatch, on all cores.
#pragma once

#include "gpu/fusion/batch_plan.h"

#include <string>

namespace warplens::cpu {

/// Evaluates `region` of the result into `output`. All views are in host memory.
void run(const TensorView& source, const Operation& operation, const Region& region,
         const MutableTensorView& output);

/// Of a plan that was made with Loading::ByRow. `matrices` are from output to source.
void runPlan(const BatchPlan& plan, const Frame& frame, std::span<const Homography> matrices,
             const MutableTensorView& output);

/// The instruction set in use, such as "AVX2".
std::string instructionSet();

} // namespace warplens::cpu
