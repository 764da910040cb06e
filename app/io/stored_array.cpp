#include "app/io/stored_array.h"

#include "app/io/stored_values.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"
#include "gpu/core/validate.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace warplens {
namespace {

constexpr Index kValuesAtATime = 1 << 18;

} // namespace

StoredArray::StoredArray(StoredType type, Layout layout, const Shape& shape,
                         const std::string& file)
    : m_type(type), m_layout(layout), m_shape(shape) {
    validateShape(shape, file);
    // The pixels that are computed in come on top, unless they are these very bytes.
    const Index converted = type.isComputedAsStored() ? 0 : bytesPerValue(type.pixelType());
    Shape inBytes = shape;
    inBytes.channels = shape.channels * (type.bytes + converted);
    requireMemory(PixelType::U8, inBytes, file);
    inBytes.channels = shape.channels * type.bytes;
    m_owner = Tensor(PixelType::U8, inBytes, Packing::Interleaved, file).owner();
}

StoredArray::StoredArray(StoredType type, const Shape& shape, const std::string& file)
    : StoredArray(type, imageFileLayout(shape), shape, file) {}

std::span<std::byte> StoredArray::bytes() const {
    return {static_cast<std::byte*>(m_owner.get()),
            static_cast<std::size_t>(m_shape.values() * m_type.bytes)};
}

std::byte* StoredArray::address(Index item, Index channel, Index y, Index x) const {
    const auto layout = TensorView::packed(nullptr, PixelType::U8, m_shape, packingOf(m_layout));
    return bytes().data() + layout.offset(item, channel, y, x) * m_type.bytes;
}

long double StoredArray::at(Index item, Index channel, Index y, Index x) const {
    return decodeExactly(m_type, address(item, channel, y, x));
}

void StoredArray::swapByteOrder() const {
    const Index size = m_type.bytes;
    std::byte* values = bytes().data();
    parallelFor(size == 1 ? 0 : m_shape.values(), kValuesAtATime, [=](Index begin, Index end) {
        for (Index i = begin; i < end; ++i)
            std::reverse(values + i * size, values + (i + 1) * size);
    });
}

StoredArray StoredArray::rearranged(const Shape& shape, Index first, const Strides& strides,
                                    const std::string& file) const {
    StoredArray copy(m_type, m_layout, shape, file);
    const Strides packed = Strides::packed(shape, packingOf(m_layout));
    const Index size = m_type.bytes;
    // Whole pixels move at once where their channels stay together.
    const Index together = packed.channel == 1 && strides.channel == 1 ? shape.channels : 1;
    parallelRows(shape, [&](Index item, Index y) {
        for (Index channel = 0; channel < shape.channels; channel += together) {
            const std::byte* from =
                bytes().data() +
                size * (first + item * strides.batch + channel * strides.channel + y * strides.row);
            std::byte* to = copy.address(item, channel, y, 0);
            for (Index x = 0; x < shape.width; ++x)
                std::memcpy(to + x * packed.column * size, from + x * strides.column * size,
                            together * size);
        }
    });
    return copy;
}

StoredArray StoredArray::cropped(const Box& box) const {
    const Strides strides = Strides::packed(m_shape, packingOf(m_layout));
    return rearranged(m_shape.withSize(box.size()), box.y0 * strides.row + box.x0 * strides.column,
                      strides, "tile");
}

Tensor StoredArray::words() const {
    const PixelType word = m_type.bytes == 1 ? PixelType::U8 : PixelType::U16;
    const Index perValue = m_type.bytes / bytesPerValue(word);
    const Shape shape = packingOf(m_layout) == Packing::Planar
                            ? Shape{m_shape.batch * m_shape.channels, perValue}
                            : Shape{m_shape.batch, m_shape.channels * perValue};
    return {m_owner, MutableTensorView::packed(bytes().data(), word, shape.withSize(m_shape.size()),
                                               Packing::Interleaved)};
}

Image StoredArray::toImage(const std::string& file) const {
    const PixelType type = m_type.pixelType();
    Image image{
        {m_owner, MutableTensorView::packed(bytes().data(), type, m_shape, packingOf(m_layout))},
        m_layout,
        m_type};
    if (!m_type.isComputedAsStored()) {
        image.pixels = Tensor(type, m_shape, packingOf(m_layout), file);
        std::atomic<bool> exact{true};
        std::byte* pixels = image.pixels.mutableView().data;
        parallelFor(m_shape.values(), kValuesAtATime, [&](Index begin, Index end) {
            if (!decodeValues(m_type, &bytes()[begin * m_type.bytes], end - begin,
                              pixels + begin * bytesPerValue(type)))
                exact = false;
        });
        const float* floats = image.pixels.view().values<float>();
        image.isKnownFinite =
            m_type.isFloat() && std::all_of(floats, floats + m_shape.values(),
                                            [](float value) { return std::isfinite(value); });
        if (!exact)
            image.original = std::make_shared<const StoredArray>(*this);
    }
    image.range = finiteRange(image.pixels.view());
    return image;
}

StoredArray storedValuesOf(const Image& image) {
    if (image.original)
        return *image.original;
    const Shape& shape = image.pixels.shape();
    StoredArray values(image.storedType, image.layout, shape, "source");
    const TensorView pixels = image.pixels.view();
    const Packing packing = packingOf(image.layout);
    const Tensor packed = pixels.strides == Strides::packed(shape, packing)
                              ? image.pixels
                              : Tensor::copyOf(pixels, packing);
    encodeValues(image.storedType, packed.view().data, shape.values(), values.bytes().data());
    return values;
}

StoredRange storedRange(const Image& image, std::optional<double> leftOut) {
    const TensorView pixels = image.pixels.view();
    if (isInteger(pixels.type) && !leftOut) {
        const ValueRange whole = finiteRange(pixels);
        return {whole.lowest, whole.highest};
    }
    StoredRange range;
    const Shape& shape = pixels.shape;
    for (Index row = 0; row < shape.batch * shape.height; ++row) {
        const auto [item, y] = std::div(row, shape.height);
        for (Index channel = 0; channel < shape.channels; ++channel) {
            for (Index x = 0; x < shape.width; ++x) {
                const long double value = storedValueAt(image, item, channel, y, x);
                if (!std::isfinite(value)) {
                    ++range.notFinite;
                    continue;
                }
                if (static_cast<double>(value) == leftOut)
                    continue;
                range.lowest = std::min(range.lowest, value);
                range.highest = std::max(range.highest, value);
            }
        }
    }
    return range;
}

} // namespace warplens
