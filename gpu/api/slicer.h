#pragma once

#include "gpu/api/dispatch.h"

namespace warplens::api {

/// Slices frame after frame into memory that it keeps, and that only ever grows.
class Slicer {
public:
    struct Tiles {
        Array tiles;
        const std::int32_t* origins;
        Index count;
    };

    /// Without a backend it takes the current GPU, or the CPU if there is none.
    Slicer(Slicing slicing, std::optional<BackendKind> backend, Device& gpu);

    Tiles run(Array frame, Stream stream);

private:
    struct Buffer {
        std::shared_ptr<void> memory;
        Index bytes = 0;
    };

    std::byte* reserve(Buffer& buffer, Index bytes);
    void writeOrigins(const SlicePlan& plan, Stream stream);

    Slicing m_slicing;
    Device& m_gpu;
    BackendKind m_backend;
    int m_device;
    std::optional<SlicePlan> m_planOfOrigins;
    Buffer m_frame;
    Buffer m_tiles;
    Buffer m_origins;
};

} // namespace warplens::api
