#include "app/io/formats/formats.h"
#include "gpu/core/memory_budget.h"

#include <webp/decode.h>
#include <webp/demux.h>

#include <cstring>

namespace warplens {
namespace {

[[noreturn]] void refuseWebp(const FileReader& file) {
    refuse(file.name(), "the file is damaged");
}

/// A frame is drawn over those before it.
StoredArray readFrames(const FileReader& file, const WebPData& data, const Shape& shape,
                       Index first) {
    StoredArray values({}, shape, file.name());
    const std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> decoder(
        WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
    for (Index frame = 0; frame < first + shape.batch; ++frame) {
        std::uint8_t* rgba = nullptr;
        int milliseconds = 0;
        if (!decoder || !WebPAnimDecoderGetNext(decoder.get(), &rgba, &milliseconds))
            refuseWebp(file);
        for (Index i = 0; frame >= first && i < shape.width * shape.height; ++i)
            std::memcpy(values.address(frame - first, 0, 0, 0) + i * shape.channels, rgba + 4 * i,
                        shape.channels);
    }
    return values;
}

} // namespace

Decoded readWebp(FileReader& file, const ReadOptions& options) {
    const Index length = 8 + littleEndianAt(file.readText(0, 8), 4, 4);
    if (length > file.size())
        refuse(file.name(), "the file is cut short");
    const std::string bytes = file.readText(0, length);
    const WebPData data{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
    const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> parts(WebPDemux(&data),
                                                                     WebPDemuxDelete);
    WebPBitstreamFeatures features;
    if (!parts || WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK)
        refuseWebp(file);

    FileFacts facts{.pages = WebPDemuxGetI(parts.get(), WEBP_FF_FRAME_COUNT)};
    if (WebPChunkIterator exif; WebPDemuxGetChunk(parts.get(), "EXIF", 1, &exif))
        facts.orientation =
            exifOrientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
    const auto [first, count] = chosenPages(options, facts.pages, file.name());
    const Shape shape{count, features.has_alpha ? 4 : 3, features.height, features.width};
    // The decoder keeps up to two canvases of its own.
    requireMemory(PixelType::U8, Shape{count + 2, 4}.withSize(shape.size()), file.name());
    if (features.has_animation)
        return {readFrames(file, data, shape, first), facts};

    const StoredArray values({}, shape, file.name());
    if (!(features.has_alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto)(
            data.bytes, data.size, reinterpret_cast<std::uint8_t*>(values.bytes().data()),
            values.bytes().size(), static_cast<int>(shape.width * shape.channels)))
        refuseWebp(file);
    return {values, facts};
}

} // namespace warplens
