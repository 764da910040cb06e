// Through OpenJPEG: .jp2 files and bare codestreams.

#include "app/io/formats/formats.h"
#include "app/io/formats/gml.h"
#include "app/io/formats/inks.h"
#include "app/io/palette.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"
#include "gpu/core/parallel.h"

#include <openjpeg.h>

#include <algorithm>
#include <cstring>

namespace warplens {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kJp2Signature = "\0\0\0\x0CjP  \r\n\x87\n"sv;
constexpr std::string_view kCodestreamSignature = "\xFF\x4F\xFF\x51";
constexpr std::string_view kGeoJp2Id =
    "\xB1\x4B\xF8\xBD\x08\x3D\x4B\x43\xA5\xAE\x8C\xD7\xD5\xA6\xCE\x03";

/// The count of entries and of channels, each channel's depth less 1, and then the entries. Null
/// unless they are 8-bit colours; the library applies any other palette itself.
std::shared_ptr<const Palette> jp2Palette(std::string_view box) {
    const Index count = bigEndianAt(box, 0, 2);
    if (count > 256 || std::ssize(box) < 6 + 3 * count || box.substr(2, 4) != "\3\7\7\7")
        return nullptr;
    Palette palette;
    for (Index at = 6; at < 6 + 3 * count; at += 3)
        palette.entries.push_back(PaletteEntry::of(box[at], box[at + 1], box[at + 2]));
    return std::make_shared<const Palette>(std::move(palette));
}

/// What the library would not pass on: the palette, and the georeference of GeoJP2 or GMLJP2.
FileFacts walkBoxes(FileReader& file) {
    constexpr Index kMostBoxBytes = 1 << 20;
    FileFacts facts;
    // A box is its length, its type and its contents. A length of 0 reaches to the end, and 1 says
    // that a longer number follows.
    for (Index at = 0; at + 8 <= file.size();) {
        const std::string head = file.readText(at, 16);
        const std::string_view type = std::string_view(head).substr(4, 4);
        const Index headBytes = bigEndianAt(head, 0, 4) == 1 ? 16 : 8;
        const Index length = headBytes == 16 ? bigEndianAt(head, 8, 8) : bigEndianAt(head, 0, 4);
        // Writers get the codestream's length wrong, so the library judges whether that is whole.
        if (length < headBytes || (type == "jp2c" && length > file.size() - at))
            break;
        if (length > file.size() - at)
            refuse(file.name(), "the file is cut short");
        if (type == "pclr" || type == "uuid" || (type == "asoc" && !facts.georeference)) {
            const std::string contents =
                file.readText(at + headBytes, std::min(length - headBytes, kMostBoxBytes));
            if (type == "pclr")
                facts.palette = jp2Palette(contents);
            else if (type == "asoc")
                facts.georeference = georeferenceInGml(contents);
            else if (contents.starts_with(kGeoJp2Id))
                facts.georeference = georeferenceInTiff(contents.substr(kGeoJp2Id.size()));
        }
        // The header is made of boxes itself.
        at += type == "jp2h" ? headBytes : length;
    }
    return facts;
}

bool isBareCodestream(FileReader& file) {
    return file.readText(0, 4) == kCodestreamSignature;
}

class Jpeg2000Decoder {
public:
    /// Reads the header.
    Jpeg2000Decoder(FileReader& file, bool keepsIndices)
        : m_name(file.name()),
          m_stream(opj_stream_create_default_file_stream(m_name.c_str(), OPJ_TRUE),
                   opj_stream_destroy),
          m_codec(opj_create_decompress(isBareCodestream(file) ? OPJ_CODEC_J2K : OPJ_CODEC_JP2),
                  opj_destroy_codec) {
        require(m_stream && m_codec);
        opj_set_error_handler(m_codec.get(), remember, &m_complaint);
        opj_dparameters_t settings;
        opj_set_default_decoder_parameters(&settings);
        if (keepsIndices)
            settings.flags |= OPJ_DPARAMETERS_IGNORE_PCLR_CMAP_CDEF_FLAG;
        require(opj_setup_decoder(m_codec.get(), &settings) &&
                opj_decoder_set_strict_mode(m_codec.get(), OPJ_TRUE));
        constexpr int kMostThreads = 8;
        opj_codec_set_threads(m_codec.get(), std::min(cpuThreadCount(), kMostThreads));
        opj_image_t* header = nullptr;
        const bool understood = opj_read_header(m_stream.get(), m_codec.get(), &header);
        m_image.reset(header);
        require(understood && header && header->numcomps > 0);
    }

    [[nodiscard]] std::span<const opj_image_comp_t> components() const {
        return {m_image->comps, m_image->numcomps};
    }
    /// That of the first component. Others may be subsampled.
    [[nodiscard]] Size size() const { return {m_image->comps->w, m_image->comps->h}; }
    [[nodiscard]] OPJ_COLOR_SPACE colourSpace() const { return m_image->color_space; }

    void decode() {
        // The library decodes to 32 bits, and holds a tile's coefficients beside that.
        requireMemory(PixelType::F32, Shape{2, std::ssize(components())}.withSize(size()), m_name);
        require(opj_decode(m_codec.get(), m_stream.get(), m_image.get()) &&
                opj_end_decompress(m_codec.get(), m_stream.get()));
        for (const opj_image_comp_t& component : components())
            require(component.data && component.w > 0 && component.h > 0);
    }

private:
    static void remember(const char* message, void* complaint) {
        if (auto& first = *static_cast<std::string*>(complaint); first.empty())
            first = trimmed(message);
    }

