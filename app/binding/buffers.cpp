#include "app/binding/buffers.h"

#include "app/binding/name.h"

#include <algorithm>
#include <cmath>

namespace warplens::binding {
namespace {

const Slot* slotBoundTo(std::string_view value, const Slots& slots, const Binding& binding) {
    const auto found = std::find_if(slots.all.begin(), slots.all.end(), [&](const Slot& slot) {
        return slot.isBuffer() && valueIn(binding, slot.path) == value;
    });
    return found == slots.all.end() ? nullptr : &*found;
}

/// As cudaMallocPitch does, it keeps rows aligned for vector loads.
Index paddedWidth(Index width) {
    constexpr Index kAlignment = 16;
    return ceilDiv(width + 3, kAlignment) * kAlignment;
}

BufferShape shapeFor(const Slot* slot, PixelType usualType, Shape shape, Packing usualPacking,
                     const std::string& layout, bool padsRows) {
    BufferShape buffer{slot ? slot->pixelType().value_or(usualType) : usualType, shape,
                       layout.empty() ? usualPacking
                                      : packingOf(parseName<Layout>(layout, "layout")),
                       padsRows ? paddedWidth(shape.width) : shape.width};
    const bool hasFour = slot && (slot->count == 4 || Name(slot->path).has("rgba bgra rgbx bgrx"));
    if (hasFour && shape.channels == 3 && buffer.packing == Packing::Interleaved)
        buffer.shape.channels = 4;
    return buffer;
}

void convertValues(const TensorView& from, const MutableTensorView& to) {
    if (from.type == to.type)
        return copyValues(from, to);
    withPixelType(from.type, [&](auto fromZero) {
        withPixelType(to.type, [&](auto toZero) {
            using To = decltype(toZero);
            const Shape& shape = from.shape;
            for (Index row = 0; row < shape.batch * shape.channels * shape.height; ++row) {
                const Index item = row / shape.height / shape.channels;
                const Index channel = row / shape.height % shape.channels;
                const auto* in = from.values<decltype(fromZero)>() +
                                 from.offset(item, channel, row % shape.height, 0);
                To* out = to.values<To>() + to.offset(item, channel, row % shape.height, 0);
                for (Index x = 0; x < shape.width; ++x)
                    out[x * to.strides.column] =
                        static_cast<To>(static_cast<float>(in[x * from.strides.column]));
            }
        });
    });
}

} // namespace

Index chromaPitchOf(const BufferShape& frame) {
    constexpr Index kFurtherGap = 32;
    return frame.pitch() + (frame.rowPixels > frame.shape.width ? kFurtherGap : 0);
}

Strides BufferShape::strides() const {
    return Strides::packed(shape.withSize({rowPixels, shape.height}), packing);
}

ValuePosition BufferShape::positionAt(Index byte) const {
    const auto floorDiv = [](Index value, Index divisor) {
        return value / divisor - (value % divisor < 0);
    };
    const Strides steps = strides();
    Index value = floorDiv(byte, bytesPerValue(type));
    ValuePosition at;
    at.item = std::clamp<Index>(floorDiv(value, steps.batch), 0, shape.batch - 1);
    value -= at.item * steps.batch;
    if (packing == Packing::Planar) {
        at.channel = std::clamp<Index>(floorDiv(value, steps.channel), 0, shape.channels - 1);
        value -= at.channel * steps.channel;
    }
    at.pixel.y = floorDiv(value, steps.row);
    value -= at.pixel.y * steps.row;
    at.pixel.x = value / steps.column;
    at.channel += value % steps.column;
    return at;
}

bool mentions(const Binding& binding, std::initializer_list<std::string_view> words) {
    return std::any_of(binding.begin(), binding.end(), [&](const auto& bound) {
        return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
            return bound.second.find(word) != std::string::npos;
        });
    });
}

bool takesSourcePitch(const Binding& binding) {
    return mentions(binding, {"source_pitch", "source_stride", "source_row_pixels"});
}

bool takesOutputPitch(const Binding& binding) {
    return mentions(binding, {"output_pitch", "output_stride", "output_row_pixels"});
}

Buffers buffersFor(const Task& task, const Slots& slots, const Binding& binding) {
    const Image& source = *task.source();
    const Slot* from = slotBoundTo("source", slots, binding);
    const Slot* to = slotBoundTo("output", slots, binding);
    const auto isMat = [](const Slot* slot) { return slot && slot->form == Slot::Form::OpenCvMat; };
    const std::string chosenType = valueIn(binding, setting::kOutputType);
    Buffers buffers{shapeFor(from, source.pixels.type(), source.pixels.shape(),
                             packingOf(source.layout), valueIn(binding, setting::kSourceLayout),
                             task.padsRows() && (takesSourcePitch(binding) || isMat(from))),
                    shapeFor(to,
                             chosenType.empty()
                                 ? pixelTypeOf(task.job().program().output().type)
                                 : parseName<PixelType>(chosenType, setting::kOutputType),
                             task.outputShape(), packingOf(task.job().outputLayout()),
                             valueIn(binding, setting::kOutputLayout),
                             task.padsRows() && takesOutputPitch(binding))};
    if (isInteger(buffers.source.type) && buffers.source.type != source.pixels.type() &&
        !(source.pixels.type() == PixelType::U8 && buffers.source.type == PixelType::U16))
        refuse("source", "the code takes ", nameOf(buffers.source.type),
               ", which cannot hold the source's ", source.storedType.name());
    return buffers;
}

std::vector<std::byte> packSource(const Image& source, const BufferShape& shape,
                                  bool reversesColours) {
    std::vector<std::byte> bytes(shape.bytes());
    const TensorView from = source.pixels.view();
    const MutableTensorView to = shape.viewOf(bytes.data());
    const Index channels = from.shape.channels;
    if (!reversesColours || channels < 3) {
        convertValues(from, to.channels(0, channels));
        return bytes;
    }
    for (Index channel = 0; channel < channels; ++channel)
        convertValues(from.channels(channel < 3 ? 2 - channel : channel, 1),
                      to.channels(channel, 1));
    return bytes;
}

Image unpackOutput(const std::shared_ptr<std::vector<std::byte>>& bytes, const BufferShape& shape,
                   Index channels) {
    Tensor pixels(bytes, shape.viewOf(bytes->data()).channels(0, channels));
    if (!traitsOf(shape.type).isSampled) {
        Tensor wide(PixelType::F32, pixels.shape(), shape.packing);
        convertValues(pixels.view(), wide.mutableView());
        pixels = wide;
    }
    Image image = Image::of(pixels);
    image.storedType = StoredType::of(shape.type);
    if (shape.packing == Packing::Planar && channels > 1)
        image.layout = withChannelsSwapped(image.layout);
    return image;
}

} // namespace warplens::binding
