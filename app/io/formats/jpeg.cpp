#include "app/io/formats/formats.h"
#include "app/io/formats/inks.h"
#include "app/io/formats/long_jump.h"
#include "gpu/core/memory_budget.h"

// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>

namespace warplens {
namespace {

/// Follows the markers to the end.
bool reachesEndMarker(FileReader& file) {
    constexpr Index kWindow = 1 << 20;
    for (Index start = 2; start + 2 <= file.size();) {
        const std::string bytes = file.readText(start, kWindow + 4);
        const auto limit = std::min<std::size_t>(kWindow, bytes.size() - 1);
        std::size_t at = 0;
        while (at < limit && (at = std::min(bytes.find('\xFF', at), limit)) < limit) {
            const Index marker = static_cast<std::uint8_t>(bytes[at + 1]);
            if (marker == JPEG_EOI)
                return true;
            // Segments are stepped over, as a thumbnail inside one has an end marker of its own.
            const bool isSegment =
                marker >= 0xC0 && marker != 0xFF && (marker < 0xD0 || marker > 0xD9);
            at += isSegment ? 2 + bigEndianAt(bytes, static_cast<Index>(at) + 2, 2) : 1;
        }
        start += static_cast<Index>(at);
    }
    return false;
}

/// `State` is libjpeg's for decoding or for encoding.
template <class State>
struct JpegCodec : LongJump {
    JpegCodec() {
        state.err = jpeg_std_error(&errors);
        state.client_data = this;
        errors.error_exit = complain;
        // libjpeg only warns of lost data, and goes on in grey. At the end of the file it supplies
        // an end marker, which is then hit too early unless every pixel was there.
        errors.emit_message = [](j_common_ptr failed, int level) {
            const int code = failed->err->msg_code;
            if (level < 0 && (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                              code == JWRN_MUST_RESYNC || code == JWRN_BOGUS_PROGRESSION))
                complain(failed);
        };
    }
    JpegCodec(const JpegCodec&) = delete;
    JpegCodec& operator=(const JpegCodec&) = delete;
    ~JpegCodec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }

    static void complain(j_common_ptr failed) {
        char text[JMSG_LENGTH_MAX];
        failed->err->format_message(failed, text);
        static_cast<JpegCodec*>(failed->client_data)->fail(text);
    }

    State state{};
    jpeg_error_mgr errors{};
};

int orientationOf(const jpeg_decompress_struct& state) {
    for (jpeg_saved_marker_ptr marker = state.marker_list; marker; marker = marker->next) {
        const std::string_view block(reinterpret_cast<const char*>(marker->data),
                                     marker->data_length);
        if (block.starts_with("Exif"))
            return exifOrientation(block);
    }
    return 1;
}

struct JpegDecoder : JpegCodec<jpeg_decompress_struct> {
    /// Reads the header.
    explicit JpegDecoder(FileReader& reader, bool endsEarly = false)
        : file(reader), lacksEndMarker(endsEarly) {
        run([&] {
            jpeg_create_decompress(&state);
            jpeg_stdio_src(&state, file.rewound());
            jpeg_save_markers(&state, JPEG_APP0 + 1, 0xFFFF);
            jpeg_read_header(&state, TRUE);
        });
    }

    template <class Step>
    void run(const Step& step) {
        if (attempt(step))
            return;
        if (lacksEndMarker && errors.msg_code != JERR_BAD_PRECISION &&
            errors.msg_code != JERR_SOF_UNSUPPORTED)
            refuse(file.name(), "the file is cut short");
        refuse(file.name(), "the file is damaged, or of a kind that cannot be read (", complaint(),
               ')');
    }

    /// Whether the scans so far leave nothing to follow. A cut between two scans draws no warning.
    [[nodiscard]] bool hasAllScans() const {
        for (int component = 0; component < state.num_components; ++component) {
            const int* missingBits = state.coef_bits ? state.coef_bits[component] : nullptr;
            if (!state.comp_info[component].quant_table ||
                (missingBits && std::count(missingBits, missingBits + DCTSIZE2, 0) < DCTSIZE2))
                return false;
        }
        return true;
    }

