#pragma once

#include "gpu/core/tensor_view.h"
#include "gpu/cuda/runtime/resources.h"

namespace warplens::test {

/// A device copy with the same strides and alignment. Its buffer ends at the last value, so that
/// compute-sanitizer sees any access past it.
class DeviceMirror {
public:
    explicit DeviceMirror(const TensorView& host) {
        const auto lead = reinterpret_cast<std::uintptr_t>(host.data) % 16;
        m_view = {m_buffer.reserve(lead + host.spanBytes()) + lead, host.type, host.shape,
                  host.strides};
        cuda::check(cudaMemcpy(m_view.data, host.data, host.spanBytes(), cudaMemcpyHostToDevice),
                    "upload");
    }

    [[nodiscard]] const MutableTensorView& view() const { return m_view; }

    void download(const MutableTensorView& host) const {
        cuda::check(cudaMemcpy(host.data, m_view.data, host.spanBytes(), cudaMemcpyDeviceToHost),
                    "download");
    }

private:
    cuda::DeviceBuffer m_buffer;
    MutableTensorView m_view;
};

} // namespace warplens::test
