// Full-resolution work runs in bands of rows, so that it can report progress and stop.
#pragma once

#include "app/document/job.h"

#include <algorithm>

namespace warplens {

/// Short enough for the reference to finish in a few tens of milliseconds on two cores.
inline Index cpuBandRows(const Shape& shape) {
    return std::max<Index>(2, (Index{1} << 20) / (shape.width * shape.channels));
}

/// A whole number of CPU bands. A GPU gets tall ones, or its times would be launch overhead.
inline Index bandRows(const Job& job, const Backend* backend) {
    const Shape shape = job.outputShape();
    const bool onGpu = backend && backend->kind() == BackendKind::Cuda;
    // A grid adds two floats for each pixel.
    const Index bandBytes = cpuBandRows(shape) * shape.width *
                            std::max<Index>(shape.channels * bytesPerValue(job.outputType()), 8);
    return cpuBandRows(shape) * (onGpu ? std::max<Index>(1, (Index{64} << 20) / bandBytes) : 1);
}

/// How much of the whole lies before this row of this batch item.
inline double shareOf(Index item, Index top, const Shape& shape) {
    return static_cast<double>(item * shape.height + top) /
           static_cast<double>(shape.batch * shape.height);
}

inline Region bandAt(Index top, Index rows, Size size) {
    return {0, top, size.width, std::min(rows, size.height - top)};
}

} // namespace warplens
