#include "app/io/formats/formats.h"
#include "app/io/formats/long_jump.h"
#include "app/io/formats/png_rows.h"
#include "app/io/palette.h"
#include "gpu/core/validate.h"

#include <png.h>
#include <zlib.h>

namespace warplens {
namespace {

/// Steps over the chunks without reading their data.
FileFacts walkChunks(FileReader& file) {
    constexpr Index kMostExifBytes = 1 << 20;
    FileFacts facts;
    // A chunk is its length, its type, its data and a checksum.
    for (Index at = 8; at + 12 <= file.size();) {
        const std::string head = file.readText(at, 8);
        const Index length = bigEndianAt(head, 0, 4);
        if (head.ends_with("IEND"))
            return facts;
        if (head.ends_with("acTL"))
            facts.notes = {"only the first frame of an animation"};
        if (head.ends_with("eXIf"))
            facts.orientation =
                exifOrientation(file.readText(at + 8, std::min(length, kMostExifBytes)));
        if (head.ends_with(std::string(4, '\0')))
            refuse(file.name(), "the file is damaged or cut short: it goes on as zeros");
        at += 12 + length;
    }
    refuse(file.name(), "the file is cut short");
}

struct PngCodec : LongJump {
    explicit PngCodec(bool writing)
        : writes(writing), png((writes ? png_create_write_struct : png_create_read_struct)(
                               PNG_LIBPNG_VER_STRING, this,
                               [](png_structp failed, png_const_charp why) {
                                   static_cast<PngCodec*>(png_get_error_ptr(failed))->fail(why);
                               },
                               [](png_structp, png_const_charp) {})),
          info(png_create_info_struct(png)) {
        if (!info)
            throw std::bad_alloc();
        png_set_user_limits(png, kMaxSide, kMaxSide);
    }
    PngCodec(const PngCodec&) = delete;
    PngCodec& operator=(const PngCodec&) = delete;
    ~PngCodec() {
        if (writes)
            png_destroy_write_struct(&png, &info);
        else
            png_destroy_read_struct(&png, &info, nullptr);
    }

    bool writes;
    png_structp png;
    png_infop info;
};

std::shared_ptr<const Palette> pngPalette(const PngCodec& codec) {
    png_colorp colours = nullptr;
    png_bytep alphas = nullptr;
    int count = 0;
    int alphaCount = 0;
    png_get_PLTE(codec.png, codec.info, &colours, &count);
    png_get_tRNS(codec.png, codec.info, &alphas, &alphaCount, nullptr);
    Palette palette{.bits = png_get_bit_depth(codec.png, codec.info),
                    .channels = alphaCount > 0 ? 4 : 3};
    for (int i = 0; i < count; ++i)
        palette.entries.push_back(PaletteEntry::of(
            colours[i].red, colours[i].green, colours[i].blue, i < alphaCount ? alphas[i] : 255));
    return std::make_shared<const Palette>(std::move(palette));
}

/// The chunks that say what the values mean, ready for libpng.
struct PngMeaning {
    std::vector<png_color> colours;
    std::vector<png_byte> alphas;
    std::optional<png_color_16> transparent;

    explicit PngMeaning(const FileFacts& facts) {
        for (Index i = 0; facts.palette && i < std::ssize(facts.palette->entries); ++i) {
            const auto [red, green, blue, alpha] = facts.palette->entries[i].bytes();
            colours.push_back({red, green, blue});
            if (facts.palette->channels == 4)
                alphas.push_back(alpha);
        }
        // Entries past the end of the list are opaque.
        while (alphas.size() > 1 && alphas.back() == 255)
            alphas.pop_back();
        if (const auto& key = facts.transparentColour; !key.empty())
            transparent = {0, key.front(), key[key.size() / 2], key.back(), key.front()};
    }

