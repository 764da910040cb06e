// The diff and its statistics for tensors that are already on the device.
#pragma once

#include "gpu/compare/verdict.h"
#include "gpu/cuda/runtime/stream.h"

#include <memory>

namespace warplens::cuda {

/// Gives what the host's `diff` gives under a tolerance with no rule; only its sums round
/// differently. It allocates once, and serves one comparison at a time.
class DeviceDiff {
public:
    DeviceDiff();
    DeviceDiff(const DeviceDiff&) = delete;
    DeviceDiff& operator=(const DeviceDiff&) = delete;
    ~DeviceDiff();

    /// Compares two tensors of one shape, of any types and strides. `heatmap`, unless null, gets
    /// one float for each pixel, row by row: first minus second where they differ most among the
    /// channels and batch items, or NaN for a non-finite mismatch.
    void queue(const TensorView& first, const TensorView& second, const Tolerance& tolerance,
               float* heatmap, Stream stream);

    /// Waits for the last comparison.
    [[nodiscard]] DiffStatistics statistics() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// As the host's `compareResults`, with DeviceDiff's heatmap. It waits for the stream.
Verdict compareResults(const TensorView& first, const TensorView& second,
                       std::optional<double> typed, float* heatmap, Stream stream);

} // namespace warplens::cuda
