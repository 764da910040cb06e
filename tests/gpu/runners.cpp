#include "tests/gpu/runners.h"

#include "gpu/backend/backend.h"
#include "gpu/reference/reference.h"

#include <cstring>

#ifdef WARPLENS_WITH_HIGHWAY
#include "gpu/cpu/cpu.h"
#include <hwy/targets.h>
#endif

namespace warplens::test {
namespace {

template <class Function>
Runner onViews(const std::string& name, bool needsGpu, Function function) {
    return {name, needsGpu,
            [=](const Tensor& source, const Operation& operation, const Region& region,
                const MutableTensorView& output) {
                function(source.view(), operation, region, output);
            }};
}

std::vector<Runner> makeRunners() {
    std::vector<Runner> runners{onViews("reference", false, reference::run),
                                onViews("cuda_bodies_on_host", false, runKernelBodiesOnHost)};
#ifdef WARPLENS_WITH_HIGHWAY
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        runners.push_back(onViews(concat("cpu_", hwy::TargetName(target)), false,
                                  [target](const auto&... arguments) {
                                      hwy::SetSupportedTargetsForTest(target);
                                      cpu::run(arguments...);
                                      hwy::SetSupportedTargetsForTest(0);
                                  }));
    }
#endif
#ifdef WARPLENS_WITH_CUDA
    runners.push_back(
        onViews("cuda", true, [](const auto&... arguments) { runOnDevice(arguments...); }));
    runners.push_back(onViews("cuda_general", true, [](const auto&... arguments) {
        runOnDevice(arguments..., cuda::Kernel::General);
    }));
    runners.push_back({"cuda_from_host", true, [](const auto&... arguments) {
                           static const auto backend = makeBackend(BackendKind::Cuda);
                           backend->run(arguments...);
                       }});
#endif
    return runners;
}

} // namespace

std::ostream& operator<<(std::ostream& stream, const Runner& runner) {
    return stream << runner.name;
}

const std::vector<Runner>& allRunners() {
    static const std::vector<Runner> runners = makeRunners();
    return runners;
}

const std::string& missingGpu() {
    static const std::string reason = refusal([] { makeBackend(BackendKind::Cuda); });
    return reason;
}

DiffStatistics againstReference(const Tensor& source, const Operation& operation,
                                const Region& region, const TensorView& result) {
    Tensor expected(result.type, result.shape, result.packing());
    reference::run(source.view(), operation, region, expected.mutableView());
    const double magnitude = finiteRange(source.view()).largestMagnitude();
    return diff(result, expected.view(), operationTolerance(source.view(), magnitude, operation),
                region)
        .statistics;
}

testing::AssertionResult passed(const DiffStatistics& statistics) {
    if (statistics.mismatches() == 0)
        return testing::AssertionSuccess();
    const ValuePosition& worst = statistics.worst;
    return testing::AssertionFailure()
           << statistics.mismatches() << " of " << statistics.pixels() << " pixels mismatch ("
           << statistics.count(DiffClass::NonFiniteMismatch) << " not finite); the worst is off by "
           << statistics.worstCell.error << " at item " << worst.item << ", channel "
           << worst.channel << ", x " << worst.pixel.x << ", y " << worst.pixel.y;
}

testing::AssertionResult sameValues(const TensorView& a, const TensorView& b, double tolerance) {
    return passed(diff(a, b, {tolerance}, Region::whole(a.size())).statistics);
}

void EveryBackend::SetUp() {
    if (GetParam().needsGpu && !missingGpu().empty())
        GTEST_SKIP() << missingGpu();
}

Tensor EveryBackend::run(const Tensor& source, const Operation& operation) {
    return run(source, operation, Region::whole(outputShape(source.shape(), operation).size()));
}

Tensor EveryBackend::run(const Tensor& source, const Operation& operation, const Region& region) {
    Tensor output(source.type(), outputShape(source.shape(), operation).withSize(region.size()),
                  source.view().packing());
    // Shows up any value that is left unwritten.
    std::memset(output.mutableView().data, 0x5A, output.view().spanBytes());
    GetParam().run(source, operation, region, output.mutableView());
    return output;
}

} // namespace warplens::test
