#pragma once

#include "gpu/core/narrow_types.h"

#include <functional>
#include <memory>
#include <string>

namespace warplens {

/// Host pixels with shared ownership. Copies are cheap and see the same values, so fill a tensor
/// before sharing it and never change it afterwards: devices keep copies by its identity.
class Tensor {
public:
    Tensor() = default;

    /// Uninitialised. `subject` names the field or file in the refusal if it cannot fit in memory.
    Tensor(PixelType type, const Shape& shape, Packing packing,
           const std::string& subject = "size");

    /// Takes over pixels that `owner` keeps alive.
    Tensor(std::shared_ptr<void> owner, const MutableTensorView& view);

    static Tensor copyOf(const TensorView& view, Packing packing);

    [[nodiscard]] bool empty() const { return !m_owner; }
    [[nodiscard]] TensorView view() const { return m_view; }
    [[nodiscard]] const MutableTensorView& mutableView() { return m_view; }
    [[nodiscard]] PixelType type() const { return m_view.type; }
    [[nodiscard]] const Shape& shape() const { return m_view.shape; }
    [[nodiscard]] Size size() const { return m_view.size(); }

    /// These share the pixels.
    [[nodiscard]] Tensor item(Index index) const { return items(index, 1); }
    [[nodiscard]] Tensor items(Index first, Index count) const;
    /// A single item, seen as each item of a batch.
    [[nodiscard]] Tensor repeated(Index batch) const;
    [[nodiscard]] Tensor channels(Index first, Index count) const;
    [[nodiscard]] Tensor crop(const Region& region) const;

    [[nodiscard]] const std::shared_ptr<void>& owner() const { return m_owner; }
    /// Everything that the owner holds, of which this tensor may be a part.
    [[nodiscard]] const TensorView& whole() const { return m_whole; }

private:
    std::shared_ptr<void> m_owner;
    MutableTensorView m_view;
    TensorView m_whole;
};

/// One value of a host tensor.
inline double valueAt(const TensorView& view, Index item, Index channel, Index y, Index x) {
    return withPixelType(view.type, [&](auto zero) -> double {
        return view.values<decltype(zero)>()[view.offset(item, channel, y, x)];
    });
}

/// Copies between host tensors of one type and shape, whatever their strides.
void copyValues(const TensorView& from, const MutableTensorView& to);

/// Calls `work(input, output)`, on float32 copies if these host tensors hold 16-bit floats.
void throughSampledType(
    const TensorView& input, const MutableTensorView& output,
    const std::function<void(const TensorView&, const MutableTensorView&)>& work);

/// The least and greatest finite values; both 0 if there is none.
struct ValueRange {
    double lowest = 0;
    double highest = 0;

    [[nodiscard]] double largestMagnitude() const { return -lowest > highest ? -lowest : highest; }
    bool operator==(const ValueRange&) const = default;
};
/// Of one of kSampledTypes.
ValueRange finiteRange(const TensorView& view);

} // namespace warplens
