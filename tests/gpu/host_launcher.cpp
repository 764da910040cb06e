#include "gpu/core/validate.h"
#include "gpu/cuda/colour/value_body.h"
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
    if (const auto* operation = std::get_if<Operation>(&pass.work))
        runKernelBodiesOnHost(in, *operation, pass.region, out);
    else if (const auto* warp = std::get_if<Perspective>(&pass.work))
        cuda::launchPerspective(in, *warp, pass.region, out, kLaunchOnHost);
    else if (const auto* tables = std::get_if<Separable>(&pass.work))
        cuda::launchSeparable(in, *tables, tapsIn(tables->across), tapsIn(tables->down), out,
                              kLaunchOnHost);
    else if (const auto* change = std::get_if<ValueChange>(&pass.work))
        cuda::launchValues(in, *change, change->channels.data(), out, kLaunchOnHost);
    else
        ADD_FAILURE() << "YUV is always fused";
}

} // namespace warplens::test