    void require(bool succeeded) const {
        if (!succeeded)
            refuse(m_name, "the file is damaged or cut short, or of a kind that cannot be read",
                   m_complaint.empty() ? "" : " (" + m_complaint + ')');
    }

    std::string m_name;
    std::string m_complaint;
    std::unique_ptr<opj_stream_t, void (*)(opj_stream_t*)> m_stream;
    std::unique_ptr<opj_codec_t, void (*)(opj_codec_t*)> m_codec;
    std::unique_ptr<opj_image_t, void (*)(opj_image_t*)> m_image{nullptr, opj_image_destroy};
};

/// sYCC's definition, in place.
void yccToRgb(std::span<std::int32_t> pixel, int bits) {
    const double middle = std::ldexp(1, bits - 1);
    const double luma = pixel[0];
    const double blue = pixel[1] - middle;
    const double red = pixel[2] - middle;
    const std::array rgb{luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red,
                         luma + 1.772 * blue};
    for (int colour = 0; colour < 3; ++colour)
        pixel[colour] =
            static_cast<std::int32_t>(std::clamp(rgb[colour] + 0.5, 0.0, 2 * middle - 1));
}

/// A subsampled component's values are repeated.
void interleave(std::span<const opj_image_comp_t> components, bool isYcc, const StoredArray& into) {
    const opj_image_comp_t& first = components.front();
    const int bytes = into.type().bytes;
    parallelRows(into.shape(), [&](Index, Index y) {
        std::vector<std::int32_t> pixel(components.size());
        std::byte* out = into.address(0, 0, y, 0);
        for (Index x = 0; x < into.shape().width; ++x) {
            for (std::size_t c = 0; c < components.size(); ++c) {
                const opj_image_comp_t& part = components[c];
                const Index row = part.dy == first.dy ? y : y * first.dy / part.dy;
                const Index column = part.dx == first.dx ? x : x * first.dx / part.dx;
                pixel[c] = part.data[std::min<Index>(row, part.h - 1) * part.w +
                                     std::min<Index>(column, part.w - 1)];
            }
            if (isYcc)
                yccToRgb(pixel, static_cast<int>(first.prec));
            for (const std::int32_t value : pixel)
                out = std::copy_n(reinterpret_cast<const std::byte*>(&value), bytes, out);
        }
    });
}

std::vector<Band> jpeg2000Bands(std::span<const opj_image_comp_t> components, bool isGrey) {
    std::vector<Band> bands = pictureBands(isGrey ? 1 : 3);
    // Pillow takes a fourth band for alpha even if the file does not say so, and GDAL does not.
    const Band plain = !isGrey && components.size() == 4 ? Band::Unstated : Band::Other;
    for (const opj_image_comp_t& extra : components.subspan(bands.size()))
        bands.push_back(extra.alpha == 1   ? Band::Alpha
                        : extra.alpha == 2 ? Band::MultipliedAlpha
                                           : plain);
    return bands;
}

} // namespace

bool looksLikeJpeg2000(std::string_view start) {
    return start.starts_with(kJp2Signature) || start.starts_with(kCodestreamSignature);
}

Outline jpeg2000Outline(FileReader& file) {
    return {Jpeg2000Decoder(file, false).size(), 1};
}

Decoded readJpeg2000(FileReader& file, const ReadOptions&) {
    const bool bare = isBareCodestream(file);
    FileFacts facts = bare ? FileFacts{} : walkBoxes(file);
    Jpeg2000Decoder decoder(file, facts.palette != nullptr);
    decoder.decode();
    const std::span components = decoder.components();
    const Index channels = std::ssize(components);

    const bool isSigned = std::any_of(components.begin(), components.end(),
                                      [](const opj_image_comp_t& part) { return part.sgnd != 0; });
    int bits = 0;
    for (const opj_image_comp_t& part : components)
        bits = std::max(bits, static_cast<int>(part.prec) + (isSigned && !part.sgnd ? 1 : 0));
    if (facts.palette && (isSigned || bits > 8))
        refuse(file.name(), "its palette cannot be read");
    const StoredArray values({isSigned ? 'i' : 'u', bits <= 8    ? 1
                                                    : bits <= 16 ? 2
                                                                 : 4},
                             Shape{1, channels}.withSize(decoder.size()), file.name());
    const OPJ_COLOR_SPACE space = decoder.colourSpace();
    const bool isPicture = channels >= 3 && !isSigned && bits <= 16 && !facts.palette;
    // A bare codestream names no colour space, and only chroma is ever subsampled.
    const bool isYcc =
        isPicture && (space == OPJ_CLRSPC_SYCC || components[1].dx > components[0].dx);
    interleave(components, isYcc, values);

    facts.bits = !isSigned && !facts.palette && bits < 16 && bits != 8 ? bits : 0;
    if (isYcc)
        facts.notes.emplace_back("YCbCr as RGB");
    if (isPicture && space == OPJ_CLRSPC_CMYK && channels >= 4 && bits % 8 == 0) {
        facts.notes.emplace_back(kInksNote);
        return {inksToRgb(values, false, file.name()), facts};
    }
    if (!bare)
        facts.bands =
            jpeg2000Bands(components, channels < 3 || facts.palette || space == OPJ_CLRSPC_GRAY);
    return {values, facts};
}

} // namespace warplens
