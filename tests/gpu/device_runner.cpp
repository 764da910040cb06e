#include "tests/gpu/device_mirror.h"
#include "tests/gpu/runners.h"

#include <optional>

namespace warplens::test {

cuda::Kernel runOnDevice(const TensorView& source, const Operation& operation, const Region& region,
                         const MutableTensorView& output, std::optional<cuda::Kernel> forced) {
    std::optional<DeviceMirror> grid;
    Operation onDevice = operation;
    if (auto* sample = std::get_if<GridSample>(&onDevice))
        sample->grid = grid.emplace(sample->grid).view();
    const DeviceMirror in(source);
    const DeviceMirror out(output);

    if (forced && !cuda::runKernel(*forced, in.view(), onDevice, region, out.view(), nullptr))
        refuse("kernel", "it cannot do this work");
    const cuda::Kernel kernel =
        forced ? *forced : cuda::run(in.view(), onDevice, region, out.view(), nullptr);
    out.download(output);
    return kernel;
}

} // namespace warplens::test
