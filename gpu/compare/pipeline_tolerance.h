#pragma once

#include "gpu/compare/tolerance.h"
#include "gpu/compare/value_estimate.h"
#include "gpu/pipeline/program.h"

#include <functional>

namespace warplens {

struct PipelineSides {
    /// What the last step gives, and what each side is stored in.
    NumberType result = NumberType::F32;
    std::array<NumberType, 2> types{result, result};
    /// What storing a file may have lost of a value before its own stages scaled it.
    std::function<double(Index channel, double value)> storingError{};
};

/// The bound for a correct result of these steps, within `region` of one item; docs/semantics.md
/// has the rule. `input` may be `inputLevels` off, and `magnitude` is its largest finite one.
Tolerance pipelineTolerance(const Tensor& input, double inputLevels, double magnitude,
                            std::span<const Step> steps, Index item, const Region& region,
                            const PipelineSides& sides);

} // namespace warplens
