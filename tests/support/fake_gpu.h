// Stands in for the CUDA backend, so that the GPU worker and its failures are tested without a GPU.
#pragma once

#include "app/document/grid_recipe.h"
#include "app/engine/backends.h"
#include "tests/support/tensors.h"

#include <thread>

namespace warplens::test {

/// Gives the reference's results, apart from the faults that a test plants.
struct FakeGpu {
    /// An output pixel whose first channel comes out wrong by `plantedError`. For warps only.
    std::optional<Pixel> wrongPixel{};
    double plantedError = 40;
    std::atomic<bool> faults{false};
    /// What the fault says that the GPU could not do, and how many runs succeed before it.
    std::string faultyAction = "launch a kernel";
    int runsBeforeFault = 0;
    std::atomic<int> delayMs{0};
    std::atomic<int> runs{0};
    std::atomic<int> runsOnAnotherThread{0};

    /// This must outlive the backends.
    Backends::Factory factory();
};

/// The real CPU backends, on a machine with no GPU.
std::unique_ptr<Backend> withoutGpu(BackendKind kind);

/// A document that warps these pixels by the identity, as if they came from a file of that name.
Document documentOn(const Tensor& pixels, const Path& name = "source.png");

/// The first stage of that kind that is on, which must be there.
template <class Kind, class AnyDocument>
auto& stageOf(AnyDocument& document) {
    auto* found = firstOn<Kind>(document.pipeline);
    if (!found)
        throw std::logic_error(concat("the pipeline has no ", Kind::kName));
    return *found;
}

stage::Sample sampleOf(const GridRecipe& recipe, const GridOptions& options = {});

} // namespace warplens::test
