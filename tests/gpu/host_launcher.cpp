#include "gpu/core/validate.h"
#include "gpu/cuda/colour/colour_bodies.h"
#include "gpu/cuda/general/perspective_body.h"
#include "gpu/cuda/separable/separable_body.h"
#include "tests/gpu/pipeline_cases.h"
#include "tests/gpu/runners.h"

namespace warplens::test {
namespace {

/// Runs every thread of the real launch shape, one after another.
constexpr auto kLaunchOnHost = [](const cuda::LaunchShape& shape, const auto& body) {
    ASSERT_LE(shape.blocks.y, cuda::kMaxBlocksYZ);
    ASSERT_LE(shape.blocks.z, cuda::kMaxBlocksYZ);
    const Index countX = Index{shape.blocks.x} * shape.threads.x;
    const Index countY = Index{shape.blocks.y} * shape.threads.y;
    const Index countZ = Index{shape.blocks.z} * shape.threads.z;
    for (Index thread = 0; thread < countX * countY * countZ; ++thread)
        cuda::runThread(body, {thread % countX, thread / countX % countY,
                               thread / (countX * countY), countY, countZ});
};

cuda::TapsOnDevice tapsIn(const TapTable& table) {
    return {table.spans.data(), table.weights.data(), table.bits};
}

} // namespace

void runKernelBodiesOnHost(const TensorView& source, const Operation& operation,
                           const Region& region, const MutableTensorView& output) {
    validate(source, operation, region, output);
    cuda::launchGeneral(source, operation, region, output, kLaunchOnHost);
}

void runPassBodiesOnHost(const TensorView& in, const Pass& pass, const MutableTensorView& out) {
    std::visit(Overloaded{[&](const Operation& operation) {
                              runKernelBodiesOnHost(in, operation, pass.region, out);
                          },
                          [&](const Perspective& warp) {
                              cuda::launchPerspective(in, warp, pass.region, out, kLaunchOnHost);
                          },
                          [&](const YuvDecode& decode) {
                              cuda::launchYuv(in, decode, pass.region, out, kLaunchOnHost);
                          },
                          [&](const Separable& tables) {
                              cuda::launchSeparable(in, tables, tapsIn(tables.across),
                                                    tapsIn(tables.down), out, kLaunchOnHost);
                          },
                          [&](const ValueChange& change) {
                              cuda::launchValues(in, change, change.channels.data(), out,
                                                 kLaunchOnHost);
                          }},
               pass.work);
}

} // namespace warplens::test