    FileReader& file;
    bool lacksEndMarker;
};

/// As a download that stopped leaves a file. Zeros would decode without a warning.
bool endsInZeros(FileReader& file) {
    constexpr Index kTail = 16;
    return file.readText(std::max<Index>(file.size() - kTail, 0), kTail) ==
           std::string(kTail, '\0');
}

} // namespace

Outline jpegOutline(FileReader& file) {
    const JpegDecoder decoder(file);
    return {{decoder.state.image_width, decoder.state.image_height}, orientationOf(decoder.state)};
}

Decoded readJpeg(FileReader& file, const ReadOptions&) {
    const bool lacksEndMarker = !reachesEndMarker(file);
    if (lacksEndMarker && endsInZeros(file))
        refuse(file.name(), "the file is damaged or cut short: it goes on as zeros");
    JpegDecoder decoder(file, lacksEndMarker);
    jpeg_decompress_struct& state = decoder.state;
    FileFacts facts{.orientation = orientationOf(state)};
    const Shape shape{1, state.num_components, state.image_height, state.image_width};
    // Several scans are gathered as 16-bit coefficients first.
    if (jpeg_has_multiple_scans(&state))
        requireMemory(PixelType::U8, Shape{1, 3 * shape.channels}.withSize(shape.size()),
                      file.name());

    const StoredArray values({}, shape, file.name());
    decoder.run([&] {
        jpeg_start_decompress(&state);
        while (state.output_scanline < state.output_height) {
            auto* row = reinterpret_cast<JSAMPROW>(values.address(0, 0, state.output_scanline, 0));
            jpeg_read_scanlines(&state, &row, 1);
        }
    });
    // Arithmetic coding makes up missing data without a warning.
    if (lacksEndMarker && (state.arith_code || !decoder.hasAllScans()))
        refuse(file.name(), "the file is cut short");
    if (lacksEndMarker)
        facts.notes.emplace_back("whole, but with no end marker");
    if (state.out_color_space != JCS_CMYK)
        return {values, facts};
    facts.notes.emplace_back(kInksNote);
    // Adobe's programs store no ink as 255, and the others follow them.
    return {inksToRgb(values, true, file.name()), facts};
}

void writeJpeg(AtomicFile& file, const TensorView& pixels, int quality) {
    const Shape& shape = pixels.shape;
    Tensor line(pixels.type, shape.withSize({shape.width, 1}), Packing::Interleaved);
    JpegCodec<jpeg_compress_struct> codec;
    jpeg_compress_struct& state = codec.state;
    const auto require = [&](bool written) {
        if (!written)
            failWrite(file.path());
    };
    require(codec.attempt([&] {
        jpeg_create_compress(&state);
        jpeg_stdio_dest(&state, file.stream());
        state.image_width = static_cast<JDIMENSION>(shape.width);
        state.image_height = static_cast<JDIMENSION>(shape.height);
        state.input_components = static_cast<int>(shape.channels);
        state.in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
        jpeg_set_defaults(&state);
        jpeg_set_quality(&state, quality, TRUE);
        jpeg_start_compress(&state, TRUE);
    }));
    for (Index y = 0; y < shape.height; ++y) {
        TensorView values = pixels.crop({0, y, shape.width, 1});
        if (!values.hasInterleavedRows()) {
            copyValues(values, line.mutableView());
            values = line.view();
        }
        // libjpeg's signature lacks the const; it only reads.
        auto* row = const_cast<JSAMPLE*>(values.values<JSAMPLE>());
        require(codec.attempt([&] { jpeg_write_scanlines(&state, &row, 1); }));
    }
    require(codec.attempt([&] { jpeg_finish_compress(&state); }));
}

} // namespace warplens
