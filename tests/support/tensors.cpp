#include "tests/support/tensors.h"

namespace warplens::test {
namespace {

template <class Visit>
void forEachValue(const Shape& shape, const Visit& visit) {
    for (Index item = 0; item < shape.batch; ++item) {
        for (Index channel = 0; channel < shape.channels; ++channel) {
            for (Index y = 0; y < shape.height; ++y) {
                for (Index x = 0; x < shape.width; ++x)
                    visit(item, channel, y, x);
            }
        }
    }
}

} // namespace

void setValue(const MutableTensorView& view, Index item, Index channel, Index y, Index x,
              double value) {
    withPixelType(view.type, [&]<class T>(T) {
        view.values<T>()[view.offset(item, channel, y, x)] =
            static_cast<T>(static_cast<float>(value));
    });
}

Tensor tensorOf(PixelType type, const Shape& shape, const Values& values, Packing packing) {
    Tensor tensor(type, shape, packing);
    std::size_t next = 0;
    forEachValue(shape, [&](Index item, Index channel, Index y, Index x) {
        setValue(tensor.mutableView(), item, channel, y, x, values.at(next++));
    });
    return tensor;
}

Values valuesOf(const TensorView& view) {
    Values values;
    forEachValue(view.shape, [&](Index item, Index channel, Index y, Index x) {
        values.push_back(valueAt(view, item, channel, y, x));
    });
    return values;
}

Tensor gridOf(Size size, const Values& points, Index batch) {
    Tensor grid(PixelType::F32, {batch, 2, size.height, size.width}, Packing::Interleaved);
    for (Index i = 0; i < grid.shape().values(); ++i)
        grid.mutableView().values<float>()[i] = static_cast<float>(points.at(i));
    return grid;
}

Tensor Dice::noise(PixelType type, const Shape& shape, Packing packing) {
    Tensor tensor(type, shape, packing);
    withSampledType(type, [&]<class T>(T) {
        T* values = tensor.mutableView().values<T>();
        for (Index i = 0; i < shape.values(); ++i)
            values[i] =
                std::is_integral_v<T> ? static_cast<T>(m_engine()) : static_cast<T>(real(-1, 1));
    });
    return tensor;
}

Tensor Dice::strided(PixelType type, const Shape& shape, Packing packing) {
    Strides strides;
    if (packing == Packing::Planar) {
        strides.column = 1;
        strides.row = shape.width + between(0, 9);
        strides.channel = strides.row * shape.height + between(0, 5);
        strides.batch = strides.channel * shape.channels + between(0, 5);
    } else {
        strides.channel = 1;
        strides.column = shape.channels + (between(0, 5) == 0 ? 1 : 0);
        strides.row = strides.column * shape.width + between(0, 9);
        strides.batch = strides.row * shape.height + between(0, 5);
    }
    MutableTensorView view{nullptr, type, shape, strides};
    const Index lead = between(0, 7) * bytesPerValue(type);
    // Ends exactly at the last value, so that the sanitizers see any read past it.
    auto bytes = std::make_shared<std::vector<std::byte>>(lead + view.spanBytes(), std::byte{0xAB});
    view.data = bytes->data() + lead;
    return {bytes, view};
}

} // namespace warplens::test
