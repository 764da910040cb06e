// Each function works on the default stream, and returns a negative number if it fails.

#include "gpu/cuda/diff/diff.h"
#include "gpu/cuda/dispatch/cuda.h"
#include "tests/bench/bridge.h"

namespace warplens::bench {
namespace {

struct DiffFigures {
    double maxError;
    double meanError;
    double rmsError;
    ErrorHistogram histogram;
};

cuda::DeviceDiff& deviceDiff() {
    static cuda::DeviceDiff diff;
    return diff;
}

} // namespace

extern "C" Index benchRun(const BridgeJob* job) {
    return reportingErrors([&] {
        const MutableTensorView output = job->output.view();
        return static_cast<Index>(cuda::run(job->source.view(), operationOf(*job),
                                            Region::whole(output.size()), output, nullptr));
    });
}

/// Null past the last.
extern "C" const char* benchKernelName(int index) {
    return index < std::ssize(cuda::kernelTable()) ? cuda::kernelTable()[index].name : nullptr;
}

extern "C" Index benchRunKernel(const BridgeJob* job, int index) {
    return reportingErrors([&] {
        const MutableTensorView output = job->output.view();
        return cuda::runKernel(cuda::kernelTable()[index].kernel, job->source.view(),
                               operationOf(*job), Region::whole(output.size()), output, nullptr)
                   ? Index{0}
                   : Index{-1};
    });
}

extern "C" Index benchQueueDiff(const BridgeView* first, const BridgeView* second,
                                const BridgeView* heatmap) {
    return reportingErrors([&] {
        deviceDiff().queue(first->view(), second->view(), {}, heatmap->view().values<float>(),
                           nullptr);
        return Index{0};
    });
}

extern "C" Index benchDiffFigures(DiffFigures* figures) {
    return reportingErrors([&] {
        const DiffStatistics all = deviceDiff().statistics();
        *figures = {all.maxError, all.meanError(), all.rmsError(), all.histogram};
        return Index{0};
    });
}

} // namespace warplens::bench