    void addTo(const PngCodec& codec) const {
        if (!colours.empty())
            png_set_PLTE(codec.png, codec.info, colours.data(), static_cast<int>(colours.size()));
        if (!alphas.empty())
            png_set_tRNS(codec.png, codec.info, alphas.data(), static_cast<int>(alphas.size()),
                         nullptr);
        if (transparent)
            png_set_tRNS(codec.png, codec.info, nullptr, 0, &*transparent);
    }
};

} // namespace

Outline pngOutline(FileReader& file) {
    const std::string header = file.readText(0, 24);
    return {{bigEndianAt(header, 16, 4), bigEndianAt(header, 20, 4)}, walkChunks(file).orientation};
}

Decoded readPng(FileReader& file, const ReadOptions&) {
    FileFacts facts = walkChunks(file);
    PngCodec codec(false);
    png_structp png = codec.png;
    png_infop info = codec.info;
    const auto require = [&](bool decoded) {
        if (!decoded)
            refuse(file.name(), "the file is damaged (", codec.complaint(), ')');
    };
    require(codec.attempt([&] {
        png_init_io(png, file.rewound());
        // Text and profiles are not needed, and can unpack to any size.
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png, info);
    }));
    const Size size{png_get_image_width(png, info), png_get_image_height(png, info)};
    const int bits = png_get_bit_depth(png, info);
    if (static_cast<double>(png_get_rowbytes(png, info)) * static_cast<double>(size.height) >
        kMostDeflateRatio * static_cast<double>(file.size()))
        refuse(file.name(), "the file is damaged: it is far too short for ", size, " pixels");

    const Index channels = png_get_channels(png, info);
    facts.bands = pictureBands(channels);
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) {
        facts.palette = pngPalette(codec);
    } else {
        facts.bits = bits < 8 ? bits : 0;
        if (png_color_16p key = nullptr; png_get_tRNS(png, info, nullptr, nullptr, &key) && key) {
            facts.transparentColour = channels == 1 ? std::vector{key->gray}
                                                    : std::vector{key->red, key->green, key->blue};
            // Readers ignore the bits beyond the depth.
            for (std::uint16_t& level : facts.transparentColour)
                level &= (1 << bits) - 1;
            facts.notes.emplace_back("its transparent colour is left as it is");
        }
    }
    const StoredArray values({'u', bits == 16 ? 2 : 1}, Shape{1, channels}.withSize(size),
                             file.name());
    require(codec.attempt([&] {
        png_set_packing(png);
        png_set_swap(png);
        const int passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
        for (Index row = 0; row < passes * size.height; ++row)
            png_read_row(png,
                         reinterpret_cast<png_bytep>(values.address(0, 0, row % size.height, 0)),
                         nullptr);
    }));
    return {values, facts};
}

void writePng(AtomicFile& file, const Image& image) {
    constexpr std::array kColourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                      PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    const TensorView pixels = image.pixels.view();
    const Shape& shape = pixels.shape;
    const FileFacts& facts = image.facts;
    const int bits = facts.bits > 0 ? facts.bits : 8 * static_cast<int>(bytesPerValue(pixels.type));
    // Filters predict levels, which indices and packed bits are not.
    const bool filtered = bits >= 8 && !facts.palette;
    const PngMeaning meaning(facts);
    Tensor line(pixels.type, shape.withSize({shape.width, 1}), Packing::Interleaved);
    PngCodec codec(true);
    png_structp png = codec.png;
    const auto require = [&](bool written) {
        if (!written)
            failWrite(file.path());
    };
    require(codec.attempt([&] {
        png_init_io(png, file.stream());
        png_set_IHDR(png, codec.info, static_cast<png_uint_32>(shape.width),
                     static_cast<png_uint_32>(shape.height), bits,
                     facts.palette ? PNG_COLOR_TYPE_PALETTE : kColourTypes.at(shape.channels - 1),
                     PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        // zlib's search for matches is slow, and gains little on photographs.
        png_set_filter(png, PNG_FILTER_TYPE_BASE, filtered ? PNG_FILTER_PAETH : PNG_FILTER_NONE);
        png_set_compression_level(png, Z_BEST_SPEED);
        png_set_compression_strategy(png, Z_RLE);
        meaning.addTo(codec);
        png_write_info(png, codec.info);
        png_set_packing(png);
        png_set_swap(png);
    }));
    if (filtered && shape.values() * bytesPerValue(pixels.type) <= kMostBytesPackedAtOnce) {
        const std::vector<png_byte> packed = packPngRows(pixels);
        require(codec.attempt([&] {
            png_write_chunk(png, reinterpret_cast<png_const_bytep>("IDAT"), packed.data(),
                            packed.size());
            png_write_chunk(png, reinterpret_cast<png_const_bytep>("IEND"), nullptr, 0);
        }));
        return;
    }
    for (Index y = 0; y < shape.height; ++y) {
        copyValues(pixels.crop({0, y, shape.width, 1}), line.mutableView());
        require(codec.attempt([&] { png_write_row(png, line.view().values<png_byte>()); }));
    }
    require(codec.attempt([&] { png_write_end(png, nullptr); }));
}

} // namespace warplens
