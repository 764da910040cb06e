#pragma once

#include "gpu/api/dispatch.h"

namespace warplens::api {

inline bool hasGaps(const TensorView& view) {
    return view.spanBytes() != view.shape.values() * bytesPerValue(view.type);
}

/// Refuses an output whose values overlap each other or an input.
void requireOwnMemory(const TensorView& output, std::initializer_list<TensorView> inputs);

/// The one device that the arrays are on, or kHost.
int deviceAmong(std::initializer_list<int> devices);

/// Brings arrays to where the work runs, and keeps the copies until it is done.
class Staging {
public:
    Staging(const Target& target, int dataDevice)
        : m_target(target), m_kind(target.backend.value_or(
                                dataDevice == kHost ? fastestOnHost() : BackendKind::Cuda)) {
        if (dataDevice != kHost || onDevice())
            m_scope.emplace(target.device,
                            dataDevice == kHost ? requireCurrentDevice(target.device) : dataDevice);
    }

    [[nodiscard]] BackendKind kind() const { return m_kind; }
    [[nodiscard]] bool onDevice() const { return m_kind == BackendKind::Cuda; }
    [[nodiscard]] bool isInPlace(int device) const { return onDevice() == (device != kHost); }

    TensorView input(const TensorView& view, int device) {
        if (isInPlace(device))
            return view;
        TensorView copy = view;
        // A small crop of a large image would otherwise bring all that lies between its rows.
        if (device == kHost &&
            view.spanBytes() > 2 * view.shape.values() * bytesPerValue(view.type)) {
            m_target.device.wait(m_target.stream);
            const Tensor packed = Tensor::copyOf(view, view.packing());
            m_copies.emplace_back(packed.owner());
            copy = packed.view();
        }
        std::byte* memory = allocate(copy.spanBytes());
        m_target.device.copy(memory, copy.data, copy.spanBytes(), m_target.stream);
        copy.data = memory;
        return copy;
    }

    MutableTensorView output(const Array& array) {
        MutableTensorView view = array.view;
        if (isInPlace(array.device))
            return view;
        if (hasGaps(view) && array.device != kHost)
            refuse("output", "a CPU backend cannot fill a device tensor with gaps in it");
        if (hasGaps(view))
            view.strides = Strides::packed(view.shape, view.packing());
        view.data = allocate(view.spanBytes());
        return view;
    }

    /// Before the host reads anything: the stream may still be writing it.
    void waitForInputs() {
        if (!onDevice() && m_scope)
            m_target.device.wait(m_target.stream);
    }

    void deliver(const TensorView& result, const Array& array) {
        // The gaps are the caller's, and stay untouched.
        Tensor packed = !isInPlace(array.device) && hasGaps(array.view)
                            ? Tensor(result.type, result.shape, result.packing(), "output")
                            : Tensor();
        if (!isInPlace(array.device))
            m_target.device.copy(packed.empty() ? array.view.data : packed.mutableView().data,
                                 result.data, result.spanBytes(), m_target.stream);
        if (!m_copies.empty())
            m_target.device.wait(m_target.stream);
        if (!packed.empty())
            copyValues(packed.view(), array.view);
    }

private:
    std::byte* allocate(Index bytes) {
        if (onDevice())
            return static_cast<std::byte*>(
                m_copies.emplace_back(m_target.device.allocate(bytes)).get());
        const Tensor memory(PixelType::U8, {1, 1, 1, bytes}, Packing::Planar);
        return static_cast<std::byte*>(m_copies.emplace_back(memory.owner()).get());
    }

    const Target& m_target;
    BackendKind m_kind;
    std::optional<DeviceScope> m_scope;
    std::vector<std::shared_ptr<void>> m_copies;
};

} // namespace warplens::api
