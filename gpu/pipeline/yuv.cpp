#include "gpu/pipeline/yuv.h"

#include "gpu/core/number_text.h"

namespace warplens {

Size pictureSizeOf(YuvFormat format, const Shape& frame) {
    const std::string name = nameOf(format);
    const std::string given =
        concat("the input is ", frame.size(), " with ", countOf(frame.channels, "channel"));
    if (!halvesRows(format)) {
        if (frame.channels > 2)
            refuse("format", name, " is an array of H rows, W columns and 2 channels, and ", given);
        if (frame.width * frame.channels % 4 != 0)
            refuse("format", name, " needs an even width, as two pixels share their chroma, and ",
                   given);
        return {frame.width * frame.channels / 2, frame.height};
    }
    if (frame.channels != 1)
        refuse("format", name, " is an array of 3H/2 rows and W columns, with one channel, and ",
               given);
    if (frame.width % 2 != 0 || frame.height % 3 != 0)
        refuse("format", name,
               " needs an even width and height, which make 3H/2 rows, and the input has ",
               frame.height, " rows of ", frame.width);
    return {frame.width, frame.height / 3 * 2};
}

YuvPlanes planesOf(const YuvDecode& decode, const TensorView& frame) {
    const Strides& strides = frame.strides;
    const auto planeAt = [&](Index channel, Index y, Index x, Index columns) {
        return YuvPlane{frame.address(0, channel, y, x), columns * strides.column, 2 * strides.row,
                        strides.row};
    };
    const Index width = decode.size.width;
    const Index height = decode.size.height;
    if (!halvesRows(decode.format)) {
        // The frame's two channels may also lie side by side, as one channel of twice the width.
        const auto byteAt = [&](Index byte, Index pixels) {
            return frame.shape.channels == 2 ? planeAt(byte % 2, 0, byte / 2, pixels)
                                             : planeAt(0, 0, byte, 2 * pixels);
        };
        const Index luma = decode.format == YuvFormat::Yuyv ? 0 : 1;
        return {byteAt(luma, 1), byteAt(1 - luma, 2), byteAt(3 - luma, 2)};
    }
    const YuvPlane luma = planeAt(0, 0, 0, 1);
    if (decode.format == YuvFormat::I420) {
        const auto fromRow = [&](Index first) {
            return YuvPlane{frame.address(0, 0, height, 0), strides.column, strides.row,
                            width / 2 * strides.column, first};
        };
        return {luma, fromRow(0), fromRow(height / 2)};
    }
    const Index u = decode.format == YuvFormat::Nv21 ? 1 : 0;
    return {luma, planeAt(0, height, u, 2), planeAt(0, height, 1 - u, 2)};
}

} // namespace warplens
