#include "gpu/core/validate.h"
#include "gpu/cuda/general_launch.h"
#include "tests/gpu/runners.h"

namespace warplens::test {

void runKernelBodiesOnHost(const TensorView& source, const Operation& operation,
                           const Window& window, const MutableTensorView& output) {
    validate(source, operation, window, output);
    cuda::launchGeneral(source, operation, window, output,
                        [](const cuda::LaunchShape& shape, const auto& body) {
                            ASSERT_LE(shape.blocks.y, cuda::kMaxBlocksYZ);
                            ASSERT_LE(shape.blocks.z, cuda::kMaxBlocksYZ);
                            const Index countX = Index{shape.blocks.x} * shape.threads.x;
                            const Index countY = Index{shape.blocks.y} * shape.threads.y;
                            const Index countZ = Index{shape.blocks.z} * shape.threads.z;
                            for (Index thread = 0; thread < countX * countY * countZ; ++thread)
                                cuda::runThread(body, {thread % countX, thread / countX % countY,
                                                       thread / (countX * countY), countY, countZ});
                        });
}

} // namespace warplens::test
