#include "gpu/api/slicer.h"

#include "gpu/core/validate.h"

#include <cstring>

namespace warplens::api {

Slicer::Slicer(Slicing slicing, std::optional<BackendKind> backend, Device& gpu)
    : m_slicing(std::move(slicing)), m_gpu(gpu),
      m_backend(backend                 ? *backend
                : gpu.problem().empty() ? BackendKind::Cuda
                                        : fastestOnHost()),
      m_device(m_backend == BackendKind::Cuda ? requireCurrentDevice(gpu) : kHost) {
    // Bad parameters are refused now, and not with the first frame.
    static_cast<void>(m_slicing.batchFor({1, 1}));
}

std::byte* Slicer::reserve(Buffer& buffer, Index bytes) {
    if (bytes > buffer.bytes) {
        buffer = {};
        buffer.memory =
            m_device == kHost
                ? Tensor(PixelType::U8, {1, 1, 1, bytes}, Packing::Planar, "tile").owner()
                : m_gpu.allocate(bytes);
        buffer.bytes = bytes;
    }
    return static_cast<std::byte*>(buffer.memory.get());
}

void Slicer::writeOrigins(const SlicePlan& plan, Stream stream) {
    m_planOfOrigins.reset();
    std::vector<std::int32_t> origins;
    for (Index tile = 0; tile < plan.count(); ++tile) {
        origins.push_back(static_cast<std::int32_t>(plan.box(tile).x0));
        origins.push_back(static_cast<std::int32_t>(plan.box(tile).y0));
    }
    const Index bytes = std::ssize(origins) * Index{sizeof origins[0]};
    if (m_device == kHost) {
        std::memcpy(reserve(m_origins, bytes), origins.data(), bytes);
    } else {
        m_gpu.copy(reserve(m_origins, bytes), origins.data(), bytes, stream);
        // Later frames may come on other streams.
        m_gpu.wait(stream);
    }
    m_planOfOrigins = plan;
}

Slicer::Tiles Slicer::run(Array frame, Stream stream) {
    validateView(frame.view, "frame");
    const TileBatch batch = m_slicing.batchFor(frame.view.size());
    validate(frame.view, batch);
    std::optional<DeviceScope> scope;
    if (m_device != kHost)
        scope.emplace(m_gpu, m_device);
    if (m_planOfOrigins != batch.plan)
        writeOrigins(batch.plan, stream);
    if (m_device != kHost && frame.device == kHost) {
        std::byte* uploaded = reserve(m_frame, frame.view.spanBytes());
        m_gpu.copy(uploaded, frame.view.data, frame.view.spanBytes(), stream);
        frame.view.data = uploaded;
        frame.device = m_device;
    }
    const Shape shape = outputShape(frame.view.shape, batch);
    requireAddressable(shape, "tile");
    Array tiles{MutableTensorView::packed(nullptr, frame.view.type, shape, frame.view.packing()),
                m_device};
    tiles.view.data = reserve(m_tiles, tiles.view.spanBytes());
    api::run(frame, batch, kHost, tiles, {m_backend, stream, m_gpu});
    return {tiles, static_cast<const std::int32_t*>(m_origins.memory.get()), batch.plan.count()};
}

} // namespace warplens::api
