#pragma once

#include "gpu/core/tensor.h"
#include "gpu/cuda/runtime/resources.h"

#include <list>

namespace warplens {

/// Makes host tensors readable by the device, once each, for as long as they live.
///
/// One that fits is copied there. One that does not is pinned where it lies and read across the
/// bus. That is slower, but any output pixel can read any source pixel, which no scheme of source
/// bands allows: a grid may point anywhere, and wrapping joins opposite edges.
class DeviceSources {
public:
    struct Placed {
        TensorView view;
        double uploadMs = 0;
    };

    /// It keeps its copies within `mostBytes` together, and leaves `spareBytes` of the device free.
    DeviceSources(Index mostBytes, Index spareBytes)
        : m_mostBytes(mostBytes), m_spareBytes(spareBytes) {}

    Placed place(const Tensor& source, cudaStream_t stream);

private:
    struct Entry {
        std::weak_ptr<void> owner;
        /// Pinned memory must be released before it is freed, so this shares its ownership.
        std::shared_ptr<const void> pin{};
        cuda::DeviceBuffer copy{};
        Index copiedBytes = 0;
        const std::byte* onDevice = nullptr;
        double uploadMs = 0;
    };

    [[nodiscard]] bool hasRoomFor(Index bytes) const;
    Entry admit(const Tensor& source, cudaStream_t stream);

    Index m_mostBytes;
    Index m_spareBytes;
    /// More than one: an export may still be working on the previous file.
    std::list<Entry> m_entries;
};

} // namespace warplens
