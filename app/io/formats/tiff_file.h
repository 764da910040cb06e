// What the reader and the writer of TIFF share.
#pragma once

#include "app/io/image.h"

#include <tiffio.h>

#include <array>

namespace warplens {

/// An open file, with libtiff's last complaint kept instead of printed.
class Tiff {
public:
    template <class Open>
    explicit Tiff(const Open& open) {
        const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
            TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), remember, &m_complaint);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), heedWarning, this);
        m_file.reset(open(options.get()));
    }

    // libtiff holds its address.
    Tiff(const Tiff&) = delete;
    Tiff& operator=(const Tiff&) = delete;

    [[nodiscard]] TIFF* get() const { return m_file.get(); }
    [[nodiscard]] const std::string& complaint() const { return m_complaint; }
    /// Whether a page lacked the tag that says what its further bands are, as OpenCV's files do.
    [[nodiscard]] bool madeUpExtraSamples() const { return m_madeUpExtraSamples; }
    /// For complaints about tags that libtiff then did without.
    void forgive() const { m_complaint.clear(); }

    template <class Value>
    [[nodiscard]] Value field(std::uint32_t tag) const {
        Value value{};
        TIFFGetFieldDefaulted(get(), tag, &value);
        return value;
    }

private:
    static int remember(TIFF*, void* complaint, const char*, const char* format, va_list values) {
        std::array<char, 200> text{};
        if (std::vsnprintf(text.data(), text.size(), format, values) > 0)
            *static_cast<std::string*>(complaint) = text.data();
        return 1;
    }

    static int heedWarning(TIFF* file, void* self, const char* module, const char* format,
                           va_list values) {
        Tiff& tiff = *static_cast<Tiff*>(self);
        const std::string_view from = module ? module : "";
        std::string warning;
        remember(file, &warning, module, format, values);
        // The JPEG and fax decoders only warn of damage, and make up the pixels.
        if (from.starts_with("Fax") || (from == "JPEGLib" && (warning.starts_with("Corrupt") ||
                                                              warning.starts_with("Premature"))))
            tiff.m_complaint = warning;
        if (warning.starts_with("Sum of Photometric"))
            tiff.m_madeUpExtraSamples = true;
        return 1;
    }

    mutable std::string m_complaint;
    mutable bool m_madeUpExtraSamples = false;
    std::unique_ptr<TIFF, void (*)(TIFF*)> m_file{nullptr, TIFFClose};
};

/// Reads the current page's GeoTIFF and GDAL tags: the georeference, nodata and the metadata.
void readGeoTags(const Tiff& tiff, StoredType type, FileFacts& facts);
void writeGeoTags(const Tiff& tiff, const FileFacts& facts);

} // namespace warplens
