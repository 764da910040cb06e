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

/// Whether the shape seems to be a 4:2:0 picture's own, which leaves out the rows of its chroma.
bool looksLikeTallerFrame(FileReader& file, const DumpShape& dump);

/// Refuses a raw dump that is not whole frames of this format in its shape, naming a shape that
/// fits. Any other image passes.
void requireWholeFrames(const Image& image, YuvFormat format);

/// For a dump that holds several such frames, says so, and how else it could be read. Otherwise it
/// is empty.
std::string remarkOnFrames(const Image& image, YuvFormat format);

} // namespace warplens
