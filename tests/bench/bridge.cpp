#include "tests/bench/bridge.h"

#include "gpu/compare/diff.h"
#include "gpu/core/error.h"
#include "gpu/core/tensor.h"
#include "gpu/cuda/cuda.h"
#include "gpu/reference/reference.h"

#include <iostream>

namespace warplens::bench {
namespace {

Operation operationOf(const BridgeJob& job) {
    const auto mode = static_cast<Interpolation>(job.mode);
    const Size size = job.output.shape.size();
    if (job.kind == JobKind::Warp)
        return Warp{
            job.outputToSource, size, mode, static_cast<WarpPadding>(job.padding), {job.fill}};
    if (job.kind == JobKind::Grid)
        return GridSample{job.grid.view(),
                          {mode, static_cast<GridPadding>(job.padding), job.alignCorners != 0}};
    return TileBatch{planSlices(job.source.shape.size(), {size, job.overlap, job.overlap})};
}

template <class Action>
Index reportingErrors(const Action& action) {
    try {
        return action();
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return -1;
    }
}

} // namespace

/// Queues the job on the default stream. Returns the cuda::Kernel that ran, or −1.
extern "C" Index benchRun(const BridgeJob* job, int generalOnly) {
    return reportingErrors([&] {
        const MutableTensorView output = job->output.view();
        const Window window = Window::whole(output.size());
        if (generalOnly == 0)
            return static_cast<Index>(
                cuda::run(job->source.view(), operationOf(*job), window, output, nullptr));
        cuda::runGeneral(job->source.view(), operationOf(*job), window, output, nullptr);
        return static_cast<Index>(cuda::Kernel::General);
    });
}

/// The job is in host memory. Returns the pixels of its output that mismatch the reference, or −1.
extern "C" Index benchMismatches(const BridgeJob* job, double* meanError) {
    return reportingErrors([&] {
        const TensorView source = job->source.view();
        const TensorView output = job->output.view();
        const Operation operation = operationOf(*job);
        const Window window = Window::whole(output.size());
        Tensor expected(output.type, output.shape, output.packing());
        reference::run(source, operation, window, expected.mutableView());
        const Tolerance tolerance =
            operationTolerance(source, finiteRange(source).largestMagnitude(), operation);
        const DiffStatistics statistics =
            diff(output, expected.view(), tolerance, window).statistics;
        *meanError = statistics.meanError();
        return statistics.mismatches();
    });
}

} // namespace warplens::bench
