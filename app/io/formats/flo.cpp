// Middlebury's optical flow: a tag, the width, the height, and pairs of floats.

#include "app/io/formats/formats.h"
#include "gpu/core/number_text.h"

#include <cmath>

namespace warplens {

Decoded readFlo(FileReader& file, const ReadOptions&) {
    constexpr Index kHeaderBytes = 12;
    constexpr float kUnknownAbove = 1e9F;
    const std::string head = file.readText(0, kHeaderBytes);
    if (std::ssize(head) < kHeaderBytes)
        refuse(file.name(), "the file is cut short, inside its header");
    const StoredType type{'f', 4};
    const Shape shape{1, 2, littleEndianAt(head, 8, 4), littleEndianAt(head, 4, 4)};
    requireBytes(type, dimensionsOf(shape, Layout::HWC), file.size() - kHeaderBytes, file.name());
    Decoded decoded{{type, shape, file.name()}};
    file.read(kHeaderBytes, decoded.values.bytes());

    Index unknown = 0;
    auto* flow = reinterpret_cast<float*>(decoded.values.bytes().data());
    for (Index i = 0; i < shape.values(); i += 2) {
        if (!(std::abs(flow[i]) <= kUnknownAbove && std::abs(flow[i + 1]) <= kUnknownAbove)) {
            flow[i] = flow[i + 1] = NAN;
            ++unknown;
        }
    }
    if (unknown > 0)
        decoded.facts.notes.push_back(countOf(unknown, "pixel") + " of unknown flow as NaN");
    return decoded;
}

} // namespace warplens
