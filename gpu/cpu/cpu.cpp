#include "gpu/cpu/cpu.h"

#include "gpu/core/validate.h"
#include "gpu/cpu/operations.h"
#include "gpu/cpu/passes.h"

namespace warplens::cpu {

void run(const TensorView& source, const Operation& operation, const Region& region,
         const MutableTensorView& output) {
    validate(source, operation, region, output);
    std::visit([&](const auto& chosen) { evaluate(source, chosen, region, output); }, operation);
}

void runPass(const TensorView& input, const Pass& pass, const MutableTensorView& output) {
    std::visit(
        Overloaded{
            [&](const Operation& operation) { run(input, operation, pass.region, output); },
            [&](const Perspective& warp) { warpPerspective(input, warp, pass.region, output); },
            [&](const YuvDecode& decode) { decodeYuv(input, decode, pass.region, output); },
            [&](const Separable& separable) {
                resample(separable.oriented(input), separable, separable.oriented(output));
            },
            [&](const ValueChange& change) { changeValues(input, change, output); }},
        pass.work);
}

} // namespace warplens::cpu
