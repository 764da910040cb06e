// Runs pipelines on every backend, and makes seeded ones.
#pragma once

#include "gpu/backend/run_steps.h"
#include "gpu/cuda/fused/fused_job.h"
#include "gpu/fusion/batch_plan.h"
#include "gpu/pipeline/text.h"
#include "tests/support/tensors.h"

#include <gtest/gtest.h>

namespace warplens::test {

void runPassBodiesOnHost(const TensorView& in, const Pass& pass, const MutableTensorView& out);

/// The least that any supported card grants a block.
constexpr int kTuringSharedBytes = 64 * 1024;
void runFusedOnHost(const cuda::FusedLaunch& launch);
void runPlanBodiesOnHost(const BatchPlan& plan, const Frame& frame,
                         const cuda::ItemMatrices& matrices, const MutableTensorView& output);

Program programFor(const Pipeline& pipeline, const Tensor& source);

struct PipelineCase {
    Tensor source;
    Pipeline pipeline;
};

/// One to six stages of any kind but `sample` that work on their source.
PipelineCase randomPipeline(Dice& dice);

/// The parameter is a backend's name, or "cuda_bodies_on_host".
class PipelineBackend : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override;
    Tensor apply(const std::string& text, const Tensor& source);

    std::unique_ptr<Backend> backend;
};

std::vector<std::string> pipelineBackends();

} // namespace warplens::test

#define ON_EVERY_PIPELINE_BACKEND(Suite)                                                           \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(pipelineBackends()),                       \
                             [](const auto& info) { return info.param; })
