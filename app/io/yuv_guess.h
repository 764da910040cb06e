// Tells a YUV frame from other raw dumps, by its chroma: that lies near the middle of the range,
// and varies far less than the luma.
#pragma once

#include "app/io/files.h"
#include "app/io/read_options.h"

namespace warplens {

/// By an extension such as ".nv12".
std::optional<YuvFormat> yuvFormatByName(const Path& path);

struct DumpShape {
    StoredType type;
    Index offset = 0;
    Index rowPitch = 0;
    Shape shape;
    Layout layout = Layout::HW;
};

/// Nothing if the dump, in this shape, is unlike any frame. A `named` format need only fit the
/// shape.
std::optional<YuvFormat> guessYuvFormat(FileReader& file, const DumpShape& dump,
                                        std::optional<YuvFormat> named);

} // namespace warplens
