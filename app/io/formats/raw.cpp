// A dump with no header, as cudaMemcpy and fwrite leave it.

#include "app/io/formats/formats.h"
#include "app/io/yuv_guess.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

#include <algorithm>

namespace warplens {

Decoded readRaw(FileReader& file, const RawFormat& raw, const ReadOptions& options) {
    const std::string& name = file.name();
    if (raw.offset < 0 || raw.offset >= file.size())
        refuse(name, "the offset ", raw.offset, " is not inside its ", file.size(), " bytes");
    const Index held = file.size() - raw.offset;
    const auto refuseShort = [&](double needed) {
        refuse(name, formatDimensions(raw.dimensions), " of ", raw.type.name(),
               raw.rowPitch > 0 ? fmt::format(" with a row pitch of {}", raw.rowPitch) : "",
               " needs ", formatNumber(needed, 15), " bytes, and it has ", held,
               raw.offset > 0 ? " after the offset" : "");
    };
    if (std::any_of(raw.dimensions.begin(), raw.dimensions.end(),
                    [](Index side) { return side < 1; }))
        refuse(name, "the shape ", formatDimensions(raw.dimensions), " holds no values");
    if (const double needed = bytesOfArray(raw.type, raw.dimensions);
        needed > static_cast<double>(held))
        refuseShort(needed);
    const Layout layout = chosenLayout(raw.dimensions, options, name);
    const Shape shape = shapeOf(raw.dimensions, layout);
    const Index rowBytes = Strides::packed(shape, packingOf(layout)).row * raw.type.bytes;
    const Index rows = shape.values() * raw.type.bytes / rowBytes;
    const Index pitch = raw.rowPitch == 0 ? rowBytes : raw.rowPitch;
    if (pitch < rowBytes)
        refuse(name, "the row pitch is in bytes, and ", pitch, " is less than the ", rowBytes,
               " of a row");
    // The last row needs no gap after it.
    const double span = static_cast<double>(pitch) * static_cast<double>(rows);
    if (const double needed = span - static_cast<double>(pitch - rowBytes);
        needed > static_cast<double>(held))
        refuseShort(needed);
    if (raw.bgr && shape.channels != 3 && shape.channels != 4)
        refuse(name, "BGR order needs 3 or 4 channels, and it has ", shape.channels);

    Decoded decoded{{raw.type, layout, shape, name}};
    const StoredArray& values = decoded.values;
    if (pitch == rowBytes)
        file.read(raw.offset, values.bytes());
    for (Index row = 0; pitch > rowBytes && row < rows; ++row)
        file.read(raw.offset + row * pitch, values.bytes().subspan(row * rowBytes, rowBytes));
    if (raw.bgr) {
        const Index step = Strides::packed(shape, packingOf(layout)).column * raw.type.bytes;
        for (Index row = 0; row < shape.batch * shape.height; ++row) {
            std::byte* blue = values.address(row / shape.height, 0, row % shape.height, 0);
            std::byte* red = values.address(row / shape.height, 2, row % shape.height, 0);
            for (Index at = 0; at < shape.width * step; at += step)
                std::swap_ranges(blue + at, blue + at + raw.type.bytes, red + at);
        }
        decoded.facts.notes.emplace_back("BGR as RGB");
    }
    // Most often this means that the shape or the type is not the dump's.
    if (static_cast<double>(held) > span)
        decoded.facts.notes.push_back(countOf(held - pitch * rows, "byte") + " left over");
    decoded.facts.dump =
        DumpExtent{pitch * rows, held,
                   looksLikeTallerFrame(file, {raw.type, raw.offset, pitch, shape, layout})};
    return decoded;
}

} // namespace warplens
