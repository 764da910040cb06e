#include "gpu/backend/device_sources.h"

#include <algorithm>

namespace warplens {

using cuda::check;

DeviceSources::Placed DeviceSources::place(const Tensor& source, cudaStream_t stream) {
    m_entries.remove_if(
        [](const Entry& entry) { return entry.owner.use_count() == (entry.pin ? 1 : 0); });
    auto entry = std::find_if(m_entries.begin(), m_entries.end(), [&](const Entry& known) {
        return known.owner.lock() == source.owner();
    });
    if (entry == m_entries.end())
        entry = m_entries.insert(entry, admit(source, stream));
    TensorView view = source.view();
    view.data = entry->onDevice + (view.data - source.whole().data);
    return {view, entry->uploadMs};
}

bool DeviceSources::hasRoomFor(Index bytes) const {
    Index held = 0;
    for (const Entry& entry : m_entries)
        held += entry.copiedBytes;
    return bytes <= m_mostBytes - held && bytes <= cuda::freeDeviceBytes() - m_spareBytes;
}

DeviceSources::Entry DeviceSources::admit(const Tensor& source, cudaStream_t stream) {
    const Index bytes = source.whole().spanBytes();
    Entry entry{source.owner()};
    cuda::Event start;
    cuda::Event end;
    if (hasRoomFor(bytes)) {
        entry.onDevice = entry.copy.reserve(bytes);
        entry.copiedBytes = bytes;
        start.record(stream);
        check(cudaMemcpyAsync(entry.copy.data(), source.whole().data, bytes, cudaMemcpyHostToDevice,
                              stream),
              "upload the source");
        end.record(stream);
        end.wait();
        entry.uploadMs = end.millisecondsSince(start);
        return entry;
    }
    // CUDA's signature lacks the const; nothing writes there.
    void* host = const_cast<std::byte*>(source.whole().data);
    check(cudaHostRegister(host, bytes, cudaHostRegisterMapped),
          "hold the source, or reach it in host memory");
    entry.pin = {host, [owner = source.owner()](void* pinned) { cudaHostUnregister(pinned); }};
    void* mapped = nullptr;
    check(cudaHostGetDevicePointer(&mapped, host, 0), "reach the source in host memory");
    entry.onDevice = static_cast<const std::byte*>(mapped);
    return entry;
}

} // namespace warplens
