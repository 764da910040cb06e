#pragma once

#include "gpu/backend/backend.h"
#include "gpu/pipeline/pass_plan.h"

namespace warplens {

struct StepsRun {
    Timing timing;
    /// The region's points, if a grid is the last thing that is sampled and it is sampled as it is.
    Tensor grid{};
};

/// Evaluates `region` of one item of the steps' result. `output` has the last step's type, or the
/// narrow one that this stands in for.
StepsRun runSteps(Backend& backend, const Tensor& input, std::span<const Step> steps, Index item,
                  const Region& region, const MutableTensorView& output);

/// All of the program's result, in its own type and layout.
Tensor runProgram(Backend& backend, const Tensor& source, const Program& program);

} // namespace warplens
