// How the source and the output lie in the memory that the user's code is given.
#pragma once

#include "app/binding/binding.h"
#include "app/binding/slots.h"
#include "app/binding/task.h"
#include "gpu/compare/tolerance.h"

namespace warplens::binding {

/// Items of planes of rows. A row may have a gap after it.
struct BufferShape {
    PixelType type = PixelType::U8;
    /// It has a fourth channel if the code takes four and the pipeline has three.
    Shape shape;
    Packing packing = Packing::Interleaved;
    /// From one row to the next.
    Index rowPixels = 0;

    [[nodiscard]] Strides strides() const;
    [[nodiscard]] Index pitch() const { return strides().row * bytesPerValue(type); }
    [[nodiscard]] Index itemBytes() const { return strides().batch * bytesPerValue(type); }
    [[nodiscard]] Index bytes() const { return itemBytes() * shape.batch; }
    [[nodiscard]] MutableTensorView viewOf(std::byte* data) const {
        return {data, type, shape, strides()};
    }
    /// The value at a byte of it. Outside the picture, the row is the nearest item's and plane's.
    [[nodiscard]] ValuePosition positionAt(Index byte) const;
    bool operator==(const BufferShape&) const = default;
};

/// Of a plane of U and V that has a pitch of its own. Where rows have a gap, it differs from the
/// luma's.
Index chromaPitchOf(const BufferShape& frame);

struct Buffers {
    BufferShape source;
    BufferShape output;
};

/// Whether any value of the binding has one of these words in it.
bool mentions(const Binding& binding, std::initializer_list<std::string_view> words);
bool takesSourcePitch(const Binding& binding);
bool takesOutputPitch(const Binding& binding);

/// The pointers' own types come before the pipeline's.
Buffers buffersFor(const Task& task, const Slots& slots, const Binding& binding);

/// The source's values in that shape. The gaps hold zeros.
std::vector<std::byte> packSource(const Image& source, const BufferShape& shape,
                                  bool reversesColours);
/// The first `channels` of what the code wrote.
Image unpackOutput(const std::shared_ptr<std::vector<std::byte>>& bytes, const BufferShape& shape,
                   Index channels);

} // namespace warplens::binding
