#include "gpu/cpu/cpu.h"

#include "gpu/core/validate.h"
#include "gpu/cpu/operations.h"

namespace warplens::cpu {

void run(const TensorView& source, const Operation& operation, const Window& window,
         const MutableTensorView& output) {
    validate(source, operation, window, output);
    std::visit([&](const auto& chosen) { evaluate(source, chosen, window, output); }, operation);
}

} // namespace warplens::cpu
