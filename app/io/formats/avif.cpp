#include "app/io/formats/formats.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/parallel.h"

#include <avif/avif.h>

#include <algorithm>

namespace warplens {
namespace {

class AvifDecoder {
public:
    /// Reads the header.
    explicit AvifDecoder(const FileReader& file) : m_name(file.name()) {
        if (!m_state)
            throw std::bad_alloc();
        constexpr int kMostThreads = 8;
        m_state->maxThreads = std::min(cpuThreadCount(), kMostThreads);
        // Older encoders leave out boxes that say nothing about the pixels.
        m_state->strictFlags = AVIF_STRICT_DISABLED;
        m_state->ignoreExif = m_state->ignoreXMP = AVIF_TRUE;
        require(avifDecoderSetIOFile(get(), m_name.c_str()));
        require(avifDecoderParse(get()));
    }

    [[nodiscard]] avifDecoder* get() const { return m_state.get(); }
    [[nodiscard]] const avifImage& image() const { return *m_state->image; }
    [[nodiscard]] Size size() const { return {image().width, image().height}; }

    void require(avifResult result) const {
        if (result == AVIF_RESULT_TRUNCATED_DATA)
            refuse(m_name, "the file is cut short");
        if (const char* detail = m_state->diag.error; result != AVIF_RESULT_OK)
            refuse(m_name, "the file is damaged, or of a kind that cannot be read (",
                   *detail ? detail : avifResultToString(result), ')');
    }

    /// The format turns the image anticlockwise and then mirrors it. Its EXIF block does not count.
    [[nodiscard]] int orientation() const {
        constexpr std::array<std::array<int, 4>, 3> kByMirrorAndTurn{
            {{1, 8, 3, 6}, {4, 5, 2, 7}, {2, 7, 4, 5}}};
        // This one member is `mode` in libavif 0.11 and `axis` in 1.0.
        const auto [leftToRight] = image().imir;
        const bool mirrors = (image().transformFlags & AVIF_TRANSFORM_IMIR) != 0;
        const bool turns = (image().transformFlags & AVIF_TRANSFORM_IROT) != 0;
        return kByMirrorAndTurn[mirrors ? 1 + leftToRight % 2 : 0]
                               [turns ? image().irot.angle % 4 : 0];
    }

private:
    std::string m_name;
    std::unique_ptr<avifDecoder, void (*)(avifDecoder*)> m_state{avifDecoderCreate(),
                                                                 avifDecoderDestroy};
};

} // namespace

bool looksLikeAvif(std::string_view start) {
    const avifROData data{reinterpret_cast<const std::uint8_t*>(start.data()), start.size()};
    return avifPeekCompatibleFileType(&data) != 0;
}

Outline avifOutline(FileReader& file) {
    const AvifDecoder decoder(file);
    return {decoder.size(), decoder.orientation()};
}

Decoded readAvif(FileReader& file, const ReadOptions& options) {
    const std::string& name = file.name();
    const AvifDecoder decoder(file);
    const Size size = decoder.size();
    const auto depth = static_cast<int>(decoder.image().depth);
    const bool hasAlpha = decoder.get()->alphaPresent != 0;
    FileFacts facts{.pages = decoder.get()->imageCount,
                    .orientation = decoder.orientation(),
                    .bits = depth % 8 == 0 ? 0 : depth};
    if ((decoder.image().transformFlags & AVIF_TRANSFORM_CLAP) != 0)
        facts.notes.emplace_back("its crop is not applied");
    const auto [first, count] = chosenPages(options, facts.pages, name);
    const Shape shape = Shape{count, hasAlpha ? 4 : 3}.withSize(size);
    // The decoder keeps frames of its own.
    requireMemory(depth > 8 ? PixelType::U16 : PixelType::U8, Shape{count + 2, 4}.withSize(size),
                  name);

    const StoredArray values({'u', depth > 8 ? 2 : 1}, shape, name);
    for (Index item = 0; item < count; ++item) {
        decoder.require(
            avifDecoderNthImage(decoder.get(), static_cast<std::uint32_t>(first + item)));
        if (decoder.size() != size || static_cast<int>(decoder.image().depth) != depth)
            refuse(name, "the file is damaged: a frame differs from its header in size or depth");
        avifRGBImage rgb{};
        avifRGBImageSetDefaults(&rgb, &decoder.image());
        rgb.format = hasAlpha ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
        rgb.pixels = reinterpret_cast<std::uint8_t*>(values.address(item, 0, 0, 0));
        rgb.rowBytes =
            static_cast<std::uint32_t>(size.width * shape.channels * values.type().bytes);
        decoder.require(avifImageYUVToRGB(&decoder.image(), &rgb));
    }
    const bool isGrey = decoder.image().yuvFormat == AVIF_PIXEL_FORMAT_YUV400;
    facts.bands = pictureBands(shape.channels - (isGrey ? 2 : 0));
    if (!isGrey)
        return {values, facts};
    // The three colours are equal, so the last of them and any alpha are all there is.
    return {values.rearranged(Shape{count, shape.channels - 2}.withSize(size), 2,
                              Strides::packed(shape, Packing::Interleaved), name),
            facts};
}

} // namespace warplens
