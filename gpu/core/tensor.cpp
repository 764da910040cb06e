#include "gpu/core/tensor.h"

#include "gpu/core/error.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <mutex>
#include <tuple>

namespace warplens {

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
    return stream << shape.batch << 'x' << shape.channels << 'x' << shape.height << 'x'
                  << shape.width;
}

Tensor::Tensor(PixelType type, const Shape& shape, Packing packing, const std::string& subject) {
    if (std::min({shape.batch, shape.channels, shape.height, shape.width}) < 1)
        refuse(subject, "a tensor of shape ", shape, " holds no pixels");
    requireMemory(type, shape, subject);
    m_owner = {::operator new(shape.values() * bytesPerValue(type)),
               [](void* bytes) { ::operator delete(bytes); }};
    preferHugePages(m_owner.get(), shape.values() * bytesPerValue(type));
    m_view = {static_cast<std::byte*>(m_owner.get()), type, shape, Strides::packed(shape, packing)};
    m_whole = m_view;
}

Tensor::Tensor(std::shared_ptr<void> owner, const MutableTensorView& view)
    : m_owner(std::move(owner)), m_view(view), m_whole(view) {}

Tensor Tensor::copyOf(const TensorView& view, Packing packing) {
    Tensor copy(view.type, view.shape, packing);
    copyValues(view, copy.mutableView());
    return copy;
}

Tensor Tensor::items(Index first, Index count) const {
    Tensor part = *this;
    part.m_view = m_view.items(first, count);
    return part;
}

Tensor Tensor::repeated(Index batch) const {
    Tensor all = *this;
    all.m_view.shape.batch = batch;
    all.m_view.strides.batch = batch > 1 ? 0 : m_view.strides.batch;
    return all;
}

Tensor Tensor::channels(Index first, Index count) const {
    Tensor part = *this;
    part.m_view = m_view.channels(first, count);
    return part;
}

Tensor Tensor::crop(const Region& region) const {
    Tensor part = *this;
    part.m_view = m_view.crop(region);
    return part;
}

void copyValues(const TensorView& from, const MutableTensorView& to) {
    const Shape& shape = from.shape;
    if (from.type != to.type || shape != to.shape)
        refuse("output", "cannot copy ", shape, " into ", to.shape, " or into another type");
    const bool wholeRows = from.hasInterleavedRows() && to.hasInterleavedRows();
    withPixelType(from.type, [&]<class T>(T) {
        parallelRows(shape, [&](Index item, Index y) {
            for (Index channel = 0; channel < (wholeRows ? 1 : shape.channels); ++channel) {
                const T* in = from.values<T>() + from.offset(item, channel, y, 0);
                T* out = to.values<T>() + to.offset(item, channel, y, 0);
                if (wholeRows || (from.strides.column == 1 && to.strides.column == 1)) {
                    std::memcpy(static_cast<void*>(out), in,
                                shape.width * from.strides.column * sizeof(T));
                    continue;
                }
                for (Index x = 0; x < shape.width; ++x)
                    out[x * to.strides.column] = in[x * from.strides.column];
            }
        });
    });
}

void throughSampledType(
    const TensorView& input, const MutableTensorView& output,
    const std::function<void(const TensorView&, const MutableTensorView&)>& work) {
    if (traitsOf(input.type).isSampled)
        return work(input, output);
    const auto convert = []<class From, class To>(const TensorView& from, From,
                                                  const MutableTensorView& to, To) {
        parallelRows(to.shape, [&](Index item, Index y) {
            for (Index channel = 0; channel < to.shape.channels; ++channel) {
                for (Index x = 0; x < to.shape.width; ++x)
                    to.values<To>()[to.offset(item, channel, y, x)] = static_cast<To>(
                        static_cast<float>(from.values<From>()[from.offset(item, channel, y, x)]));
            }
        });
    };
    Tensor in(PixelType::F32, input.shape, input.packing(), "source");
    Tensor out(PixelType::F32, output.shape, output.packing(), "output");
    const auto run = [&](auto narrow) {
        convert(input, narrow, in.mutableView(), 0.0F);
        work(in.view(), out.mutableView());
        convert(out.view(), 0.0F, output, narrow);
    };
    if (input.type == PixelType::F16)
        run(Float16{});
    else
        run(Bfloat16{});
}

ValueRange finiteRange(const TensorView& view) {
    const bool wholeRows = view.hasInterleavedRows();
    const Index planes = wholeRows ? 1 : view.shape.channels;
    const Index length = view.shape.width * (wholeRows ? view.shape.channels : 1);
    const Index stride = wholeRows ? 1 : view.strides.column;

    std::mutex mutex;
    ValueRange range{HUGE_VAL, -HUGE_VAL};
    withSampledType(view.type, [&]<class T>(T) {
        parallelRows(view.shape, [&](Index item, Index y) {
            T lowest = std::numeric_limits<T>::max();
            T highest = std::numeric_limits<T>::lowest();
            for (Index plane = 0; plane < planes; ++plane) {
                const T* row = view.values<T>() + view.offset(item, plane, y, 0);
                const auto scan = [=](auto step, T low, T high) {
                    for (Index i = 0; i < length; ++i) {
                        const T value = row[i * step];
                        if (std::is_integral_v<T> || std::isfinite(value)) {
                            low = std::min(low, value);
                            high = std::max(high, value);
                        }
                    }
                    return std::pair(low, high);
                };
                // A step that the compiler knows lets it use SIMD.
                std::tie(lowest, highest) =
                    stride == 1 ? scan(std::integral_constant<Index, 1>{}, lowest, highest)
                                : scan(stride, lowest, highest);
            }
            const std::scoped_lock lock(mutex);
            range = {std::min<double>(range.lowest, lowest),
                     std::max<double>(range.highest, highest)};
        });
    });
    return range.lowest <= range.highest ? range : ValueRange{};
}

} // namespace warplens
