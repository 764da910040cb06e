#include "gpu/cpu/cpu.h"

#include "gpu/core/validate.h"
#include "gpu/cpu/operations.h"

namespace warplens::cpu {

void run(const TensorView& source, const Operation& operation, const Region& region,
         const MutableTensorView& output) {
    validate(source, operation, region, output);
    throughSampledType(source, output, [&](const TensorView& in, const MutableTensorView& out) {
        std::visit([&](const auto& chosen) { evaluate(in, chosen, region, out); }, operation);
    });
}

} // namespace warplens::cpu
