#pragma once

#include "gpu/cuda/runtime/stream.h"

#include <cstddef>
#include <memory>

namespace warplens::cuda {

/// Memory of the current device for work that is queued on a stream, and which lasts until that
/// work is done. It comes from a pool that keeps what it has held, so steady work takes none from
/// the system and never waits. Calls on different streams do not share it, and a graph can capture
/// it.
class StreamMemory {
public:
    StreamMemory() = default;
    StreamMemory(std::size_t bytes, Stream stream);

    /// A copy of a few host bytes, which may change as soon as this returns.
    static StreamMemory holding(const void* data, std::size_t bytes, Stream stream);

    /// From now on it lasts for the work that is queued on this stream instead.
    void passTo(Stream stream) { m_bytes.get_deleter().stream = stream; }

    [[nodiscard]] std::byte* data() const { return m_bytes.get(); }

private:
    struct Release {
        Stream stream;
        void operator()(std::byte* bytes) const;
    };
    std::unique_ptr<std::byte, Release> m_bytes{nullptr, {nullptr}};
};

/// Whether a graph is capturing the stream.
bool isCapturing(Stream stream);

} // namespace warplens::cuda
