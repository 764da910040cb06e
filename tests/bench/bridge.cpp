#include "tests/bench/bridge.h"

#include "gpu/compare/diff.h"
#include "gpu/compare/operation_tolerance.h"

#include "gpu/core/tensor.h"
#include "gpu/cpu/cpu.h"
#include "gpu/reference/reference.h"

namespace warplens::bench {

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

#ifdef WARPLENS_WITH_HIGHWAY
/// The job is in host memory. Returns 0, or −1.
extern "C" Index benchRunOnCpu(const BridgeJob* job) {
    return reportingErrors([&] {
        const MutableTensorView output = job->output.view();
        cpu::run(job->source.view(), operationOf(*job), Region::whole(output.size()), output);
        return Index{0};
    });
}
#endif

/// The job is in host memory. Returns the pixels of its output that mismatch the reference, or −1.
extern "C" Index benchMismatches(const BridgeJob* job, double* meanError) {
    return reportingErrors([&] {
        const TensorView source = job->source.view();
        const TensorView output = job->output.view();
        const Operation operation = operationOf(*job);
        const Region region = Region::whole(output.size());
        Tensor expected(output.type, output.shape, output.packing());
        reference::run(source, operation, region, expected.mutableView());
        const Tolerance tolerance =
            operationTolerance(source, finiteRange(source).largestMagnitude(), operation);
        const DiffStatistics statistics =
            diff(output, expected.view(), tolerance, region).statistics;
        *meanError = statistics.meanError();
        return statistics.mismatches();
    });
}

} // namespace warplens::bench
