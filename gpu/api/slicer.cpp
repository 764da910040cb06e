#include "gpu/api/slicer.h"

#include "gpu/core/memory_budget.h"
#include "gpu/core/validate.h"

#include <algorithm>

namespace warplens::api {

Slicer::Slicer(Slicing slicing, std::optional<BackendKind> backend, Device& gpu)
    : m_slicing(std::move(slicing)), m_gpu(gpu), m_backend(backend          ? *backend
                                                           : gpu.isAbsent() ? fastestOnHost()
                                                                            : BackendKind::Cuda),
      m_device(m_backend == BackendKind::Cuda ? requireCurrentDevice(gpu) : kHost) {
    // Bad parameters are refused now, and not with the first frame.
    static_cast<void>(m_slicing.batchFor({1, 1}));
}

std::byte* Slicer::reserve(Buffer& buffer, Index bytes) {
    if (bytes > buffer.bytes) {
        // At least doubling keeps all the outgrown ones together under the newest one's size.
        bytes = std::max(bytes, 2 * buffer.bytes);
        m_allocations.push_back(
            m_device == kHost
                ? Tensor(PixelType::U8, {1, 1, 1, bytes}, Packing::Planar, "tile").owner()
                : m_gpu.allocate(bytes));
        buffer = {static_cast<std::byte*>(m_allocations.back().get()), bytes};
    }
    return buffer.memory;
}

const Slicer::Origins& Slicer::originsOf(const SlicePlan& plan, Stream stream) {
    Origins& origins = m_originsByFrameSize[{plan.x.imageLength, plan.y.imageLength}];
    if (origins.besideTiles)
        return origins;
    origins.onHost.resize(2 * plan.count());
    for (Index tile = 0; tile < plan.count(); ++tile) {
        origins.onHost[2 * tile] = static_cast<std::int32_t>(plan.box(tile).x0);
        origins.onHost[2 * tile + 1] = static_cast<std::int32_t>(plan.box(tile).y0);
    }
    const void* besideTiles = origins.onHost.data();
    if (m_device != kHost) {
        const Index bytes = std::ssize(origins.onHost) * Index{sizeof(std::int32_t)};
        Buffer own;
        m_gpu.copy(reserve(own, bytes), origins.onHost.data(), bytes, stream);
        m_gpu.wait(stream);
        besideTiles = own.memory;
    }
    origins.besideTiles = static_cast<const std::int32_t*>(besideTiles);
    return origins;
}

Slicer::Tiles Slicer::run(Array frame, Stream stream) {
    validateView(frame.view, "frame");
    const TileBatch batch = m_slicing.batchFor(frame.view.size());
    validate(frame.view, batch);
    std::optional<DeviceScope> scope;
    if (m_device != kHost)
        scope.emplace(m_gpu, m_device);
    const Origins& origins = originsOf(batch.plan, stream);
    if (m_device != kHost && frame.device == kHost) {
        std::byte* uploaded = reserve(m_frame, frame.view.spanBytes());
        m_gpu.copy(uploaded, frame.view.data, frame.view.spanBytes(), stream);
        frame.view.data = uploaded;
        frame.device = m_device;
    }
    const Shape shape = outputShape(frame.view.shape, batch);
    requireAddressable(shape, "tile");
    if (m_device == kHost && bytesOf(frame.view.type, shape) > static_cast<double>(m_tiles.bytes))
        requireMemory(frame.view.type, shape, "tile");
    Array tiles{MutableTensorView::packed(nullptr, frame.view.type, shape, frame.view.packing()),
                m_device};
    tiles.view.data = reserve(m_tiles, tiles.view.spanBytes());
    api::run(frame, batch, kHost, tiles, {m_backend, stream, m_gpu});
    return {tiles, origins.besideTiles, origins.onHost.data(), batch.plan.count()};
}

} // namespace warplens::api
