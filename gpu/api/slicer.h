#pragma once

#include "gpu/api/dispatch.h"

#include <map>

namespace warplens::api {

/// Slices frame after frame into memory of its own. It frees none of that while it lives, as queued
/// work or a captured graph may still use it.
class Slicer {
public:
    struct Tiles {
        Array tiles;
        const std::int32_t* origins;
        const std::int32_t* hostOrigins;
        Index count;
    };

    /// Without a backend it takes the current GPU, or the CPU if there is none.
    Slicer(Slicing slicing, std::optional<BackendKind> backend, Device& gpu);

    Tiles run(Array frame, Stream stream);

private:
    struct Buffer {
        std::byte* memory = nullptr;
        Index bytes = 0;
    };

    struct Origins {
        std::vector<std::int32_t> onHost;
        const std::int32_t* besideTiles = nullptr;
    };

    std::byte* reserve(Buffer& buffer, Index bytes);
    const Origins& originsOf(const SlicePlan& plan, Stream stream);

    Slicing m_slicing;
    Device& m_gpu;
    BackendKind m_backend;
    int m_device;
    std::vector<std::shared_ptr<void>> m_allocations;
    Buffer m_frame;
    Buffer m_tiles;
    std::map<std::pair<Index, Index>, Origins> m_originsByFrameSize;
};

} // namespace warplens::api
