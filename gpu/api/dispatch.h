// Runs an operation on tensors that may each be on the host or on a device. The C and the Python
// functions are thin adapters over this.
#pragma once

#include "gpu/api/device.h"
#include "gpu/backend/backend.h"
#include "gpu/compare/two_results.h"

#include <optional>

namespace warplens::api {

/// A caller's tensor, and where it is.
struct Array {
    MutableTensorView view;
    int device = kHost;
};

struct Target {
    /// Nothing means where the data is.
    std::optional<BackendKind> backend{};
    Stream stream = nullptr;
    Device& device = gpu();
};

/// If all arrays are on one device and the backend is CUDA, it only queues the work. Otherwise it
/// copies what it must, and the result is there on return. `gridDevice` is for a grid sample.
void run(const Array& source, Operation operation, int gridDevice, const Array& output,
         const Target& target);

/// `heatmap`, if given, is packed float32 of the tensors' size, where the comparison runs.
Verdict compare(const Array& first, const Array& second, std::optional<double> tolerance,
                const std::optional<Array>& heatmap, const Target& target);

/// The same for values of any type on the host, where the heatmap must be too.
Verdict compareOnHost(const NumberView& first, const NumberView& second,
                      std::optional<double> tolerance, const std::optional<Array>& heatmap);

/// SIMD, or the reference in a build without it.
BackendKind fastestOnHost();
/// Refuses a machine with no GPU to use.
int requireCurrentDevice(Device& device);
/// Refuses a shape whose bytes could not even be counted.
void requireAddressable(const Shape& shape, const std::string& field);

/// A batch's tiles keep their size, and are padded where the image is smaller.
struct Slicing {
    std::optional<TileParameters> manual{}; ///< nothing for SAHI's choice
    TileOrder order = TileOrder::Rows;
    Fill fill{kDefaultSliceFill};

    [[nodiscard]] TileBatch batchFor(Size image) const;
};

} // namespace warplens::api
