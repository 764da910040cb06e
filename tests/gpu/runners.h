// Every implementation behind one signature, so that each test case runs on all of them.
#pragma once

#include "gpu/compare/diff.h"
#include "gpu/compare/operation_tolerance.h"
#include "gpu/cuda/dispatch/cuda.h"
#include "tests/support/tensors.h"

#include <gtest/gtest.h>
#include <optional>

namespace warplens::test {

struct Runner {
    std::string name;
    bool needsGpu = false;
    std::function<void(const Tensor&, const Operation&, const Region&, const MutableTensorView&)>
        run;
};

std::ostream& operator<<(std::ostream& stream, const Runner& runner);
const std::vector<Runner>& allRunners();

/// Why there is no GPU to test on; empty if there is one.
const std::string& missingGpu();

/// Runs on device copies with the very same strides and alignment, and says which kernel ran.
/// If a `forced` kernel cannot do the work, it throws.
cuda::Kernel runOnDevice(const TensorView& source, const Operation& operation, const Region& region,
                         const MutableTensorView& output, std::optional<cuda::Kernel> forced = {});

/// Runs the general CUDA kernels' bodies on the host, thread by thread, over the real launch shape.
void runKernelBodiesOnHost(const TensorView& source, const Operation& operation,
                           const Region& region, const MutableTensorView& output);

/// Compares `region` of a result with the reference, under the documented tolerances.
DiffStatistics againstReference(const Tensor& source, const Operation& operation,
                                const Region& region, const TensorView& result);
testing::AssertionResult passed(const DiffStatistics& statistics);
/// NaN equals NaN.
testing::AssertionResult sameValues(const TensorView& a, const TensorView& b, double tolerance = 0);

class OnGpu : public testing::Test {
protected:
    void SetUp() override {
        if (!missingGpu().empty())
            GTEST_SKIP() << missingGpu();
    }
};

class EveryBackend : public testing::TestWithParam<Runner> {
protected:
    void SetUp() override;

    static Tensor run(const Tensor& source, const Operation& operation);
    static Tensor run(const Tensor& source, const Operation& operation, const Region& region);
};

#define WARPLENS_ON_EVERY_BACKEND(Suite)                                                           \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(allRunners()),                             \
                             testing::PrintToStringParamName())

} // namespace warplens::test
